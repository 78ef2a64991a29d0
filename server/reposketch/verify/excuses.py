"""Failures that are the README's or the machine's fault, on which no repair should be spent."""

import re
import sys
from collections.abc import Collection, Sequence

from reposketch.verify.harness.messages import Observation
from reposketch.verify.missing_inputs import MissingInputs
from reposketch.verify.report import Obstacle
from reposketch.verify.snapshot import Snapshot
from reposketch_shared.code.distributions import distribution_of
from reposketch_shared.readme.blocks import Kind
from reposketch_shared.readme.document import Readme
from reposketch_shared.readme.example import RAISES, Example, ExampleKind

NO_DISPLAY = re.compile(
    r"(?i)\$DISPLAY|connect to display|video device|setupterm|find terminal|cbreak\(\)"
    r"|only .{,20} in a terminal|not a (?:terminal|tty)"
)
INTERACTIVE = re.compile(r"(?i)\b(?:interactive\w*|prompts?|asks?|stdin|standard input|enter|menu|play\w*)\b")
LEFT_TO_THE_READER = re.compile(r"path/to/|[\[(]\.\.\.[\])]")
MILLIONS = re.compile(r"(?<![\d.])\d(?:_?\d){6}|10 ?\*\* ?[6-9]")
TAKES_NO_VALUES = re.compile(
    r"""(?:pars|main|run|cli|app)\w*\((?:[A-Z]\w*)?\)+\Z|\Aif __name__ == .__main__.:[^'"]*\Z"""
)
LOST_IN_A_POOL = re.compile(r"Can't get attribute .* '__m(?:p_m)?ain__'|module '__main__' has no attribute")
OPTIONAL = re.compile(r"(?i)optional|default|overrid|otherwise|instead|(?:can|may) (?:also )?(?:be )?set")
NEAR = 300
"""Characters, for a sentence before or after a block."""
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
        self._inputs = MissingInputs(self._prose, examples, snapshot.paths)
        self._missing_libraries = missing_libraries

    def excuse(self, seen: Observation, example: Example | None) -> Excuse | None:
        """Why a step that did not pass could not have; None when the code is to blame."""
        if "ImportError" in seen.errors and (excuse := self._missing_module(seen)):
            return excuse
        needs_terminal = "UnsupportedOperation" in seen.errors and seen.message == "fileno"
        if needs_terminal or NO_DISPLAY.search(seen.message + seen.stderr):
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
        if not _shows_an_error(example) and (name := self._inputs.read_by(seen, example)):
            return f"the example reads {name}, which the README does not show"
        if name := self._missing_variable(seen, example):
            return f"the example needs the environment variable {name}"
        is_at_a_prompt = "EOFError" in seen.errors and not seen.message
        if is_at_a_prompt and example.kind is ExampleKind.PYTHON and self.is_interactive:
            return "the example waits for input from the keyboard"
        return _unrepeatable(seen, example)

    def _missing_variable(self, seen: Observation, example: Example) -> str:
        """One that the README has its reader set, but not for this step."""
        exported = re.findall(r"\bexport ([A-Z][A-Z\d_]{3,})=", self._text)
        complaint = set(re.findall(r"\w+", seen.message + seen.stderr))
        unset = (name for name in exported if name in complaint and f"{name}=" not in example.source)
        needed = (name for name in unset if not self._is_optional(name))
        return "" if _shows_an_error(example) else next(needed, "")

    def _is_optional(self, variable: str) -> bool:
        places = (found.start() for found in re.finditer(variable, self._text))
        return any(OPTIONAL.search(self._text, max(place - NEAR, 0), place + NEAR) for place in places)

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


def _shows_an_error(example: Example) -> bool:
    return (example.expected or "").startswith(RAISES) or example.exit_status != 0


def _unrepeatable(seen: Observation, example: Example) -> str:
    if seen.errors and (gap := LEFT_TO_THE_READER.search(example.source)) and not example.expected:
        return f"the example leaves `{gap[0]}` for its reader to fill in"
    is_usage = "SystemExit" in seen.errors and "usage:" in (seen.stderr + seen.stdout).lower()
    if is_usage and TAKES_NO_VALUES.search(example.source):
        return "the example reads a command line, which it is not given"
    if LOST_IN_A_POOL.search(seen.stderr):
        return "the example sends its own function to another process"
    if seen.stop == "loop" and MILLIONS.search(example.source):
        return "the example may need more time than a step is given"
    if not seen.errors and SANDBOX_HOME.search(seen.stdout + (seen.value or "")):
        return "the example shows a result that depends on the home folder"
    return ""
