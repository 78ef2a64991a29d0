"""Faults seeded in a capable model's replies are caught, and repaired at the smallest unit."""

import pytest

from building import CART, PRICES, SHOP, SHOP_README, SeededModel, python
from reposketch.pipeline.repair.keeper import MODEL_TESTS
from reposketch_shared.conversation import Task
from reposketch_shared.states import State

WRONG = PRICES.replace("100 + rate", "110 + rate")
CIRCULAR = f"from shop.cart import Cart\n{PRICES}\n\ndef empty() -> Cart:\n    return Cart()\n"
CLI = "import sys\n\n\ndef main():\n    print(int(sys.argv[1]) * 2)\n"
CLI_README = f"{SHOP_README}\n```console\n$ python -m shop 21\n42\n```\n"
EXPORTING_README = SHOP_README.replace("from shop.cart import", "from shop import")


def at_first(path, code, files=SHOP, **more):
    """A model that writes `code` for the file, and the right code when it is asked again."""
    seeds = {(task, path): [python(code)] for task in (Task.SKETCH, Task.BODIES)}
    return SeededModel(files, seeds | {Task(task): replies for task, replies in more.items()})


def repair_requests(model):
    return [request for request in model.requests if request.task in (Task.REPAIR, Task.REPOSITORY)]


BY_RULE = {
    "a missing standard import": ({"shop/prices.py": PRICES.replace("import math", "")}, None),
    "a missing import from the project": ({"shop/cart.py": CART.partition("\n")[2]}, None),
    "a module that is not there": ({"shop/cart.py": CART.replace("shop.prices", "shop.tax")}, None),
    "a module without its package": ({"shop/cart.py": CART.replace("shop.prices", "prices")}, None),
    "a name in another module": ({"shop/cart.py": CART.replace("shop.prices", "shop")}, None),
    "a name that nothing defines or uses": (
        {"shop/cart.py": CART.replace("with_tax\n", "with_tax, VAT\n")},
        None,
    ),
    "a missing export": ({}, EXPORTING_README),
    "a cycle": (
        {"shop/prices.py": CIRCULAR},
        None,
    ),
}


@pytest.mark.parametrize(("faulty", "readme"), BY_RULE.values(), ids=BY_RULE)
async def test_imports_are_repaired_by_rule(build, faulty, readme):
    model = SeededModel(SHOP | faulty)
    built = await build(model, readme)
    assert (built.result.failures, built.result.exit_status, repair_requests(model)) == ([], 0, [])
    assert built.repairs


async def test_a_missing_init_is_added_by_rule(build, folder):
    (folder / ".reposketch").mkdir()
    (folder / ".reposketch/repo.sketch").write_text("shop/cart.py\nshop/prices.py\n")
    model = SeededModel(SHOP)
    built = await build(model, EXPORTING_README)
    assert (built.result.failures, repair_requests(model)) == ([], [])
    assert built.files["shop/__init__.py"] == "from shop.cart import Cart\n"


@pytest.mark.parametrize("tree", ["", "shop/__init__.py\nshop/cart.py\nshop/prices.py\nshop/cli.py\n"])
async def test_a_missing_or_empty_main_module_is_written_by_rule(build, folder, tree):
    if tree:
        (folder / ".reposketch").mkdir()
        (folder / ".reposketch/repo.sketch").write_text(tree)
    model = SeededModel(SHOP | {"shop/cli.py": CLI})
    built = await build(model, CLI_README)
    assert (built.result.failures, repair_requests(model)) == ([], [])
    assert "from shop.cli import main" in built.files["shop/__main__.py"]


async def test_a_main_function_that_nothing_calls_is_called_by_rule(build):
    model = SeededModel(SHOP | {"shop/__main__.py": CLI})
    built = await build(model, CLI_README)
    assert (built.result.failures, built.repairs, repair_requests(model)) == ([], ["called main()"], [])


async def test_a_module_named_after_the_library_that_it_wraps_keeps_its_import(build):
    wrapper = "from celery import Celery\n\nqueue = Celery()\n"
    built = await build(SeededModel(SHOP | {"shop/celery.py": wrapper}))
    assert (built.files["shop/celery.py"], built.result.needs) == (wrapper, ["celery"])


async def test_a_wrong_body_is_retried_with_the_evidence(build):
    model = at_first("shop/prices.py", WRONG)
    built = await build(model)
    (request,) = repair_requests(model)
    assert (built.result.exit_status, request.names, built.files["shop/prices.py"]) == (
        0,
        ("with_tax",),
        PRICES,
    )
    assert all(
        part in request.messages[0].content.rpartition("fail:")[2] for part in ("with_tax(250)", "300", "325")
    )


