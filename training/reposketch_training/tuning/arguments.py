"""A recipe in the terms of transformers and TRL."""

from importlib.util import find_spec
from typing import Any

import torch
from peft import LoraConfig
from trl.trainer.sft_config import SFTConfig

from reposketch_shared.errors import BadInput
from reposketch_training.tuning.recipe import Recipe
from reposketch_training.tuning.run_folder import CHECKPOINTS

DTYPES = {"fp32": torch.float32, "bf16": torch.bfloat16, "fp16": torch.float16}
SCHEDULES = {"cosine": "cosine", "linear": "linear", "constant": "constant_with_warmup"}
OPTIMIZERS = {"adamw": "adamw_torch_fused", "adafactor": "adafactor"}
KEPT_CHECKPOINTS = 2

# transformers fills in each "auto" from the recipe.
ZERO_3 = {
    "zero_optimization": {
        "stage": 3,
        "overlap_comm": True,
        "stage3_gather_16bit_weights_on_model_save": True,
    },
    "fp16": {"enabled": "auto"},
    "bf16": {"enabled": "auto"},
    "gradient_clipping": "auto",
    "gradient_accumulation_steps": "auto",
    "train_micro_batch_size_per_gpu": "auto",
    "train_batch_size": "auto",
}


def is_on_cpu(recipe: Recipe) -> bool:
    return recipe.device == "cpu" or not torch.accelerator.is_available()


def check_machine(recipe: Recipe) -> None:
    if is_on_cpu(recipe) and recipe.sharding:
        raise BadInput(f"sharding: {recipe.sharding} needs a GPU, and none is in use. Try the cpu recipe.")
    if is_on_cpu(recipe) and recipe.precision == "fp16":
        raise BadInput("precision: fp16 needs a GPU, and none is in use. Pass --set precision=auto.")
    if recipe.sharding == "deepspeed" and not find_spec("deepspeed"):
        raise BadInput(
            "sharding: DeepSpeed is missing. Run `pip install deepspeed`, or pass --set sharding=fsdp."
        )


def precision_of(recipe: Recipe) -> str:
    """A processor that has to emulate bfloat16 is several times slower with it."""
    if recipe.precision != "auto":
        return recipe.precision
    if is_on_cpu(recipe):
        abilities = torch.cpu.get_capabilities()
        return "bf16" if abilities.get("avx512_bf16") or abilities.get("amx_bf16") else "fp32"
    if torch.cuda.is_available():
        return "bf16" if torch.cuda.is_bf16_supported(including_emulation=False) else "fp16"
    return "fp32"


def weights_dtype(recipe: Recipe) -> torch.dtype:
    """Weights that are trained stay in 32 bits, or small updates would be rounded away."""
    return DTYPES[precision_of(recipe)] if recipe.method == "lora" else torch.float32


def lora_config(recipe: Recipe) -> LoraConfig | None:
    if recipe.method != "lora":
        return None
    return LoraConfig(
        task_type="CAUSAL_LM",
        target_modules="all-linear",
        r=recipe.lora_rank,
        lora_alpha=recipe.lora_alpha,
        lora_dropout=recipe.lora_dropout,
    )


def training_arguments(recipe: Recipe, **others: Any) -> SFTConfig:
    """Make them before the model: with DeepSpeed, they have it loaded in shards."""
    settings: dict[str, Any] = {
        "output_dir": str(recipe.out / CHECKPOINTS),
        "seed": recipe.seed,
        "optim": OPTIMIZERS[recipe.optimizer],
        "learning_rate": recipe.learning_rate,
        "lr_scheduler_type": SCHEDULES[recipe.schedule],
        "warmup_steps": recipe.warmup_steps,
        "adam_beta1": recipe.betas[0],
        "adam_beta2": recipe.betas[1],
        "adam_epsilon": recipe.epsilon,
        "weight_decay": recipe.weight_decay,
        "num_train_epochs": recipe.epochs,
        "max_steps": recipe.max_steps or -1,
        "per_device_train_batch_size": recipe.batch_size,
        "per_device_eval_batch_size": 1,
        "gradient_accumulation_steps": recipe.accumulation,
        "use_cpu": is_on_cpu(recipe),
        "bf16": precision_of(recipe) == "bf16",
        "fp16": precision_of(recipe) == "fp16",
        "activation_checkpointing": recipe.gradient_checkpointing,
        "deepspeed": ZERO_3 if recipe.sharding == "deepspeed" else None,
        "fsdp": recipe.sharding == "fsdp" or None,
        "ddp_find_unused_parameters": False,
        "save_steps": recipe.save_steps,
        "save_total_limit": KEPT_CHECKPOINTS,
        "logging_steps": 1,
        "logging_nan_inf_filter": False,
        "include_num_input_tokens_seen": "non_padding",
        "max_length": None,
        "dataset_kwargs": {"skip_prepare_dataset": True},
        "disable_tqdm": True,
        "report_to": "none",
        "push_to_hub": False,
    }
    return SFTConfig(**settings | others)
