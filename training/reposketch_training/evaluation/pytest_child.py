"""Runs hidden tests inside the sandbox and prints one JSON event a line. It can import only pytest.

Its argument is a JSON object: `tests` (the file), `paths` (where the project's modules are), `done` (tests to
leave out), `seconds` (for each test), and `stand_ins` (modules to replace; the tests are then only listed).
"""

import faulthandler
import json
import os
import re
import subprocess
import sys
from collections.abc import Generator, Sequence
from importlib.abc import Loader, MetaPathFinder
from importlib.machinery import ModuleSpec
from pathlib import Path
from types import ModuleType
from typing import Any, TextIO

import pytest

UNCAUGHT = re.compile(r"^Traceback .*\n(?:[ \t].*\n)+([\w.]+)(?:: (.*))?", re.MULTILINE)
NOTHING_TO_RUN = re.compile(rf"^{re.escape(sys.executable)}: (.*No module named.*)", re.MULTILINE)
LONGEST_MESSAGE = 200


class Reporter:
    def __init__(self, plan: dict[str, Any], events: TextIO) -> None:
        self._plan, self._events = plan, events
        self._stderr = os.dup(2)  # pytest is about to capture it
        self._failure: tuple[str, str] | None = None
        self._child_failure: tuple[str, str] | None = None
        self._passed = False

    def pytest_sessionstart(self) -> None:
        # Only now, so that no file of the project can stand in for a part of pytest.
        sys.path[:0] = self._plan["paths"]
        os.environ["PYTHONPATH"] = os.pathsep.join(self._plan["paths"])
        self._watch_children()
        self._start_clock()

    def pytest_collection_modifyitems(self, items: list[pytest.Item]) -> None:
        self._send(event="collected", tests=[_name(item) for item in items])
        items[:] = [item for item in items if _name(item) not in self._plan["done"]]

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_protocol(self, item: pytest.Item) -> Generator[None, object, object]:
        self._failure, self._child_failure, self._passed = None, None, False
        self._send(event="started", test=_name(item))
        self._start_clock()
        result = yield
        if self._failure:
            self._send_failure(_name(item), *self._failure)
        elif self._passed:
            self._send(event="passed", test=_name(item))
        else:
            self._send_failure(_name(item), "Skipped", "the test did not run")
        return result

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        self._passed |= report.when == "call" and report.passed

    def pytest_exception_interact(self, node: object, call: pytest.CallInfo[object]) -> None:
        assert call.excinfo
        error = call.excinfo.value
        if isinstance(error, pytest.Collector.CollectError):
            error = error.__cause__ or error
        own = type(error).__name__, str(error)
        self._failure = self._failure or self._child_failure or own
        if call.when == "collect":
            self._send_failure("", *self._failure)

    def _start_clock(self) -> None:
        # Unlike a signal, this ends code that catches everything or never leaves C.
        faulthandler.dump_traceback_later(self._plan["seconds"], exit=True, file=self._stderr)

    def _watch_children(self) -> None:
        """A test of a command fails on an assertion, and the cause is in what the command printed."""
        communicate = subprocess.Popen.communicate

        def watched(process: subprocess.Popen[Any], *arguments: Any, **options: Any) -> tuple[Any, Any]:
            output = communicate(process, *arguments, **options)
            if process.returncode:
                self._child_failure = _crash_in(output[1] or output[0] or "") or self._child_failure
            return output

        subprocess.Popen.communicate = watched  # type: ignore[method-assign, assignment]

    def _send_failure(self, test: str, error: str, message: str) -> None:
        message = message.strip().partition("\n")[0][:LONGEST_MESSAGE]
        self._send(event="failed", test=test, error=error, message=message.encode(errors="replace").decode())

    def _send(self, **event: object) -> None:
        print(json.dumps(event), file=self._events, flush=True)


class StandIns(MetaPathFinder, Loader):
    """Supplies any of the named packages that cannot be found, with every attribute."""

    def __init__(self, names: Sequence[str]) -> None:
        self._names = names

    def find_spec(self, name: str, path: object = None, target: object = None) -> ModuleSpec | None:
        return ModuleSpec(name, self, is_package=True) if name.partition(".")[0] in self._names else None

    def exec_module(self, module: ModuleType) -> None:
        from unittest.mock import MagicMock  # slow to load, and rarely needed

        stand_in = MagicMock()
        vars(module)["__getattr__"] = lambda name: getattr(stand_in, name)


def _name(item: pytest.Item) -> str:
    return item.nodeid.partition("::")[2]


def _crash_in(output: str | bytes) -> tuple[str, str] | None:
    text = output.decode(errors="replace") if isinstance(output, bytes) else output
    if crashes := UNCAUGHT.findall(text):
        error, message = crashes[-1]
        return error.rpartition(".")[2], message.strip()
    missing = NOTHING_TO_RUN.search(text)
    return ("ModuleNotFoundError", missing[1]) if missing else None


def main() -> None:
    plan = json.loads(sys.argv.pop())
    events = os.fdopen(os.dup(1), "w")
    os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
    folder = Path(plan["tests"]).parent
    # The project's own settings and conftest.py must have no say in its score.
    options = ["-c", os.devnull, f"--rootdir={folder}", "--noconftest", "--tb=no", "--import-mode=importlib"]
    options += ["-p", "no:cacheprovider", "-p", "no:faulthandler"]
    options.append(f"--confcutdir={folder}")  # or pytest lists the folders above, which a sandbox may close
    if plan["stand_ins"] is not None:
        sys.meta_path.append(StandIns(plan["stand_ins"]))
        options.append("--collect-only")
    pytest.main([*options, plan["tests"]], [Reporter(plan, events)])
    os._exit(0)  # a thread that the project left running would hold up a normal exit


if __name__ == "__main__":
    main()
