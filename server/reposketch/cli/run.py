"""What every command does around its work: open the project, end with a status, and show no traceback."""

import asyncio
import json
import re
import signal
import sys
import time
import traceback
from collections.abc import Awaitable, Callable, Coroutine
from contextlib import nullcontext
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import NoReturn, TextIO

from reposketch.cli.ending import INTERRUPTED, Reported
from reposketch.engines.model import Usage
from reposketch.project.cache import cache_file, keep
from reposketch.project.exclusive import exclusive
from reposketch.project.project import Project
from reposketch.project.workspace import DiskWorkspace
from reposketch_shared.errors import RepoSketchError, file_fault

FAILED = 1
CRASHES = "crashes"
CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


@dataclass(frozen=True)
class Output:
    text: str
    fields: dict[str, object]
    """The same, for --json."""
    exit_status: int = 0


@dataclass
class Run:
    project: Project
    is_interactive: bool
    usage: Callable[[], Usage] = field(default=Usage)

    def agrees(self, question: str) -> bool:
        """With no terminal, consent comes from options alone."""
        if not self.is_interactive:
            return False
        # While a loop runs, Ctrl-C only cancels its task, and the read would go on.
        loops_handler = signal.signal(signal.SIGINT, signal.default_int_handler)
        try:
            print(printable(f"{question} [y/N] "), end="", file=sys.stderr, flush=True)
            return sys.stdin.readline().strip().lower() in ("y", "yes")
        finally:
            signal.signal(signal.SIGINT, loops_handler)


def run_command(
    folder: Path, as_json: bool, work: Callable[[Run], Awaitable[Output]], *, writes: bool = True
) -> NoReturn:
    start, runs = time.monotonic(), list[Run]()

    async def opened() -> Output:
        project = Project(DiskWorkspace(folder))
        runs.append(Run(project, _is_terminal(sys.stdin) and _is_terminal(sys.stderr) and not as_json))
        with exclusive(project.workspace.root) if writes else nullcontext():
            await project.load()
            output = await work(runs[0])
        project.summaries.save()
        return output

    output = _outcome(opened, folder)
    if as_json:
        spent = asdict(runs[0].usage() if runs else Usage()) | {"seconds": round(time.monotonic() - start, 2)}
        verdict = {"ok": output.exit_status == 0, "exit_status": output.exit_status}
        print(json.dumps(verdict | output.fields | spent), flush=True)
    elif output.text:
        print(printable(output.text), flush=True)
    raise Reported(output.exit_status)


def _outcome(work: Callable[[], Coroutine[None, None, Output]], folder: Path) -> Output:
    try:
        return asyncio.run(work())
    except RepoSketchError as error:
        return _stopped(str(error), error.exit_status)
    except OSError as error:
        return _stopped(file_fault(error), FAILED)
    except KeyboardInterrupt:
        return _stopped("Interrupted. Finished work is kept: build again to go on.", INTERRUPTED)
    except Exception as error:
        keep(CRASHES, folder.resolve(), traceback.format_exc())
        details = cache_file(CRASHES, folder.resolve())
        fault = f"RepoSketch has a fault ({type(error).__name__}: {error})"
        return _stopped(f"{fault}. Finished work is kept. Please report it, with {details}.", FAILED)


def _is_terminal(stream: TextIO | None) -> bool:
    return bool(stream and stream.isatty())


def printable(text: str) -> str:
    """A README, a model or a program's output must not steer the terminal."""
    return CONTROL.sub(lambda found: repr(found[0])[1:-1], text.replace("\r\n", "\n"))


def _stopped(message: str, exit_status: int) -> Output:
    print(printable(message), file=sys.stderr)
    return Output("", {"error": message}, exit_status)
