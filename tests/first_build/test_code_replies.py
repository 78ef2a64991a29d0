"""The code in a reply reaches its file whole, and nothing else does."""

import pytest

from building import CART, PRICES, SHOP, SeededModel, cut_off, python
from reposketch_shared.conversation import Task
from reposketch_shared.states import State

BODIES = Task.BODIES, "shop/prices.py"
WRONG = PRICES.replace("100 + rate", "rate")
SIGNATURE = "def with_tax(cents: int, rate: int = 20) -> int:\n"
ODD = PRICES.replace("    return", '    print("""\n```python\n</think>\n```\n""", "</think>")\n    return')

REPLIES = {
    "prose around": (f"Sure!\n\n{python(PRICES)}\n\nUse it so:\n{python('print(with_tax(1))')}", PRICES),
    "no fence": (f"Here is the code:\n\n{PRICES}\nIt rounds down:\n  - as asked.\n", PRICES),
    "no closing fence": (f"```python\n{PRICES}", PRICES),
    "a fence after prose on one line": (f"Here it is: ```python\n{PRICES}```", PRICES),
    "a fence after code on one line": (f"```python\n{PRICES.rstrip()}```", PRICES),
    "a draft in thought": (f"<think>\n{python(WRONG)}\n</think>\n{python(PRICES)}", PRICES),
    "only the closing tag": (f"Perhaps\n{python(WRONG)}\nNo.</think>\n\n{python(PRICES)}", PRICES),
    "fences and tags in strings": (f"```python\n{ODD}```", ODD),
    "the same after thought": (f"<think>Hm.</think>\n```python\n{ODD}```", ODD),
    "the same with no fence": (ODD, ODD),
}


@pytest.mark.parametrize(("reply", "expected"), REPLIES.values(), ids=REPLIES)
async def test_the_code_is_found(build, reply, expected):
    model = SeededModel(SHOP, {BODIES: [reply]})
    built = await build(model, run=False)
    assert "".join(built.files["shop/prices.py"].split()).replace(",)", ")") == "".join(expected.split())
    assert len(model.prompts(*BODIES)) == 1


async def test_a_reply_that_was_cut_off_is_not_taken_though_it_parses(build):
    sketch, body = cut_off("import math\n"), cut_off(f"{SIGNATURE}    cents += 1\n")
    model = SeededModel(SHOP, {(Task.SKETCH, "shop/prices.py"): [sketch], BODIES: [body]})
    built = await build(model, run=False)
    assert built.files["shop/prices.py"] == PRICES
    first, second = [
        request.max_tokens for request in model.requests if (request.task, request.path) == BODIES
    ]
    assert second > first


async def test_a_file_too_long_for_one_reply_is_asked_for_in_parts(build):
    model = SeededModel(SHOP, {(Task.BODIES, "shop/cart.py"): [cut_off("class Cart:")]})
    assert (await build(model, run=False)).files["shop/cart.py"] == CART
    assert [len(r.names) for r in model.requests if (r.task, r.path) == (Task.BODIES, "shop/cart.py")] == [
        3,
        1,
        2,
    ]


async def test_an_empty_body_counts_as_unfilled(build):
    model = SeededModel(
        SHOP, {BODIES: [python(f"{SIGNATURE}    {body}") for body in ("pass", "...", "pass")]}
    )
    built = await build(model)
    assert (built.result.exit_status, built.states["with_tax"]) == (1, State.TO_DO)
    assert (await build(model)).result.exit_status == 0


async def test_a_helper_and_its_import_are_placed_above_the_body(build):
    helper = "import math\n\n\ndef _down(amount):\n    return math.floor(amount)\n\n\n"
    body = "    return _down(cents * (100 + rate) / 100)\n"
    sketch, reply = f"{SIGNATURE}    pass", f"{helper}def with_tax(cents, rate):\n{body}"
    built = await build(SeededModel(SHOP, {(Task.SKETCH, "shop/prices.py"): [sketch], BODIES: [reply]}))
    assert (built.result.exit_status, built.files["shop/prices.py"]) == (0, helper + SIGNATURE + body)


async def test_a_file_without_a_usable_sketch_is_reported(build):
    built = await build(
        SeededModel(SHOP, {(Task.SKETCH, "shop/cart.py"): ["def broken(:"] * 3}), repair_tokens=0
    )
    assert (built.result.exit_status, built.states["shop/cart.py"]) == (1, State.TO_DO)


@pytest.mark.parametrize("reply", ["Sorry", "```python\nbreak\nreturn = 1\n```", "\0", "x = '\ud800'"])
async def test_nonsense_is_asked_again(build, reply):
    seeds = {(Task.SKETCH, "shop/prices.py"): [reply], BODIES: [reply]}
    assert (await build(SeededModel(SHOP, seeds), run=False)).files["shop/prices.py"] == PRICES
