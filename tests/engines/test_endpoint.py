"""Finding out what a server is, and keeping keys where they belong."""

import logging
import traceback

import pytest

from reposketch.engines.launch import ModelChoice, open_model
from reposketch.engines.model import Abilities, Reply, Usage
from reposketch_shared.conversation import INTERACTIVE, Message, Request, Task
from reposketch_shared.errors import BadInput, ModelUnusable
from scripted_server import Answer, Failure, ScriptedServer, in_turn

REQUEST = Request(Task.BODIES, (Message("user", "Write add."),), max_tokens=100)
KEY = "key-of-this-test"


async def ask(server, request=REQUEST, **choice):
    async with open_model(ModelChoice(endpoint=server.url, **choice), print) as model:
        return await model.complete(request)


async def abilities(server, announce=print, **choice):
    async with open_model(ModelChoice(endpoint=server.url, **choice), announce) as model:
        return model.abilities


async def test_an_unknown_endpoint_is_asked_in_plain_greedy_chat():
    with ScriptedServer(in_turn(Answer("return a + b", prompt_tokens=9, cached_tokens=4))) as server:
        assert not (await abilities(server)).steered
        assert await ask(server) == Reply("return a + b", True, Usage(1, 9, 4, 3))
    assert server.requests == [
        {
            "model": "scripted",
            "messages": [{"role": "user", "content": "Write add."}],
            "max_tokens": 100,
            "temperature": 0,
            "stream": True,
            "stream_options": {"include_usage": True},
        }
    ]


async def test_the_interactive_sampling_is_sent():
    with ScriptedServer(in_turn("x")) as server:
        await ask(server, Request(Task.BODIES, REQUEST.messages, 100, sampling=INTERACTIVE))
    expected = {"temperature": 0.2, "top_p": 0.9, "frequency_penalty": 0.35, "presence_penalty": 0.25}
    assert expected.items() <= server.requests[0].items()


@pytest.mark.parametrize(
    ("listed", "choice", "expected"),
    [
        ({}, {}, Abilities(32_768, concurrency=16)),
        ({"max_model_len": 2048}, {}, Abilities(2048, concurrency=16)),
        ({"owned_by": "library"}, {}, Abilities(4096)),
        ({"max_model_len": 2048}, {"context_tokens": 9000, "concurrency": 2}, Abilities(9000, concurrency=2)),
    ],
)
async def test_abilities_come_from_the_user_or_else_the_server(listed, choice, expected):
    with ScriptedServer(in_turn("x"), models=[{"id": "m", **listed}]) as server:
        assert await abilities(server, **choice) == expected


async def test_a_choice_of_models_is_left_to_the_user():
    with ScriptedServer(in_turn("x"), models=[{"id": "big"}, {"id": "small"}]) as server:
        with pytest.raises(ModelUnusable, match=r"--model .* big, small"):
            await ask(server)
        await ask(server, model="small")
    assert server.requests[0]["model"] == "small"


async def test_a_server_that_follows_steering_is_steered():
    with ScriptedServer(in_turn(" 46 qz")) as server:
        assert (await abilities(server, steer=True)).steered
    assert server.requests[0]["messages"][-1] == {"role": "assistant", "content": "41, 42, 43, 44, 45,"}


@pytest.mark.parametrize(
    "answer",
    [" 46, 47, 48", " 10 qz", Failure(400, "Unrecognized request argument: structured_outputs")],
    ids=["ignores the grammar", "ignores the prefix", "rejects both"],
)
async def test_a_server_that_does_not_follow_steering_is_asked_in_chat(answer):
    announced = []
    with ScriptedServer(in_turn(answer)) as server:
        assert not (await abilities(server, announced.append, steer=True)).steered
    assert "plain chat" in announced[0]


async def test_an_address_without_v1_is_pointed_out():
    with ScriptedServer(in_turn("x")) as server:
        server.url = server.url.removesuffix("/v1")
        with pytest.raises(ModelUnusable, match="ends in /v1"):
            await ask(server)


async def test_a_server_that_is_not_listening_is_named():
    server = ScriptedServer(in_turn("x"))
    server.server_close()
    with pytest.raises(ModelUnusable, match=f"{server.url} cannot be reached"):
        await ask(server)


async def test_the_key_is_sent(monkeypatch):
    monkeypatch.setenv("REPOSKETCH_API_KEY", KEY + "\n")
    with ScriptedServer(in_turn("x"), key=KEY) as server:
        assert (await ask(server)).text == "x"


@pytest.mark.parametrize(
    ("accepted", "cause"), [("another", "refused the API key .* REPOSKETCH_API_KEY"), (KEY, "keeps failing")]
)
async def test_a_key_that_the_server_repeats_reaches_no_message_or_log(monkeypatch, caplog, accepted, cause):
    monkeypatch.setenv("REPOSKETCH_API_KEY", KEY)
    caplog.set_level(logging.DEBUG)
    server = ScriptedServer(in_turn(Failure(500, f"No account for {KEY}")), key=accepted)
    with server, pytest.raises(ModelUnusable, match=cause) as raised:
        await ask(server)
    assert KEY not in "".join(traceback.format_exception(raised.value)) + caplog.text


async def test_settings_meant_for_openai_stay_at_home(monkeypatch):
    for name in ("OPENAI_API_KEY", "OPENAI_ADMIN_KEY", "OPENAI_ORG_ID", "OPENAI_PROJECT_ID"):
        monkeypatch.setenv(name, "private")
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", "Authorization: Bearer private\nX-Team-Key: private")
    with ScriptedServer(in_turn("x")) as server:
        await ask(server)
    assert server.headers_seen
    assert "private" not in str(server.headers_seen)


async def test_a_prompt_does_not_follow_a_redirect():
    with ScriptedServer(in_turn("x")) as other:
        moved = Failure(307, headers={"Location": f"{other.url}/chat/completions"})
        with ScriptedServer(in_turn(moved)) as server, pytest.raises(ModelUnusable, match="HTTP 307"):
            await ask(server)
    assert other.headers_seen == []


@pytest.mark.parametrize(("name", "value"), [("REPOSKETCH_API_KEY", "“key”"), ("REPOSKETCH_TIMEOUT", "soon")])
async def test_a_bad_variable_is_named(monkeypatch, name, value):
    monkeypatch.setenv(name, value)
    with ScriptedServer(in_turn("x")) as server, pytest.raises(BadInput, match=name):
        await ask(server)