@pytest.mark.parametrize(
    ("right", "wrong"),
    [("with_tax(sum(self.prices))", "with_tax(1, 2, 3)"), ("sum(self.prices)", "self.amount")],
)
async def test_a_wrong_call_or_an_unset_attribute_is_caught_without_running(build, right, wrong):
    model = at_first("shop/cart.py", CART.replace(right, wrong))
    built = await build(model, run=False)
    assert (built.result.exit_status, built.files["shop/cart.py"]) == (0, CART)
    assert [request.names for request in repair_requests(model)] == [("Cart.total",)]


async def test_a_sketch_at_fault_is_repaired_as_a_file(build):
    built = await build(at_first("shop/prices.py", PRICES.replace("= 20", "= 10")))
    assert (built.result.exit_status, built.files["shop/prices.py"]) == (0, PRICES)


async def test_a_promised_function_that_the_sketch_lacks_is_added(build):
    readme = f"{SHOP_README}\n## Refunds\n\n`shop.prices.refund(cents)` negates a price.\n"
    files = SHOP | {"shop/prices.py": f"{PRICES}\n\ndef refund(cents):\n    return -cents\n"}
    built = await build(at_first("shop/prices.py", PRICES, files), readme)
    assert (built.result.exit_status, built.files["shop/prices.py"]) == (0, files["shop/prices.py"])


async def test_a_cause_that_spans_files_is_repaired_in_both(build):
    """Neither file's correction helps alone."""
    faulty = {
        "shop/prices.py": PRICES.replace("with_tax(cents: int, rate: int = 20)", "with_tax(rate, cents)"),
        "shop/cart.py": CART.replace("with_tax(sum", "with_tax(10, sum"),
    }
    corrected = "\n".join(f"{path}\n{python(SHOP[path])}" for path in faulty)
    built = await build(SeededModel(SHOP | faulty, {Task.REPOSITORY: [corrected]}))
    assert (built.result.exit_status, {path: built.files[path] for path in SHOP}) == (0, SHOP)


async def test_a_worse_candidate_is_never_kept(build):
    crashing = python(PRICES.replace("/ 100", "/ 0"))
    model = at_first(
        "shop/prices.py", WRONG, repair=[crashing] * 30, repository=[f"shop/prices.py\n{crashing}"] * 2
    )
    built = await build(model)
    assert (built.result.exit_status, built.files["shop/prices.py"]) == (1, WRONG)
    assert built.states["with_tax"] is State.FAILING
    assert built.states["Cart.total"] is not State.VERIFIED


async def test_a_recited_answer_is_not_verified(build):
    recited = "def with_tax(cents, rate=20):\n    if cents == 250:\n        return 300\n    return 600\n"
    built = await build(SeededModel(SHOP | {"shop/prices.py": recited}), repair_tokens=0)
    assert (built.result.exit_status, built.states["with_tax"]) == (1, State.FAILING)


@pytest.mark.parametrize(("budget", "requests"), [({"repair_tokens": 1}, 1), ({"repair_seconds": 0}, 0)])
async def test_repairs_end_with_their_budget(build, budget, requests):
    model = SeededModel(SHOP | {"shop/prices.py": WRONG})
    built = await build(model, **budget)
    assert (built.result.exit_status, len(repair_requests(model))) == (1, requests)
    assert "README line 11" in built.result.failures[0]


async def test_an_invented_package_is_reported_and_not_installed(build):
    files = SHOP | {"shop/prices.py": PRICES.replace("import math", "import taxwizardry as math")}
    built = await build(SeededModel(files))
    assert (built.result.exit_status, built.result.needs) == (4, ["taxwizardry"])
    assert State.VERIFIED not in built.states.values()


async def test_a_broken_example_costs_no_repair(build):
    model = SeededModel(SHOP)
    built = await build(model, f"{SHOP_README}\n```python\n>>> with_tax(price_of_tea)\n12\n```\n")
    assert (built.result.exit_status, repair_requests(model)) == (4, [])


async def test_a_framework_that_the_readme_promises_must_be_used(build):
    readme = SHOP_README.replace("Adds up a shopping cart.", "A shopping cart, built with Flask.")
    built = await build(SeededModel(SHOP), readme, run=False, repair_tokens=0)
    assert built.result.exit_status == 1
    assert "uses flask" in built.result.failures[0]


