"""Loads and saves models. No code that comes with a model is run, and nothing is sent to the hub."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Literal

import torch
from huggingface_hub import constants
from peft import PeftConfig, PeftModel
from safetensors import SafetensorError
from transformers import (
    AutoConfig,
    AutoModelForCausalLM,
    AutoTokenizer,
    PreTrainedConfig,
    PreTrainedModel,
    PreTrainedTokenizerBase,
)

from reposketch.engines.formats import ADAPTER_CONFIG
from reposketch_shared.errors import BadInput, ModelUnusable
from reposketch_training.tuning.recipe import Recipe


def load_tokenizer(model: str) -> PreTrainedTokenizerBase:
    with loading(model):
        tokenizer = AutoTokenizer.from_pretrained(model, trust_remote_code=False)
    if not tokenizer or not tokenizer.chat_template:
        raise ModelUnusable(f"{model} has no chat template, which builds need: choose an instruction model.")
    return tokenizer


def load_config(model: str) -> PreTrainedConfig:
    with loading(model):
        config: PreTrainedConfig = AutoConfig.from_pretrained(model, trust_remote_code=False)
    return config


def scaled_config(recipe: Recipe) -> PreTrainedConfig:
    """The model's own, with the recipe's RoPE scaling."""
    config = load_config(recipe.model)
    window = getattr(config, "max_position_embeddings", recipe.max_tokens)
    if recipe.rope_scaling:
        own = getattr(config, "rope_parameters", None) or {}
        if own.get("rope_type") != "default":
            raise BadInput(f"rope_scaling: {recipe.model} has no plain RoPE to scale. Remove that field.")
        scaling = {"rope_type": recipe.rope_scaling, "factor": float(recipe.rope_factor)}
        trained = {"original_max_position_embeddings": window} if recipe.rope_scaling == "yarn" else {}
        window = int(window * recipe.rope_factor)
        config.update({"rope_parameters": own | scaling | trained, "max_position_embeddings": window})
    if recipe.max_tokens > window:
        raise BadInput(f"max_tokens: the model's window is {window:,} tokens. Lower it, or set rope_scaling.")
    return config


def load_weights(
    model: str, config: PreTrainedConfig, dtype: torch.dtype | Literal["auto"]
) -> PreTrainedModel:
    """An adapter is merged into its base model."""
    is_adapter = Path(model, ADAPTER_CONFIG).is_file()
    with loading(model):
        base = str(PeftConfig.from_pretrained(model).base_model_name_or_path) if is_adapter else model
    with loading(base):
        # On a GPU, transformers would otherwise fetch kernels from the hub and run them.
        weights: PreTrainedModel = AutoModelForCausalLM.from_pretrained(
            base, config=config, dtype=dtype, trust_remote_code=False, use_kernels=False
        )
    with loading(model):
        return PeftModel.from_pretrained(weights, model).merge_and_unload() if is_adapter else weights


@contextmanager
def loading(model: str) -> Iterator[None]:
    # Otherwise TRL reports each run to the hub, with the kind of model and of hardware.
    constants.HF_HUB_DISABLE_TELEMETRY = True
    try:
        yield
    except (OSError, ValueError, SafetensorError) as error:
        cause = (str(error).splitlines() or [type(error).__name__])[0].rstrip(".: ")
        raise ModelUnusable(
            f"{model} cannot be loaded ({cause}): name a hub id, or a folder with a safetensors checkpoint."
        ) from None
