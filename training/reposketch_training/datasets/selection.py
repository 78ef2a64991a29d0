"""The files of a repository that a build would write, as it would write them."""

import re
from collections.abc import Set
from dataclasses import dataclass, field

from reposketch.pipeline.repo_sketcher import NOT_WRITTEN
from reposketch_shared.code.formatting import formatted
from reposketch_shared.code.functions import parses
from reposketch_shared.code.modules import is_python
from reposketch_shared.paths import PACKAGING_FILES, PathRules
from reposketch_shared.tree import parse_tree
from reposketch_training.datasets.credentials import secret_line
from reposketch_training.datasets.fingerprints import Prints, code_prints
from reposketch_training.datasets.repository import Repository, text_of
from reposketch_training.datasets.samples import Dropped

# Whole names only: latest.py and contest/ are not tests.
NOT_THE_PRODUCT = re.compile(
    r"(.*/)?((tests?|_?vendor(ed)?|third_?party)/.*|(test_[^/]*|[^/]*_test|tests?|conftest)\.py)"
    r"|(docs?|build|dist)/.*|setup\.py"
)
DOCUMENT_SUFFIXES = (".md", ".rst", ".pyi")
LARGEST_FILE = 250_000
"""Characters. Nearly all larger files are generated."""
LARGEST_RESOURCE = 20_000


@dataclass
class Selection:
    name: str
    files: dict[str, str] = field(default_factory=dict)
    prints: dict[str, Prints] = field(default_factory=dict)
    """Of the Python files, with those that a benchmark holds."""
    dropped: list[Dropped] = field(default_factory=list)
    _rules: PathRules = field(default_factory=PathRules)

    def offer(self, path: str, text: str | None, benchmarks: Set[str]) -> None:
        if text is None or len(text) > LARGEST_FILE:
            self.drop(path, "not text, or too large")
        elif self._rules.admit(path) or path not in parse_tree(path, loose=True).tree:
            self.drop(path, "path that a build never writes")
        elif line := secret_line(text):
            self.drop(path, "secret", f"line {line}")
        elif not is_python(path):
            self.files[path] = text
        elif not parses(text):
            self.drop(path, "not Python 3")
        elif self.prints.setdefault(path, code_prints(text)) & benchmarks:
            self.drop(path, "in a benchmark")
        else:
            self.files[path] = formatted(text)

    def drop(self, path: str, reason: str, detail: str = "") -> None:
        self.dropped.append(Dropped("file", reason, self.name, path, detail))


async def select(name: str, repository: Repository, benchmarks: Set[str]) -> Selection:
    """The Python files, shell scripts, and the small templates and data files that the code names."""
    selection = Selection(name)
    for path in filter(is_python, repository.paths):
        if NOT_THE_PRODUCT.fullmatch(path):
            selection.drop(path, "tests, documents, packaging or vendored code")
        else:
            selection.offer(path, await text_of(repository.workspace, path), benchmarks)
    named = set(re.findall(r"[\w.-]+\.\w+(?=[\"'])", "\n".join(selection.files.values())))
    for path in filter(_may_be_resource, repository.paths):
        if path.endswith(".sh") or path.rpartition("/")[2] in named:
            text = await text_of(repository.workspace, path)
            selection.offer(path, text if text and len(text) <= LARGEST_RESOURCE else None, benchmarks)
    return selection


def _may_be_resource(path: str) -> bool:
    is_other = is_python(path) or path.endswith(DOCUMENT_SUFFIXES) or path in PACKAGING_FILES
    return not (is_other or NOT_WRITTEN.fullmatch(path) or NOT_THE_PRODUCT.fullmatch(path))
