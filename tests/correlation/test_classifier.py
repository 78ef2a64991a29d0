import json
import shutil

import pytest

from reposketch_training.curation.correlation.examples import Example, strangers
from reposketch_training.curation.correlation.measuring import auc, word_overlaps
from reposketch_training.curation.pairs import Pair


def measured(run, classifier, file):
    return json.loads(run("test", classifier, file, "--json").stdout)["sets"][str(file)]


def test_training_separates_unseen_true_pairs_from_random_ones(
    run, classifier, training_pairs, pairs_about, tmp_path
):
    run("train", training_pairs, "--out", tmp_path, "--epochs", 0)
    unseen = pairs_about("ages", "scores", "cities", "weights", "prices")
    before, after = (measured(run, folder, unseen) for folder in (tmp_path, classifier))
    assert (after["pairs"], after["shared"]) == (24, 6)
    assert after["auc"]["value"] > max(0.9, after["word_overlap_auc"]["value"])
    assert after["true_score"] - after["random_score"] > before["true_score"] - before["random_score"] + 5


def test_the_pairs_trained_on_give_no_figure(run, classifier, training_pairs):
    found = measured(run, classifier, training_pairs)
    assert (found["pairs"], found["shared"], found["auc"]) == (0, 24, None)
    assert "Seen in training" in run("test", classifier, training_pairs).stdout


def test_auc_counts_a_tie_as_half():
    assert auc([3, 2, 1], [1, 0]) == pytest.approx(5.5 / 6)


def test_word_overlap_splits_names():
    pairs = [("read the file", "readFile(p)"), ("read the file", "x + 1"), ("?", "()")]
    found = word_overlaps([Example.of(Pair(intent=intent, code=code)) for intent, code in pairs])
    assert found[0] > found[1] == found[2] == 0


def test_another_answer_to_the_same_question_is_no_random_pair():
    pairs = [Pair(intent=f"task {n}", code=f"f({n})", origin=f"question {n % 2}") for n in range(20)]
    others = strangers([Example.of(pair) for pair in pairs], seed=0)
    assert len(others) == 20
    assert all((index - other) % 2 for index, other in others.items())


def test_bad_input_is_refused_with_its_cause(run, classifier, training_pairs, pairs_about, tmp_path):
    damaged = shutil.copytree(classifier, tmp_path / "damaged", ignore=shutil.ignore_patterns("model.*"))
    (few := pairs_about("ages")).write_text(few.read_text() + "{broken\n")
    for arguments, status, cause in [
        (("train", few, "--out", tmp_path / "new"), 2, "too few usable pairs"),
        (("train", few, "--out", tmp_path / "new"), 2, "Leaving out pairs.jsonl, line 7"),
        (("train", training_pairs, "--out", classifier), 2, "is not empty"),
        (("train", training_pairs, "--out", tmp_path / "new", "--encoder", damaged), 3, "cannot be loaded"),
        (("test", tmp_path, training_pairs), 2, "holds no classifier"),
    ]:
        result = run(*arguments)
        assert (result.exit_code, cause in result.stderr) == (status, True), result.stderr
    assert not (tmp_path / "new").exists()
