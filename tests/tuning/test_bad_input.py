"""Recipes and data are refused before a model is loaded: the model named here does not exist."""

import json
import shutil
import subprocess
import sys

import pytest

from reposketch_training.tuning.arguments import training_arguments
from reposketch_training.tuning.recipe import SHIPPED, read_recipe
from tuning.commands import run

START = "model: /no/such/model\ndevice: cpu\n"
SAMPLE = {"messages": [{"role": "user", "content": "Hello"}, {"role": "assistant", "content": "Hi"}]}


def refusal(folder, recipe, data, *options):
    (folder / "recipe.yaml").write_text(recipe)
    result = run("train", folder / "recipe.yaml", "--data", data, "--out", folder / "run", *options)
    assert result.exit_code == 2
    assert not (folder / "run").exists()
    return result.stderr


@pytest.mark.parametrize(
    ("recipe", "cause"),
    [
        (START + "learning_rat: 1e-4", "line 3: learning_rat: there is no such field"),
        (START + "learning_rate: -1", "line 3: learning_rate: input should be greater than 0"),
        (START + "\nepochs: yes", "line 4: epochs"),
        (START + "weight_decay: .inf", "line 3: weight_decay"),
        (START + "betas: [0.9]", "line 3: betas.1"),
        (START + "seed: 1\nseed: 2", "line 4: seed is given twice"),
        (START + "\tseed: 1", "line 3: this is not YAML"),
        (START + "rope_scaling: linear", "rope_factor"),
        (START + "repeat: {trees: 2}", "repeat: no sample"),
        (START + "min_reply_tokens: {trees: 2}", "min_reply_tokens: no sample"),
        (START + "keep: best", "needs evaluation_steps"),
        (START + "evaluation_steps: 2.5", "a whole number, or a share"),
        (START + "sharding: fsdp", "sharding: fsdp needs a GPU"),
        ("seed: 1", "gives no model"),
        ("", "holds no fields"),
    ],
)
def test_a_bad_recipe_is_refused_by_line_and_field(tmp_path, data, recipe, cause):
    assert cause in refusal(tmp_path, recipe, data)


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ('{"messages": [', "line 13: it is not one whole JSON object"),
        ('{"instruction": "Hello"}', "line 13: messages: field required"),
        (json.dumps({"messages": SAMPLE["messages"][:1]}), "line 13: messages: the user and the assistant"),
        (json.dumps(SAMPLE).replace("Hi", " "), "line 13: a reply is empty"),
        (json.dumps(SAMPLE), "mixes prompt profiles"),
        (
            json.dumps(SAMPLE | {"profile": "paper", "repository": "hazel"}),
            "holds hazel, which is trained on",
        ),
    ],
)
def test_bad_data_is_refused_by_line(tmp_path, data, line, cause):
    copy = shutil.copytree(data, tmp_path / "data")
    (copy / "train.jsonl").write_text((data / "train.jsonl").read_text() + line)
    assert cause in refusal(tmp_path, START, copy)


def test_a_model_that_cannot_be_used_is_named(recipe_in, tmp_path):
    missing = run("train", recipe_in(tmp_path), "--model", tmp_path / "gone")
    assert (missing.exit_code, "gone cannot be loaded" in missing.stderr) == (3, True)
    assert "window is 2,048 tokens" in run("train", recipe_in(tmp_path, max_tokens=4096)).stderr
    assert "(12 over max_tokens)" in run("train", recipe_in(tmp_path, max_tokens=8)).stderr


def test_files_that_are_no_runs_are_not_replaced(recipe_in, tmp_path):
    (tmp_path / "run" / "checkpoints").mkdir(parents=True)
    assert "that a run would replace" in run("train", recipe_in(tmp_path)).stderr


def test_a_recipe_saved_on_windows_reads_the_same(tmp_path):
    (tmp_path / "own.yaml").write_text((SHIPPED / "cpu.yaml").read_text(), "utf-8-sig", newline="\r\n")
    assert read_recipe(str(tmp_path / "own.yaml"), data="d", out="o") == read_recipe("cpu", data="d", out="o")


def test_the_papers_settings_reach_the_trainer(tmp_path):
    recipe = read_recipe("paper", data="data", out=tmp_path)
    assert (recipe.precision, recipe.sharding, recipe.method) == ("fp16", "deepspeed", "full")
    given = training_arguments(
        recipe.model_copy(update={"sharding": None, "precision": "fp32", "device": "cpu"})
    )
    assert (given.learning_rate, given.lr_scheduler_type, given.save_steps) == (5e-5, "cosine", 25)
    assert (given.adam_beta1, given.adam_beta2, given.adam_epsilon) == (0.9, 0.99, 1e-8)
    assert (given.per_device_train_batch_size, given.gradient_accumulation_steps) == (8, 8)
    assert read_recipe("lora", data="data", out=tmp_path).method == "lora"


def test_the_datarecipe_recipe_has_its_papers_settings(tmp_path):
    recipe = read_recipe("datarecipe", ["device=cpu"], data="data", out=tmp_path)
    given = training_arguments(recipe)
    assert (given.optim, given.learning_rate, given.weight_decay) == ("adafactor", 5e-5, 0.01)
    assert (given.per_device_train_batch_size, given.gradient_accumulation_steps) == (4, 8)
    assert (given.warmup_steps, recipe.max_tokens, recipe.keep) == (500, 512, "best")


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("train --data d cpu --out o --set seed=x", "--set: seed"),
        ("export --out o nothing --no-gguf", "nothing holds no model"),
        ("prune --data d nothing --out o --sparsity 100", "--sparsity 100"),
    ],
)
def test_the_real_command_takes_options_on_either_side_and_refuses_without_torch(tmp_path, arguments, cause):
    command = [sys.executable, "-X", "importtime", "-m", "reposketch", *arguments.split(), "--json"]
    result = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert result.returncode == 2
    assert cause in json.loads(result.stdout)["error"]
    assert " torch\n" not in result.stderr
