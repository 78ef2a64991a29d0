import json

import pytest
from typer.testing import CliRunner

from building import read, reposketch, write
from dataset.repositories import STORE, small
from reposketch.cli.options import ModelOptions
from reposketch_training.curation import running
from reposketch_training.curation.correlation.steps import Score
from reposketch_training.curation.refactoring.step import Refactor
from reposketch_training.curation.working import Worker
from reposketch_training.datasets.command import app as dataset
from reposketch_training.tuning.data import read_data
from reposketch_training.tuning.recipe import Recipe

ROWS = [{"intent": f"scale by {n}", "code": f"def f(x):\n  return x*{n}"} for n in range(6)]


def trained_on(folder):
    return read_data(Recipe(model="any", data=folder, out=folder))


def test_dataset_curate_and_train_chain(curate, saved, tmp_path):
    sources = [write(tmp_path / "store", STORE), small(tmp_path / "small")]
    CliRunner().invoke(
        dataset, [*map(str, sources), "--out", str(tmp_path / "set"), "--validation-share", "0"]
    )
    files = read(tmp_path / "set")
    before = trained_on(tmp_path / "set").training
    benchmark = saved("held.jsonl", [{"intent": "i", "code": before[-1].messages[-1].content}])
    made = curate(tmp_path / "set", "--recipe", "design", "--against", benchmark)
    assert trained_on(made.out).training == before[:-1]
    assert made.dropped[0]["notes"][0]["reason"] == "in the test set held.jsonl"
    assert read(tmp_path / "set") == files
    assert trained_on(curate(made.out, out=tmp_path / "again").out).training == before[:-1]


def test_a_second_run_builds_on_the_first_and_counts_only_its_own_work(curate, saved, tmp_path):
    first = curate(saved("a.jsonl", ROWS[:1]))
    second = curate(first.out, "--recipe", "design", out=tmp_path / "second")
    assert [note["step"] for note in second.kept[0]["notes"]] == ["refactor", "design", "design"]
    assert {reason["step"] for reason in second.summary["reasons"]} == {"design"}
    question, reply = trained_on(second.out).training[0].messages
    assert question.content.startswith("scale by 0") and second.kept[0]["code"] in reply.content


def test_the_report_compares_sets_and_keeps_their_text_as_text(curate, saved):
    data = saved("<b>.jsonl", [*ROWS[:2], {"intent": "no code"}])
    made = curate(data, "--compare", saved("other.jsonl", [{"intent": "i", "code": "f(x)"}]), "--json")
    assert "Skipping <b>.jsonl, line 3: code: field required." in made.said
    assert made.rows("reports/malformed.jsonl") == [
        {"place": "<b>.jsonl, line 3", "cause": "code: field required"}
    ]
    assert json.dumps(made.summary) in made.said
    before, after = (
        made.summary[side]["means"]["Scores"]["pylint, as a sample"] for side in ("before", "after")
    )
    assert (before, after, made.kept[0]["scores"]["pylint, as a sample"]) == (0, 50, 50)
    assert made.summary["compared"]["other.jsonl"]["means"]["Design"]["Snippet"] == 100
    page = (made.out / "report.html").read_text()
    assert "<b>" not in page and "&lt;b&gt;.jsonl, after" in page and page.count("<img") == 3


@pytest.mark.parametrize(
    ("steps", "cause"),
    [
        ("[tidy]", "step 1: there is no step tidy"),
        ("[duplicates, refactor: {tools: [blue]}]", "step 2: tools.0"),
        ("[duplicates: {likeness: 80}]", "step 1: likeness"),
        ("[refactor, duplicates]", "move it up"),
        ("\n- refactor:\n  tools: [black]", "further in"),
        ("[score]", "pass --classifier"),
        ("[correct: {classifier: any}]", "needs a model"),
        ("[leakage: {against: [gone.jsonl]}]", "There is no gone.jsonl"),
        ("refactor", "no list of steps"),
    ],
)
def test_a_bad_recipe_is_named_before_any_work(curate, saved, steps, cause):
    made = curate(saved("a.jsonl", ROWS), steps=steps)
    assert (made.status, made.out.exists()) == (2, False) and cause in made.said


def test_nothing_is_lost_to_a_wrong_folder_or_an_empty_input(curate, saved, tmp_path):
    earlier = curate(saved("a.jsonl", ROWS[:1]), steps="[]")
    theirs = write(tmp_path / "theirs", {"train.jsonl": "mine"})
    for made, cause in [
        (curate(earlier.out, steps="[]"), "holds the input train.jsonl"),
        (curate(saved("empty.jsonl", []), steps="[]"), "holds no pair"),
        (curate(saved("b.jsonl", ROWS[:1]), "--split", "test", steps="[]"), "no pair in the test split"),
    ]:
        assert (made.status, made.kept) == (2, earlier.kept) and cause in made.said
    result = reposketch("curate", tmp_path / "a.jsonl", "--out", theirs)
    assert (result.returncode, read(theirs)) == (2, {"train.jsonl": "mine"})


def test_an_interrupted_run_resumes_and_two_workers_give_the_same(curate, saved, tmp_path, monkeypatch):
    monkeypatch.setattr(running, "PAIRS_A_SHARD", 2)
    data, seen, apply = saved("a.jsonl", [*ROWS, ROWS[0]]), [], Refactor.apply

    def interrupted_once(step, pairs, workshop):
        seen.append([pair.intent[-1] for pair in pairs])
        if len(seen) == 2:
            raise KeyboardInterrupt
        return apply(step, pairs, workshop)

    monkeypatch.setattr(Refactor, "apply", interrupted_once)
    stopped, resumed = curate(data), curate(data)
    assert (stopped.status, stopped.kept, resumed.status) == (130, [], 0)
    assert seen == [["0", "1"], ["2", "3"], ["2", "3"], ["4", "5"], []]
    assert not (resumed.out / ".unfinished").exists()

    monkeypatch.syspath_prepend(write(tmp_path / "blocked", {"torch.py": "raise SystemExit('torch')"}))
    both = curate(data, "--jobs", "2", out=tmp_path / "two")
    assert (both.status, len(both.kept), len(seen)) == (0, 6, 5)
    assert read(both.out) == read(resumed.out)


def test_a_huge_integer_does_not_end_the_run(curate, saved):
    huge = "0x" + "f" * 4096
    rows = [
        {"intent": "reduce", "code": f"def f(x):\n  return x % {huge}", "tests": f"assert f(1) < {huge}"},
        {"intent": "show", "code": f"print({huge} % x)"},
    ]
    held = saved("held.jsonl", [rows[0] | {"code": f"y = {huge}"}])
    made = curate(saved("a.jsonl", [*rows, ROWS[0]]), "--recipe", "design", "--against", held)
    assert [row["intent"] for row in made.kept] == ["reduce", "scale by 0"]
    assert made.dropped[0]["notes"][0]["reason"] == "the code cannot stand in a function"


def test_a_model_or_classifier_that_is_retrained_in_place_starts_afresh(tmp_path):
    def worker():
        steps = [Score(classifier=tmp_path / "classifier")]
        return Worker(steps, ModelOptions(str(tmp_path / "model")), replies=tmp_path)

    write(tmp_path, {"model/weights": "1", "classifier/weights": "1"})
    keys, folders = {worker().key()}, {worker().own_replies()}
    for changed in ({}, {"classifier/weights": "22"}, {"model/weights": "22"}):
        write(tmp_path, changed)
        keys.add(worker().key())
        folders.add(worker().own_replies())
    assert (len(keys), len(folders)) == (3, 2)
