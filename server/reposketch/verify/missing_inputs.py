"""Files and folders that an example reads, and that its README never shows."""

import re
from collections.abc import Collection, Sequence

from reposketch.verify.harness.messages import Observation
from reposketch_shared.readme.commands import RUN_BY_PYTHON
from reposketch_shared.readme.example import Example, ExampleKind

FILE_NAME = re.compile(r"(?<![\w@:/.])[\w./-]*\w\.[a-z][a-z\d]{1,8}\b(?![(.@])")
SAVING = re.compile(
    r"(?i)(?<![a-z])(?:add|save|write|create|make|mkdir|touch|new|init|set|put|dump|export|store|db|o|out\w*)(?![a-z])"
)
STARTS_EMPTY = re.compile(r"(?i)(?=.*(?:not exist|n't exist|missing|no existe))(?=.*(?:empty|crea|vac[ií]))")
NOT_THERE = re.compile(
    r"(?i)no such (?:file|dir|folder)|not a (?:valid )?(?:file|dir|folder)"
    r"|\b(?:file|dir\w*|folder|path|input)\b.{,200}(?:not (?:be )?found|n[o']t exist)"
)
OF_AN_INPUT = (
    r"(?: -i[ =]| --(?:input|in-|infile|from-file|read|import|load|add-)[\w-]*[ =]|\b(?:from|read)_\w+\(.)"
)
"""What stands before the name of a file that must be there."""


def _paths_in(example: Example) -> list[str]:
    """A command's arguments that may be folders, or files without a suffix."""
    line = example.source if example.kind is ExampleKind.COMMAND else ""
    return re.findall(rf"(?:{OF_AN_INPUT}| (?=[a-zA-Z~.][\w.-]*/))([\w~./-]+)(?!\S)", line)


def file_names(example: Example) -> list[str]:
    match example.kind:
        case ExampleKind.PYTHON:
            text = " ".join(quoted for _, quoted in re.findall(r"""(["'])(.*?)\1""", example.source))
        case ExampleKind.COMMAND:
            text = re.sub(r"^(?:\./)?\S+\.py\b", "", RUN_BY_PYTHON.sub("", example.source))
        case _:
            return [example.source]
    return FILE_NAME.findall(text)


class MissingInputs:
    def __init__(self, prose: Sequence[str], examples: Sequence[Example], paths: Collection[str]) -> None:
        self._prose = prose
        self._examples = examples
        self._paths = paths

    def read_by(self, seen: Observation, example: Example) -> str:
        complaint = seen.message + seen.stdout + seen.stderr
        names = file_names(example)
        if NOT_THERE.search(complaint):
            names += _paths_in(example)
        if "FileNotFoundError" in seen.errors and re.search("[./]", seen.missing):
            names.append(seen.missing)
        touched = (name for name in names if name in seen.opened or name in complaint)
        return next((name for name in touched if not self._holds(name) and self._is_input_only(name)), "")

    def _holds(self, name: str) -> bool:
        return any(f"{path}/".startswith(f"{name.rstrip('/')}/") for path in self._paths)

    def _is_input_only(self, name: str) -> bool:
        """As opposed to a file that the README shows, or that the project is meant to make."""
        whole = re.compile(rf"(?<![\w.-]){re.escape(name)}(?![\w-])")
        first = next((other for other in self._examples if whole.search(other.source)), None)
        sentences = (sentence for text in self._prose for sentence in text.split(". "))
        if not first or first.kind is ExampleKind.FILE or any(map(STARTS_EMPTY.match, sentences)):
            return False
        # In `-i a.txt -o b.csv`, only the second is made.
        rest = re.sub(rf" (?:-o|--out[\w-]*)[ =](?!{re.escape(name)})\S+", "", first.source).replace(name, "")
        return not SAVING.search(rest) or bool(re.search(OF_AN_INPUT + re.escape(name), first.source))
