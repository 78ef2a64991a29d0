"""A README's command line as arguments and streams, so that it runs without a shell."""

import re
import shlex
from dataclasses import dataclass, replace
from typing import Literal

PYTHON = re.compile(r"python[\d.]*(\.exe)?|py")
RUN_BY_PYTHON = re.compile(
    r"(?<![\w.-])(?<! -- )(?:python[\d.]*|py) +(?:-m +(?P<module>[\w.]+)|(?P<script>[\w./-]+\.py))"
)
RUNNERS = re.compile(r"(?:(?:uv|pipx|poetry|pipenv|pdm|hatch) run|uvx) +")
WORD = re.compile(r"""(?:[^\s"'\\|&;<>]|\\.|"(?:[^"\\]|\\.)*"|'[^']*')+|[|&;<>]+|\S""")
UNREADABLE = re.compile(r"""['"\\]|[\w./*-]*\*\.\w+""")
"""An open quote, or a pattern for file names."""
ASSIGNMENT = re.compile(r"[A-Z_][A-Z\d_]*=")


@dataclass(frozen=True)
class Command:
    style: Literal["module", "script", "installed"]
    program: str
    """`shop.cli` for `python -m shop.cli`, `main.py` for `python main.py`, or the command's name."""
    arguments: tuple[str, ...] = ()
    variables: tuple[tuple[str, str], ...] = ()
    stdin: str | None = None
    stdin_file: str = ""
    stdout_file: str = ""


def parse_command(line: str) -> Command | None:
    """None for a line that only a shell could run."""
    runner = RUNNERS.match(line)
    match shell_words(line[runner.end() if runner else 0 :]):
        case ["cat", name, Operator("|"), *rest]:
            command = _simple_command(rest)
            return command and replace(command, stdin_file=name)
        case ["echo" | "printf", *_] as words if "|" in words:
            command = _simple_command(words[words.index("|") + 1 :])
            return command and replace(command, stdin=echoed(words[: words.index("|")]))
        case words:
            return _simple_command(words)


def script_of(call: re.Match[str]) -> str:
    """The file that a match of RUN_BY_PYTHON starts, unless it starts a package."""
    return (call["script"] or f"{call['module']}.py").removeprefix("./")


class Operator(str):
    """An unquoted `|`, `>` or the like."""


def shell_words(line: str) -> list[str]:
    """Empty when the line needs expansion or has an open quote."""
    words: list[str] = []
    for word in WORD.findall(line):
        if word.startswith("#"):
            break
        if re.search(r"`|\$[({A-Za-z]", re.sub(r"'[^']*'|\\.", "", word)) or UNREADABLE.fullmatch(word):
            return []
        words.append(Operator(word) if word[0] in "|&;<>" else "".join(shlex.split(word)))
    return words


def echoed(words: list[str]) -> str:
    """What `echo` or `printf` writes."""
    text = " ".join(word for word in words[1:] if word not in ("-e", "-n"))
    if words[0] == "printf" or "-e" in words:
        text = text.replace("\\n", "\n").replace("\\t", "\t")
    return text + ("\n" if words[0] == "echo" and "-n" not in words else "")


def _simple_command(words: list[str]) -> Command | None:
    match words:
        case [*rest, Operator("<"), name]:
            command = _simple_command(rest)
            return command and replace(command, stdin_file=name)
        case [*rest, Operator(">"), name]:
            command = _simple_command(rest)
            return command and replace(command, stdout_file=name)
        case _ if any(isinstance(word, Operator) for word in words):
            return None
        case [first, *rest] if ASSIGNMENT.match(first):
            command, (name, _, value) = _simple_command(rest), first.partition("=")
            return command and replace(command, variables=((name, value), *command.variables))
        case [python, "-m", module, *rest] if PYTHON.fullmatch(python):
            return Command("module", module, tuple(rest))
        case [python, script, *rest] if PYTHON.fullmatch(python) and script.endswith(".py"):
            return Command("script", script.removeprefix("./"), tuple(rest))
        case [name, *rest] if not PYTHON.fullmatch(name):
            return Command(
                "script" if name.endswith(".py") else "installed", name.removeprefix("./"), tuple(rest)
            )
    return None
