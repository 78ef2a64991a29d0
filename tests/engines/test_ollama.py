"""What is particular to Ollama, with a real one where it can be made to show it."""

from types import SimpleNamespace

import httpx2
import pytest

from reposketch.engines.client import HttpModel
from reposketch.engines.connection import Refused
from reposketch.engines.endpoint import connect
from reposketch.engines.launch import ModelChoice, open_model
from reposketch.engines.model import Abilities, PromptTooLong
from reposketch.engines.ollama import OllamaDialect
from reposketch_shared.conversation import Message, Request, Task
from reposketch_shared.errors import ModelUnusable

HELLO = Request(Task.BODIES, (Message("user", "Hello."),), 1)


def answering(line, **more):
    async def stream_lines(url, body):
        if isinstance(line, Exception):
            raise line
        yield line

    return SimpleNamespace(root="", stream_lines=stream_lines, **more)


def scripted(line):
    dialect = OllamaDialect(answering(line), "coder", 4096)
    return HttpModel("coder", Abilities(4096), dialect, "Ollama", 60, print)


async def test_it_gets_a_useful_window_with_no_set_up(ollama_url):
    async with open_model(ModelChoice(endpoint=ollama_url), print) as model:
        await model.complete(HELLO)
    [loaded] = httpx2.get(ollama_url.replace("/v1", "/api/ps"), trust_env=False).json()["models"]
    assert model.abilities.context_tokens == loaded["context_length"] == 8192  # all that this model has


async def test_a_small_model_is_not_steered_if_the_user_says_no(ollama_url):
    async with open_model(ModelChoice(endpoint=ollama_url, steer=False), print) as model:
        assert not model.abilities.steered


@pytest.mark.parametrize(
    ("parameters", "line", "is_declined_aloud"),
    [
        (7_600_000_000, {}, False),
        (1_500_000_000, {"message": {"content": "Sure"}, "done": True}, True),
        (1_500_000_000, {"_debug_info": {"rendered_template": "Count."}, "response": " 46 qz"}, True),
    ],
    ids=["a large model", "no rendered prompt", "no log-probabilities"],
)
async def test_a_large_model_or_an_old_release_is_asked_in_plain_chat(parameters, line, is_declined_aloud):
    async def ask(url, body=None):
        facts = {"general.architecture": "a", "a.context_length": 8192, "general.parameter_count": parameters}
        return {"version": "0.11.0", "model_info": facts}

    said = []
    model = await connect(answering(line, ask=ask), "Ollama", ModelChoice("coder"), said.append)
    assert (model.abilities.steered, "plain chat" in "".join(said)) == (False, is_declined_aloud)


async def test_a_missing_model_is_left_for_the_user_to_pull(ollama_url):
    with pytest.raises(ModelUnusable, match="ollama pull coder:7b"):
        async with open_model(ModelChoice("coder:7b", ollama_url), print):
            pass


async def test_a_prompt_that_an_old_release_cut_is_noticed():
    with pytest.raises(PromptTooLong):
        await scripted({"message": {"content": "x"}, "done": True, "prompt_eval_count": 4096}).complete(HELLO)


async def test_a_loop_that_it_ends_without_a_word_does_not_stop_the_build():
    reply = await scripted({"message": {"content": "=" * 31}, "done": False}).complete(HELLO)
    assert (reply.text, reply.complete) == ("=" * 31, False)


async def test_a_window_too_large_for_its_memory_names_the_option():
    with pytest.raises(ModelUnusable, match="lower --context-tokens"):
        await scripted(Refused(500, "model requires more system memory")).complete(HELLO)
