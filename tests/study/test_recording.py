import sqlite3
import subprocess
import sys
import threading
from contextlib import closing

import pytest

from reposketch.tracker import database
from reposketch.tracker.export import summary
from reposketch.tracker.recorder import Recorder
from reposketch.tracker.rules import Rules
from reposketch.tracker.store import Store
from reposketch.tracker.study_file import Condition, Enrolment
from reposketch.tracker.trial import trials
from reposketch_shared.conversation import INTERACTIVE
from reposketch_shared.errors import BadInput

ENROLMENT = Enrolment(study="s", participant="code-p7", project="shop", condition="c")
CODE = '"""Secret."""\n\n\nclass Cart:\n    """A cart."""\n\n    def total(self):\n        return 1\n'


class Clock:
    now = 1000.0

    def __call__(self):
        return self.now

    def run(self, recorder, seconds):
        for _ in range(seconds):
            self.now += 1
            recorder.save()


def measures(store):
    [trial] = trials(map(store.log, store.recordings()), Rules())
    return summary(trial)


def on_disk(store):
    return b"".join(file.read_bytes() for file in store.file.parent.iterdir())


def test_a_whole_recording(store, tmp_path):
    clock = Clock()
    recorder = Recorder.start(store, ENROLMENT, tmp_path, {}, clock)
    clock.run(recorder, 5)
    request = recorder.asked("bodies", "/home/somebody/tuned.gguf", "paper", INTERACTIVE)
    clock.run(recorder, 20)
    recorder.changed({"shop/cart.py": CODE}, request)
    recorder.answered(request, "accepted")
    recorder.answered(recorder.asked("repair", "org/model", "paper", INTERACTIVE), "proposed")
    recorder.decided(2, "rejected")
    for digit in "23":
        clock.run(recorder, 3)
        recorder.signal("edit")
        recorder.changed({"shop/cart.py": CODE.replace("1", digit)})
    recorder.raised(["ImportError"], "terminal")
    recorder.raised(["ImportError", "FileNotFoundError"], "check")
    recorder.pause()
    recorder.raised(["ImportError"], "terminal")
    clock.run(recorder, 100)
    assert b"Secret" not in on_disk(store)
    recorder.resume()
    log = recorder.end({"shop/cart.py": CODE.replace("1", "3")}, completed=True, survey=4)

    expected = {"reading_seconds": 8, "writing_seconds": 3, "waiting_seconds": 20, "paused_seconds": 100}
    expected |= {"requests": 2, "accepted": 1, "rejected": 1, "edited_after": 1, "survey": 4}
    expected |= {"tokens": 14, "generated_share": round(13 / 14, 4), "ImportError": 1, "check_ImportError": 1}
    expected |= {"directories": 1, "files": 1, "lines": 8, "classes": 1, "functions": 1, "pylint": 3.33}
    assert {name: measures(store)[name] for name in expected} == expected
    assert [event.model for event in log.events if event.kind == "asked"] == ["tuned.gguf", "org/model"]
    assert not any(private in on_disk(store) for private in (b"somebody", b"cart", bytes(tmp_path)))
    assert Recorder.reopen(store, tmp_path, {}) is None


def test_a_recording_goes_on_after_a_restart_but_in_one_window_only(store, tmp_path, monkeypatch):
    clock, settings = Clock(), Condition(model="tuned")
    recorder = Recorder.start(store, ENROLMENT.model_copy(update={"settings": settings}), tmp_path, {}, clock)
    recorder.changed({"a.py": CODE}, recorder.asked("bodies", "tuned", "default", INTERACTIVE))
    clock.run(recorder, 4)
    with monkeypatch.context() as patch, pytest.raises(BadInput, match="nothing is recorded in this one"):
        patch.setattr("reposketch.tracker.recorder.HANDOVER_SECONDS", 0)
        Recorder.reopen(store, tmp_path, {"a.py": CODE})
    threading.Timer(0.1, recorder.release).start()  # The old window is slow to go.
    clock.now = 3.0  # The machine was restarted too.
    again = Recorder.reopen(store, tmp_path, {"a.py": CODE}, clock)
    clock.run(again, 6)
    found = measures(store)
    assert (found["waiting_seconds"], found["reading_seconds"], found["generated_share"]) == (4, 6, 1)
    assert again.settings == settings
    again.pause()
    again.release()
    assert Recorder.reopen(store, tmp_path, {}).is_paused


