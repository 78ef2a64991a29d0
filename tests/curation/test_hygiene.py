from reposketch_training.curation.hygiene.screens import Duplicates
from reposketch_training.curation.pairs import Pair

INTENT = "Write a function to find the largest even number in a list."
CODE = """\
def largest(items):
    best = None
    for item in items:
        if item % 2 == 0 and (best is None or item > best):
            best = item
    return best
"""
RENAMED = CODE.replace("item", "x").replace("largest", "top").replace("    ", "\t") + "# the end"


def test_copies_are_dropped_and_other_solutions_are_not():
    texts = [
        (INTENT, CODE),
        (INTENT, CODE.replace("\n", "\r\n")),
        ("Find the largest even number in the given list", RENAMED),
        (INTENT, "def largest(items):\n    return max(x for x in items if x % 2 == 0)"),
        ("Write a function to find the best score of a round.", CODE),
        ("a comment", "# only"),
    ]
    pairs = [Pair(intent=intent, code=code, place=f"line {n}") for n, (intent, code) in enumerate(texts, 1)]
    notes = [[(note.reason, note.detail) for note in pair.notes] for pair in Duplicates().screen(pairs, ())]
    assert notes == [
        [],
        [("exact duplicate", "of line 1")],
        [("near duplicate", "100% like line 1")],
        [],
        [],
        [],
    ]


def test_each_sign_of_a_leak_is_found(curate, saved):
    assertion = "assert largest([1, 2, 4, 7, 9]) == 4"
    tests = saved("held.jsonl", [{"intent": INTENT, "code": CODE, "tests": assertion}])
    rows = [
        {"intent": "find largest even number in list", "code": "f(x)"},
        {"intent": "something else", "code": RENAMED},
        {"intent": "a third", "code": "g(x)", "tests": assertion.replace(", ", ",")},
        {"intent": INTENT.replace("even", "odd"), "code": "h(x)"},
    ]
    made = curate(saved("a.jsonl", rows), "--against", tests, steps="[]")
    assert [row["notes"][0]["detail"] for row in made.dropped] == [
        f"held.jsonl, line 1: {sign}" for sign in ("intent 100% alike", "code 100% alike", "same assertion")
    ]
    assert [row["code"] for row in made.kept] == ["h(x)"]
    assert len(curate(tests, "--against", tests, steps="[leakage: {action: warn}]").kept) == 1


def test_a_folders_own_test_split_is_kept_out_with_what_shares_its_origin(curate, saved, tmp_path):
    (tmp_path / "set").mkdir()
    saved("set/x-test.jsonl", [{"question_id": 7, "intent": "a", "snippet": "a()"}])
    saved("set/x-train.jsonl", [{"question_id": n, "intent": "b", "snippet": f"b({n})"} for n in (7, 8)])
    made = curate(tmp_path / "set", "--recipe", "hygiene")
    assert [row["code"] for row in made.kept] == ["b(8)"]
    assert [row["notes"][0]["reason"] for row in made.dropped] == [
        "in the test split",
        "in the test set x-test.jsonl",
    ]
    assert made.summary["before"]["pairs"] == 2
