"""A quick model outruns the lock file, and a journal holds the difference."""

import asyncio
import shutil

import pytest

from building import SeededModel, build_in, read, write
from rebuilding import LOCK, Folder, without_checks, without_pylint
from reposketch.project import stored_lock
from reposketch.project.stored_lock import JOURNALS
from reposketch_shared.conversation import Task

CODE = {f"m{n}.py": f"def f{n}():\n    return {n}\n" for n in range(4)}
README = "# four\n\n" + "".join(f"`f{n}()` gives {n}.\n\n" for n in range(4))


@pytest.fixture
def new(tmp_path, monkeypatch):
    monkeypatch.setattr(stored_lock, "LARGEST_SHARE_OF_TIME", 1e-9)
    folder = Folder(tmp_path / "new", CODE)
    folder["README.md"] = README
    with without_checks(), without_pylint():
        yield folder


@pytest.fixture
def killed(new, tmp_path):
    """The folder as a kill would leave it while the third file's bodies are asked for."""

    def copy(request):
        if (request.task, request.path) == (Task.BODIES, "m2.py"):
            new.copy(tmp_path / "killed/new")

    new.run("build", "--no-run", meanwhile=copy)
    folder = Folder(tmp_path / "killed/new", CODE)
    assert "m1.py" in folder[journal(folder)]
    assert "body f1" not in folder[LOCK]
    return folder


def journal(folder):
    return next((f"{JOURNALS}/{file.name}" for file in (folder.root / JOURNALS).iterdir()), None)


def users(folder):
    return {unit["name"] for unit in folder.run("status")["units"] if unit["is_users"]}


def test_a_killed_build_goes_on_to_the_same_lock(new, killed):
    assert users(killed) == set()
    assert [path for _, path, _ in killed.run("build", "--no-run").asked] == ["m2.py", "m3.py"]
    assert read(killed.root) == read(new.root)
    assert not journal(killed)


def test_an_edit_after_the_kill_is_the_users(killed):
    killed.edit("m1.py", "return 1", "return 11")
    killed.edit("README.md", "gives 0", "gives 7")
    assert users(killed) == {"f1"}
    assert killed.having("stale") == {"f0"}


@pytest.mark.parametrize("rest", ["", "\0" * 40], ids=["killed", "power cut"])
def test_a_line_that_was_cut_short_loses_no_write(killed, rest):
    *lines, written, _settled = killed[journal(killed)].splitlines(keepends=True)
    killed[journal(killed)] = "".join(lines) + written[:50] + rest
    assert users(killed) == set()
    assert [path for _, path, _ in killed.run("build", "--no-run").asked] == ["m2.py", "m3.py"]
    assert users(killed) == set()


def test_the_journal_outlasts_a_build_on_another_branch_and_does_not_change_its_lock(killed):
    branch = read(killed.root)
    killed[LOCK] = '{"version": 1}\n'
    assert users(killed) == {"f0", "f1", "f2", "f3"}
    killed.run("build", "--no-run")
    write(killed.root, branch)
    assert users(killed) == set()
    assert "before you commit" in killed.run("status").progress


async def test_the_lock_file_catches_up_while_the_model_is_at_work(new, monkeypatch):
    class SlowModel(SeededModel):
        async def complete(self, request, listener=None):
            while (request.task, request.path) == (Task.BODIES, "m2.py") and "body f1" not in new[LOCK]:
                await asyncio.sleep(0.01)
            return await super().complete(request, listener)

    monkeypatch.setattr("reposketch.pipeline.session.PAUSE_SECONDS", 0.01)
    built = await asyncio.wait_for(build_in(new.root, SlowModel(CODE), run=False), 60)
    assert built.files.items() >= CODE.items()


def test_a_killed_build_can_be_undone(killed):
    killed.run("undo")
    assert set(read(killed.root)) == {"README.md", LOCK}
    assert not journal(killed)


def test_an_interrupted_build_leaves_a_lock_that_can_be_committed(new):
    def interrupt(request):
        if (request.task, request.path) == (Task.BODIES, "m2.py"):
            raise KeyboardInterrupt

    assert new.run("build", "--no-run", meanwhile=interrupt)["exit_status"] == 130
    assert not journal(new)
    shutil.rmtree(new.root / ".reposketch/history")
    assert users(new) == set()
