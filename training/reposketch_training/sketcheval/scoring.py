"""Scores one generator's folder for one repository."""

from pathlib import Path

from reposketch_shared.errors import RepoSketchError
from reposketch_shared.tree import TREE_PATH, Tree, parse_tree, tree_of
from reposketch_training.metrics.sketchbleu import sketchbleu
from reposketch_training.sketcheval import likeness
from reposketch_training.sketcheval.execution import Runner, execute
from reposketch_training.sketcheval.floors import Floors
from reposketch_training.sketcheval.measures import Measure
from reposketch_training.sketcheval.repositories import (
    Files,
    Reference,
    counts,
    listed_paths,
    read_texts,
)
from reposketch_training.sketcheval.rows import Scores
from reposketch_training.sketcheval.sizes import sizes_of


def score(
    measure: Measure, reference: Reference, folder: Path, floors: Floors, runner: Runner | None
) -> Scores:
    """A folder that is not there is an empty answer. Without a runner, nothing is run."""
    tree, files = _answer(folder, reference.language)
    scores = Scores(sizes=sizes_of(tree, files, reference.language), floor=floors.of(measure, reference))
    if measure in (Measure.WHOLE, Measure.TREE):
        scores.path_f1 = likeness.path_f1(reference.tree, tree)
    match measure:
        case Measure.TREE:
            scores.score = likeness.tree_bleu(reference.tree, tree)
        case Measure.SKETCHES:
            scores.parts = likeness.sketch_codebleu(reference.writable, files)
        case Measure.BODIES:
            scores.parts = likeness.body_codebleu(reference.writable, files)
            scores.differing = likeness.differing_files(reference.writable, files)
        case Measure.WHOLE:
            written = likeness.as_repository(files)
            scores.parts = sketchbleu(floors.parsed(reference), written)
            scores.differing = likeness.differing_files(reference.files, files)
            scores.remarks = tuple(written.notes) if files else ()
            try:
                scores.execution = execute(reference, folder, files, runner) if runner else None
            except RepoSketchError as error:
                scores.remarks += (f"The code was not run. {error}",)
    if scores.parts:
        scores.score = scores.parts.total
    return scores


def _answer(folder: Path, language: str) -> tuple[Tree, Files]:
    """The files that count. Where there is a repository sketch, only those that it lists."""
    paths = listed_paths(folder)
    if not (folder / TREE_PATH).is_file():
        files = read_texts(folder, [path for path in paths if counts(path, language)])
        return tree_of(files), files
    drawn = parse_tree(read_texts(folder, [TREE_PATH])[TREE_PATH]).tree
    tree = {path: notes for path, notes in drawn.items() if counts(path, language)}
    return tree, read_texts(folder, [path for path in paths if path in tree])
