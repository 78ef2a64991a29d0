"""SketchBLEU (Zan et al., 2024, arXiv:2403.16443), with the values that its authors' scorer gives."""

import math
import re
from collections import Counter
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from pathlib import Path

from scipy.optimize import linear_sum_assignment
from scipy.sparse import csr_array

from reposketch_shared.errors import BadInput
from reposketch_training.metrics.dataflow import Graph, graph
from reposketch_training.metrics.definitions import parsed_functions, scanned_functions
from reposketch_training.metrics.folders import File, read_folder
from reposketch_training.metrics.score import Score, share
from reposketch_training.metrics.structure import Shapes, shapes
from reposketch_training.metrics.tokens import token_texts, weight

__all__ = ["Repository", "Score", "read_repository", "sketchbleu"]

MOST_FUNCTIONS = 8_000
NOT_ITS_OWN = re.compile(r"(^|/)(\.[^/]+|site-packages|node_modules|build/lib)/")


@dataclass(frozen=True)
class Repository:
    """All that the metric needs, so that a repository is parsed once for any number of pairs."""

    tokens: Counter[str]
    shapes: Shapes
    graphs: Sequence[Graph]
    """One for each function."""
    notes: Sequence[str] = ()
    """Sentences on what keeps the metric from seeing all of the code, and only that."""


def read_repository(folder: Path) -> Repository:
    """Everything in the folder counts: tests, hidden folders and `__pycache__` too."""
    root = read_folder(folder)
    files = list(root.all_files())
    if not files:
        return Repository(Counter(), shapes(root), [], [f"{folder} has no Python files."])
    notes = [f"{file.path} has bytes that are not UTF-8." for file in files if "\ufffd" in file.text]
    if strays := [file for file in files if NOT_ITS_OWN.search(file.path.relative_to(folder).as_posix())]:
        notes.append(
            f"{strays[0].path} counts, like all else in {folder}: score a copy without installed code."
        )
    source = "".join(file.text.strip() + "\n" for file in files)
    try:
        functions = parsed_functions(source)
    except SyntaxError:
        functions = scanned_functions(source)
        cause = next(filter(None, map(_syntax_error, files)), f"{folder} does not parse as one text")
        notes.append(f"{cause}, so data flow sees only top-level functions, in every file.")
    if len(functions) > MOST_FUNCTIONS:
        raise BadInput(f"{folder} has over {MOST_FUNCTIONS:,} functions: score its packages one by one.")
    if not functions:
        notes.append(f"{folder} has no plain functions, so data flow is 0.")
    texts, is_whole = token_texts(source)
    if not is_whole:
        notes.append(f"{folder} cannot be split into tokens to its end, so BLEU may miss later files.")
    return Repository(Counter(texts), shapes(root), [graph(function) for function in functions], notes)


def sketchbleu(reference: Repository, hypothesis: Repository) -> Score:
    """A part with nothing to compare, on either side, is 0."""
    matched_shapes = sum(count for shape, count in reference.shapes.items() if shape in hypothesis.shapes)
    return Score.of(
        _precision(reference.tokens, hypothesis.tokens, lambda _: 1),
        _precision(reference.tokens, hypothesis.tokens, weight),
        share(matched_shapes, reference.shapes.total()),
        _dataflow(reference.graphs, hypothesis.graphs),
    )


def _syntax_error(file: File) -> str:
    if file.text.startswith("\ufeff"):
        return f"{file.path} starts with a byte-order mark"
    try:
        parsed_functions(file.text.strip())
    except SyntaxError as error:
        return f"{file.path} is not Python 3.11 ({error.msg})"
    return ""


def _brevity_penalty(reference_size: int, size: int) -> float:
    if not size:
        return 0
    return 1 if 2 * size > reference_size else 1 / (1 + math.log(reference_size / (2 * size)))


def _precision(reference: Counter[str], hypothesis: Counter[str], weigh: Callable[[str], float]) -> float:
    matched, written = (
        math.fsum(weigh(text) * count for text, count in counts.items())
        for counts in (hypothesis & reference, hypothesis)
    )
    return _brevity_penalty(reference.total(), hypothesis.total()) * matched / max(written, 1)


def _dataflow(references: Sequence[Graph], hypotheses: Sequence[Graph]) -> float:
    """The best one-to-one match of functions, each pair weighted by the share of edges recalled."""
    fewer, more = sorted([len(references), len(hypotheses)])
    if not fewer:
        return 0.0
    # With a column for each repeat of each edge, a dot product is the size of a multiset intersection.
    repeats = dict.fromkeys(repeat for edges in references for repeat in _repeats(edges))
    columns = {repeat: column for column, repeat in enumerate(repeats)}
    weights = (_matrix(references, columns) @ _matrix(hypotheses, columns).T).toarray()
    weights /= [[edges.total() or 1] for edges in references]
    best = weights[linear_sum_assignment(weights, maximize=True)]
    return math.fsum(best) / fewer * _brevity_penalty(more, fewer)


def _repeats(edges: Graph) -> list[Hashable]:
    return [(edge, repeat) for edge, count in edges.items() for repeat in range(count)]


def _matrix(graphs: Sequence[Graph], columns: dict[Hashable, int]) -> csr_array:
    indices, row_ends = [], [0]
    for edges in graphs:
        indices += [columns[repeat] for repeat in _repeats(edges) if repeat in columns]
        row_ends.append(len(indices))
    return csr_array(([1.0] * len(indices), indices, row_ends), shape=(len(graphs), len(columns)))
