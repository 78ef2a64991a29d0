"""Finds dependency errors in a program's output as it arrives. The output itself is not kept."""

import re
from collections import Counter
from typing import get_args

from reposketch.tracker.events import ErrorName, Source

TRACKED: dict[str, ErrorName] = {name: name for name in get_args(ErrorName)}
LONGEST_LINE = 10_000
# ConPTY ends a line by moving the cursor to the start of the next.
CURSOR_TO_A_LINE = re.compile(r"\x1b\[\d+;1H")
ESCAPE = re.compile(r"\x1b(\][^\x07\x1b]*(\x07|\x1b\\)|\[[0-?]*[ -/]*[@-~]|[ -/]*[0-~])")
TRACEBACK = "Traceback (most recent call last):"
DRESSED_TRACEBACK = re.compile(r"(─|^\w+ +) Traceback \(most recent call last\)( ─|$)")
"""As rich and IPython begin one."""
GROUP_MARGIN = re.compile(r"^ +[|+]( |$)")
GROUP_MEMBER = re.compile(r" +(\+-)?\+-+ \d+ -+$")
CHAINED = ("During handling of the above exception", "The above exception was the direct cause")
EXCEPTION = re.compile(r"([A-Za-z_][\w.<>]*)(:|$)")

WORTH_READING = re.compile(r"Traceback|exception|FAIL|ERROR|session|conftest|\+-")
"""Each pattern that starts something holds one of these, so a flood of other output costs little."""

PYTEST_START = re.compile(r"=+ (test session starts|FAILURES|ERRORS) =+$|ImportError while loading conftest")
PYTEST_END = re.compile(r"(=+ )?\d+ \w+(, \d+ \w+)* in [\d.]+s\b")
PYTEST_CASE = re.compile(r"_+ (?!_ ).+ _+$")
PYTEST_ONE_LINE = re.compile(r"\S.*\.py:\d+: (\w+): ")
PYTEST_SUMMARY = re.compile(r"(FAILED|ERROR) \S+\.py\b.*? - (\w+)(:|\.\.\.|$)")

VIEWERS = {"bat", "cat", "diff", "echo", "gc", "get-content", "git", "grep", "head", "less", "more"}
VIEWERS |= {"nano", "printf", "rg", "tail", "type", "vi", "vim"}
PROGRAM = re.compile(r"(?:^|[|;&\n])[ \t]*(?:[^\s|;&]*[/\\])?([\w.-]+)")
QUOTED = re.compile(r"""'[^']*'|"[^"]*"|\d?>&\d""")
OWN_COMMAND = re.compile(r"""(^|[\s/\\])reposketch(\.exe)?["']? +(build|check|redo|fix|status)\b""")
TEST_COMMAND = re.compile(r"""(^|[\s/\\])(py\.?test|unittest|tox)(\.exe)?["']?(\s|$)""")


def source_of(command: str, place: Source) -> Source | None:
    """None for a command that only shows text, where a traceback is an old one, or is read elsewhere."""
    programs = {name.lower() for name in PROGRAM.findall(QUOTED.sub("_", command))}
    if programs & VIEWERS and programs <= VIEWERS | {"cd", "clear"}:
        return None
    if OWN_COMMAND.search(command):
        return "check"
    if "debugpy" in command:  # What its launcher starts is reported by the debug session.
        return None if re.search(r"debugpy[/\\]+launcher", command) else "debug"
    return "test" if TEST_COMMAND.search(command) else place


class ErrorReader:
    """For one run. A chain of exceptions is one occurrence, named after the first tracked one in it."""

    def __init__(self) -> None:
        self._unfinished = ""
        self._margin: str | None = None
        """Within a traceback, what stands before each of its lines."""
        self._is_chained = False
        self._chain_is_counted = False
        self._was_explanation = False
        self._is_pytest = False
        self._has_details = False
        self._in_this_test: set[str] | None = None
        """pytest shows a failure again among the test's captured output."""

    def feed(self, text: str) -> list[ErrorName]:
        text = CURSOR_TO_A_LINE.sub("\n", self._unfinished + text)
        *lines, unfinished = text.split("\n")
        self._unfinished = unfinished[:LONGEST_LINE]
        if self._margin is None and not self._is_pytest and not WORTH_READING.search(text):
            return []
        shown = (ESCAPE.sub("", line[:LONGEST_LINE]).rstrip().rpartition("\r")[2] for line in lines)
        return [error for line in shown if (error := self._read(line))]

    def close(self) -> list[ErrorName]:
        return self.feed("\n")

    def _read(self, line: str) -> ErrorName | None:
        if GROUP_MEMBER.match(line):
            self._margin, self._is_chained = "", False
            return None
        line = GROUP_MARGIN.sub("", line)
        if any(phrase in line for phrase in CHAINED):
            self._is_chained = True
        elif line.endswith(TRACEBACK):
            self._margin = line.removesuffix(TRACEBACK)
        elif DRESSED_TRACEBACK.search(line):
            self._margin = ""
        elif self._has_details and (found := PYTEST_ONE_LINE.match(line)):
            # With --tb=line this ends a test's part, which in an older pytest holds nothing else.
            was_shown, self._in_this_test = self._in_this_test, set()
            return None if was_shown else TRACKED.get(found[1])
        elif name := self._in_pytest(line) or self._in_traceback(line):
            self._margin = None
            return self._occurrence(name)
        return None

    def _in_traceback(self, line: str) -> str | None:
        found = self._margin is not None and EXCEPTION.match(line.removeprefix(self._margin))
        return found[1] if found else None

    def _in_pytest(self, line: str) -> str | None:
        was_explanation, self._was_explanation = self._was_explanation, line.startswith("E ") or line == "E"
        if start := PYTEST_START.match(line):
            self._is_pytest, self._has_details = True, start[1] != "test session starts"
            self._in_this_test = set() if self._has_details else None
        elif PYTEST_END.match(line):
            self._is_pytest, self._has_details, self._in_this_test = False, False, None
        elif self._has_details and PYTEST_CASE.match(line):
            self._in_this_test = set()
        elif self._is_pytest and self._was_explanation and not was_explanation:
            found = EXCEPTION.match(line[1:].strip())
            return found[1] if found else None
        elif not self._has_details and (found := PYTEST_SUMMARY.match(line)):
            return found[2]
        return None

    def _occurrence(self, name: str) -> ErrorName | None:
        self._chain_is_counted &= self._is_chained
        self._is_chained = False
        if name not in TRACKED or self._chain_is_counted:
            return None
        self._chain_is_counted = True
        if self._in_this_test is not None:
            if name in self._in_this_test:
                return None
            self._in_this_test.add(name)
        return TRACKED[name]


class DebugErrors:
    """A debugger stops at an exception, perhaps in every frame, and prints it if the person goes on."""

    def __init__(self) -> None:
        self._stops: set[tuple[str, int]] = set()
        self._unprinted = Counter[ErrorName]()

    def stopped(self, exception: str, message: str) -> list[ErrorName]:
        name = exception.partition(" ")[0]
        if name not in TRACKED or (name, hash(message)) in self._stops:
            return []
        self._stops.add((name, hash(message)))
        self._unprinted[TRACKED[name]] += 1
        return [TRACKED[name]]

    def printed(self, errors: list[ErrorName]) -> list[ErrorName]:
        news = Counter(errors) - self._unprinted
        self._unprinted -= Counter(errors)
        # A debugger names a chain after its last exception, and the reader after its first.
        unprinted, others = list(self._unprinted.elements()), list(news.elements())
        self._unprinted = Counter(unprinted[len(others) :])
        return others[len(unprinted) :]
