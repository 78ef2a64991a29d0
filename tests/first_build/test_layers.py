"""A first build, layer by layer: where it stops, what it shows the model, and how it is scheduled."""

import asyncio
import json

import pytest

from building import CART, PRICES, SHOP, SHOP_README, SeededModel, cut_off, python, read, write
from reposketch.pipeline.asking import DoesNotFit
from reposketch.pipeline.options import Profile
from reposketch_shared.code.sketches import placeholders
from reposketch_shared.conversation import Task
from reposketch_shared.errors import CeilingReached
from reposketch_shared.layers import Layer
from reposketch_shared.states import State
from reposketch_shared.tree import TREE_PATH


def asked(model):
    return [(request.task, request.path) for request in model.requests]


async def test_a_plain_build_verifies_every_function_with_one_request_a_file_and_layer(build):
    model = SeededModel(SHOP)
    built = await build(model)
    assert (built.result.exit_status, set(built.states.values())) == (0, {State.VERIFIED})
    assert {path: built.files[path] for path in SHOP} == SHOP
    assert built.files["README.md"] == SHOP_README
    assert len(set(asked(model))) == len(model.requests)
    assert asked(model).index((Task.SKETCH, "shop/prices.py")) < asked(model).index(
        (Task.SKETCH, "shop/cart.py")
    )
    assert "def with_tax(cents: int" in model.prompts(Task.SKETCH, "shop/cart.py")[0]


async def test_each_layer_goes_on_from_the_users_edits(build, folder):
    model = SeededModel(
        SHOP | {"shop/sale.py": "def half(cents):\n    return cents // 2\n"}, {Task.TREE: ["shop/cart.py"]}
    )
    built = await build(model, until=Layer.TREE)
    assert (built.result.exit_status, (folder / "shop").exists()) == (0, False)

    write(folder, {TREE_PATH: built.files[TREE_PATH] + "shop/sale.py\n"})
    built = await build(model, until=Layer.SKETCHES)
    assert (built.result.exit_status, placeholders(built.files["shop/sale.py"])) == (0, ["half"])

    write(folder, {"shop/sale.py": built.files["shop/sale.py"].replace("(cents)", "(cents = 50)")})
    built = await build(model)
    assert built.result.exit_status == 0
    assert built.files["shop/sale.py"] == "def half(cents = 50):\n    return cents // 2\n"
    assert len(set(asked(model))) == len(model.requests)


async def test_a_users_own_tree_is_used_as_it_stands(build, folder):
    tree = (
        "# mine\nshop/\n  __init__.py\n  cart.py  # from shop.prices import with_tax\n  prices.py\nsetup.py\n"
    )
    write(folder, {TREE_PATH: tree, "setup.py": ""})
    model = SeededModel(SHOP)
    built = await build(model)
    assert (built.result.exit_status, built.files[TREE_PATH], model.prompts(Task.TREE)) == (0, tree, [])
    assert "pyproject.toml" not in built.files


async def test_files_that_are_there_join_the_tree_and_the_prompts(build, folder):
    given = {
        "shop/prices.py": PRICES.replace(" * ", "*"),
        "schema.sql": "CREATE TABLE carts;",
        "keys.txt": "hush",
    }
    write(folder, given)
    model = SeededModel(SHOP)
    built = await build(model)
    assert (built.result.exit_status, {path: built.files[path] for path in given}) == (0, given)
    assert "schema.sql" in built.files[TREE_PATH]
    (prompt,) = model.prompts(Task.BODIES)
    assert ("CREATE TABLE" in prompt, "def with_tax" in prompt, "hush" in prompt) == (True, True, False)


async def test_prompts_start_alike(build):
    model = SeededModel(SHOP)
    await build(model, run=False)
    prompts = [request.messages[0].content for request in model.requests]
    assert len({prompt.partition("</readme>")[0] for prompt in prompts}) == 1
    assert len({prompt.partition("prices.py\n```")[0] for prompt in prompts[1:]}) == 1


