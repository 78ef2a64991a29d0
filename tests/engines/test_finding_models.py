"""The model list, the hub and local paths."""

from types import SimpleNamespace

import httpx2
import huggingface_hub
import pytest
from huggingface_hub.errors import HfHubHTTPError

from reposketch.engines import finding
from reposketch.engines.catalogue import defaults_for, entry_for
from reposketch.engines.formats import files_to_use
from reposketch.engines.hardware import Hardware
from reposketch.engines.hub import fetch
from reposketch.engines.launch import ModelChoice, open_model
from reposketch_shared.errors import ModelUnusable

CHECKPOINT = ["config.json", "tokenizer.json", "tokenizer_config.json"]
SHARDS = ["m-q4_k_m-00001-of-00002.gguf", "m-q4_k_m-00002-of-00002.gguf"]


@pytest.fixture
def hub(tmp_path, monkeypatch):
    """Stands in for the hub, with an empty cache: repository, then file name, then bytes."""
    fake = SimpleNamespace(repositories={}, downloads=[], online=True)

    def model_info(repository, **options):
        if not fake.online:
            raise httpx2.ConnectError("No route")
        if repository not in fake.repositories:
            raise HfHubHTTPError("", response=httpx2.Response(404, request=httpx2.Request("GET", "/")))
        return SimpleNamespace(
            siblings=[SimpleNamespace(rfilename=name) for name in fake.repositories[repository]]
        )

    def download(repository, name, dry_run=False):
        if dry_run:
            return SimpleNamespace(file_size=len(fake.repositories[repository][name]), will_download=True)
        fake.downloads.append(name)
        (tmp_path / name).write_bytes(fake.repositories[repository][name])
        return str(tmp_path / name)

    monkeypatch.setattr(huggingface_hub.constants, "HF_HUB_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr(huggingface_hub, "model_info", model_info)
    monkeypatch.setattr(huggingface_hub, "hf_hub_download", download)
    return fake


@pytest.mark.parametrize(
    ("hardware", "first"),
    [
        (Hardware(memory_gib=32, cores=12, has_gpu=False), "qwen2.5-coder-7b"),
        (Hardware(memory_gib=16, cores=4, has_gpu=True), "qwen2.5-coder-7b"),
        (Hardware(memory_gib=24, cores=2, has_gpu=False), "qwen2.5-coder-1.5b"),
        (Hardware(memory_gib=8, cores=8, has_gpu=True), "qwen2.5-coder-1.5b"),
    ],
)
def test_the_default_suits_the_hardware(hardware, first):
    names = [entry.name for entry in defaults_for(hardware)]
    assert (names[0], names[-1]) == (first, "smollm2-1.7b")


def test_a_preset_and_its_hub_id_are_one_model():
    assert entry_for("smollm2-1.7b") == entry_for("HuggingFaceTB/SmolLM2-1.7B-Instruct")
    assert entry_for("qwen2.5-coder-7b:Q8_0").quantisation == "Q8_0"


@pytest.mark.parametrize(
    ("names", "quantisation", "expected"),
    [
        (["m-f16.gguf", "m-Q8_0.gguf", "m-Q4_K_M.gguf"], None, ["m-Q4_K_M.gguf"]),
        (["mmproj-Q8_0.gguf", "my-long-model-Q8_0.gguf"], "q8_0", ["my-long-model-Q8_0.gguf"]),
        ([*SHARDS, "m-q4_k_m.gguf"], None, ["m-q4_k_m.gguf"]),
        (SHARDS, None, SHARDS),
        (SHARDS[:1], None, []),
        (["m-Q8_0.gguf"], "Q2_K", []),
        ([*CHECKPOINT, "model.safetensors", "onnx/model.onnx"], None, [*CHECKPOINT, "model.safetensors"]),
        ([*CHECKPOINT, "model-00001-of-00002.safetensors"], None, []),
    ],
)
def test_only_one_whole_model_is_taken(names, quantisation, expected):
    assert files_to_use(names, quantisation) == expected


async def test_the_default_falls_down_the_list(hub, small_gguf, monkeypatch):
    monkeypatch.setattr(finding, "this_machine", lambda: Hardware(memory_gib=32, cores=12, has_gpu=False))
    hub.repositories["Qwen/Qwen2.5-Coder-1.5B-Instruct-GGUF"] = {"m-q8_0.gguf": small_gguf.read_bytes()}
    announced = []
    async with open_model(ModelChoice(), announced.append) as model:
        assert (model.name, model.abilities.steered) == ("Qwen/Qwen2.5-Coder-1.5B-Instruct-GGUF", True)
    assert announced[0].startswith("Passing over Qwen/Qwen2.5-Coder-7B")
    assert announced[1].endswith("a download of 144.8 MB.")


async def test_a_downloaded_model_needs_no_hub(small_checkpoint, monkeypatch):
    monkeypatch.setattr(huggingface_hub.constants, "HF_HUB_OFFLINE", True)
    assert await fetch(entry_for("smollm2-135m"), print) == small_checkpoint


async def test_offline_with_nothing_downloaded(hub):
    hub.online = False
    with pytest.raises(ModelUnusable, match="the hub cannot be reached: go online"):
        async with open_model(ModelChoice(), print):
            pass


async def test_weights_that_cannot_be_converted_are_not_downloaded(hub):
    hub.repositories["some/bert"] = dict.fromkeys(
        [*CHECKPOINT, "model.safetensors"], b'{"model_type": "bert"}'
    )
    with pytest.raises(ModelUnusable, match="bert family"):
        await fetch(entry_for("some/bert"), print)
    assert hub.downloads == ["config.json"]


@pytest.mark.parametrize(
    ("model", "cause"),
    [
        ("nobody/nothing", "HTTP 404"),
        ("llama3:8b", "no model called llama3:8b"),
        ("models/missing.gguf", "no model called"),
        ("not valid/name", "not a hub id"),
        ("empty", "has no config.json"),
        ("damaged.gguf", "cannot load damaged.gguf"),
    ],
)
async def test_a_model_that_cannot_be_used_is_explained(hub, tmp_path, monkeypatch, model, cause):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    (tmp_path / "empty").mkdir()
    (tmp_path / "damaged.gguf").write_text("<html>")
    with pytest.raises(ModelUnusable, match=cause):
        async with open_model(ModelChoice(model), print):
            pass
