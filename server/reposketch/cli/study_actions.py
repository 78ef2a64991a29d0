"""What the `reposketch study` commands do."""

import asyncio
import sys
from collections.abc import Mapping
from contextlib import closing
from pathlib import Path

from reposketch.cli.reporting import reporting
from reposketch.cli.run import FAILED, printable
from reposketch.project.workspace import DiskWorkspace
from reposketch.tracker import export as tables
from reposketch.tracker import report as page
from reposketch.tracker import simulation
from reposketch.tracker.exchange import Loaded, load, write_log
from reposketch.tracker.grades import add_stored_grades, enter_grade
from reposketch.tracker.place import database_file
from reposketch.tracker.recording import Recording, Statistics, tidy
from reposketch.tracker.rules import Rules
from reposketch.tracker.statistics import followed_files, project_statistics
from reposketch.tracker.store import Store
from reposketch.tracker.study_file import read_study
from reposketch_shared.errors import BadInput
from reposketch_shared.wording import counted

SIMULATED_EVENTS = 8_000
Wanted = Mapping[str, str | None]
"""Values of a recording's fields. None is any."""


@reporting(as_json=False)
def list_recordings() -> None:
    with closing(Store(database_file())) as store:
        recordings = store.recordings()
    for one in recordings:
        state = "completed" if one.completed else "not completed" if one.ended else "not ended"
        labels = [one.participant, one.project, one.condition, one.study, state]
        labels += [counted(len(one.grades), "grade")] * bool(one.grades) + ["simulated"] * one.simulated
        print(f"{one.started.astimezone():%Y-%m-%d %H:%M}", *labels, sep="  ")
    print(f"{counted(len(recordings), 'recording')} in {store.file}")


@reporting(as_json=False)
def export(out: Path, rules: Rules, **wanted: str | None) -> None:
    with closing(Store(database_file())) as store:
        logs = [store.log(recording) for recording in _chosen(store.recordings(), wanted)]
    print(*tables.export(logs, out, rules), sep="\n")


@reporting(as_json=False)
def import_files(files: list[Path]) -> None:
    loaded = _load(files)
    with closing(Store(database_file())) as store:
        news = sum(map(store.add, loaded.logs))
    print(f"Imported {counted(news, 'recording')}; {len(loaded.logs) - news} already here.")
    sys.exit(FAILED if loaded.problems else 0)


@reporting(as_json=False)
def grade(proctor: str, score: float, **wanted: str | None) -> None:
    with closing(Store(database_file())) as store:
        graded = enter_grade(store, _chosen(store.recordings(), wanted), proctor, score)
    grades = ", ".join(f"{name} {value:g}" for name, value in graded.grades.items())
    print(f"Grades for {graded.participant}, {graded.project}: {grades}.")


@reporting(as_json=False)
def report(files: list[Path], out: Path, rules: Rules, references: list[str], **wanted: str | None) -> None:
    if out.suffix.lower() not in (".html", ".htm"):
        raise BadInput(f"{out} is not the name of a page: give --out a name that ends in .html.")
    with closing(Store(database_file())) as store:
        if files:
            loaded = _load(files)
            chosen = {recording.id for recording in _chosen([log.recording for log in loaded.logs], wanted)}
            loaded.logs = [log for log in loaded.logs if log.recording.id in chosen]
            add_stored_grades(store, loaded.logs)
        else:
            loaded = Loaded([store.log(recording) for recording in _chosen(store.recordings(), wanted)])
    projects = {log.recording.project for log in loaded.logs}
    html = page.report(loaded, rules, dict(_reference(given, projects) for given in references))
    out.parent.mkdir(parents=True, exist_ok=True)
    out.write_text(html, "utf-8", "backslashreplace")
    print(f"Wrote {out}, from {counted(len(loaded.logs), 'recording')}.")
    sys.exit(FAILED if loaded.problems else 0)


@reporting(as_json=False)
def delete(participant: str) -> None:
    with closing(Store(database_file())) as store:
        if not (count := store.delete(tidy(participant))):
            raise BadInput(f"There is no participant {participant}: see `reposketch study list`.")
    print(f"Deleted {counted(count, 'recording')}. Files that were exported are not touched.")


@reporting(as_json=False)
def check(study_file: Path) -> None:
    study = read_study(study_file)
    print(f"{study.name}: {', '.join(study.projects)}")
    for name, condition in study.conditions.items():
        people = sum(given.condition == name for given in study.participants.values())
        print(f"  {name}, {counted(people, 'participant')}: {printable(condition.described())}")


@reporting(as_json=False)
def simulate(study_file: Path, out: Path, participants: int) -> None:
    logs = simulation.simulate(read_study(study_file), participants, SIMULATED_EVENTS)
    out.mkdir(parents=True, exist_ok=True)
    for log in logs:
        write_log(log, out)
    print(f"Wrote {counted(len(logs), 'simulated recording')} into {out}.")


def _load(files: list[Path]) -> Loaded:
    loaded = load(files)
    for file, problem in loaded.problems:
        print(printable(f"Left out: {file} {problem}."), file=sys.stderr)
    if not loaded.logs:
        raise BadInput("No recording could be read: give files that `reposketch study export` wrote.")
    return loaded


def _chosen(recordings: list[Recording], wanted: Wanted) -> list[Recording]:
    stated = {name: tidy(value) for name, value in wanted.items() if value is not None}
    if chosen := [one for one in recordings if stated.items() <= one.trial._asdict().items()]:
        return chosen
    which = "".join(f" with the {name} {value}" for name, value in stated.items())
    raise BadInput(
        f"There is no recording{which}: record one in the editor, or use `reposketch study import`."
    )


def _reference(given: str, projects: set[str]) -> tuple[str, Statistics]:
    project, _, folder = given.partition("=")
    if project not in projects or not folder:
        raise BadInput(f"--reference {given} is not PROJECT=DIR with one of {', '.join(sorted(projects))}.")
    if not (root := Path(folder).expanduser()).is_dir():
        raise BadInput(f"{folder} is not a folder: give --reference the folder that holds the code.")
    statistics = project_statistics(asyncio.run(followed_files(DiskWorkspace(root))))
    if not statistics.files:
        raise BadInput(f"{folder} holds no Python file: give --reference the folder that holds the code.")
    return project, statistics
