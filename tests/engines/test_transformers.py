"""The transformers engine, with tiny random models of several families."""

import json
import shutil
from dataclasses import replace

import pytest
import torch
from peft import LoraConfig, get_peft_model
from transformers import AutoConfig, AutoModelForCausalLM, AutoTokenizer

from reposketch.engines.launch import ModelChoice, open_model
from reposketch.engines.pytorch import reader
from reposketch_shared.conversation import Message, Request, Sampling, Task
from reposketch_shared.engine_names import EngineName
from reposketch_shared.errors import BadInput, ModelUnusable

TINY = {
    "hidden_size": 16,
    "intermediate_size": 32,
    "num_hidden_layers": 2,
    "num_attention_heads": 2,
    "num_key_value_heads": 2,
    "initializer_range": 0.5,
}
FAMILIES = {
    "llama": {},
    "mistral": {"sliding_window": 4},
    "lfm2": {"layer_types": ["conv", "full_attention"]},
    "mamba": {},
}


def tiny(family, vocab_size):
    torch.manual_seed(0)
    config = AutoConfig.for_model(family, vocab_size=vocab_size, **TINY, **FAMILIES[family])
    return AutoModelForCausalLM.from_config(config).eval()


@pytest.fixture
def checkpoint(tmp_path, small_checkpoint):
    folder = tmp_path / "base"
    tiny("llama", 49152).save_pretrained(folder)
    for name in ("tokenizer.json", "tokenizer_config.json"):
        shutil.copy(small_checkpoint / name, folder)
    return folder


def edit(file, **changes):
    file.write_text(json.dumps(json.loads(file.read_text()) | changes))


async def answer(folder, arguments="--dtype float32", announce=print):
    choice = ModelChoice(str(folder), engine=EngineName.TRANSFORMERS, engine_args=arguments)
    async with open_model(choice, announce) as model:
        return await model.complete(Request(Task.BODIES, (Message("user", "Hello"),), 4))


@pytest.mark.parametrize(
    ("family", "reused"),
    [
        ("llama", [0, 9, 9, 11, 2]),
        ("mistral", [0, 9, 9, 11, 2]),
        ("lfm2", [0, 0, 9, 9, 0]),
        ("mamba", [0] * 5),
    ],
)
def test_a_reused_cache_gives_the_logits_of_a_fresh_one(family, reused, monkeypatch):
    monkeypatch.setattr(reader, "CPU_BATCH_TOKENS", 4)
    model = tiny(family, 64)
    reading, start = reader.Reader(model), list(range(1, 10))
    prompts = [[*start, 20, 21, 22], [*start, 30], [*start, 40, 41, 42], [*start, 40, 41, 42], [1, 2, 50, 51]]
    with torch.inference_mode():
        for prompt, expected in zip(prompts, reused, strict=True):
            assert reading.go_to(prompt) == expected
            while (logits := reading.read_on(prompt)) is None:
                pass
            torch.testing.assert_close(logits, model(torch.tensor([prompt])).logits[0, -1], atol=1e-3, rtol=0)


async def test_an_adapter_answers_as_its_merged_model_does(checkpoint, tmp_path):
    lora = LoraConfig(r=2, target_modules=["v_proj"], init_lora_weights=False)
    tuned = get_peft_model(AutoModelForCausalLM.from_pretrained(checkpoint), lora)
    tuned.save_pretrained(tmp_path / "adapter")
    tuned.merge_and_unload().save_pretrained(shutil.copytree(checkpoint, tmp_path / "merged"))
    assert await answer(tmp_path / "adapter") == await answer(tmp_path / "merged") != await answer(checkpoint)

    shutil.rmtree(checkpoint)
    with pytest.raises(ModelUnusable, match="needs the base model"):
        await answer(tmp_path / "adapter")


async def test_full_memory_is_named_as_the_cause(checkpoint, monkeypatch):
    def failing(*arguments, **options):
        raise torch.OutOfMemoryError("CUDA out of memory. Tried to allocate 2.00 GiB.")

    for owner, step in ((reader.Reader, "_feed"), (AutoModelForCausalLM, "from_pretrained")):
        monkeypatch.setattr(owner, step, failing)
        with pytest.raises(ModelUnusable, match="GPU's memory is full"):
            await answer(checkpoint)


async def test_a_reply_is_the_text_that_generate_writes(checkpoint):
    tokenizer, turns = AutoTokenizer.from_pretrained(checkpoint), [{"role": "user", "content": "Hello"}]
    prompt = tokenizer.apply_chat_template(turns, add_generation_prompt=True, return_tensors="pt")
    model = AutoModelForCausalLM.from_pretrained(checkpoint)
    written = model.generate(**prompt, max_new_tokens=4, do_sample=False)[0, -4:]
    assert (await answer(checkpoint)).text == tokenizer.decode(written)


async def test_tuning_for_the_cpu_leaves_the_answer_alone(checkpoint):
    assert await answer(checkpoint, "--dtype bfloat16") == await answer(
        checkpoint, "--dtype bfloat16 --untuned"
    )


async def test_a_model_without_a_chat_template_gets_plain_text(checkpoint):
    edit(checkpoint / "tokenizer_config.json", chat_template=None)
    announced = []
    assert (await answer(checkpoint, announce=announced.append)).usage.prompt_tokens <= 3
    assert "no chat template" in announced[-1]


async def test_code_that_comes_with_a_model_is_not_run(checkpoint, tmp_path):
    (checkpoint / "own.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')")
    classes = {"AutoConfig": "own.Config", "AutoModelForCausalLM": "own.Model"}
    edit(checkpoint / "config.json", model_type="own", auto_map=classes)
    with pytest.raises(ModelUnusable, match="code of its own"):
        await answer(checkpoint)
    assert not (tmp_path / "ran").exists()


async def test_weights_that_are_missing_are_not_made_up(checkpoint):
    edit(checkpoint / "config.json", num_hidden_layers=3)
    with pytest.raises(ModelUnusable, match=r"lack model\.layers\.2"):
        await answer(checkpoint)


async def test_what_is_no_checkpoint_is_refused(small_gguf):
    with pytest.raises(ModelUnusable, match="leave out --engine for a GGUF file"):
        await answer(small_gguf)


@pytest.mark.parametrize("arguments", ["--dtype int3", "--trust-remote-code", '--device "cpu'])
async def test_arguments_that_it_does_not_take_are_refused(checkpoint, arguments):
    with pytest.raises(BadInput, match="arguments"):
        await answer(checkpoint, arguments)


@pytest.mark.skipif(not torch.accelerator.is_available(), reason="There is no GPU.")
async def test_a_gpu_answers_as_the_cpu_does(checkpoint):
    chat = Request(Task.BODIES, (Message("user", "Hello"),), 6)
    steered = replace(chat, prefix="def f(a, b):", grammar='root ::= " return " [ab] " + " [ab]')
    requests = [chat, steered, replace(chat, sampling=Sampling(0.8, 0.95, 0.01, 0.3, 0.2, seed=1))]

    async def replies(arguments):
        choice = ModelChoice(str(checkpoint), engine=EngineName.TRANSFORMERS, engine_args=arguments)
        announced = []
        async with open_model(choice, announced.append) as model:
            return [await model.complete(request) for request in requests], " ".join(announced)

    on_gpu, said = await replies("--dtype float32")
    assert torch.accelerator.current_accelerator().type in said
    assert on_gpu == (await replies("--dtype float32 --device cpu"))[0]
    assert on_gpu[1].usage.cached_tokens > 0
