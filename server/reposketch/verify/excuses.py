"""Failures that are the README's or the machine's fault, on which no repair should be spent."""

import re
import sys
from collections.abc import Collection, Sequence

from reposketch.verify.harness.messages import Observation
from reposketch.verify.report import Obstacle
from reposketch.verify.snapshot import Snapshot
from reposketch_shared.code.distributions import distribution_of
from reposketch_shared.readme.blocks import Kind
from reposketch_shared.readme.commands import RUN_BY_PYTHON
from reposketch_shared.readme.document import Readme
from reposketch_shared.readme.example import RAISES, Example, ExampleKind

NO_DISPLAY = re.compile(
    r"(?i)\$DISPLAY|connect to display|video device|setupterm|find terminal|cbreak\(\)"
    r"|only .{,20} in a terminal|not a (?:terminal|tty)"
)
FILE_NAME = re.compile(r"(?<![\w@:/.])[\w./-]*\w\.[a-z][a-z\d]{1,8}\b(?![(.@])")
SAVING = re.compile(
    r"(?i)(?<![a-z])(?:add|save|write|create|new|init|set|put|dump|export|store|db|o|out\w*)(?![a-z])"
)
STARTS_EMPTY = re.compile(r"(?i)(?=.*(?:not exist|n't exist|missing|no existe))(?=.*(?:empty|crea|vac[ií]))")
INTERACTIVE = re.compile(r"(?i)\b(?:interactive\w*|prompts?|asks?|stdin|standard input|enter|menu|play\w*)\b")
LEFT_TO_THE_READER = re.compile(r"path/to/|[\[(]\.\.\.[\])]")
MILLIONS = re.compile(r"(?<![\d.])\d(?:_?\d){6}|10 ?\*\* ?[6-9]")
NOT_THERE = re.compile(r"(?i)no such|not (?:be )?found|n(?:o|')t exist|not a (?:valid )?(?:file|dir|folder)")
OF_AN_INPUT = r"(?: -i[ =]| --(?:in|from|read|import|load|add-)[\w-]*[ =]|\b(?:from|read)_\w+\(.)"
"""What stands before the name of a file that must be there."""
TAKES_NO_VALUES = re.compile(r"\w\((?:[A-Z]\w*)?\)+\Z")
SANDBOX_HOME = re.compile(r"reposketch-\w+[/\\]+home")

Excuse = tuple[Obstacle, str]


