"""The support code of tests/test_readme.py. `export` copies the definitions below into that file."""

import contextlib
import io
import logging
import os
import subprocess
import sys
from pathlib import Path
from types import ModuleType
from unittest import mock

from reposketch.verify.comparison import same_error, same_log, same_output, same_result, same_text
from reposketch.verify.harness.steps import evaluate


class Session:
    """Runs the README's steps in one folder, with one set of variables."""

    def __init__(self, import_roots: list[str]) -> None:
        self.main = ModuleType("__main__")
        self.log = io.StringIO()  # One for all steps, as a logger keeps the stream that it first met.
        self.handlers: list[logging.Handler] = []
        self.environment = {**os.environ, "PYTHONPATH": os.pathsep.join(import_roots), "PYTHONUTF8": "1"}

    def python(self, source: str, shows: str | None = None) -> None:
        self.log.truncate(self.log.seek(0))
        with contextlib.redirect_stdout(io.StringIO()) as output, contextlib.redirect_stderr(self.log):
            value = self._evaluated(source)
        if shows is not None and not same_log(shows, source, output.getvalue(), self.log.getvalue()):
            notation = None if value is None else repr(value)
            assert same_result(shows, source, output.getvalue(), notation, str(value)), (
                f"{source}: expected {shows}, got {output.getvalue() or notation}"
            )

    def raises(self, source: str, error: str) -> None:
        try:
            evaluate(source, vars(self.main))
        except Exception as raised:
            if not same_error(error, [base.__name__ for base in type(raised).__mro__], str(raised)):
                raise
        else:
            raise AssertionError(f"{source}: expected it to raise {error}")

    def _evaluated(self, source: str) -> object:
        """Without the log handlers of pytest, which would take the records."""
        with mock.patch.object(logging.root, "handlers", self.handlers):
            return evaluate(source, vars(self.main))

    def command(
        self,
        arguments: list[str],
        shows: str | None = None,
        status: int | None = 0,
        on_stderr: bool = False,
        stdin: str = "",
        stdin_file: str = "",
        stdout_file: str = "",
        variables: dict[str, str] | None = None,
    ) -> None:
        """Run `python *arguments`."""
        done = subprocess.run(
            [sys.executable, *arguments],
            input=Path(stdin_file).read_text(encoding="utf-8") if stdin_file else stdin,
            env={**self.environment, **(variables or {})},
            capture_output=True,
            encoding="utf-8",
            timeout=60,
        )
        assert status in (None, done.returncode), done.stderr
        if on_stderr:
            assert done.stderr, "the message belongs on standard error"
            assert done.returncode or status == 0, "an error needs a non-zero exit status"
        if stdout_file:
            self.write(stdout_file, done.stdout)
        if shows is not None:
            assert same_output(shows, done.stdout, done.stderr, status != 0), done.stdout + done.stderr

    def write(self, name: str, text: str) -> None:
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(text, encoding="utf-8")

    def holds(self, name: str, text: str) -> None:
        assert same_text(text, Path(name).read_text(encoding="utf-8"))
