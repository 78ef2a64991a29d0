"""Data sets and files of completions. The hub is a stand-in."""

import gzip
import json

import httpx2
import huggingface_hub
import pyarrow
import pyarrow.parquet
import pytest

from reposketch_shared.errors import BadInput
from reposketch_training.functions.completions import read_completions
from reposketch_training.functions.sets import load_set

MBPP = {"task_id": 1, "text": "Negate.", "code": "def f(x): return -x", "test_list": ["assert f(1) == -1"]}


def load(source):
    return load_set(str(source), print)


def test_every_way_of_saving_gives_the_same_problems(save, functions, tmp_path):
    plain = save("plain.jsonl", functions)
    (tmp_path / "a.jsonl.gz").write_bytes(gzip.compress(plain.read_bytes()))
    (tmp_path / "b.json").write_text(json.dumps(functions, indent=2))
    (tmp_path / "c.jsonl").write_text(plain.read_text() + "\n", encoding="utf-8-sig", newline="\r\n")
    pyarrow.parquet.write_table(pyarrow.Table.from_pylist(functions), tmp_path / "d.parquet")
    assert [load(file) for file in tmp_path.glob("?.*")] == [load(plain)] * 4


def test_the_set_is_told_from_its_fields(save, functions, functions_plus, snippets, capsys):
    records = [
        ("HumanEval", functions[0]),
        ("HumanEval+", functions_plus[0]),
        ("HumanEval+", functions[0] | {"test": "def assertion(out, exp, atol): ..."}),
        ("MBPP", MBPP),
        ("MBPP+", functions_plus[0] | {"assertion": "", "plus_input": {}}),
        ("MBPP+", MBPP | {"prompt": "Negate.", "test": "assert f(2) == -2"}),
        ("CoNaLa", snippets[0]),
        ("ODEX", functions[0] | {"intent": "double it"}),
    ]
    assert [load(save("x.jsonl", [record])).name for _, record in records] == [name for name, _ in records]
    assert capsys.readouterr().out.count("not EvalPlus's own") == 2


def test_the_whole_of_mbpp_is_cut_to_its_test_split(save):
    records = [MBPP | {"task_id": number} for number in range(1, 975)]
    problems = load(save("all.jsonl", records)).problems
    assert (len(problems), problems[0].id, problems[-1].id) == (500, "11", "510")
    assert len(load(save("some.jsonl", records[:20])).problems) == 20


def test_a_hub_name_gives_every_shard_of_the_first_test_file(save, functions, tmp_path, monkeypatch):
    save("hub/data/test-00000-of-00002.jsonl", functions[:1])
    save("hub/data/test-00001-of-00002.jsonl", functions[1:])
    save("hub/data/a-train.jsonl", [MBPP])
    save("hub/other/test.jsonl", [MBPP])
    folders = {("owner/toyplus", "dataset"): tmp_path / "hub"}
    monkeypatch.setattr(huggingface_hub, "snapshot_download", lambda name, **o: folders[name, o["repo_type"]])
    found = load("owner/toyplus")
    assert (found.name, [problem.id for problem in found.problems]) == ("HumanEval", ["Toy/0", "Toy/1"])


@pytest.mark.parametrize(
    ("source", "cause"), [("owner/toy", "hub did not give"), ("a/b.jsonl", "There is no")]
)
def test_a_missing_source_is_named(source, cause, monkeypatch):
    def offline(name, **options):
        raise httpx2.ConnectError("No route")

    monkeypatch.setattr(huggingface_hub, "snapshot_download", offline)
    with pytest.raises(BadInput, match=cause) as raised:
        load(source)
    assert source in str(raised.value)


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("x.jsonl", b"\n", "holds no records"),
        ("x.jsonl", b'{"a": 1}', "no known data set"),
        ("x.jsonl", json.dumps(MBPP).encode() + b"\n{oops", "no valid JSON in line 2"),
        ("x.jsonl", json.dumps(MBPP).encode() + b'\n{"task_id": 2}', r"line 2 .*text: field required"),
        ("x.jsonl", json.dumps(MBPP | {"test_list": []}).encode(), "test_list"),
        ("x.jsonl", json.dumps(MBPP).encode("utf-16"), "not UTF-8"),
        ("x.jsonl.gz", gzip.compress(b"{}" * 99)[:-9], "cannot be read"),
        ("x.parquet", b"{}", "cannot be read"),
    ],
)
def test_a_malformed_file_is_named(tmp_path, name, content, cause):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(BadInput, match=cause) as raised:
        load(tmp_path / name)
    assert name in str(raised.value)


def test_a_completion_continues_the_prompt_and_a_solution_stands_alone(save, functions):
    samples = [{"task_id": "Toy/1", key: "A"} for key in ("completion", "solution")]
    said = []
    file = save("samples.jsonl", [*samples, {"task_id": "Toy/9", "solution": ""}])
    answers = read_completions(file, load(save("x.jsonl", functions)), said.append)
    assert answers == {"Toy/1": [functions[1]["prompt"] + "A", "A"]}
    assert "Toy/9" in said[0]


def test_problems_with_one_id_take_its_completions_in_turn(save, snippets):
    file = save("samples.jsonl", [{"question_id": 7, "completion": text} for text in "AB"])
    assert read_completions(file, load(save("x.jsonl", snippets)), print) == {"7": ["A"], "7#2": ["B"]}


def test_a_numbered_id_names_its_own_problem(save, snippets):
    file = save("samples.jsonl", [{"task_id": "7#2", "solution": "B"}, {"task_id": 7, "solution": "A"}])
    assert read_completions(file, load(save("x.jsonl", snippets)), print) == {"7": ["A"], "7#2": ["B"]}


@pytest.mark.parametrize(
    ("samples", "cause"),
    [
        ([{"task_id": 7, "code": "A"}], "line 1 .*needs a solution"),
        ([{"task_id": 8, "solution": "A"}], "No task_id"),
        ([{"task_id": 7, "solution": "A"}] * 3, "more snippets than problems for 7"),
    ],
)
def test_completions_that_do_not_fit_are_refused(save, snippets, samples, cause):
    with pytest.raises(BadInput, match=cause):
        read_completions(save("samples.jsonl", samples), load(save("x.jsonl", snippets)), print)