class Excuses:
    def __init__(
        self,
        readme: Readme,
        examples: Sequence[Example],
        snapshot: Snapshot,
        missing_libraries: Collection[str],
    ) -> None:
        self._prose = [block.text for block in readme.blocks if block.kind is not Kind.CODE]
        self._text = "\n".join(block.text for block in readme.blocks)
        self._examples = examples
        self._snapshot = snapshot
        self._missing_libraries = missing_libraries

    def excuse(self, seen: Observation, example: Example | None) -> Excuse | None:
        """Why a step that did not pass could not have; None when the code is to blame."""
        if "ImportError" in seen.errors and (excuse := self._missing_module(seen)):
            return excuse
        if NO_DISPLAY.search(seen.message + seen.stderr):
            return Obstacle.MACHINE, "needs a display or a terminal"
        if seen.lacks:
            return Obstacle.MACHINE, f"needs {seen.lacks}"
        fault = self._fault_of_the_example(seen, example)
        return (Obstacle.README, fault) if fault else None

    @property
    def is_interactive(self) -> bool:
        return bool(INTERACTIVE.search(self._text))

    def _fault_of_the_example(self, seen: Observation, example: Example | None) -> str:
        if not example or example.kind is ExampleKind.WRITTEN_FILE:
            return ""
        if "NameError" in seen.errors and not seen.error_at and not self._is_promised(seen.missing):
            return f"the example uses `{seen.missing}`, which the README never defines"
        if name := self._missing_input(seen, example):
            return f"the example reads {name}, which the README does not show"
        if name := self._missing_variable(seen, example):
            return f"the example needs the environment variable {name}"
        if "EOFError" in seen.errors and example.kind is ExampleKind.PYTHON and self.is_interactive:
            return "the example waits for input from the keyboard"
        return _unrepeatable(seen, example)

    def _missing_variable(self, seen: Observation, example: Example) -> str:
        """One that the README has its reader set, but not for this step."""
        exported = re.findall(r"\bexport ([A-Z][A-Z\d_]{3,})=", self._text)
        complaint = set(re.findall(r"\w+", seen.message + seen.stderr))
        unset = (name for name in exported if name in complaint and f"{name}=" not in example.source)
        return "" if _shows_an_error(example) else next(unset, "")

    def _missing_module(self, seen: Observation) -> Excuse | None:
        module = seen.missing.partition(".")[0]
        # `import os.nothing` is the code's fault; `import tkinter` may be the machine's.
        is_absent = "ModuleNotFoundError" in seen.errors and module == seen.missing
        if "shared object" in seen.message or (is_absent and module in sys.stdlib_module_names):
            return Obstacle.MACHINE, f"needs the system's {module.lstrip('_')}"
        own = self._snapshot.own_names
        shown = {
            word
            for example in self._examples
            for word in re.findall(r"(?:import|from) (\w+)", example.source)
        }
        is_examples_own = not seen.error_at and module in shown - own and bool(shown & own)
        if is_absent and (
            module in self._missing_libraries or is_examples_own or self._is_guarded(module, seen)
        ):
            return Obstacle.PACKAGE, f"needs {distribution_of(module)}"
        return None

    def _is_guarded(self, module: str, seen: Observation) -> bool:
        """A library that is imported under a guard is not counted as missing, but may be needed here."""
        path = seen.error_at[0] if seen.error_at else ""
        is_foreign = module not in self._snapshot.own_names or path.endswith(f"/{module}.py")
        indented = rf"(?m)^ +(import|from) {re.escape(module)}\b"
        return is_foreign and bool(re.search(indented, self._snapshot.files.get(path, "")))

    def _is_promised(self, name: str) -> bool:
        mention = re.compile(rf"`(?:[\w.]+\.)?{re.escape(name)}" + (r"[(`]" if name[:1].isupper() else r"\("))
        return any(map(mention.search, self._prose))

    def _missing_input(self, seen: Observation, example: Example) -> str:
        if _shows_an_error(example):
            return ""
        complaint = seen.message + seen.stdout + seen.stderr
        names = file_names(example)
        if NOT_THERE.search(complaint):
            names += _paths_in(example)
        if "FileNotFoundError" in seen.errors and seen.missing:
            names.append(seen.missing)
        touched = (name for name in names if name in seen.opened or name in complaint)
        return next((name for name in touched if not self._holds(name) and self._is_input_only(name)), "")

    def _holds(self, name: str) -> bool:
        return any(f"{path}/".startswith(f"{name.rstrip('/')}/") for path in self._snapshot.paths)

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


def _shows_an_error(example: Example) -> bool:
    return (example.expected or "").startswith(RAISES) or example.exit_status != 0


def _unrepeatable(seen: Observation, example: Example) -> str:
    if seen.errors and (gap := LEFT_TO_THE_READER.search(example.source)) and not example.expected:
        return f"the example leaves `{gap[0]}` for its reader to fill in"
    is_usage = "SystemExit" in seen.errors and "usage:" in (seen.stderr + seen.stdout).lower()
    if is_usage and TAKES_NO_VALUES.search(example.source):
        return "the example reads a command line, which it is not given"
    if seen.stop == "loop" and MILLIONS.search(example.source):
        return "the example may need more time than a step is given"
    if not seen.errors and SANDBOX_HOME.search(seen.stdout + (seen.value or "")):
        return "the example shows a result that depends on the home folder"
    return ""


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
