"""Turns a safetensors checkpoint of the Llama or Qwen2 family into a Q8_0 GGUF file."""

import math
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from typing import Any

import gguf
import numpy as np
from numpy.typing import NDArray

from reposketch.engines.checkpoint import StoredTensor, Unconvertible, read_json, stored_tensors
from reposketch.engines.vocabulary import write_vocabulary

Config = dict[str, Any]

FAMILIES = {"llama": gguf.MODEL_ARCH.LLAMA, "qwen2": gguf.MODEL_ARCH.QWEN2}
DEFAULT_ROPE_BASE = 10_000.0
ROPE_SCALINGS = {"linear": gguf.RopeScalingType.LINEAR, "yarn": gguf.RopeScalingType.YARN}
# With any other, such as YaRN's own constants, llama.cpp would compute something else without a word.
ROPE_FIELDS = {"type", "rope_type", "rope_theta", "factor", "original_max_position_embeddings"}


def check_supported(config: Config) -> None:
    if config.get("model_type") not in FAMILIES:
        raise Unconvertible(f"it is of the {config.get('model_type')} family, not Llama or Qwen2")
    if config.get("use_sliding_window"):
        raise Unconvertible("it uses sliding-window attention")
    rope = _rope(config)
    is_plain_scaling = (
        rope["rope_type"] in ROPE_SCALINGS and rope.get("factor") and rope.keys() <= ROPE_FIELDS
    )
    if rope["rope_type"] != "default" and not is_plain_scaling:
        raise Unconvertible(f"it uses a form of {rope['rope_type']} rope scaling that is not supported")


def convert(folder: Path, target: Path) -> Iterator[float]:
    """Yields the share that is done after each tensor, so that the caller can show it or stop."""
    config = read_json(folder / "config.json")
    check_supported(config)
    tensors = _by_gguf_name(stored_tensors(folder), config)
    with closing(gguf.GGUFWriter(target, config["model_type"])) as writer:
        _write_dimensions(writer, config)
        _write_rope(writer, config)
        write_vocabulary(writer, folder, config["vocab_size"])
        for name, tensor in tensors.items():
            kind = _storage_kind(tensor)
            size = math.prod(gguf.quant_shape_to_byte_shape(tensor.shape, kind))
            writer.add_tensor_info(name, tensor.shape, np.dtype(np.float32), size, kind)
        writer.write_header_to_file()
        writer.write_kv_data_to_file()
        writer.write_ti_data_to_file()
        for done, (name, tensor) in enumerate(tensors.items(), start=1):
            values = _in_llama_cpp_order(name, tensor.load(), config)
            writer.write_tensor_data(gguf.quantize(values, _storage_kind(tensor)))
            yield done / len(tensors)


def _by_gguf_name(tensors: list[StoredTensor], config: Config) -> dict[str, StoredTensor]:
    names = gguf.get_tensor_name_map(FAMILIES[config["model_type"]], config["num_hidden_layers"])
    named = {}
    for tensor in tensors:
        if tensor.name.endswith("rotary_emb.inv_freq"):  # older checkpoints store what llama.cpp computes
            continue
        name = names.get_name(tensor.name, try_suffixes=(".weight", ".bias"))
        if name is None:
            raise Unconvertible(f"it has an unknown tensor, {tensor.name}")
        named[name] = tensor
    return named


def _rope(config: Config) -> Config:
    """transformers 5 gathers under `rope_parameters` what earlier versions spread out."""
    stated = config.get("rope_parameters") or config.get("rope_scaling") or {}
    base = config.get("rope_theta", DEFAULT_ROPE_BASE)
    return {"rope_type": stated.get("type", "default"), "rope_theta": base, **stated}


def _head_size(config: Config) -> int:
    return int(config.get("head_dim") or config["hidden_size"] // config["num_attention_heads"])


def _write_dimensions(writer: gguf.GGUFWriter, config: Config) -> None:
    writer.add_file_type(gguf.LlamaFileType.MOSTLY_Q8_0)
    writer.add_quantization_version(gguf.GGML_QUANT_VERSION)
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_head_count_kv(config.get("num_key_value_heads") or config["num_attention_heads"])
    writer.add_key_length(_head_size(config))
    writer.add_value_length(_head_size(config))
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])


def _write_rope(writer: gguf.GGUFWriter, config: Config) -> None:
    rope = _rope(config)
    writer.add_rope_dimension_count(_head_size(config))
    writer.add_rope_freq_base(rope["rope_theta"])
    if scaling := ROPE_SCALINGS.get(rope["rope_type"]):
        writer.add_rope_scaling_type(scaling)
        writer.add_rope_scaling_factor(rope["factor"])
    if trained_window := rope.get("original_max_position_embeddings"):
        writer.add_rope_scaling_orig_ctx_len(trained_window)


def _storage_kind(tensor: StoredTensor) -> gguf.GGMLQuantizationType:
    block_size, _ = gguf.GGML_QUANT_SIZES[gguf.GGMLQuantizationType.Q8_0]
    if len(tensor.shape) == 2 and tensor.shape[1] % block_size == 0:
        return gguf.GGMLQuantizationType.Q8_0
    return gguf.GGMLQuantizationType.F32


def _in_llama_cpp_order(name: str, values: NDArray[np.float32], config: Config) -> NDArray[np.float32]:
    """For Llama, transformers rotates row i of a head with row i + half; llama.cpp rotates neighbours."""
    if config["model_type"] != "llama" or not (".attn_q." in name or ".attn_k." in name):
        return values
    head_size = _head_size(config)
    row = np.arange(len(values))
    within_head = row % head_size
    return values[row - within_head + within_head // 2 + within_head % 2 * (head_size // 2)]
