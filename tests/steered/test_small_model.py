"""Builds with a scripted stand-in for a small model, which gives the near misses that real ones give."""

import runpy

import pytest

from building import build_in, write
from rebuilding import without_pylint
from reposketch.engines.model import Abilities, Reply, Usage
from reposketch_shared.conversation import Task


@pytest.fixture(autouse=True)
def quick():
    with without_pylint():
        yield


class SmallModel:
    """Gives each function's bodies in turn, and then the last one for ever."""

    name = "scripted"
    abilities = Abilities(8192, steered=True)

    def __init__(self, **bodies):
        self.bodies = {name: list(texts) for name, texts in bodies.items()}
        self.asked = []

    async def count_tokens(self, text):
        return len(text) // 4

    async def complete(self, request, listener=None):
        if request.task is Task.SIGNATURE:
            return Reply("", True, Usage(1))
        name = request.names[0].rpartition(".")[2]
        self.asked.append(name)
        bodies = self.bodies[name]
        indent = "\n" + "    " * (1 + request.names[0].count("."))
        body = bodies.pop(0) if len(bodies) > 1 else bodies[0]
        return Reply(indent + body.replace("\n", indent) + "\n", True, Usage(1, output_tokens=10))


async def built(folder, text, model, **options):
    return await build_in(write(folder, {"README.md": f"# kit\n\n{text}\n"}), model, **options)


def evaluated(folder, expression):
    return eval(expression, runpy.run_path(folder / "kit/a.py"))


@pytest.mark.parametrize(
    ("rule", "body", "expression", "value"),
    [
        ("takes off 5. The result is never below 0.", "return x - 5", "f(2)", 0),
        ("is a third of it, rounded to two decimals.", "return x / 3", "f(1)", 0.33),
        ("is the pairs needed, rounded up.", "return round(x / 2)", "f(5)", 3),
        ("says whether it is at least 18.", "return x > 18", "f(18)", True),
        (
            "says whether it is below 1 or above 100.",
            "return x < 1 or x >= 100",
            "f(1), f(100)",
            (False, False),
        ),
        ("doubles it.", "y = x * 2\nif x < 0:\n    raise ValueError('no')\nreturn y", "f(-1)", -2),
        ("gives its root.", "f = math.sqrt(x)\nreturn f", "f(9)", 3),
        ('pads it, so `f(7)` gives `"no. 07"`.', 'return f"no. {x}"', "f(3)", "no. 03"),
        ('labels it, so `f(7)` gives `"item 7"`.', 'return f"Number {x}"', "f(3)", "item 3"),
        ("is its square, so `f(3)` gives `9`.", "return x * x + x", "f(4)", 16),
    ],
)
async def test_a_near_miss_is_mended_without_asking_again(tmp_path, rule, body, expression, value):
    model = SmallModel(f=[body])
    result = (await built(tmp_path, f"`kit.a.f(x)` {rule}", model)).result
    assert (result.exit_status, model.asked) == (0, ["f"])
    assert evaluated(tmp_path, expression) == value


async def test_a_body_that_overlooks_its_docstring_is_asked_for_again(tmp_path):
    model = SmallModel(f=["return x", "return x * 12 + extra", "return x"])
    await built(tmp_path, "`kit.a.f(x, extra)` is 12 for each, and the extra.", model)
    assert evaluated(tmp_path, "f(2, 1)") == 25
    assert model.asked == ["f", "f"]


async def test_a_doubt_yields_to_a_model_that_repeats_itself(tmp_path):
    model = SmallModel(f=["return x"] * 10)
    await built(tmp_path, "`kit.a.f(x, extra)` is 12 for each, and the extra.", model)
    assert model.asked == ["f"] * 4


async def test_an_attribute_does_not_hide_a_method(tmp_path):
    model = SmallModel(__init__=["self.items = [1]"], items=["return list(self.items)"])
    await built(tmp_path, "`kit.a.Box()` starts full.\n\n- `items()` lists them.", model)
    assert evaluated(tmp_path, "Box().items()") == [1]


async def test_a_command_that_only_passes_values_on_needs_no_model(tmp_path):
    readme = (
        "`kit.a.grown(size, by=1)` adds to it. `kit.a.shown(number)` puts it in brackets.\n\n## Command\n\n"
        "```console\n$ python -m kit 4 --by 3\n[7]\n```"
    )
    model = SmallModel(grown=["return size + by"], shown=['return f"[{number}]"'])
    done = await built(tmp_path, readme, model)
    assert (done.result.exit_status, model.asked) == (0, ["grown", "shown"])
    assert "print(shown(grown(size, by)))" in done.files["kit/__main__.py"]


async def test_a_recited_answer_is_never_a_success(tmp_path):
    model = SmallModel(f=["return 81"])
    done = await built(tmp_path, "`kit.a.f(x)` is hard, so `f(3)` gives `81`.", model, repair_tokens=50)
    assert (done.result.exit_status, done.states) == (1, {"f": "failing"})


RULES = "`kit.a.f(x)` adds 5 to it.\n\n`kit.a.g(x)` doubles it."


async def test_a_changed_number_needs_no_tokens(tmp_path):
    before = await built(tmp_path, RULES, SmallModel(f=["return x + 5"], g=["return x * 2"]))
    model = SmallModel()
    after = await built(tmp_path, RULES.replace("5", "8"), model)
    assert after.files["kit/a.py"] == before.files["kit/a.py"].replace("5", "8")
    assert (after.result.exit_status, model.asked) == (0, [])


async def test_a_changed_rule_revises_its_function_alone(tmp_path):
    before = await built(tmp_path, RULES, SmallModel(f=["return x + 5"], g=["return x * 2"]))
    model = SmallModel(g=["return x * x"], h=["return -x"])
    after = await built(tmp_path, RULES.replace("doubles", "squares") + "\n\n`kit.a.h(x)` negates it.", model)
    assert model.asked == ["g", "h"]
    assert evaluated(tmp_path, "g(5), h(5)") == (25, -5)
    assert after.files["kit/a.py"].startswith(before.files["kit/a.py"].partition("def g")[0])


async def test_a_copy_of_the_old_body_is_not_taken_for_a_revision(tmp_path):
    await built(tmp_path, RULES, SmallModel(f=["return x + 5"], g=["return x * 2"]))
    await built(tmp_path, RULES.replace("doubles", "squares"), SmallModel(g=["return x * 2", "return x * x"]))
    assert evaluated(tmp_path, "g(5)") == 25


async def test_a_new_rule_that_names_no_function_is_no_success(tmp_path):
    text = "Lengths are in metres.\n\n## Use\n\n`kit.a.f(x)` is twice the length."
    first = await built(tmp_path, text, model := SmallModel(f=["return 2 * x"]))
    second = await built(tmp_path, text.replace("metres", "feet"), model)
    assert (first.result.exit_status, second.result.exit_status) == (0, 1)
    assert second.result.failures[0].startswith('"Lengths are in feet." names no function')
