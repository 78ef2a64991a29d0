"""Which of a repository's files make one whole model, for an engine that reads GGUF or checkpoints."""

import re
from collections.abc import Collection
from fnmatch import fnmatch

ADAPTER_CONFIG = "adapter_config.json"
PREFERRED_QUANTISATIONS = ("Q4_K_M", "Q8_0", "")
SHARD = re.compile(r"-\d{5}-of-(\d{5})(?=\.\w+$)")
NEEDED_BESIDE_WEIGHTS = ("config.json", "tokenizer.json", "tokenizer_config.json")
OPTIONAL_BESIDE_WEIGHTS = ("chat_template.jinja", "model.safetensors.index.json")
# torch reads a .bin file without running the code that it may hold.
WEIGHTS = ("model*.safetensors", "adapter_model.safetensors", "pytorch_model*.bin", "adapter_model.bin")
SETTINGS = ("*config.json", "*.index.json", "*token*.json", "*.jinja", "*.model", "vocab.*", "merges.txt")


def files_to_use(names: Collection[str], quantisation: str | None) -> list[str]:
    """A GGUF model, or a checkpoint to make one from, the weights last; nothing if there is neither."""
    # Projectors for images and draft models lie beside the model itself.
    ggufs = [
        name for name in names if name.endswith(".gguf") and not re.search(r"mmproj|^mtp-", name.lower())
    ]
    for wanted in [quantisation] if quantisation else PREFERRED_QUANTISATIONS:
        ending = f"{wanted}.gguf".lower()
        if whole := _first_whole([name for name in ggufs if SHARD.sub("", name).lower().endswith(ending)]):
            return whole
    weights = _first_whole([name for name in names if fnmatch(name, "model*.safetensors")])
    if weights and set(NEEDED_BESIDE_WEIGHTS) <= set(names) and (quantisation or "Q8_0").upper() == "Q8_0":
        return [
            *NEEDED_BESIDE_WEIGHTS,
            *(name for name in OPTIONAL_BESIDE_WEIGHTS if name in names),
            *weights,
        ]
    return []


def checkpoint_files(names: Collection[str]) -> list[str]:
    """A checkpoint or an adapter as it is, the weights last, and without any code that comes with it."""
    at_top = [name for name in names if "/" not in name]
    settings = sorted(name for name in at_top if any(fnmatch(name, pattern) for pattern in SETTINGS))
    if {"config.json", ADAPTER_CONFIG} & set(settings):
        for pattern in WEIGHTS:
            if weights := _first_whole([name for name in at_top if fnmatch(name, pattern)]):
                return [*settings, *weights]
    return []


def _first_whole(names: list[str]) -> list[str]:
    """A single file, or else every shard of one."""
    for name in sorted(names, key=lambda name: (len(name), name)):
        shard = SHARD.search(name)
        if shard is None:
            return [name]
        shards = sorted(other for other in names if SHARD.sub(r"\1", other) == SHARD.sub(r"\1", name))
        if len(shards) == int(shard[1]):
            return shards
    return []
