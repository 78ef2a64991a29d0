import csv
import re
import uuid
from datetime import UTC, datetime
from pathlib import Path

import pytest
from typer.testing import CliRunner

from reposketch.cli.study import app
from reposketch.tracker.events import Raised, Signal
from reposketch.tracker.exchange import write_log
from reposketch.tracker.recording import Log, Recording, Statistics, Tokens

EXAMPLE = Path(__file__).parents[2] / "examples/study/study.toml"
STUDY = 'name = "s"\nprojects = ["p"]\n[conditions.c]\n'


@pytest.fixture(autouse=True)
def in_scratch(store, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "logs").mkdir()


def study(*arguments, status=0):
    result = CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result.output


def log(participant, reading=20, **fields):
    """Five seconds of writing, then reading, and an error for each ten seconds of that."""
    end = 5000 + reading * 1000
    events = [Signal(0, "resume"), Signal(0, "edit"), Signal(5000, "edit")]
    events += [*[Raised(end, "ImportError", "terminal")] * (reading // 10), Signal(end, "pause")]
    usual = {"study": "s", "project": "p", "condition": "c", "ended": True, "completed": True, "survey": 4}
    usual["tokens"] = Tokens(generated=reading, written=100 - reading)
    usual["statistics"] = Statistics(directories=0, files=2, lines=reading, classes=1, functions=3, pylint=7)
    started = datetime.now(UTC)
    return Log(
        Recording(id=uuid.uuid4().hex, participant=participant, started=started, **usual | fields), events
    )


def exported(*arguments, **fields):
    return write_log(log(*arguments, **fields), Path("logs"))


def rows(name):
    table = re.search(rf'id="{name}".*?</table>', Path("study-report.html").read_text("utf-8"), re.S)[0]
    cells = (re.findall(r"<t[dh]\b.*?</t[dh]>", row, re.S) for row in table.split("<tr>")[2:])
    return [" | ".join(" ".join(re.sub("<.*?>", "", cell).split()) for cell in row) for row in cells]


def test_the_papers_tables_from_known_logs():
    exported("a", 10)
    exported("b", 20, survey=2)
    exported("c", 30)
    exported("d", condition="control", generation=False)
    exported("e", condition="failing", completed=False)
    study("import", "logs")
    for participant, grade, proctor in [("a", 10, "x"), ("a", 70, "x"), ("a", 90, "y"), ("b", 60, "x")]:
        study("grade", participant, grade, "--proctor", proctor)
    study("report", "logs")
    assert rows("table-6") == [
        "p",
        "c | 3 of 3 | 25.0 ± 10.0 | 20.0 ± 10.0 | 5.0 ± 0.0 | 0.0 ± 0.0 | 0.0 ± 0.0 | 20 ± 10",
        "control | 1 of 1 | 25.0 | 20.0 | 5.0 | 0.0 | – | –",
        "failing | 0 of 1" + " | n/a" * 6,
    ]
    assert rows("table-7")[1] == (
        "c | 3 of 3 | 0.0 ± 0.0 | 2.0 ± 0.0 | 20 ± 10 | 1.0 ± 0.0 | 3.0 ± 0.0 | "
        "7.0 ± 0.0 | 70.0 ± 14.1 (n = 2)"
    )
    assert rows("figure-5")[1] == "c | 2.0 ± 1.0 | 0.0 ± 0.0 | 0.0 ± 0.0 | 3 | 0"
    assert rows("figure-6")[1] == "c | Ineffective 1 Effective 2 | 3.3 ± 1.2 | 3"
    study("report", "--reading-seconds", 4, "--participant", "d")
    assert rows("table-6")[1:] == ["control | 1 of 1 | 25.0 | 25.0 | 0.0 | 0.0 | – | –"]


def test_a_recording_counts_once_and_its_later_export_wins(store):
    whole = log("a")
    early = Log(whole.recording.model_copy(update={"ended": False}), whole.events[:2])
    first, last = write_log(early, Path()), write_log(whole, Path("logs"))
    assert "Imported 1 recording;" in study("import", first)
    assert "Imported 1 recording;" in study("import", last, last, first)
    assert "Imported 0 recordings; 1 already" in study("import", first, "logs")
    assert [store.log(recording) for recording in store.recordings()] == [whole]


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda data: data[:-9], "is damaged at line 7"),
        (lambda data: b"".join(data.splitlines(True)[:-1]), "is cut short, with 5 of 6 events"),
        (lambda data: data.replace(b'"at":0', b'"at":-1'), "is damaged at line 2"),
        (lambda data: data.replace(b'"format": 1', b'"format": 2'), "is from a newer RepoSketch"),
        (lambda data: data.decode().encode("utf-16"), "is not UTF-8"),
        (lambda data: b"", "is empty"),
    ],
)
def test_a_damaged_file_is_named_and_the_others_load(damage, message):
    good, bad = exported("a"), exported("b")
    good.write_bytes(b"\xef\xbb\xbf" + good.read_bytes().replace(b"\n", b"\r\n\r\n"))
    bad.write_bytes(damage(bad.read_bytes()))
    assert f"{bad} {message}" in study("report", "logs", status=1)
    assert "1 of 1" in rows("table-6")[1]
    assert f"{bad.name} {message}" in Path("study-report.html").read_text("utf-8")


