from contextlib import nullcontext

import pytest

from reposketch.engines.launch import ModelChoice, open_model
from reposketch.engines.loops import is_looping
from reposketch.pipeline.asking import Asker, Question
from reposketch.pipeline.options import Options, Profile
from reposketch_shared.conversation import Task
from reposketch_shared.prompts.sections import Section
from scripted_server import ScriptedServer, in_turn

FUNCTION = "".join(f"    total += prices[{number}]\n" for number in range(30))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("    return a" + " + a" * 200, True),
        ("import os\n" * 70 + "imp", True),
        (FUNCTION * 4, True),
        (FUNCTION * 3, False),
        ("    [0, 0, 0, 0, 0, 0, 0, 0, 0, 0],\n" * 40, False),
        ('    [None, None, "X", 0xFF, True],\n' * 40 + "    [No", False),
        ("".join(f"CODE_{number} = None\n" for number in range(500)), False),
        ("import os\n" * 70 + "def main():", False),
    ],
    ids=range(8),
)
def test_only_many_exact_rounds_are_a_loop(text, expected):
    assert is_looping(text) is expected


@pytest.mark.parametrize(
    ("profile", "attempt", "is_stopped"),
    [(Profile.DEFAULT, 0, True), (Profile.DEFAULT, 1, False), (Profile.PAPER, 0, False)],
)
async def test_a_loop_is_stopped_but_not_in_a_retry_or_a_baseline(profile, attempt, is_stopped):
    events = []
    with ScriptedServer(in_turn("import os\n" * 200)) as server:
        async with open_model(ModelChoice(endpoint=server.url), print) as model:
            asker = Asker(lambda: nullcontext(model), Options(profile=profile), events.append)
            reply = await asker.ask(Question(Task.SKETCH, [Section("Write it.")], 4000, attempt=attempt))
    assert (len(reply.text) < 800, not reply.complete, "repeating itself" in str(events)) == (is_stopped,) * 3
