import json
import math
import subprocess
import sys
from dataclasses import astuple
from itertools import count

import pytest

from building import write
from reposketch_shared.errors import BadInput
from reposketch_training.extras import MissingExtra, needs_extra
from reposketch_training.metrics.sketchbleu import read_repository, sketchbleu

ADD = "import os\n\ndef add(a, b):\n    c = a + b\n    return c\n"
WALK = "import os\n\ndef walk(rows):\n    for row in rows:\n        yield row[0]\n"


@pytest.fixture
def read(tmp_path):
    numbers = count()

    def read(files):
        folder = tmp_path / str(next(numbers))
        folder.mkdir()
        return read_repository(write(folder, files))

    return read


def test_a_repository_matches_itself_under_other_file_names_and_line_ends(read):
    renamed = read({"z.py": ADD.replace("\n", "\r\n"), "notes.txt": "def x(): pass"})
    assert astuple(sketchbleu(read({"a.py": ADD}), renamed)) == (1, 1, 1, 1, 1)


def test_an_empty_side_scores_zero(read):
    code, empty = read({"a.py": ADD}), read({})
    for pair in ((code, empty), (empty, code), (empty, empty)):
        assert astuple(sketchbleu(*pair)) == (0, 0, 0, 0, 0)
    assert "no Python files" in empty.notes[0]


@pytest.mark.parametrize(
    "source", ["import os\nX = 1\n", "def f():\n    pass\n", ADD.replace("def", "async def")]
)
def test_without_data_flow_the_other_parts_still_count(read, source):
    score = sketchbleu(read({"a.py": ADD}), read({"a.py": source}))
    assert score.dataflow == 0
    assert score.total == pytest.approx((score.bleu + score.weighted_bleu + score.structure) / 4)
    assert score.total > 0


def test_a_file_that_is_not_utf8_is_scored_and_named(read, tmp_path):
    source = ADD + "# café\n"
    (tmp_path / "old.py").write_bytes(source.encode("latin-1"))
    hypothesis = read_repository(tmp_path)
    score = sketchbleu(read({"a.py": source}), hypothesis)
    assert (score.structure, score.dataflow) == (1, 1)
    assert 0.9 < score.bleu < 1
    assert "old.py has bytes that are not UTF-8" in hypothesis.notes[0]


@pytest.mark.parametrize(
    ("text", "cause"), [("\ufeffx = 1", "byte-order mark"), ("x = = 1", "not Python 3.11")]
)
def test_a_file_that_hides_methods_is_named(read, text, cause):
    repository = read({"a.py": ADD + "\nclass A:\n    def m(self): pass\n", "b.py": text})
    assert len(repository.graphs) == 1
    assert "b.py" in repository.notes[0]
    assert cause in repository.notes[0]


@pytest.mark.parametrize("folder", [".tox", "env/lib/site-packages", "build/lib"])
def test_installed_code_counts_as_published_and_is_named(read, folder):
    repository = read({"a.py": ADD, f"{folder}/b.py": WALK})
    assert len(repository.graphs) == 2
    assert "b.py counts" in repository.notes[0]


def test_functions_are_matched_one_to_one_with_a_penalty_for_too_few(read):
    reference = read({"a.py": ADD * 3 + WALK * 3})
    assert sketchbleu(reference, read({"a.py": WALK})).dataflow == pytest.approx(1 / (1 + math.log(3)))
    assert sketchbleu(read({"a.py": ADD + WALK}), read({"a.py": WALK + ADD})).dataflow == 1
    assert sketchbleu(read({"a.py": ADD + WALK}), read({"a.py": ADD + ADD})).dataflow < 1


def test_a_file_counts_double_with_each_folder(read):
    in_file = read({"a.py": ADD}).shapes.total() - 1
    assert read({"x/" * 40 + "a.py": ADD}).shapes.total() == in_file * 2**40 + 1


def test_layout_is_worth_one_shape(read):
    reference = read({"a.py": ADD})
    total = reference.shapes.total()
    assert sketchbleu(reference, read({"a.py": ADD, "docs/x.md": ""})).structure == (total - 1) / total


def test_structure_ignores_the_first_statement_and_what_follows_a_floor_division(read):
    assert read({"a.py": "class A: pass\nx = a // f(b)\n"}).shapes == read({"a.py": "# c\ny = z\n"}).shapes


def test_a_very_long_expression_is_scored(read):
    repository = read({"a.py": "import os\ndef f(a):\n    return a" + " + a" * 5000})
    assert sketchbleu(repository, repository).structure == 1


def test_links_to_folders_are_not_followed(tmp_path):
    (write(tmp_path, {"a.py": ADD}) / "loop").symlink_to(tmp_path)
    assert len(read_repository(tmp_path).graphs) == 1


def test_too_much_code_is_refused(read):
    with pytest.raises(BadInput, match=r"over 10 MB.*\.venv"):
        read({".venv/big.py": "#" * 10_000_001})


def reposketch(*arguments):
    return subprocess.run([sys.executable, "-m", "reposketch", *arguments], capture_output=True, text=True)


def test_the_command_gives_the_parts_beside_the_floor(tmp_path):
    write(tmp_path, {"a/a.py": ADD, "b/b.py": ADD})
    shown = reposketch("score", tmp_path / "a", tmp_path / "b").stdout
    assert shown.splitlines()[1].split() == ["SketchBLEU", "1.0000", "0.454"]
    printed = json.loads(reposketch("score", tmp_path / "a", tmp_path / "b", "--json").stdout)
    assert [printed[part] for part in ("total", "bleu", "weighted_bleu", "structure", "dataflow")] == [1] * 5


def test_the_command_names_a_missing_folder(tmp_path):
    finished = reposketch("score", "--json", tmp_path, tmp_path / "absent")
    assert finished.returncode == 2
    assert "absent cannot be read" in json.loads(finished.stdout)["error"]


def test_a_missing_extra_says_how_to_get_it():
    with pytest.raises(MissingExtra, match=r'no_such_package.*pip install "\.\[eval\]"'), needs_extra("eval"):
        import no_such_package  # noqa: F401
