"""Real steps on a tiny model with random weights."""

import json
import re
import shutil
import subprocess
import sys
import time

import pytest
import torch
import transformers
from huggingface_hub.utils import _telemetry
from safetensors.torch import load_file

from reposketch_training.datasets.samples import Sample
from reposketch_training.tuning.data import Data, read_data
from reposketch_training.tuning.encoding import IGNORED, encode, prepare
from reposketch_training.tuning.recipe import read_recipe
from reposketch_training.tuning.run_folder import last_checkpoint
from tuning.commands import printed, run


def weights_of(folder):
    return load_file(next((folder / "run" / "model").glob("*.safetensors")))


@pytest.fixture(scope="module")
def tokenizer(base):
    return transformers.AutoTokenizer.from_pretrained(base)


def test_only_replies_are_labelled_up_to_the_end_of_their_turn(tokenizer):
    turns = {"system": "Be brief.", "user": "One?", "assistant": "Ünus"}
    messages = [*turns.items(), ("user", "Two?"), ("assistant", "Duo")]
    encoded = encode(Sample(messages=[{"role": role, "content": text} for role, text in messages]), tokenizer)
    assert tokenizer.decode(encoded.labels[encoded.labels != IGNORED]) == "Ünus<|im_end|>Duo<|im_end|>"

    asked = [{"role": role, "content": text} for role, text in messages[:2]]
    prompt = tokenizer.apply_chat_template(asked, add_generation_prompt=True)["input_ids"]
    assert encoded.input_ids[: len(prompt)].tolist() == prompt
    assert encoded.labels[len(prompt) - 1] == IGNORED != encoded.labels[len(prompt)]


def test_a_long_sample_is_counted_and_never_cut(recipe_in, tokenizer, tmp_path):
    recipe = read_recipe(str(recipe_in(tmp_path)))
    data = read_data(recipe)
    lengths = sorted(len(encode(sample, tokenizer).input_ids) for sample in data.training)
    fitting = [length for length in lengths if length < lengths[-1]]
    batches = prepare(data, recipe.model_copy(update={"max_tokens": lengths[-1] - 1}), tokenizer)
    assert sorted(map(len, batches.training["input_ids"])) == fitting
    assert batches.left_out == {"over max_tokens": len(lengths) - len(fitting)}


def test_trivial_replies_are_pointed_out_and_can_be_left_out(recipe_in, tokenizer, tmp_path):
    recipe = read_recipe(str(recipe_in(tmp_path)))

    def sketch(code):
        turns = {"user": "Sketch it.", "assistant": f"```python\n{code}\n```"}
        return Sample(messages=[{"role": r, "content": text} for r, text in turns.items()], task="sketch")

    data = Data([sketch("")] * 10 + [sketch(f"text = {n}\n" * 15) for n in range(40)], [])
    assert prepare(data, recipe, tokenizer).skews["sketch"] > 0.3  # though they are a fifth of the samples
    assert not prepare(data, recipe.model_copy(update={"accumulation": 16}), tokenizer).skews
    cured = prepare(data, recipe.model_copy(update={"min_reply_tokens": {"sketch": 30}}), tokenizer)
    assert (cured.skews, cured.left_out, len(cured.training)) == ({}, {"under min_reply_tokens": 10}, 40)


def test_the_checkpoint_with_the_lowest_held_out_loss_is_kept(recipe_in, tmp_path, data):
    # These replies share only their first tokens with those trained on, so the loss falls and then rises.
    rows = [json.loads(line) for line in (data / "validation.jsonl").read_text().splitlines()]
    for row in rows:
        row["messages"][1]["content"] = "```python\ndef " + "Write the " * 2
    copy = shutil.copytree(data, tmp_path / "data")
    (copy / "validation.jsonl").write_text("\n".join(map(json.dumps, rows)))
    changes = {"data": str(copy), "schedule": "constant", "optimizer": "adafactor"}
    recipe = recipe_in(tmp_path / "best", max_steps=12, keep="best", evaluation_steps=0.08, **changes)
    [best] = printed("train", recipe)["runs"]
    assert best["kept_step"] < best["steps"] == 12

    [stopped] = printed("train", recipe_in(tmp_path / "short", max_steps=best["kept_step"], **changes))[
        "runs"
    ]
    assert best["held_out_after"] == pytest.approx(stopped["held_out_after"])
    torch.testing.assert_close(weights_of(tmp_path / "best"), weights_of(tmp_path / "short"))


