"""A real vLLM serves an adapter. It is slow to start, so REPOSKETCH_VLLM_PYTHON must name its Python."""

import os

import pytest
import torch
from peft import LoraConfig, get_peft_model
from transformers import AutoModelForCausalLM

from reposketch.engines.choice import ModelChoice
from reposketch.engines.launch import open_model
from reposketch_shared.conversation import Message, Request, Task
from reposketch_shared.engine_names import EngineName

pytestmark = pytest.mark.skipif(not os.environ.get("REPOSKETCH_VLLM_PYTHON"), reason="No vLLM is named.")


async def answer(folder, engine, arguments):
    choice = ModelChoice(str(folder), context_tokens=1024, engine=engine, engine_args=arguments)
    async with open_model(choice, print) as model:
        return (await model.complete(Request(Task.BODIES, (Message("user", "Name a colour."),), 4))).text


async def test_it_answers_as_it_does_in_transformers(small_checkpoint, tmp_path):
    torch.manual_seed(0)
    lora = LoraConfig(r=8, lora_alpha=16, target_modules=["v_proj"], init_lora_weights=False)
    get_peft_model(AutoModelForCausalLM.from_pretrained(small_checkpoint), lora).save_pretrained(tmp_path)
    tuned, base = [
        await answer(f, EngineName.TRANSFORMERS, "--dtype float32") for f in (tmp_path, small_checkpoint)
    ]
    assert await answer(tmp_path, EngineName.VLLM, "--enforce-eager") == tuned != base
