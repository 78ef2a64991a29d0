"""Runs each trial in a process and a folder of its own, and prints a line of JSON for each."""

import json
import multiprocessing
import os
import reprlib
import signal
import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import suppress
from multiprocessing.connection import Connection
from pathlib import Path
from types import ModuleType
from typing import Any

from .oracle import Oracle

CAN_FORK = hasattr(os, "fork")
TIMES_THE_SOLUTION = 4
"""What an answer may take beyond its fixed seconds, as in EvalPlus."""
SMALLEST_GRANT_SECONDS = 0.05
LONGEST_MESSAGE = 300


class WrongResult(Exception):
    pass


def main(seconds: float, trials: list[str]) -> None:
    print("started", flush=True)  # or else a harness that cannot start would pass for wrong answers
    for trial in trials:
        with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
            print(json.dumps(_failure(trial, folder, seconds)), flush=True)


def _failure(trial: str, folder: str, seconds: float) -> str:
    """Only a process that says so has passed: one that exits early has not."""
    context: Any = multiprocessing.get_context("fork" if CAN_FORK else "spawn")
    ours, theirs = context.Pipe(duplex=False)
    process = context.Process(target=_attempt, args=(trial, folder, theirs))
    process.start()
    theirs.close()
    deadline = time.monotonic() + seconds
    try:
        while ours.poll(max(deadline - time.monotonic(), 0)):
            if isinstance(message := ours.recv(), str):
                return message
            deadline += message
        return "Timeout: it did not end in time"
    except EOFError:
        return "Crash: the interpreter ended before the tests did"
    finally:
        if CAN_FORK:
            with suppress(OSError):
                os.killpg(process.pid, signal.SIGKILL)
        process.kill()
        process.join()


def _attempt(file: str, folder: str, parent: Connection) -> None:
    trial = json.loads(Path(file).read_bytes())
    os.chdir(folder)
    if CAN_FORK:
        os.setpgrp()
    for stream in (sys.stdout, sys.stderr):
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
    try:
        answer = _load("answer", trial["program"])
        if trial["comparison"]:
            _compare(answer, trial["comparison"], parent.send)
    except BaseException as error:
        message = f"{type(error).__name__}: {error}".removesuffix(": ")[:LONGEST_MESSAGE]
        parent.send(message.encode(errors="replace").decode())  # A lone surrogate could not be saved.
    else:
        parent.send("")


def _load(name: str, sources: list[str]) -> ModuleType:
    module = sys.modules[name] = ModuleType(name)
    for source in sources:
        exec(source, vars(module))
    return module


def _compare(answer: ModuleType, comparison: dict[str, Any], grant: Callable[[float], None]) -> None:
    name = comparison["entry_point"]
    solution, function = getattr(_load("solution", [comparison["solution"]]), name), getattr(answer, name)
    oracle = Oracle(name, comparison["assertions"], comparison["tolerance"])
    earned = 0.0
    for stored in json.loads(comparison["inputs"]):
        start = time.monotonic()
        expected = solution(*oracle.arguments(stored))
        earned += (1 + TIMES_THE_SOLUTION) * (time.monotonic() - start)
        if earned > SMALLEST_GRANT_SECONDS:
            grant(earned)
            earned = 0
        result = function(*oracle.arguments(stored))
        if not oracle.accepts(result, expected):
            call = f"{name}({', '.join(map(reprlib.repr, oracle.arguments(stored)))})"
            raise WrongResult(f"{call} gave {reprlib.repr(result)}, not {reprlib.repr(expected)}")


if __name__ == "__main__":
    main(float(sys.argv[1]), sys.argv[2:])
