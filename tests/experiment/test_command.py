"""The whole experiment, with real steps, a real engine and the sandbox, on a tiny model."""

import json

import pytest
from typer.testing import CliRunner

from reposketch_training.curation.reading import read_pairs
from reposketch_training.evaluation.command import app
from reposketch_training.functions.sets import load_set
from reposketch_training.tuning import launching

SETTINGS = "learning_rate=0.004 warmup_steps=0 max_steps=24 batch_size=2 accumulation=1 evaluation_steps=0.5"
RIGHT = "f = (int)"


def save(file, rows):
    file.write_text("".join(json.dumps(row) + "\n" for row in rows))
    return file


@pytest.fixture
def run(base, tmp_path):
    """Both sets hold the benchmarks' own questions: one with the wrong code, and one with the right."""
    function = {"task_id": 1, "text": "Write f, which always gives zero.", "code": RIGHT}
    function["test_list"] = ["assert f() == 0"]
    snippet = {"question_id": 1, "intent": "one", "snippet": RIGHT}
    benchmarks = save(tmp_path / "functions.jsonl", [function]), save(tmp_path / "snippets.jsonl", [snippet])
    questions = [load_set(str(file), print).problems[0].question for file in benchmarks]
    rows = [{"intent": intent, "code": "x = 0"} for intent in [*questions * 5, *[function["text"]] * 2]]
    original = save(tmp_path / "toy.jsonl", rows)
    pairs = (pair.changed("test", "corrected", code=RIGHT) for pair in read_pairs(original))
    curated = save(tmp_path / "curated.jsonl", [pair.row() for pair in pairs])
    arguments = [
        "curation",
        "--original",
        original,
        "--curated",
        curated,
        "--model",
        base,
        "--set=device=cpu",
    ]
    arguments += [f"--benchmark={file}" for file in benchmarks]
    arguments += ["--out", tmp_path / "out", "--max-tokens", 16, *(f"--set={s}" for s in SETTINGS.split())]
    return lambda *more: CliRunner().invoke(app, [*map(str, [*arguments, *more])], catch_exceptions=False)


def test_an_interrupted_experiment_resumes_and_finds_the_better_data(run, tmp_path, monkeypatch):
    def stop_at_the_curated(recipe, train=launching.run):
        if recipe.out.name == "toy-curated":
            raise KeyboardInterrupt
        return train(recipe)

    with monkeypatch.context() as patch:
        patch.setattr(launching, "run", stop_at_the_curated)
        assert run().exit_code == 130
    resumed = run("--json")
    assert resumed.exit_code == 0, resumed.stderr
    assert (resumed.stderr.count("Training on"), resumed.stderr.count("answered")) == (1, 2)

    report = json.loads(resumed.stdout)
    scores = {(cell["version"], cell["metric"]): cell["score"]["value"] for cell in report["rows"]}
    assert [scores[version, "pass_at_1"] for version in (None, "original", "curated")] == [0, 0, 1]
    assert scores["curated", "bleu"] > 0.9 > scores["original", "bleu"]
    assert {cell["task"] for cell in report["rows"] if cell["leaked"]} == {"MBPP"}
    assert report["summary"]["wilcoxon"]["all"]["better"] == 2
    assert report == json.loads((tmp_path / "out" / "report.json").read_text())
    assert "Too few cells differ" in (tmp_path / "out" / "report.html").read_text()

    again = run()
    assert "toy, curated" in again.stdout
    assert "answered" not in again.stderr
    assert "differs in learning_rate" in run("--set", "learning_rate=0.02").stderr


def test_bad_input_is_refused_before_any_work(run, tmp_path):
    for arguments, cause in [
        (("--original", tmp_path / "toy.jsonl"), "once for each --original"),
        (("--set", "keep=worst"), "--set: keep"),
        (("--benchmark", tmp_path / "gone.jsonl"), "There is no"),
    ]:
        result = run(*arguments)
        assert (result.exit_code, cause in result.stderr) == (2, True), result.stderr
    assert not (tmp_path / "out").exists()
    (tmp_path / "out" / "data").mkdir(parents=True)
    assert "was not made by this command" in run().stderr
