"""Loads a checkpoint onto the best device. No code that comes with a model is run, and none is fetched."""

import inspect
import os
from functools import wraps
from typing import Any

import torch
from transformers import (
    AutoConfig,
    AutoModelForCausalLM,
    AutoTokenizer,
    PreTrainedModel,
    PreTrainedTokenizerBase,
    logging,
)

from reposketch.engines.finding import Checkpoint
from reposketch.engines.hardware import this_machine
from reposketch_shared.errors import ModelUnusable

TRUSTING_NOTHING = {"trust_remote_code": False, "local_files_only": True}


def load(
    checkpoint: Checkpoint, device: str | None, dtype: str | None
) -> tuple[PreTrainedModel, PreTrainedTokenizerBase]:
    os.environ["USE_HUB_KERNELS"] = "NO"  # A model's config can ask for them too.
    logging.set_verbosity_error()  # type: ignore[no-untyped-call]
    logging.disable_progress_bar()  # type: ignore[no-untyped-call]
    torch.set_num_threads(this_machine().cores)
    device = device or _best_device()
    try:
        tokenizer = AutoTokenizer.from_pretrained(
            checkpoint.folder_with("tokenizer_config.json"), **TRUSTING_NOTHING
        )
        if len(tokenizer) <= len(tokenizer.all_special_ids):
            raise ValueError("it has no tokenizer")
        return _weights(checkpoint, device, dtype or _best_dtype(device)), tokenizer
    except Exception as error:  # Each library that reads a part of the files has errors of its own.
        cause = "the GPU's memory is full" if isinstance(error, torch.OutOfMemoryError) else cause_of(error)
        if "trust_remote_code" in str(error):
            cause = "it needs code of its own, which is never run"
        raise ModelUnusable(
            f"transformers cannot load {checkpoint.name} on {device} ({cause}): "
            "check that its files are whole and fit in memory, or choose another model or device."
        ) from None


def devices_of(model: PreTrainedModel) -> list[str]:
    """A model that its GPUs cannot hold is partly on the CPU."""
    places = getattr(model, "hf_device_map", None) or {"": model.device}
    names = (f"cuda:{place}" if isinstance(place, int) else str(place) for place in places.values())
    return list(dict.fromkeys(names))


def cause_of(error: Exception) -> str:
    return (str(error).strip().splitlines() or [type(error).__name__])[0].rstrip(".: ")


def _weights(checkpoint: Checkpoint, device: str, dtype: str) -> PreTrainedModel:
    loaded: Any = AutoModelForCausalLM.from_pretrained(
        checkpoint.base,
        config=AutoConfig.from_pretrained(checkpoint.folder_with("config.json"), **TRUSTING_NOTHING),
        dtype=dtype,
        device_map="auto" if device == "cuda" else device,  # over every GPU that it needs
        use_kernels=False,
        output_loading_info=True,
        **TRUSTING_NOTHING,
    )
    model: PreTrainedModel = loaded[0]
    if missing := loaded[1]["missing_keys"]:
        raise ValueError(f"its weights lack {min(missing)}")
    if "cache" not in inspect.signature(model.forward).parameters:
        raise ValueError(f"the {model.config.model_type} family keeps no cache between tokens")
    if checkpoint.adapter:
        from peft import PeftModel

        model = PeftModel.from_pretrained(model, checkpoint.adapter).merge_and_unload()
    return model


def _best_device() -> str:
    return "cuda" if torch.cuda.is_available() else "mps" if torch.backends.mps.is_available() else "cpu"


def _best_dtype(device: str) -> str:
    """bfloat16 where the hardware computes in it. Emulated, it reads prompts several times more slowly."""
    if device.startswith("cuda") and torch.cuda.is_available():
        return "bfloat16" if torch.cuda.is_bf16_supported(including_emulation=False) else "float16"
    if device == "mps":
        return "bfloat16"
    capabilities = torch.cpu.get_capabilities()
    return "bfloat16" if capabilities.get("avx512_bf16") or capabilities.get("amx_bf16") else "float32"


def tune_for_the_cpu(model: PreTrainedModel) -> None:
    """Makes it write faster in bfloat16."""
    if (model.device.type, model.dtype) != ("cpu", torch.bfloat16):
        return
    for weights in model.parameters():
        weights.data = weights.data.clone()  # out of the mapped file
    forward = model.forward

    @wraps(forward)
    def with_the_quicker_kernel(tokens: torch.Tensor, **options: Any) -> Any:
        """That is oneDNN's for a batch, and torch's own for one token."""
        with torch.backends.mkldnn.flags(tokens.numel() > 1, None, None, None):
            return forward(tokens, **options)

    model.forward = with_the_quicker_kernel