def test_a_request_is_edited_once_across_a_restart(store, tmp_path):
    recorder = Recorder.start(store, ENROLMENT, tmp_path, {})
    recorder.changed({"a.py": CODE}, recorder.asked("bodies", "m", "default", INTERACTIVE))
    recorder.changed({"a.py": (edited := CODE.replace("1", "2"))})
    recorder.save()
    recorder.release()
    again = Recorder.reopen(store, tmp_path, {"a.py": edited})
    again.changed({"a.py": edited.replace("total", "size")})
    assert [event.decision for event in again.log.events if event.kind == "decided"] == ["edited"]


def test_a_participants_recordings_of_a_project_are_one_trial(store, tmp_path):
    clock = Clock()
    first = Recorder.start(store, ENROLMENT, tmp_path, {}, clock)
    first.changed({"a.py": "x = 1"}, first.asked("bodies", "m", "default", INTERACTIVE))
    clock.run(first, 4)
    second = Recorder.start(store, ENROLMENT, tmp_path, {"a.py": "x = 1"}, clock)
    second.changed({"b.py": "y"})
    clock.run(second, 5)
    found = measures(store)
    assert (found["waiting_seconds"], found["reading_seconds"], found["generated_share"]) == (4, 5, 0.75)


WINDOW = """
import os, sys
from pathlib import Path
from reposketch.tracker.recorder import Recorder
from reposketch.tracker.store import Store
from reposketch.tracker.study_file import Enrolment

enrolment = Enrolment(study="s", participant=sys.argv[2], project="p", condition="c")
recorder = Recorder.start(Store(Path(sys.argv[1])), enrolment, Path.cwd(), {})
for _ in range(50):
    recorder.signal("edit")
    recorder.save()
os._exit(9)
"""


def test_two_windows_record_at_once_and_a_crash_keeps_what_was_saved(tmp_path):
    file = tmp_path / "new" / "records.sqlite3"
    windows = [subprocess.Popen([sys.executable, "-c", WINDOW, file, code]) for code in "ab"]
    assert [window.wait() for window in windows] == [9, 9]
    with closing(Store(file)) as store:
        logs = list(map(store.log, store.recordings()))
    assert [sum(event.kind == "edit" for event in log.events) for log in logs] == [50, 50]


def test_deleting_leaves_no_trace_and_stops_the_recording(store, tmp_path):
    recorder = Recorder.start(store, ENROLMENT, tmp_path, {"private_name.py": CODE})
    with closing(Store(store.file)) as other:
        assert other.delete("code-p7") == 1
    assert b"code-p7" not in on_disk(store) and b"private_name" not in on_disk(store)
    with pytest.raises(BadInput, match="has been deleted"):
        recorder.pause()


def test_migrations_apply_once_and_whole(store, tmp_path, monkeypatch):
    Recorder.start(store, ENROLMENT, tmp_path, {})
    addition = "ALTER TABLE recordings ADD COLUMN note TEXT"
    with monkeypatch.context() as patch:
        patch.setattr(database, "MIGRATIONS", [*database.MIGRATIONS, f"{addition}; SELECT absent"])
        with pytest.raises(BadInput):
            Store(store.file)
        database.MIGRATIONS[-1] = addition
        for _ in range(2):
            with closing(Store(store.file)) as migrated:
                assert len(migrated.recordings()) == 1
    with pytest.raises(BadInput, match="newer RepoSketch"):
        Store(store.file)


def test_a_damaged_database_is_named_and_left_alone(store, tmp_path):
    (file := tmp_path / "records.sqlite3").write_text("not a database " * 100)
    with pytest.raises(BadInput, match=r"records\.sqlite3 is damaged"):
        Store(file)
    assert file.read_text() == "not a database " * 100
    Recorder.start(store, ENROLMENT, tmp_path, {})
    with closing(sqlite3.connect(store.file)) as sql, sql:
        sql.execute("UPDATE recordings SET recording = '{'")
    with pytest.raises(BadInput, match="is damaged"):
        store.recordings()
