"""The output comes from the real Python, pytest and unittest."""

import os
import subprocess
import sys
from collections import Counter

import pytest

from reposketch.tracker.errors import DebugErrors, ErrorReader, source_of
from reposketch.tracker.runs import Runs
from reposketch_shared.protocol.study import RunOutput

MODULE, IMPORT, FILE = "ModuleNotFoundError", "ImportError", "FileNotFoundError"
CHAIN = (
    "try:\n    import absent\nexcept ImportError as error:\n    raise ImportError('install it') from error\n"
)
TESTS = {
    "test_broken.py": "import absent\n",
    "test_runs.py": """
import traceback

def test_file():
    open("absent")

def test_chain():
    try:
        from os import absent
    except ImportError:
        raise ImportError("again")

def test_logs_it_too():
    try:
        open("absent")
    except OSError:
        traceback.print_exc()
        raise

def test_mentions():
    assert False, "first line\\nImportError: only a message"
""",
}


def python(folder, *arguments):
    environment = os.environ | {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1", "COLUMNS": "120", "PYTHONUTF8": "1"}
    command = [sys.executable, *arguments]
    ran = subprocess.run(
        command, cwd=folder, env=environment, stdout=subprocess.PIPE, stderr=subprocess.STDOUT
    )
    return ran.stdout.decode()


def read(output):
    """The same, however the output is cut into pieces."""
    results = []
    for size in (len(output), 7, 1):
        reader = ErrorReader()
        pieces = (output[start : start + size] for start in range(0, len(output), size))
        results.append([error for piece in pieces for error in reader.feed(piece)] + reader.close())
    assert results[0] == results[1] == results[2]
    return results[0]


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        ("import absent", [MODULE]),
        ("from os import absent", [IMPORT]),
        ("print('loading', end='', flush=True); open('absent')", [FILE]),
        ("raise ImportError", [IMPORT]),
        (CHAIN, [MODULE]),
        (f"import rich.traceback\nrich.traceback.install()\n{CHAIN}", [MODULE]),
        ("try:\n    open('absent')\nexcept OSError:\n    1 / 0", [FILE]),
        ("try:\n    1 / 0\nexcept Exception:\n    import absent", [MODULE]),
        (
            "import traceback\nfor _ in 1, 2:\n try: open('x')\n except OSError: traceback.print_exc()",
            [FILE] * 2,
        ),
        (
            "raise ExceptionGroup('several', [ImportError('a'), KeyError(), FileNotFoundError('b')])",
            [IMPORT, FILE],
        ),
        ("print('ImportError: no module'); print('caught a FileNotFoundError')", []),
        ("raise ValueError('see below\\nImportError: quoted')", []),
        ("class MyImportError(Exception): pass\nraise MyImportError('x')", []),
    ],
)
def test_tracebacks(tmp_path, code, expected):
    assert read(python(tmp_path, "-c", code)) == expected


def test_colours_line_ends_and_prefixes(tmp_path):
    output = python(tmp_path, "-c", CHAIN)
    coloured = output.replace(MODULE, f"\x1b[1;35m{MODULE}\x1b[0m").replace("\n", "\r\n")
    assert read(f"\x1b]633;C\x07 50%\r100%\r{coloured}") == [MODULE]
    assert read("".join(f"web-1  | {line}\n" for line in output.splitlines())) == [MODULE]


@pytest.mark.parametrize(
    "options", ["--color=yes", "-q --tb=short", "--tb=native", "--tb=line", "-q --tb=no"]
)
def test_pytest(tmp_path, options):
    for name, text in TESTS.items():
        (tmp_path / name).write_text(text)
    output = python(tmp_path, "-m", "pytest", "--continue-on-collection-errors", *options.split())
    # With no tracebacks, pytest does not say why a file could not be collected.
    expected = {FILE: 2, IMPORT: 1} | ({} if "--tb=no" in options else {MODULE: 1})
    assert Counter(read(output)) == expected
    afterwards = python(tmp_path, "-c", "open('absent')")
    assert Counter(read(output + afterwards * 2)) == expected | {FILE: 4}


def test_a_conftest_and_unittest(tmp_path):
    for name in ("conftest.py", "test_broken.py"):
        (tmp_path / name).write_text("import absent")
    assert read(python(tmp_path, "-m", "pytest")) == [MODULE]
    assert read(python(tmp_path, "-m", "unittest")) == [MODULE]


@pytest.mark.parametrize(
    ("command", "source"),
    [
        ("python main.py", "terminal"),
        ("cat input.txt | python main.py 2>&1 | tail", "terminal"),
        ('"/opt/my python/python" main.py | less', "terminal"),
        ("cd logs && cat old.log 2>&1 | grep -A9 'a|b'", None),
        (".venv/bin/pytest -x", "test"),
        ("python -m unittest", "test"),
        ("python /x/debugpy/launcher 5678 -- main.py", None),
        ("python -m debugpy --listen 5678 main.py", "debug"),
        ("reposketch check .", "check"),
        ("python reposketch/main.py", "terminal"),
    ],
)
def test_whose_run_it_is(command, source):
    assert source_of(command, "terminal") == source


def test_a_debugger_that_stops_and_then_prints_counts_once():
    session = DebugErrors()
    assert session.stopped(f"{MODULE}       (note: full exception trace is shown)", "No module a") == [MODULE]
    assert session.stopped(MODULE, "No module a") == []
    assert session.stopped("KeyError", "ImportError") == []
    assert session.printed([MODULE, FILE]) == [FILE]
    assert session.printed([MODULE]) == [MODULE]


def debugging(runs, session, **piece):
    return runs.read(RunOutput(run=session, place="debug", **piece))[0]


def test_a_chain_in_a_debugger_counts_once_though_printed_late(tmp_path):
    runs = Runs()
    assert debugging(runs, "1", stopped_at=IMPORT, text="install it") == [IMPORT]
    debugging(runs, "1", is_over=True)
    assert debugging(runs, "1", text=python(tmp_path, "-c", CHAIN)) == []


def test_a_debug_session_that_ends_in_a_pause_does_not_hide_later_errors():
    runs, stop = Runs(), {"stopped_at": MODULE, "text": "No module a"}
    assert debugging(runs, "1", **stop) == [MODULE]
    runs.pause()
    assert debugging(runs, "1", **stop) == []
    assert debugging(runs, "2", **stop) == [MODULE]
