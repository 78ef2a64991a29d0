import asyncio
import json
from contextlib import aclosing

import peft
import pytest
import torch
import transformers
import typer
from safetensors.torch import load_file
from typer.testing import CliRunner

from reposketch.cli import building
from reposketch.engines.connection import Connection
from reposketch.engines.embedded import run_engine
from reposketch.engines.launch import ModelChoice, open_model
from reposketch.engines.tuning_note import trained_profile
from reposketch.pipeline import build as pipeline
from reposketch.pipeline.result import Result
from reposketch_shared.errors import ModelUnusable
from tuning.commands import printed, run


async def likeliest(file, tokens):
    async with run_engine(file, ModelChoice(context_tokens=512)) as engine:
        connection = Connection(engine.url, engine.key)
        async with aclosing(connection):
            body = {"prompt": tokens, "n_predict": 1, "n_probs": 20, "grammar": "root ::= [a-z]+"}
            answer = await connection.ask(f"{connection.root}/completion", body)
    return {token["id"]: token["logprob"] for token in answer["completion_probabilities"][0]["top_logprobs"]}


@pytest.fixture(scope="module")
def adapter(recipe_in, tmp_path_factory):
    folder = tmp_path_factory.mktemp("adapter")
    printed("train", recipe_in(folder, method="lora", rope_scaling="linear", rope_factor=4, max_tokens=4096))
    return folder / "run"


def test_the_exported_model_predicts_as_the_adapter_does(adapter, base, tmp_path):
    assert "model-Q8_0.gguf" in printed("export", adapter, "--out", tmp_path / "model")["files"]
    config = transformers.AutoConfig.from_pretrained(tmp_path / "model")
    assert (config.rope_parameters["factor"], config.max_position_embeddings) == (4, 8192)

    tokens = transformers.AutoTokenizer.from_pretrained(base).encode("Write the tree of a new project. " * 3)
    untrained = transformers.AutoModelForCausalLM.from_pretrained(base, config=config)
    before = untrained(torch.tensor([tokens])).logits[0, -1].log_softmax(-1)
    after = peft.PeftModel.from_pretrained(untrained, adapter / "model")(torch.tensor([tokens])).logits[0, -1]
    found = asyncio.run(likeliest(tmp_path / "model" / "model-Q8_0.gguf", tokens))
    assert [*found.values()] == pytest.approx(after.log_softmax(-1)[[*found]].tolist(), abs=0.05)
    assert [*found.values()] != pytest.approx(before[[*found]].tolist(), abs=0.3)

    again = run("export", adapter, "--out", tmp_path / "model")
    assert (again.exit_code, "is not empty" in again.stderr) == (2, True)


async def test_an_exported_model_is_asked_as_it_was_trained(adapter, tmp_path):
    await asyncio.to_thread(printed, "export", adapter, "--out", tmp_path / "model")
    async with open_model(ModelChoice(str(tmp_path / "model")), print) as model:
        assert (model.abilities.steered, model.abilities.context_tokens) == (False, 2048)
    assert trained_profile(str(tmp_path / "model" / "model-Q8_0.gguf"), None) == "paper"
    assert trained_profile(str(tmp_path / "model"), "http://localhost:1/v1") == "default"

    with pytest.raises(ModelUnusable, match="merge it with `reposketch export`"):
        async with open_model(ModelChoice(str(adapter / "model")), print):
            pass


def test_a_build_takes_the_models_profile_unless_one_is_named(tmp_path, monkeypatch):
    profiles = []

    async def noting(job):
        profiles.append(job.options.profile)
        return Result()

    monkeypatch.setattr(pipeline, "build", noting)
    app = typer.Typer()
    app.command()(building.build)
    for name, text in {
        "project/README.md": "# a\n\nAdds.",
        "model/reposketch.json": '{"profile": "paper"}',
    }.items():
        (tmp_path / name).parent.mkdir()
        (tmp_path / name).write_text(text)
    for extra in ([], ["--profile", "default"]):
        arguments = [str(tmp_path / "project"), "--until", "tree", "--model", str(tmp_path / "model"), *extra]
        assert CliRunner().invoke(app, arguments).exit_code == 0
    assert profiles == ["paper", "default"]


def test_pruned_weights_stay_zero_and_the_report_is_plain(adapter, data, tmp_path):
    options = ["--data", data, "--sparsity", "80,50", "--recovery-steps", 4, "--out", tmp_path / "pruned"]
    settings = ["--set", "learning_rate=0.003", "--set", "device=cpu"]
    report = printed("prune", adapter, *options, *settings)
    whole, half, most = report["rounds"]
    trained_loss = json.loads((adapter / "result.json").read_text())["held_out_after"]["all"]
    assert whole["recovered_loss"] == pytest.approx(trained_loss, abs=0.02)
    assert half["recovered_loss"] < half["pruned_loss"]
    assert most["recovered_loss"] < most["pruned_loss"] > half["recovered_loss"]
    assert whole["file_bytes"] == most["file_bytes"]
    assert whole["compressed_bytes"] > half["compressed_bytes"] > most["compressed_bytes"]
    assert "saves no disk, memory or time" in report["note"]

    earlier, later = (load_file(tmp_path / f"pruned/sparsity-{n}/model.safetensors") for n in (50, 80))
    for name, weights in later.items():
        assert (weights == 0).float().mean() == pytest.approx(0.8 * name.endswith("proj.weight"), abs=0.001)
        assert not weights[earlier[name] == 0].any()
    assert (
        printed("export", tmp_path / "pruned/sparsity-80", "--out", tmp_path / "model")["profile"] == "paper"
    )
