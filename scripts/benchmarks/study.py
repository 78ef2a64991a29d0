"""Times the study report through the real command, on simulated recordings, and the tracker's work per edit.

.venv/bin/python scripts/benchmark_study.py [--participants 30] [--events 1000000] [--repeats 3]
"""

import argparse
import os
import statistics
import tempfile
import time
from contextlib import closing
from pathlib import Path

from commands import measure, module

from reposketch.tracker.exchange import write_log
from reposketch.tracker.recorder import Recorder
from reposketch.tracker.simulation import simulate
from reposketch.tracker.store import Store
from reposketch.tracker.study_file import Enrolment, read_study

STUDY_FILE = Path(__file__).parents[1] / "examples/study/study.toml"
FILES = 200
EDITS = 100


def reports(scratch: Path, participants: int, events: int, repeats: int) -> None:
    (folder := scratch / "logs").mkdir()
    logs = simulate(read_study(STUDY_FILE), participants, events // participants + 1)
    for log in logs:
        write_log(log, folder)
    size = f"{participants} files, {sum(len(log.events) for log in logs):,} events"
    page = ("--out", scratch / "report.html")
    measure(f"`study report`, {size}", repeats, "study", "report", folder, *page)
    measure("`study import` of them", 1, "study", "import", folder)
    measure("`study report` after the import", repeats, "study", "report", *page)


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
    print(f"| The server takes in and saves a batch of edits, {FILES} files | {wall:.0f} ms | {cpu:.0f} ms |")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--participants", type=int, default=30)
    parser.add_argument("--events", type=int, default=1_000_000)
    parser.add_argument("--repeats", type=int, default=3)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        os.environ["REPOSKETCH_STUDY_FOLDER"] = name
        print("| Work | Wall | CPU |\n|---|---|---|")
        reports(Path(name), options.participants, options.events, options.repeats)
        edits(Path(name))
