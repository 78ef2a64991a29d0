import gzip
import json

import pyarrow
import pyarrow.parquet
import pytest

from reposketch_shared.errors import BadInput
from reposketch_training.curation import rows
from reposketch_training.curation.pairs import Pair
from reposketch_training.curation.reading import read_pairs
from reposketch_training.curation.workshop import Workshop

ROWS = [{"intent": 'Say "café; hi"', "code": "if x:\n    print('hi')"}, {"intent": "Sum", "code": "sum(x)"}]
TABLE = 'intent,code\n"Say ""café; hi""","if x:\n    print(\'hi\')"\nSum,sum(x)\n'
LINES = "".join(json.dumps(row) + "\n" for row in ROWS)


def read(file, content, **columns):
    file.write_bytes(content if isinstance(content, bytes) else content.encode())
    return list(read_pairs(file, columns))


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.jsonl", "\ufeff" + LINES.replace("\n", "\r\n\r\n")),
        ("a.jsonl.gz", gzip.compress(LINES.encode())),
        ("A.JSONL.GZ", gzip.compress(LINES.encode())),
        ("a.json", json.dumps(ROWS)),
        ("a.json", json.dumps(ROWS, indent=2)),
        ("a.csv", TABLE),
        ("A.CSV", "\ufeff" + TABLE.replace("\n", "\r\n")),
        ("a.csv", "sep=;\n" + TABLE.replace(",", ";")),
        ("a.csv", TABLE.replace(",", ", ")),
        ("a.tsv", TABLE.replace(",", "\t")),
        ("a.csv", "Our pairs,,\n,,\n" + TABLE.replace("intent,code", " Intent ,CODE,") + ",,\n"),
    ],
)
def test_each_way_of_saving_gives_the_same_pairs(tmp_path, name, content):
    pairs = read(tmp_path / name, content)
    assert [{"intent": pair.intent, "code": pair.code} for pair in pairs] == ROWS
    assert len({pair.place for pair in pairs}) == 2


def test_parquet_with_columns_of_its_own(tmp_path):
    table = pyarrow.Table.from_pylist([{"What for": "Sum", "src": "sum(x)", "code": "E12"}])
    pyarrow.parquet.write_table(table, tmp_path / "a.parquet")
    (pair,) = read_pairs(tmp_path / "a.parquet", {"intent": "What for", "code": "src"})
    assert (pair.intent, pair.code, pair.place) == ("Sum", "sum(x)", "a.parquet, row 1")


def test_an_array_longer_than_the_buffer_keeps_its_line_numbers(tmp_path, monkeypatch):
    monkeypatch.setattr(rows, "MOST_CHARACTERS", 100)
    pairs = read(tmp_path / "a.json", json.dumps(ROWS * 20, indent=2))
    assert [pair.place for pair in pairs] == [f"a.json, line {2 + 4 * n}" for n in range(40)]


@pytest.mark.parametrize(
    ("name", "content", "faults"),
    [
        ("a.jsonl", '{"intent": "cut\n[1]\n{"intent": "a", "code": " "}\n' + LINES, [1, 2, 3]),
        ("a.jsonl", '{"intent": "a", "code": "\\ud800"}\n{"intent": "a"}\n' + LINES, [1, 2]),
        pytest.param("a.csv", TABLE + "a," + "x" * 250_001, [5], id="too long"),
        ("a.csv", TABLE + 'a,f(1,2)\nb,"x"y\nc\n', [5, 6, 7]),
        ("a.csv", 'intent,code\n"stray,f(1)\nb,f(2)\nc,"def g(a):\n  x, y = a\n  return x, y"\nd\n', [2, 7]),
        ("a.csv", 'intent,code\na,"if a:\n  x, y = "a"\n  f(x, y)"\nb,f(2)\n"c,f(3)\nd,f(4)', [2, 6]),
        ("a.jsonl", b'{"intent": "caf\xe9", "code": "f()"}\n' + LINES.encode(), [1]),
        ("a.json", json.dumps([*ROWS, ROWS[1]], indent=2).encode().replace(b"\\u00e9", b"\xe9"), [2]),
    ],
)
def test_a_malformed_row_is_named_by_its_line_and_the_rest_are_read(tmp_path, name, content, faults):
    found = read(tmp_path / name, content)
    assert [row.place for row in found if not isinstance(row, Pair)] == [f"{name}, line {n}" for n in faults]
    assert sum(isinstance(row, Pair) for row in found) == 2


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.csv", TABLE.encode("cp1252"), 'line 2: this is not UTF-8.*"CSV UTF-8"'),
        ("a.jsonl", LINES.encode("utf-16"), "not UTF-8"),
        ("a.csv", "what,how\na,b\n", "has the columns what, how"),
        ("a.csv", "intent,code,code\na,b,c\n", "two columns are named code"),
        ("a.json", '[\n{"intent": "a", "code": "b"},\n{"intent" "a"}]', "line 3: this is not JSON"),
        ("a.json", '{\n "data": []\n}', "one JSON object"),
        ("a.xlsx", "", "no known kind"),
        ("a.parquet", "text", "cannot be read"),
    ],
)
def test_a_file_that_cannot_be_read_says_why(tmp_path, name, content, cause):
    with pytest.raises(BadInput, match=cause):
        read(tmp_path / name, content)