async def test_prompts_are_fitted_to_a_small_window_and_keep_what_matters(build):
    filler = "".join(
        f"Remark {number} is about nothing much at all, and goes on a while.\n\n" for number in range(200)
    )
    model = SeededModel(SHOP, context_tokens=1024)
    built = await build(model, SHOP_README.replace("## Prices", f"## Story\n\n{filler}## Prices"), run=False)
    assert (built.result.exit_status, built.files["shop/cart.py"]) == (0, CART)
    assert all(len(r.messages[0].content) // 4 + r.max_tokens <= 1024 for r in model.requests)
    assert "rounds down" in model.prompts(Task.BODIES, "shop/prices.py")[0]


async def test_a_file_larger_than_the_window_is_filled_in_parts(build):
    body = "".join(f"    total += {number} * total\n" for number in range(8))
    many = "\n\n".join(f"def step_number_{number}(total):\n{body}    return total\n" for number in range(150))
    model = SeededModel(SHOP | {"shop/steps.py": many}, context_tokens=1024)
    built = await build(model, run=False)
    assert (built.result.exit_status, built.files["shop/steps.py"]) == (0, many)


async def test_a_prompt_that_cannot_fit_names_the_setting(build):
    with pytest.raises(DoesNotFit, match="--context-tokens"):
        await build(SeededModel(SHOP, context_tokens=200))


@pytest.mark.parametrize("ceiling", [{"max_requests": 3}, {"max_tokens": 400}])
async def test_a_ceiling_stops_the_build_and_the_next_goes_on(build, ceiling):
    model = SeededModel(SHOP)
    with pytest.raises(CeilingReached, match="--max-"):
        await build(model, run=False, **ceiling)
    assert (await build(model, run=False)).result.exit_status == 0
    assert len(set(asked(model))) == len(model.requests)


class SlowModel(SeededModel):
    """Lets other requests in while it answers, and never answers the one in `stalls_at`."""

    under_way = most_at_once = 0
    stalls_at = None

    def __init__(self, *arguments, **abilities):
        super().__init__(*arguments, **abilities)
        self.stalled = asyncio.Event()

    async def complete(self, request, listener=None):
        self.under_way += 1
        self.most_at_once = max(self.most_at_once, self.under_way)
        try:
            await asyncio.sleep(0)
            if (request.task, request.path) == self.stalls_at:
                self.stalled.set()
                await asyncio.Event().wait()
            return await super().complete(request, listener)
        finally:
            self.under_way -= 1


@pytest.mark.parametrize("concurrency", [1, 3])
async def test_requests_overlap_as_far_as_the_engine_gains(build, concurrency):
    files = SHOP | {f"shop/part{number}.py": f"def part():\n    return {number}\n" for number in range(5)}
    model = SlowModel(files, concurrency=concurrency)
    built = await build(model, run=False)
    assert (model.most_at_once, {path: built.files[path] for path in files}) == (concurrency, files)


async def test_a_cancelled_build_stops_the_model_and_keeps_finished_work(build, folder):
    model = SlowModel(SHOP)
    model.stalls_at = Task.BODIES, "shop/cart.py"
    building = asyncio.create_task(build(model))
    await model.stalled.wait()
    building.cancel()
    with pytest.raises(asyncio.CancelledError):
        await building
    assert (model.under_way, read(folder)["shop/prices.py"]) == (0, PRICES)
    again = SeededModel(SHOP)
    assert ((await build(again)).result.exit_status, asked(again)) == (0, [model.stalls_at])


async def test_a_resource_is_asked_for_again_until_it_can_be_read(build):
    seeds = {Task.RESOURCE: [cut_off("{}"), '```json\n{"rate": \n```']}
    built = await build(SeededModel(SHOP | {"shop/rates.json": '{"rate": 20}\n'}, seeds), run=False)
    assert json.loads(built.files["shop/rates.json"]) == {"rate": 20}


async def test_the_paper_profile_asks_for_each_function_and_repairs_nothing(build):
    model = SeededModel(SHOP | {"shop/prices.py": PRICES.replace("import math", "")})
    built = await build(model, profile=Profile.PAPER)
    assert (built.result.exit_status, built.files["shop/cart.py"], built.repairs) == (1, CART, [])
    assert [len(request.names) for request in model.requests if request.task is Task.BODIES] == [1] * 4


async def test_the_vanilla_profile_asks_once(build):
    model = SeededModel(SHOP)
    built = await build(model, profile=Profile.VANILLA)
    assert (built.result.exit_status, built.files["shop/cart.py"], len(model.requests)) == (0, CART, 1)


async def test_the_vanilla_profile_keeps_only_whole_files_inside_the_project(build, tmp_path):
    whole = f"../out.py\n{python('x = 1')}\nshop/prices.py\n{python(PRICES)}\n"
    reply = cut_off(f"{whole}shop/cart.py\n```python\nclass Cart:\n    prices = []\n")
    built = await build(SeededModel(SHOP, {Task.REPOSITORY: [reply]}), profile=Profile.VANILLA, run=False)
    assert [path for path in built.files if path.endswith(".py")] == ["shop/prices.py"]
    assert not (tmp_path / "out.py").exists()
