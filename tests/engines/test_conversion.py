"""Converted checkpoints, held against what transformers makes of the originals."""

import asyncio
import json
import shutil
from contextlib import aclosing, asynccontextmanager
from functools import partial

import pytest
import torch
import transformers

from reposketch.engines import converted as cache
from reposketch.engines.connection import Connection
from reposketch.engines.converted import converted
from reposketch.engines.embedded import run_engine
from reposketch.engines.launch import ModelChoice
from reposketch_shared.errors import ModelUnusable

TEXTS = [
    'def total(prices: list[float]) -> float:\n    """It\'s 12345.678."""\n\n\treturn sum(prices)  \n',
    "Grüße, 温度转换 🌡️ “quoted”\r\n",
    "<|im_start|>user\nHello<|im_end|>\n",
]
MESSAGES = [{"role": "user", "content": "Write a Python function that adds two numbers."}]


@pytest.fixture
def models_folder(tmp_path, monkeypatch):
    monkeypatch.setattr(cache, "user_cache_path", lambda name: tmp_path / name)
    return tmp_path / "reposketch" / "models"


@pytest.fixture(scope="module")
def qwen2_checkpoint(tmp_path_factory):
    """Random weights in several shards, with biases, shared key heads and a padded vocabulary."""
    folder = tmp_path_factory.mktemp("qwen2")
    tokenizer = transformers.Qwen2Tokenizer().train_new_from_iterator(
        TEXTS * 5, vocab_size=400, new_special_tokens=["<|im_start|>", "<|im_end|>"]
    )
    tokenizer.chat_template = "{% for message in messages %}{{ message.content }}{% endfor %}"
    tokenizer.save_pretrained(folder)
    torch.manual_seed(0)
    config = transformers.Qwen2Config(
        vocab_size=448,
        hidden_size=128,
        intermediate_size=256,
        num_hidden_layers=2,
        num_attention_heads=4,
        num_key_value_heads=2,
        max_position_embeddings=2048,
        initializer_range=0.1,
        rope_parameters={"rope_type": "default", "rope_theta": 500.0},
    )
    model = transformers.Qwen2ForCausalLM(config)
    for name, parameter in model.named_parameters():
        if name.endswith("bias"):
            torch.nn.init.normal_(parameter, std=0.5)
    model.save_pretrained(folder, max_shard_size="500KB")
    return folder


@asynccontextmanager
async def llama_cpp(file):
    async with run_engine(file, ModelChoice(context_tokens=512)) as engine:
        connection = Connection(engine.url, engine.key)
        async with aclosing(connection):
            yield lambda path, **body: connection.ask(f"{connection.root}/{path}", body)


def reference(folder):
    model = transformers.AutoModelForCausalLM.from_pretrained(folder, dtype=torch.float32)
    return transformers.AutoTokenizer.from_pretrained(folder), model


async def test_llama_has_the_same_tokens_template_and_greedy_output(small_checkpoint, models_folder):
    tokenizer, model = reference(small_checkpoint)
    prompt = tokenizer.apply_chat_template(MESSAGES, add_generation_prompt=True, tokenize=False)
    prefilled = tokenizer.encode(prompt + "```python\ndef add(a, b):")
    expected = model.generate(torch.tensor([prefilled]), do_sample=False, max_new_tokens=8)[
        0, len(prefilled) :
    ]

    async with llama_cpp(await converted(small_checkpoint, "small", print)) as ask:
        for text in TEXTS:
            assert (await ask("tokenize", content=text, add_special=True))["tokens"] == tokenizer.encode(text)
        assert (await ask("apply-template", messages=MESSAGES))["prompt"] == prompt
        written = await ask("completion", prompt=prefilled, n_predict=8, temperature=0, return_tokens=True)
    assert written["tokens"] == expected.tolist()


@pytest.mark.parametrize(
    "scaling",
    [
        {"rope_type": "default"},
        {"rope_type": "linear", "factor": 4.0},
        {"rope_type": "yarn", "factor": 4.0, "original_max_position_embeddings": 512},
    ],
)
async def test_qwen2_has_the_same_tokens_and_predictions(qwen2_checkpoint, models_folder, tmp_path, scaling):
    folder = shutil.copytree(qwen2_checkpoint, tmp_path / "copy")
    change_config(rope_parameters={"rope_theta": 500.0, **scaling})(folder)
    tokenizer, model = reference(folder)
    async with llama_cpp(await converted(folder, "qwen2", print)) as ask:
        for text in TEXTS:
            tokens = tokenizer.encode(text)
            assert (await ask("tokenize", content=text, add_special=True))["tokens"] == tokens

            # Random weights leave near ties for rounding to decide, so probabilities are compared too.
            expected = model(torch.tensor([tokens])).logits[0, -1].log_softmax(-1).tolist()
            only_letters = "root ::= [a-z]+"  # llama.cpp reports nothing for half a character
            answer = await ask("completion", prompt=tokens, n_predict=1, n_probs=20, grammar=only_letters)
            likeliest = answer["completion_probabilities"][0]["top_logprobs"]
            assert expected[likeliest[0]["id"]] == pytest.approx(max(expected), abs=0.15)
            assert [token["logprob"] for token in likeliest] == pytest.approx(
                [expected[token["id"]] for token in likeliest], abs=0.15
            )


async def test_a_checkpoint_is_converted_once_even_by_two_builds(qwen2_checkpoint, models_folder):
    announced = []
    convert = partial(converted, qwen2_checkpoint, "qwen2", announced.append)
    first, second = await asyncio.gather(convert(), convert())
    assert first == second == await convert()
    assert len(announced) == 1


async def test_an_interrupted_conversion_leaves_no_model(qwen2_checkpoint, models_folder):
    converting = asyncio.create_task(converted(qwen2_checkpoint, "qwen2", lambda _: converting.cancel()))
    with pytest.raises(asyncio.CancelledError):
        await converting
    assert {file.suffix for file in models_folder.iterdir()} <= {".lock"}


def change_config(**changes):
    def change(folder):
        file = folder / "config.json"
        file.write_text(json.dumps(json.loads(file.read_text()) | changes))

    return change


def cut_weights(folder):
    file = next(folder.glob("*.safetensors"))
    file.write_bytes(file.read_bytes()[:-100])


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (change_config(model_type="gemma"), "gemma family"),
        (change_config(rope_parameters={"rope_type": "llama3", "factor": 8.0}), "llama3 rope scaling"),
        (lambda folder: (folder / "tokenizer.json").unlink(), "no tokenizer.json"),
        (cut_weights, "damaged or incomplete"),
    ],
)
async def test_what_cannot_be_converted_is_explained(
    qwen2_checkpoint, models_folder, tmp_path, damage, cause
):
    folder = shutil.copytree(qwen2_checkpoint, tmp_path / "copy")
    damage(folder)
    with pytest.raises(ModelUnusable, match=cause):
        await converted(folder, "copy", print)
    assert {file.suffix for file in models_folder.iterdir()} <= {".lock"}
