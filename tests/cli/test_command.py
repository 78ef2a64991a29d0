"""The real command in a process of its own, with no terminal."""

import json
import random
import subprocess
import sys
import time

import pytest

from building import read, reposketch, write
from rebuilding import FILES, Folder
from reposketch_shared.code.functions import parses

FIGURES = {"ok", "model_calls", "prompt_tokens", "cached_prompt_tokens", "output_tokens", "seconds"}


def imported_by(*arguments) -> set[str]:
    ran = reposketch(*arguments, PYTHONPROFILEIMPORTTIME="1")
    assert ran.returncode == 0
    return {line.rpartition("|")[2].strip() for line in ran.stderr.splitlines()}


def test_help_imports_nothing_heavy():
    assert not imported_by("--help") & {"pydantic", "rich", "asyncio", "reposketch_training"}


def test_a_build_and_then_an_unchanged_one(folder, model):
    build = ("build", folder, "--model", model, "--allow-unconfined")
    first = reposketch(*build, "--json")
    assert (first.returncode, json.loads(first.stdout).keys() >= FIGURES) == (0, True)
    assert "Wrote paint/room.py" in first.stderr
    for again in (build, ("status", folder)):
        assert not imported_by(*again) & {"openai", "reposketch.pipeline.build"}


@pytest.mark.parametrize(
    ("arguments", "exit_status"),
    [
        (["build", "absent"], 2),
        (["build", "--until", "x"], 2),
        (["undo", "{}"], 2),
        (["build", "{}", "--model", "replay:absent"], 3),
    ],
)
def test_an_error_is_one_object_too(folder, arguments, exit_status):
    ran = reposketch(*(argument.format(folder) for argument in arguments), "--json")
    printed = json.loads(ran.stdout)
    assert (ran.returncode, printed["ok"], printed["exit_status"]) == (exit_status, False, exit_status)
    assert printed["error"]
    assert "Traceback" not in ran.stderr


def test_a_check_of_no_code_does_not_pass(folder):
    ran = reposketch("check", folder, "--no-run")
    assert (ran.returncode, ran.stdout) == (1, "Failing: No Python file was written.\n")


def test_a_remembered_model_is_used_and_its_file_named(folder, model, tmp_path):
    own = {"XDG_CONFIG_HOME": str(tmp_path / "config")}
    first = reposketch("build", folder, "--until", "tree", "--model", model, "--remember", **own)
    second = reposketch("build", folder, "--until", "sketches", **own)
    assert (second.returncode, "model.toml" in first.stderr, "model.toml" in second.stderr) == (
        0,
        False,
        True,
    )


def test_a_process_killed_at_random_moments_leaves_whole_files(folder, tmp_path):
    files = FILES | {f"paint/m{n}.py": f"def f{n}():\n    return {n}\n" for n in range(20)}
    mine = "#mine\ndef extra( a ):\n    return  a\n"
    write(folder, {"paint/mine.py": mine})
    build = ["build", str(folder), "--no-run", "--model", f"replay:{write(tmp_path / 'reference', files)}"]
    chance = random.Random(4)
    for _ in range(5):
        command = [sys.executable, "-m", "reposketch", *build]
        with subprocess.Popen(
            command, stdin=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True
        ) as process:
            writes = (line for line in process.stderr if line.startswith(("Wrote", "Filled")))
            for _ in range(chance.randint(1, 7)):
                next(writes, None)
            time.sleep(chance.uniform(0, 0.02))
            process.kill()
        assert all(parses(text) for path, text in read(folder).items() if path.endswith(".py"))
    assert reposketch(*build).returncode == 0
    assert Folder(folder).code() == files | {"paint/mine.py": mine}
    units = json.loads(reposketch("status", folder, "--json").stdout)["units"]
    assert [unit["name"] for unit in units if unit["is_users"]] == ["extra"]