@pytest.mark.parametrize(("code", "cell"), [("=1+1", "'=1+1"), ("<b>x", "<b>x"), ('../é,"', '../é,"')])
def test_labels_stay_text(store, code, cell):
    store.add(log(code, project=code, condition=code, study=code))
    study("export", "--out", "out")
    for name in ("summary.csv", "events.csv"):
        with Path("out", name).open(encoding="utf-8-sig", newline="") as stream:
            assert {row["participant"] for row in csv.DictReader(stream)} == {cell}
    study("report", "out")
    assert "<b>x" not in Path("study-report.html").read_text("utf-8")
    assert "Deleted 1 recording" in study("delete", code)
    assert "0 recordings" in study("list")


def test_a_code_that_was_corrected_in_the_final_file_can_be_deleted(store):
    final = log("right")
    store.add(Log(final.recording.model_copy(update={"participant": "wrong"}), final.events[:2]))
    store.add(final)
    assert "Deleted 1 recording" in study("delete", "right")


def test_the_tables_tell_trials_apart_and_claim_no_requests_for_a_control_group(store):
    late = log("a", condition="control", generation=False)
    late.events.append(Signal(1, "edit"))
    store.add(late)
    study("export")
    summary, events = (
        list(csv.DictReader(Path("study-export", name).read_text("utf-8-sig").splitlines()))
        for name in ("summary.csv", "events.csv")
    )
    assert (summary[0]["requests"], summary[0]["accepted"]) == ("", "")
    assert [(row["condition"], row["at"]) for row in events[2:4]] == [("control", "1"), ("control", "5000")]


def test_simulated_logs_are_never_pooled_with_real_ones():
    exported("a")
    for name in "st":
        Path("study.toml").write_text(STUDY.replace('"s"', f'"{name}"'))
        study("simulate", "study.toml", "--participants", 1, "--out", "logs")
    study("report", "logs")
    assert rows("table-6")[::2] == ["p (s)", "p (s: simulated)", "p (t: simulated)"]


def test_two_studies_are_not_pooled():
    exported("a", study="pilot")
    exported("a", study="main")
    study("report", "logs")
    assert rows("table-6")[::2] == ["p (main)", "p (pilot)"]


def test_simulated_logs_say_so_and_a_reference_joins_table_vii():
    study("simulate", EXAMPLE, "--participants", 2)
    Path("logs/main.py").write_text('"""A game."""\n\nSIZE = 15\n')
    study("report", "simulated-logs", "--reference", "Gomoku=logs")
    assert rows("table-7")[1] == "Reference |  | 0 | 1 | 3 | 0 | 0 | 10.0 | –"
    page = Path("study-report.html").read_text("utf-8")
    assert "Simulated data" in page and not re.search(r"<script|src=|href=|url\(", page)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("delete nobody", "no participant nobody"),
        ("grade nobody 5 --proctor x", "no recording with the participant nobody"),
        ("grade a 5 --proctor x", "several trials"),
        ("grade a 5 --proctor= --project p", "cannot be entered"),
        ("import absent.jsonl", "cannot be read"),
        ("report --reference q=logs", "one of other, p"),
        ("report --reference p=logs", "holds no Python file"),
        ("report --out a.jsonl", "ends in .html"),
    ],
)
def test_bad_input_is_explained(store, arguments, message):
    store.add(log("a"))
    store.add(log("a", project="other"))
    assert message in study(*arguments.split(), status=2)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("modle = 'x'", "conditions.c.modle: there is no such field"),
        ("sampling = {temprature = 1}", "sampling.temprature: there is no such field"),
        ("sampling = {temperature = -1}", "temperature must be"),
        ("sampling = {min_p = 5}", "min_p must be from 0 to 1"),
        ("generation = false\nmodel = 'x'", "with generation off"),
        ("endpoint = 'http://me:secret@localhost/v1'", "plain URL"),
        ("[participants]\nP1 = {project = 'p', condition = 'd'}", "participant P1 has the condition d"),
        ("model = ", "line 4"),
    ],
)
def test_a_study_file_is_checked(text, message):
    Path("study.toml").write_text(f"\ufeff{STUDY}{text}\n", "utf-8", newline="\r\n")
    output = study("check", "study.toml", status=2)
    assert message in output and "secret" not in output