def test_training_lowers_the_held_out_loss_and_sends_nothing(
    recipe_in, base, tokenizer, tmp_path, monkeypatch
):
    monkeypatch.delenv("CI", raising=False)
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_DISABLE_TELEMETRY", False)
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", False)
    monkeypatch.setattr(_telemetry, "_start_telemetry_thread", lambda: pytest.fail("A report was sent."))
    recipe = recipe_in(tmp_path, max_steps=12, evaluation_steps=5)
    [result] = printed("train", recipe)["runs"]

    model = transformers.AutoModelForCausalLM.from_pretrained(base)
    held_out = [encode(sample, tokenizer) for sample in read_data(read_recipe(str(recipe))).validation]
    ids, labels = (
        [torch.tensor(getattr(e, name)).long()[None] for e in held_out] for name in ("input_ids", "labels")
    )
    counts = [int((each != IGNORED).sum()) for each in labels]
    total = sum(model(i, labels=own).loss.item() * n for i, own, n in zip(ids, labels, counts, strict=True))
    assert result["held_out_before"]["all"] == pytest.approx(total / sum(counts), abs=1e-4)
    assert result["held_out_after"]["all"] < 0.7 * result["held_out_before"]["all"]
    assert len(result["losses"]) == 12
    assert "<svg" in (tmp_path / "run" / "loss.svg").read_text()

    again = run("train", recipe)
    assert "Training on" not in again.stderr
    assert f"{result['held_out_after']['all']:.3f}" in again.stdout
    changed = run("train", recipe, "--set", "learning_rate=0.02")
    assert changed.exit_code == 2
    assert "differs in learning_rate" in changed.stderr


def test_a_killed_run_resumes_to_the_same_result(recipe_in, tmp_path):
    # Dropout and the second epoch's order both depend on the state of the random numbers.
    changes = {"method": "lora", "lora_dropout": 0.2, "max_steps": 20, "save_steps": 4}
    recipe, out = recipe_in(tmp_path / "killed", **changes), tmp_path / "killed" / "run"
    with subprocess.Popen([sys.executable, "-m", "reposketch", "train", recipe]) as process:
        while not last_checkpoint(out) and process.poll() is None:
            time.sleep(0.005)
        process.kill()
    saved = last_checkpoint(out).name
    assert not (out / "result.json").exists()
    (out / "checkpoints" / "checkpoint-16").mkdir(exist_ok=True)  # as if killed while saving
    assert "has not finished" in run("export", out, "--out", tmp_path / "early").stderr

    resumed = run("train", recipe, "--json")
    assert f"Going on from {saved}." in resumed.stderr
    assert re.search(r"Trained on [1-9][\d,]* tokens a second\.", resumed.stderr)
    assert json.loads(resumed.stdout) == printed("train", recipe_in(tmp_path / "whole", **changes))
    torch.testing.assert_close(
        weights_of(tmp_path / "killed"), weights_of(tmp_path / "whole"), rtol=0, atol=0
    )


def test_two_processes_train_as_one_with_twice_the_batch(recipe_in, tmp_path):
    changes = {"max_steps": 3, "save_steps": 2}
    [two] = printed("train", "--processes", 2, recipe_in(tmp_path / "two", batch_size=2, **changes))["runs"]
    [one] = printed("train", recipe_in(tmp_path / "one", batch_size=4, **changes))["runs"]
    assert json.loads((tmp_path / "two" / "run" / "started.json").read_text())["processes"] == 2
    assert two["losses"] == pytest.approx(one["losses"], abs=1e-3)
    assert two["held_out_after"] == pytest.approx(one["held_out_after"], abs=1e-3)


def test_a_sweep_trains_on_nested_sets_of_repositories(recipe_in, tmp_path):
    recipe = recipe_in(tmp_path, max_steps=None, samples_per_repository=1, repeat={"tree": 2})
    assert "has 6, not 7" in run("train", recipe, "--sweep", "2,7").stderr
    assert not (tmp_path / "run").exists()

    small, large = printed("train", recipe, "--sweep", "4, 2")["runs"]
    assert [(each["repositories"], each["samples"]) for each in (small, large)] == [(2, 6), (4, 12)]
    assert small["held_out_before"] == large["held_out_before"]
    assert (tmp_path / "run" / "sweep.svg").exists()
    two, four = (read_data(read_recipe(str(recipe), repositories=count)).repositories for count in (2, 4))
    assert two < four
