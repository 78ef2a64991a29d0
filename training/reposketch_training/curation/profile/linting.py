"""pylint for many small pieces of code, in this process. It reads them, and runs none."""

import ast
import sys
import tempfile
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from astroid import MANAGER
from astroid.context import _invalidate_cache
from pylint.checkers.clear_lru_cache import clear_lru_caches
from pylint.lint import PyLinter
from pylint.reporters import CollectingReporter

from reposketch_shared.code.functions import parse

# These are about the machine, or about several files together.
NOT_ASKED = ("import-error", "duplicate-code", "cyclic-import")
ONLY_A_FRAGMENT = {"missing-module-docstring", "missing-final-newline", "trailing-newlines"}
ONLY_A_SNIPPET = {
    "undefined-variable",
    "used-before-assignment",
    "pointless-statement",
    "expression-not-assigned",
}
ERROR_WEIGHT = 5


@dataclass
class Lint:
    statements: int = 0
    messages: Counter[tuple[str, str]] = field(default_factory=Counter)
    """By category and symbol."""

    @property
    def score(self) -> float:
        """pylint's own formula, from 0 to 100."""
        counts = self.by_category
        penalty = counts.total() + (ERROR_WEIGHT - 1) * counts["error"]
        return 0 if counts["fatal"] or not self.statements else max(0, 100 - 100 * penalty / self.statements)

    @property
    def by_category(self) -> Counter[str]:
        return Counter(category for category, _ in self.messages.elements())

    def as_sample(self, is_function: bool) -> Lint:
        """Without what pylint says only because a sample is not a whole file."""
        excused = ONLY_A_FRAGMENT if is_function else ONLY_A_FRAGMENT | ONLY_A_SNIPPET
        return Lint(self.statements, Counter({k: n for k, n in self.messages.items() if k[1] not in excused}))


def linted(codes: Sequence[str]) -> list[Lint]:
    """Each of `codes` must parse."""
    linter, reporter = _linter(), CollectingReporter()
    linter.set_reporter(reporter)
    lints = {f"sample_{index}": Lint() for index in range(len(codes))}
    # Inference into other libraries is slow, and would make a score depend on what is installed.
    libraries = _libraries(codes) - MANAGER.module_denylist
    MANAGER.module_denylist |= libraries
    with tempfile.TemporaryDirectory(prefix="reposketch-") as folder:
        linter.crash_file_path = str(Path(folder, "crash.txt"))
        for name, code in zip(lints, codes, strict=True):
            Path(folder, f"{name}.py").write_text(code, encoding="utf-8", newline="")
        linter.check([str(Path(folder, f"{name}.py")) for name in lints])
    for message in reporter.messages:
        if message.category != "info" and message.module in lints:
            lints[message.module].messages[message.category, message.symbol] += 1
    for name, lint in lints.items():
        lint.statements = linter.stats.by_module[name]["statement"]
        MANAGER.astroid_cache.pop(name, None)
    MANAGER.module_denylist -= libraries
    _invalidate_cache()  # These caches would keep the samples' trees, and the linter.
    clear_lru_caches()
    linter.msgs_store.get_message_definitions.cache_clear()
    return list(lints.values())


def _linter() -> PyLinter:
    """With pylint's defaults: no settings file is read."""
    linter = PyLinter()
    linter.load_default_plugins()
    linter.load_plugin_configuration()
    for message in NOT_ASKED:
        linter.disable(message)
    return linter


def _libraries(codes: Iterable[str]) -> set[str]:
    """The modules outside the standard library that the code imports, with their packages."""
    modules: set[str] = set()
    for node in (node for code in codes for node in ast.walk(parse(code))):
        if isinstance(node, ast.Import | ast.ImportFrom):
            for alias in node.names:
                parts = ".".join(filter(None, [getattr(node, "module", ""), alias.name])).split(".")
                if parts[0] not in sys.stdlib_module_names:
                    modules.update(".".join(parts[: end + 1]) for end in range(len(parts)))
    return modules
