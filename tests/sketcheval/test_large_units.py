"""Units that are larger than the window, and bodies that a grammar cannot hold."""

import pytest

from building import CART, SHOP, SHOP_README, SeededModel, build_in, write
from reposketch.engines.model import Reply, Usage
from reposketch.engines.replay import ReplayModel, reference_sketch
from reposketch.pipeline.ablations import Ablation
from reposketch.pipeline.options import Profile
from reposketch_shared.conversation import Message, Request, Task
from reposketch_shared.errors import ModelUnusable
from reposketch_shared.prompts import forms
from reposketch_shared.states import State
from reposketch_training.sketcheval.steered_replay import SteeredReplay

WINDOW = 1024
TABLE = "CODES = {\n" + "".join(f'    "P{number:04}": "Fault {number}",\n' for number in range(300)) + "}\n"
STEPS = "".join(f"    total += {number} * total\n" for number in range(300))
LONG_BODY = f"def grow(total):\n{STEPS}    return total\n"


@pytest.fixture
def folder(tmp_path):
    return write(tmp_path, {"README.md": SHOP_README})


@pytest.mark.parametrize("text", [TABLE, LONG_BODY], ids=["sketch", "body"])
async def test_a_unit_longer_than_the_window_is_written_in_parts(folder, text):
    model = SeededModel(SHOP | {"shop/long.py": text}, context_tokens=WINDOW)
    built = await build_in(folder, model, run=False)
    assert (built.result.exit_status, built.files["shop/long.py"]) == (0, text)
    assert all(len(r.messages[0].content) // 4 + r.max_tokens <= WINDOW for r in model.requests)


async def test_parts_that_go_round_in_circles_are_given_up(folder):
    looping = Reply("```python\n" + "x = 1\n" * 90, complete=False, usage=Usage(1, 500, 0, 500))
    model = SeededModel(SHOP, {(Task.SKETCH, "shop/prices.py"): [looping]}, context_tokens=WINDOW)
    built = await build_in(folder, model, run=False)
    assert (built.result.exit_status, len(model.prompts(Task.SKETCH, "shop/prices.py"))) == (0, 2)


@pytest.mark.parametrize("profile", [Profile.DEFAULT, Profile.PAPER])
async def test_a_function_whose_request_cannot_fit_is_named_and_the_rest_is_built(folder, profile):
    wide = f'def wide():\n    """{"Very long. " * 400}"""\n    raise NotImplementedError("TODO")\n'
    write(folder, {"shop/a.py": wide})
    model = SeededModel(SHOP | {"shop/a.py": ""}, context_tokens=WINDOW)
    built = await build_in(folder, model, run=False, profile=profile)
    assert [notice.partition(" is too large")[0] for notice in built.notices] == ["shop/a.py::wide"]
    assert (built.result.exit_status, built.states["wide"], built.files["shop/cart.py"]) == (
        1,
        State.TO_DO,
        CART,
    )


async def test_a_body_that_steering_cannot_hold_is_asked_for_in_chat(tmp_path):
    source = f"def short(x):\n    return x\n\n\n{LONG_BODY}"
    given = {"README.md": "# kit\n\nTools.\n", ".reposketch/repo.sketch": "kit.py\n"}
    write(tmp_path, given | {"kit.py": reference_sketch(source)})
    asked = []

    class Watched(SteeredReplay):
        async def complete(self, request, listener=None):
            reply = await super().complete(request, listener)
            asked.append((*request.names, bool(request.grammar), reply.complete))
            return reply

    ablations = frozenset([Ablation.NO_REPAIR])
    built = await build_in(tmp_path, Watched({"kit.py": source}), run=False, ablations=ablations)
    assert asked == [("short", True, True), ("grow", True, False), ("grow", False, True)]
    assert built.files["kit.py"] == source


async def test_the_replay_model_holds_to_its_limits():
    model = ReplayModel({"a.py": LONG_BODY}, context_tokens=WINDOW)
    reply = await model.complete(Request(Task.BODIES, (), 100, "a.py", ("grow",)))
    assert (reply.complete, reply.usage.output_tokens) == (False, 100)
    with pytest.raises(ModelUnusable, match="window"):
        await model.complete(Request(Task.TREE, (Message("user", "word " * WINDOW),), 100))


async def test_the_steered_replay_stops_where_the_grammar_does():
    request = Request(Task.TREE, (), 100, prefix="```\n", grammar='root ::= ([a-z.]+ "\\n")* "```"')
    reply = await SteeredReplay({"a.py": "", "b c.py": ""}).complete(request)
    assert (reply.text, reply.complete) == ("a.py\nb", False)


ANY_SKETCH = '''"""Steering must not limit what can be written."""

import enum
from abc import ABC, abstractmethod

try:
    import tomllib
except ImportError:  # An older Python.
    tomllib = None

SIZES = {
    "small": (1, "it's #1)"),
    "large": [2, {3}],
}


class Shape(ABC):
    class Kind(enum.Enum):
        ROUND = 1

    @abstractmethod
    def area(self): ...

    @property
    async def name(
        self,
    ) -> str:
        """Its name.

        >>> "on several lines"
        """
        return type(self).__name__


if tomllib:

    def decode(text):
        decode = SIZES.get(text)
        return decode(text)
'''


async def test_without_the_scaffold_a_steered_model_can_write_any_project(tmp_path):
    files = {"deep/kit/shapes.py": ANY_SKETCH, "codes.py": TABLE}
    write(tmp_path, {"README.md": "# kit\n\nTools.\n"})
    held = set()

    class Watched(SteeredReplay):
        async def complete(self, request, listener=None):
            held.update([request.task] * bool(request.grammar))
            return await super().complete(request, listener)

    ablations = frozenset([Ablation.NO_SCAFFOLD, Ablation.NO_REPAIR])
    built = await build_in(tmp_path, Watched(files, 2 * WINDOW), run=False, ablations=ablations)
    assert (built.notices, {path: built.files.get(path) for path in files}) == ([], files)
    assert held == {Task.TREE, Task.SKETCH, Task.BODIES}


async def test_the_grammar_of_any_sketch_admits_no_body():
    request = Request(Task.REPAIR, (), 100, "a.py", grammar=forms.SKETCH.replace('"python', '"'))
    reply = await SteeredReplay({"a.py": "def one():\n    return 1\n"}).complete(request)
    assert (reply.text, reply.complete) == ("```\ndef one():\n    r", False)
