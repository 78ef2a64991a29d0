"""Input past a limit is refused by name, and input at it is read."""

from pathlib import Path

import pytest

from building import PRICES, SHOP, SeededModel, python, write
from reposketch.engines.launch import ModelChoice, open_model
from reposketch_shared import limits
from reposketch_shared.code.functions import parses
from reposketch_shared.conversation import Message, Request, Task
from reposketch_shared.errors import BadInput, ModelUnusable
from reposketch_shared.readme.blocks import fenced
from reposketch_shared.requirements import read_requirements
from reposketch_shared.tree import TREE_PATH
from scripted_server import ScriptedServer, in_turn

LONG = "a " * (limits.PARAGRAPH_CHARACTERS // 2) + "a"
READMES = {
    "1,000,000 characters": ("a.md", "a" * (limits.README_CHARACTERS + 1)),
    "300,000 characters": ("a.rst", "a" * (limits.RST_CHARACTERS + 1)),
    "50,000 lines": ("a.md", "a\n" * (limits.README_LINES + 1)),
    "10,000 paragraphs": ("a.md", "# a\n" * (limits.README_BLOCKS + 1)),
    "line 3 .* 10,000 characters": ("a.md", f"a\n\n{LONG}"),
    "line 2 .* 10,000 characters": ("a.md", fenced(LONG)),
    "line 1 .* 10,000 characters": ("a.rst", LONG),
    "2,000 functions": (
        "a.md",
        fenced("".join(f"from a import f{n}\n" for n in range(limits.README_NAMES + 1))),
    ),
    "200 programs": ("a.md", fenced("".join(f"python a{n}.py\n" for n in range(limits.README_PROGRAMS + 1)))),
    "5,000 lines": ("a.md", fenced("a\n" * (limits.CODE_BLOCK_LINES + 1))),
    "10,000 steps": ("a.md", "# shop\n\n" + 3 * (fenced("$ shop\n" * 3400) + "\n")),
    "over 1,000 characters": ("a.rst", "a-" * limits.RST_WORD_CHARACTERS),
    "1,000 faults": ("a.rst", "a *a\n\n" * (limits.RST_FAULTS + 1)),
    "nested more than 50": ("a.md", ">" * 5000 + " a"),
    "more than 50 levels": ("a.md", "*" * 2000 + "a" + "*" * 2000),
    "50 levels deep": ("a.rst", "- " * 2000 + "a"),
}
SKETCHES = {
    "20,000 lines": "a.py\n" * (limits.TREE_LINES + 1),
    "5,000 files": "".join(f"a{n}.py\n" for n in range(limits.TREE_FILES + 1)),
    "30 levels": "a/" * limits.TREE_DEPTH + "a.py",
}
NESTINGS = {
    "lists": lambda depth: "[" * depth + "]" * depth,
    "sums": lambda depth: "+".join("1" * depth),
    "sums on many lines": lambda depth: "(" + "+\n".join("1" * depth) + ")",
    "signs": lambda depth: "-" * depth + "1",
    "calls": lambda depth: "str(" * depth + ")" * depth,
}


@pytest.mark.parametrize("cause", READMES)
def test_a_readme_past_a_limit(cause):
    path, text = READMES[cause]
    with pytest.raises(BadInput, match=cause):
        read_requirements(text, path)


def test_a_readme_at_the_limits_loses_nothing():
    deep = "> " * (limits.MARKUP_DEPTH - 1) + "Deep."
    blocks = read_requirements(f"{deep}\n\n{LONG[2:]}\n\nLast.").readme.blocks
    assert [block.text for block in blocks] == ["Deep.", LONG[2:], "Last."]


@pytest.mark.parametrize("cause", SKETCHES)
async def test_a_repository_sketch_past_a_limit(build, folder, cause):
    write(folder, {TREE_PATH: SKETCHES[cause]})
    with pytest.raises(BadInput, match=cause):
        await build(SeededModel(SHOP))


async def test_a_server_that_ignores_the_token_limit(monkeypatch):
    monkeypatch.setattr(limits, "REPLY_CHARACTERS", 500)
    with ScriptedServer(in_turn("a = 1\n" * 100)) as server:
        async with open_model(ModelChoice(endpoint=server.url), print) as model:
            with pytest.raises(ModelUnusable, match="past 500 characters"):
                await model.complete(Request(Task.BODIES, (Message("user", "Go."),), max_tokens=1000))


@pytest.mark.parametrize("nested", NESTINGS.values(), ids=NESTINGS)
def test_python_is_read_up_to_its_limit(nested):
    within, past = nested(limits.PYTHON_DEPTH - 5), nested(limits.PYTHON_DEPTH + 5)
    assert (parses(within), parses(past), parses(nested(5000))) == (True, False, False)
    for code, count in ((within, 1), (past, 0)):
        found = read_requirements("# shop\n\n" + python(f"import shop; shop.f({code})  # 1")).examples
        assert len(found) == 2 * count


async def test_deep_code_in_replies_and_users_files(build, folder):
    def with_depth(depth):
        return PRICES.replace("    return", f"    assert {NESTINGS['calls'](depth)} == ''\n    return")

    replies = [python(with_depth(limits.PYTHON_DEPTH + 5)), python(with_depth(limits.PYTHON_DEPTH - 10))]
    built = await build(SeededModel(SHOP, {(Task.BODIES, "shop/prices.py"): replies}), run=False)
    assert built.result.exit_status == 0
    assert built.files["shop/prices.py"].count("str(") == limits.PYTHON_DEPTH - 10
    write(folder, {"shop/mine.py": f"A = {NESTINGS['sums'](400)}\n"})
    built = await build(SeededModel(SHOP), run=False, repair_tokens=0)
    assert "nested more than 150 levels" in str(built.result.failures)


def test_the_docs_state_every_limit():
    page = (Path(__file__).parents[2] / "docs/limits.md").read_text("utf-8")
    assert all(f" {value:,} " in page for name, value in vars(limits).items() if name.isupper())
