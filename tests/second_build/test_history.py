"""The history stores a write as its difference from the one before, and gives back whole texts."""

import asyncio
import errno
import shutil
import tempfile
from pathlib import Path
from unittest.mock import patch

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from reposketch.project.history import HISTORY_FOLDER, STEPS, History, Step
from reposketch.project.workspace import DiskWorkspace
from reposketch_shared.errors import BadInput, RepoSketchError

TEXTS = st.none() | st.text("aé\n\r\0😀", max_size=6)


def growing(count):
    texts = [None, *("x = 1\n" * 1000 + "y = 2\n" * size for size in range(count))]
    return [Step(path="a.py", old=texts[n], new=texts[n + 1], lock=str(n)) for n in range(count)]


def record(history, steps):
    for step in steps:
        asyncio.run(history.record(step, "{}"))


@pytest.fixture
def history(tmp_path):
    return History(DiskWorkspace(tmp_path))


@pytest.fixture
def stored(tmp_path):
    return tmp_path / HISTORY_FOLDER / "000001" / STEPS


@settings(derandomize=True, deadline=None)
@given(st.lists(st.tuples(st.sampled_from("ab"), st.booleans(), TEXTS, TEXTS), min_size=1, max_size=8))
def test_any_steps_come_back_whole(writes):
    steps, last = [], {}
    for path, was_saved_meanwhile, saved, new in writes:
        steps.append(Step(path=path, old=saved if was_saved_meanwhile else last.get(path), new=new))
        last[path] = new
    with tempfile.TemporaryDirectory() as folder:
        record(history := History(DiskWorkspace(Path(folder))), steps)
        assert history.steps("000001") == steps


def test_a_file_that_is_written_again_and_again_is_stored_once(history, stored):
    record(history, steps := growing(50))
    assert stored.stat().st_size < 2.5 * len(steps[-1].new)
    assert history.last_step_at("49") == steps[-1]
    assert history.last_step_at("48") is None


@pytest.mark.parametrize("rest", [b"", b"\0\0\0}\n"], ids=["killed", "power cut"])
def test_a_line_that_was_cut_short_does_not_count(history, stored, rest):
    record(history, steps := growing(3))
    stored.write_bytes(stored.read_bytes()[:-20] + rest)
    assert history.steps("000001") == steps[:2]
    assert history.last_step_at("1") == steps[1]


def test_a_step_that_could_not_be_stored_leaves_no_trace(history):
    record(history, (steps := growing(3))[:2])
    full = patch("os.fsync", side_effect=OSError(errno.ENOSPC, "No space left on device"))
    with full, pytest.raises(RepoSketchError, match="No space left"):
        record(history, [Step(path="b.py", new="long" * 100)])
    record(history, steps[2:])
    assert history.steps("000001") == steps


def test_a_history_that_is_deleted_during_a_build_starts_again(history, tmp_path):
    record(history, (steps := growing(4))[:2])
    shutil.rmtree(tmp_path / HISTORY_FOLDER)
    record(history, steps[2:])
    assert history.steps("000001") == steps[2:]


def test_a_damaged_history_is_named(history, stored):
    record(history, growing(2))
    stored.write_bytes(b"{]\n" + stored.read_bytes())
    with pytest.raises(BadInput, match="history/000001 is damaged"):
        history.steps("000001")


def test_a_build_in_version_1_is_read_and_kept(history, stored):
    stored.parent.mkdir(parents=True)
    (stored.parent / "000001.json").write_text('{"version":1,"path":"a.py","old":null,"new":"a","lock":"0"}')
    (stored.parent / "000002.json").write_text('{"version":1,"path":"a.py","old":"a","new":"b","lock":"1"}')
    assert history.last_step_at("1").new == "b"
    record(history, growing(1))
    assert history.builds() == ["000001", "000002"]
    assert [(step.old, step.new) for step in history.steps("000001")] == [(None, "a"), ("a", "b")]
