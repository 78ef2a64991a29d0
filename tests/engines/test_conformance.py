"""What the Model protocol promises, tried on each real engine with a small real model.

vLLM takes minutes to start, so it joins in only when REPOSKETCH_VLLM_PYTHON names a Python that has it.
"""

import asyncio
import os
import re
from contextlib import ExitStack
from dataclasses import replace

import pytest
import pytest_asyncio

from real_engines import WINDOW, llama_server
from reposketch.engines.launch import ModelChoice, open_model
from reposketch.engines.model import PromptTooLong
from reposketch_shared.conversation import Message, Request, Sampling, Task
from reposketch_shared.engine_names import EngineName
from reposketch_shared.prompts import forms, grammars

pytestmark = pytest.mark.asyncio(loop_scope="module")

ENGINES = ["embedded", "llama-server", "ollama", "transformers"]
ENGINES += ["vllm"] if os.environ.get("REPOSKETCH_VLLM_PYTHON") else []
CHAT = Request(Task.BODIES, (Message("user", "Write a Python function that adds two numbers."),), 8)
STEERED = replace(CHAT, prefix="def add(a, b):", grammar='root ::= "\\n    return " [ab] " + " [ab]')


def asking(text, max_tokens):
    return Request(Task.BODIES, (Message("user", text),), max_tokens)


@pytest.fixture(scope="module", params=ENGINES)
def engine(request):
    return request.param


@pytest.fixture(scope="module")
def announced():
    return []


@pytest_asyncio.fixture(scope="module", loop_scope="module")
async def model(engine, request, small_gguf, announced):
    choice = ModelChoice("smollm2-135m", context_tokens=WINDOW)
    with ExitStack() as servers:
        if engine == "llama-server":
            choice = ModelChoice(endpoint=servers.enter_context(llama_server(small_gguf)))
        elif engine == "ollama":
            choice = replace(choice, model="small", endpoint=request.getfixturevalue("ollama_url"))
        else:
            arguments = "--enforce-eager" if engine == "vllm" else None
            choice = replace(choice, engine=EngineName(engine), engine_args=arguments)
        async with open_model(choice, announced.append) as opened:
            yield opened


async def test_it_declares_what_it_can_do(model, engine):
    assert (model.abilities.context_tokens, model.abilities.steered) == (WINDOW, True)
    if engine != "ollama":  # It cannot count.
        assert await model.count_tokens("def add(a, b):") == 7


async def test_a_reply_ends_by_itself_or_at_its_limit(model):
    heard = []
    cut = await model.complete(CHAT, heard.append)
    turns = [Message("user", "Say yes."), Message("assistant", "Yes.")] * 3
    whole = await model.complete(Request(Task.BODIES, tuple(turns[:-1]), 20))
    assert (cut.complete, cut.usage.output_tokens, cut.usage.model_calls) == (False, 8, 1)
    assert len(heard) > 1 and "".join(heard) == cut.text
    assert (whole.text, whole.complete) == ("Yes.", True)


async def test_a_seed_gives_the_same_sample_again(model):
    story = asking("Tell a story.", 6)
    await model.complete(replace(story, max_tokens=1))  # A cached prompt has slightly other logits.
    seeded = [replace(story, sampling=Sampling(2.0, 0.95, 0.01, 0.3, 0.2, seed)) for seed in (1, 1, 2)]
    first, again, other = [(await model.complete(request)).text for request in seeded]
    assert first == again != other


async def test_a_reply_ends_when_the_listener_or_the_caller_says_so(model):
    essay = asking("Write a long essay on the history of Rome.", 1500)
    ended = await model.complete(essay, lambda piece: True)
    assert ended.complete and 0 < ended.usage.output_tokens < 20

    writing = asyncio.Event()
    cancelled = asyncio.create_task(model.complete(essay, lambda piece: bool(writing.set())))
    await asyncio.wait_for(writing.wait(), 120)
    cancelled.cancel()
    assert (await model.complete(replace(essay, max_tokens=3))).text.startswith(ended.text[:2])


async def test_requests_at_once_get_their_own_replies(model):
    questions = [asking(f"What is the capital of {country}?", 10) for country in ("Italy", "Japan")]
    italy, japan = await asyncio.gather(*map(model.complete, questions))
    assert "Rome" in italy.text and "Tokyo" in japan.text


async def test_a_long_prompt_is_read_whole_and_only_once(model, engine):
    notes = "".join(f"Note {number} is short. " for number in range(39))
    first = await model.complete(asking(f"{notes}Say yes.", 1))
    second = await model.complete(asking(f"{notes}Say no.", 1))
    assert first.usage.prompt_tokens == second.usage.prompt_tokens > 270
    if engine != "ollama":  # It has a cache, and does not report on it.
        assert first.usage.cached_prompt_tokens < 40
        assert 256 <= second.usage.cached_prompt_tokens < second.usage.prompt_tokens


@pytest.mark.parametrize("way", [CHAT, STEERED], ids=["chat", "steered"])
async def test_a_prompt_past_the_window_is_refused_and_not_cut(model, way):
    before = model.abilities
    with pytest.raises(PromptTooLong):
        await model.complete(replace(way, messages=(Message("user", "word " * WINDOW),)))
    after, model.abilities = model.abilities, before
    assert after.context_tokens < WINDOW


async def test_steering_is_followed(model, engine, announced):
    chat = await model.complete(replace(CHAT, max_tokens=1))
    steered = await model.complete(STEERED)
    started = await model.complete(replace(STEERED, grammar="", max_tokens=1))
    spaced = await model.complete(replace(CHAT, prefix="def add(a, b):\n\n", max_tokens=1))
    accented = await model.complete(replace(CHAT, grammar='root ::= " é 温度"', max_tokens=16))
    assert (steered.text, steered.complete, accented.text) == ("\n    return a + b", True, " é 温度")
    # Exactly the prefix follows the chat prompt: nothing is trimmed, and the turn is not ended.
    assert started.usage.prompt_tokens == chat.usage.prompt_tokens + 7
    assert spaced.usage.prompt_tokens == chat.usage.prompt_tokens + 8

    announced.clear()
    sketch = await model.complete(
        replace(CHAT, prefix="```python\n", grammar=grammars.sketch([], []), max_tokens=16)
    )
    free = await model.complete(replace(CHAT, grammar=forms.SKETCH, max_tokens=6))
    body = await model.complete(replace(STEERED, grammar=grammars.body("    ", never=["return"])))
    assert re.match(r'def \w+\(.*\):\n    """', sketch.text)
    assert re.match(r"\n    (?!return)\S", body.text)
    assert free.text.startswith("```python\n")
    assert not announced

    assert (await model.complete(replace(STEERED, grammar="root ::= (", max_tokens=2))).text
    if engine != "llama-server":  # This release says so only in its own log.
        assert "refused a grammar" in announced[-1]