def test_only_the_whole_of_mbpp_is_split_by_its_ids(saved):
    every = [{"task_id": n, "text": "t", "code": "pass", "test_list": []} for n in range(1, 975)]
    splits = [pair.split for pair in read_pairs(saved("all.jsonl", every))]
    assert splits == ["test"] * 510 + ["validation"] * 90 + ["train"] * 374
    damaged = read_pairs(saved("damaged.jsonl", [*every[:700], "cut", {}, *every[702:]]))
    assert [pair.split for pair in damaged if isinstance(pair, Pair)] == splits[:-2]
    assert {pair.split for pair in read_pairs(saved("own.jsonl", every[:20]))} == {"train"}


def test_each_layouts_tests_run_its_code(saved):
    context = "def test_execution(code):\n    found = {}\n    exec('def f(x):\\n' + code, found)\n"
    layouts = [
        {"task_id": 1, "text": "t", "code": "def f(x): return x + 1", "test_list": ["assert f(1) == 2"]},
        {
            "prompt": "p",
            "reference_code": "    return x + 1",
            "code_context": context + "    assert found['f'](1) == 2",
        },
        {"task_id": 1, "intent": "i", "prompt": "def f(x):\n\t", "suffix": "\n\treturn y", "entry_point": "f"}
        | {"canonical_solution": "z = x\n\ty = z + 1", "test_start": "def check(candidate):"}
        | {"test": ["\n    assert candidate(1) == 2\n"]},
    ]
    pairs = [next(read_pairs(saved("a.jsonl", [row]))) for row in layouts]
    wrong = [pair.changed("test", "broken", code=pair.code.replace("+", "-")) for pair in pairs]
    with Workshop() as workshop:
        assert workshop.failures(pairs + wrong) == [""] * 3 + ["AssertionError"] * 3


def test_another_language_is_not_taken_for_python(saved):
    row = {"instruction": "Log it in JavaScript.", "input": "x = 1", "output": "console.log(x)"}
    (pair,) = read_pairs(saved("a.jsonl", [row]))
    assert (pair.intent, pair.language) == ("Log it in JavaScript.\n\nx = 1", "unknown")


def test_plain_python_outranks_a_language_in_the_intent(saved):
    codes = ["def links(page): return page", "import re\nre.findall(a, page)", "import java.util.List;"]
    pairs = read_pairs(saved("a.jsonl", [{"intent": "Read HTML", "code": code} for code in codes]))
    assert [pair.language for pair in pairs] == ["python", "python", "unknown"]


def test_a_chat_is_curated_and_keeps_its_earlier_messages(curate, saved, tmp_path):
    turns = {"system": "Be brief.", "user": "sort list `x`", "assistant": "```python\nx.sort()\n```"}
    messages = [{"role": role, "content": content} for role, content in turns.items()]
    first = curate(saved("a.jsonl", [{"messages": messages, "license": "MIT"}]), steps="[design]")
    (row,) = curate(first.out, steps="[]", out=tmp_path / "again").kept
    assert row["messages"][0] == messages[0] and "def sort_list" in row["messages"][2]["content"]
    assert row["columns"] == {"license": "MIT"}


def test_a_named_column_is_read_once_and_the_others_count(saved):
    row = {"input": "add", "output": "a + b", "split": "Test", "license": "GPL"}
    (pair,) = read_pairs(saved("a.jsonl", [row]), {"intent": "input"})
    assert (pair.intent, pair.split) == ("add", "test")
    assert pair.row()["columns"] == {"split": "Test", "license": "GPL"}