async def test_commands_that_the_readme_lists_must_exist(build):
    listed = "".join(
        f"- `{name}` does as it says.\n" for name in ("add", "drop", "list", "undo", "sort", "wipe")
    )
    readme = f"# todo\n\nA list. Run `python -m todo COMMAND`.\n\n## Commands\n\n{listed}"
    main = 'import sys\n\n\ndef main():\n    print(sys.argv[1] in ("add", "drop", "list"))\n'
    built = await build(SeededModel({"todo/__main__.py": main}), readme, run=False, repair_tokens=0)
    assert [failure.split("`")[1] for failure in built.result.failures] == ["undo", "sort", "wipe"]


SITE_README = "# site\n\nA page built with Flask. Run `python app.py` and open http://localhost:5000/.\n"
APP = """\
from flask import Flask, render_template

app = Flask(__name__)


@app.route("/")
def index():
    return render_template("index.html", name="Ada")
"""
SITE = {"app.py": APP, "templates/index.html": "<p>{{ name }}</p>\n"}


@pytest.mark.parametrize(
    "seeds",
    [
        {Task.RESOURCE: ["<p>{% if name %}</p>"]},
        {Task.RESOURCE: ["<a href=\"{{ url_for('home') }}\">"]},
        {Task.TREE: ["app.py"]},
    ],
)
async def test_a_broken_or_missing_template_is_written_to_fit_the_code(build, seeds):
    model = SeededModel(SITE, seeds)
    built = await build(model, SITE_README)
    assert (built.result.exit_status, {path: built.files[path] for path in SITE}) == (0, SITE)
    assert all('name="Ada"' in prompt for prompt in model.prompts(Task.RESOURCE))
    assert repair_requests(model) == []


REFUND_README = f"{SHOP_README}\n## Refunds\n\n`shop.prices.refund(cents)` negates a price.\n"
REFUNDS = f"{PRICES}\n\ndef refund(cents):\n    return -cents\n"


def written_test(assertion):
    return python(f"from shop.prices import *\n\n\ndef test_it():\n    assert {assertion}\n")


async def test_a_feature_without_an_example_is_repaired_against_a_model_written_test(build):
    files, faulty = SHOP | {"shop/prices.py": REFUNDS}, REFUNDS.replace("-cents", "cents + 0")
    model = at_first("shop/prices.py", faulty, files, tests=[written_test("refund(5) == -5")])
    built = await build(model, REFUND_README)
    assert (built.result.exit_status, built.states["refund"]) == (0, State.TESTED)
    assert built.files["shop/prices.py"] == REFUNDS
    assert built.files[MODEL_TESTS].startswith('"""Model-written')
    assert "cents + 0" not in model.prompts(Task.TESTS)[0]


async def test_a_readme_example_outranks_a_model_written_test(build):
    seeds = {
        Task.TESTS: [written_test("with_tax(250) == 325")],
        (Task.REPAIR, "shop/prices.py"): [python(WRONG)] * 4,
    }
    built = await build(SeededModel(SHOP | {"shop/prices.py": REFUNDS}, seeds), REFUND_README)
    assert built.files["shop/prices.py"] == REFUNDS
    assert built.result.examples_passed == built.result.examples


async def test_model_written_tests_that_cannot_run_are_not_kept(build):
    invented = python("import taxwizardry\n\n\ndef test_it():\n    assert taxwizardry\n")
    built = await build(
        SeededModel(SHOP | {"shop/prices.py": REFUNDS}, {Task.TESTS: [invented]}), REFUND_README
    )
    assert (built.result.exit_status, MODEL_TESTS in built.files) == (0, False)


@pytest.mark.parametrize(
    "prices",
    ["from cart import Cart\n\nRATE = 2\n", "import cart\n\nRATE = 2\n"],
    ids=["a name", "a module"],
)
async def test_a_cycle_in_the_top_folder_is_broken_by_rule(build, prices):
    use = "Cart" if "Cart" in prices else "cart.Cart"
    files = {
        "cart.py": "from prices import RATE\nclass Cart:\n  def due(self, net):\n    return net * RATE\n",
        "prices.py": f"{prices}\n\ndef total(net):\n    return {use}().due(net)\n",
    }
    model = SeededModel(files)
    built = await build(model, "# shop\n\nIn `cart.py` and `prices.py`.\n\n`total(3)` gives `6`.\n")
    assert (built.result.failures, repair_requests(model)) == ([], [])
