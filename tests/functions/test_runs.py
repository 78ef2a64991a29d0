"""`reposketch eval functions`, with a scripted endpoint."""

import json

import pytest
from typer.testing import CliRunner

from reposketch.engines.model import Abilities, Reply, Usage
from reposketch_shared.conversation import GREEDY
from reposketch_training.evaluation.command import app
from reposketch_training.functions.asking import ask
from reposketch_training.functions.problems import Problem
from scripted_server import MODEL, Failure, ScriptedServer, in_turn

SQUARE = "```python\ndef double(x):\n    return x * x\n```"
HALF = "```python\ndef half(x):\n    return x / 2\n```"


@pytest.fixture
def run(tmp_path):
    def run(*arguments):
        command = ["functions", *map(str, arguments), "--out", str(tmp_path / "out"), "--json"]
        result = CliRunner().invoke(app, command, catch_exceptions=False)
        return result.exit_code, json.loads(result.stdout)

    return run


def values(report, metric="pass_at_1"):
    return {name: figures[metric]["value"] for name, figures in report["summary"].items()}


def test_the_plus_set_judges_the_same_replies_more_strictly(run, save, functions, functions_plus, tmp_path):
    sets = save("a.jsonl", functions), save("b.jsonl", functions_plus)
    with ScriptedServer(lambda request: SQUARE if "double" in str(request) else HALF) as server:
        options = "--model", MODEL, "--endpoint", server.url, "--seed", 3, "--temperature", 0.5
        status, report = run(*sets, *options)
    assert (status, values(report)) == (0, {"HumanEval": 1, "HumanEval+": 0.5})
    assert [(request["seed"], request["temperature"]) for request in server.requests] == [(3, 0.5)] * 2
    row = report["rows"][0]
    assert (row["model"], row["seed"], row["settings"]["temperature"]) == (MODEL, 3, 0.5)
    assert "double(3) gave 9, not 6" in (tmp_path / "out/report.html").read_text()
    # The server has gone, and is not needed.
    assert run(*sets, *options) == (0, report)
    assert run(*sets, *options[:4])[0] == 2


def test_a_failed_request_counts_as_wrong_and_is_asked_again(run, save, functions):
    with ScriptedServer(in_turn(Failure(403), HALF, SQUARE)) as server:
        arguments = save("a.jsonl", functions), "--model", MODEL, "--endpoint", server.url, "--concurrency", 1
        status, report = run(*arguments)
        assert (status, report["ok"], values(report)) == (1, False, {"HumanEval": 0.5})
        status, report = run(*arguments)
    assert (status, values(report), len(server.requests)) == (0, {"HumanEval": 1}, 3)


def test_a_model_that_keeps_failing_ends_the_run(run, save, snippets):
    with ScriptedServer(lambda request: Failure(403)) as server:
        options = "--model", MODEL, "--endpoint", server.url, "--concurrency", 1
        records = [snippets[1] | {"intent": f"add {number}"} for number in range(9)]
        status, _ = run(save("a.jsonl", records), *options)
    assert (status, len(server.requests)) == (3, 3)


def test_pass_at_1_is_the_mean_over_samples_and_follows_the_file(run, save, functions):
    samples = [{"task_id": "Toy/0", "completion": f"    return {value}"} for value in (4, 5)]
    arguments = save("a.jsonl", functions), "--completions", save("samples.jsonl", samples)
    status, report = run(*arguments)
    assert (status, values(report)) == (1, {"HumanEval": 0.25})
    save("samples.jsonl", [samples[0], {"task_id": "Toy/1", "reply": HALF}])
    assert values(run(*arguments)[1]) == {"HumanEval": 1}


def test_own_solutions_pass(run, save, functions_plus):
    assert values(run(save("a.jsonl", functions_plus), "--solutions")[1]) == {"HumanEval+": 1}


def test_snippets_get_text_metrics_and_need_no_sandbox(run, save, snippets, functions, monkeypatch):
    monkeypatch.setattr("reposketch_training.evaluation.sandboxing.find_sandbox", lambda allowed: None)
    samples = save("samples.jsonl", [{"task_id": 7, "completion": "b = sorted(a)"}] * 2)
    status, report = run(save("a.jsonl", snippets), "--completions", samples)
    figures = report["summary"]["CoNaLa"]
    assert (status, list(figures)) == (0, ["bleu", "exact_match", "edit_similarity", "codebleu"])
    assert figures["exact_match"] == {"value": 0.5, "low": 0, "high": 1, "cases": 2}
    assert figures["bleu"]["low"] < figures["bleu"]["value"] < figures["bleu"]["high"]
    assert run(save("b.jsonl", functions), "--solutions")[0] == 4


@pytest.mark.parametrize("options", [[], ["--solutions", "--model", "m"], ["--completions", "x"] * 2])
def test_it_must_be_clear_what_to_score(run, save, functions, options):
    status, report = run(save("a.jsonl", functions), *options)
    assert status == 2
    assert "--completions" in report["error"]


async def test_a_steered_model_continues_the_signature_and_stops_at_the_fence():
    class Steered:
        abilities = Abilities(4096, steered=True)

        async def complete(self, request, listener):
            pieces = ["\n    return 1\n`", "``", "\nMore."]
            last = next(index for index, piece in enumerate(pieces) if listener(piece))
            return Reply("".join(pieces[: last + 1]), True, Usage())

    reply = await ask(Steered(), Problem("1", "?", "", "\ndef f():\n", "assert f()"), GREEDY, None)
    assert reply.text == "```python\ndef f():\n    return 1\n```"
