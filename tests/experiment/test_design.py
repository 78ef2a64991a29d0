import pytest

from reposketch_shared.errors import BadInput
from reposketch_training.curation.experiment.cells import Cell, paired, signed_rank_test
from reposketch_training.curation.experiment.summary import verdict
from reposketch_training.curation.experiment.training_sets import both_versions, folder_names
from reposketch_training.curation.pairs import Pair
from reposketch_training.reports.intervals import Estimate

PAIRS = [Pair(intent=f"Task {n}", code=f"f({n})", place=f"line {n}") for n in range(50)]


def cells_with(changes):
    common = {"model": "m", "profile": "p", "commit": None, "data": "d", "metric": "bleu"}
    return [
        Cell(**common, task=str(n), version=version, score=Estimate(value=n / 20 + change, cases=1))
        for n, points in enumerate(changes)
        for version, change in (("original", 0), ("curated", points / 100))
    ]


def places(pairs):
    return [pair.place for pair in pairs]


@pytest.mark.parametrize(
    ("changes", "p", "said"),
    [
        ([1, 2, 3, 4, 5, 6], 2 / 64, "significantly higher"),
        ([-1, -2, -3, -4, -5, -6, 0], 2 / 64, "significantly lower"),
        ([-1, 2, 3, 4, 5, 6], 4 / 64, "not significant"),
        ([1, 2, 3, 4, 5, 0, 0], 2 / 32, "Too few cells differ"),
        ([5, -5, 5, -5, 5, -5], 1, "not significant"),
        ([0, 0], None, "Every cell is tied"),
    ],
)
def test_the_signed_rank_test_is_exact_and_two_sided(changes, p, said):
    test = signed_rank_test(paired(cells_with(changes)))
    assert test.p == pytest.approx(p)
    assert said in verdict(test)


def test_a_cell_with_missing_answers_is_not_paired():
    cells = cells_with([1, 2])
    cells[0].error = "The engine stopped."
    assert [original.task for original, _ in paired(cells)] == ["1"]


def test_both_versions_train_on_and_hold_out_the_same_pairs():
    kept = [pair.changed("step", "reason", code="g()") for pair in reversed(PAIRS[10:])]
    original, curated = both_versions("set", PAIRS, kept, 30, 0, pytest.fail)
    assert (len(original.training), len(original.validation)) == (30, 5)
    for before, after in ((original.training, curated.training), (original.validation, curated.validation)):
        assert places(after) == [place for place in places(before) if place in places(kept)]
    assert not set(places(original.validation)) & set(places(original.training))


def test_a_sets_own_splits_are_kept():
    splits = ["train"] * 30 + ["validation"] * 2 + ["test"] * 18
    pairs = [pair.model_copy(update={"split": split}) for pair, split in zip(PAIRS, splits, strict=True)]
    for version in both_versions("set", pairs, pairs, None, 0, pytest.fail):
        assert set(places(version.training)) == set(places(PAIRS[:30]))
        assert set(places(version.validation)) == set(places(PAIRS[30:32]))


def test_a_set_curated_elsewhere_is_split_on_its_own():
    said, foreign = [], [pair.model_copy(update={"place": f"other {pair.place}"}) for pair in PAIRS[:20]]
    _, curated = both_versions("set", PAIRS, foreign, None, 0, said.append)
    assert (len(curated.training), len(curated.validation), len(said)) == (18, 2, 1)
    with pytest.raises(BadInput, match="The curated set has 0 pairs to train on"):
        both_versions("set", PAIRS, foreign[:1], None, 0, said.append)


def test_names_are_distinct_and_safe_as_folders():
    names = ["a/train.jsonl.gz", "b/train.csv", "org/Coder-1.5B", "my <set>.json"]
    assert folder_names(names) == ["train", "train-2", "Coder-1.5B", "my-set-"]
