"""Times the study report on simulated recordings, and the tracker's work per edit."""

import argparse
import os
import statistics
import time
from contextlib import closing
from pathlib import Path

from support.projects import module
from support.timing import measure, print_head, print_row, scratch_folder

from reposketch.tracker.exchange import write_log
from reposketch.tracker.recorder import Recorder
from reposketch.tracker.simulation import simulate
from reposketch.tracker.store import Store
from reposketch.tracker.study_file import Enrolment, read_study

STUDY_FILE = Path(__file__).parents[2] / "examples/study/study.toml"
FILES = 200
EDITS = 100


def reports(scratch: Path, participants: int, events: int, repeats: int) -> None:
    (folder := scratch / "logs").mkdir()
    logs = simulate(read_study(STUDY_FILE), participants, events // participants + 1)
    for log in logs:
        write_log(log, folder)
    size = f"{participants} files, {sum(len(log.events) for log in logs):,} events"
    page = ("--out", scratch / "report.html")
    print_row(f"`study report`, {size}", *measure(repeats, "study", "report", folder, *page).cells)
    print_row("`study import` of them", *measure(1, "study", "import", folder).cells)
    print_row("`study report` after the import", *measure(repeats, "study", "report", *page).cells)


def edits(scratch: Path) -> None:
    files = {f"book{number}.py": module(number) for number in range(FILES)}
    enrolment = Enrolment(study="benchmark", participant="simulated", project="ledger", condition="none")
    walls, cpus = [], []
    with closing(Store(scratch / "edits.sqlite3")) as store:
        recorder = Recorder.start(store, enrolment, scratch, files)
        for count in range(EDITS):
            start, used = time.perf_counter(), time.process_time()
            recorder.changed({"book0.py": files["book0.py"] + "x" * count})
            recorder.save()
            walls.append(time.perf_counter() - start)
            cpus.append(time.process_time() - used)
    wall, cpu = (statistics.median(times) * 1000 for times in (walls, cpus))
    print_row(f"The server saves a batch of edits, {FILES} files", f"{wall:.0f} ms", f"{cpu:.0f} ms", "")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--participants", type=int, default=30)
    parser.add_argument("--events", type=int, default=1_000_000)
    parser.add_argument("--repeats", type=int, default=3)
    options = parser.parse_args()
    with scratch_folder() as scratch:
        os.environ["REPOSKETCH_STUDY_FOLDER"] = str(scratch)
        print_head("Work", "Wall", "CPU", "Memory")
        reports(scratch, options.participants, options.events, options.repeats)
        edits(scratch)
