"""Each ablation changes what the model is asked, or what is done with its answer."""

import pytest

from building import CART, PRICES, SHOP, SHOP_README, SeededModel, build_in, python, reposketch, write
from reposketch.pipeline.ablations import Ablation
from reposketch.pipeline.options import Profile
from reposketch_shared.conversation import Task
from reposketch_shared.layers import Layer
from reposketch_training.sketcheval.steered_replay import SteeredReplay

PARTS = {
    Ablation.WITH_CONTENTS: ("Table of contents", "[Jump to the prices](#prices)", "Jump to the prices"),
    Ablation.WITH_CHANGE_LOG: ("Changelog", "Version 2 was faster.", "Version 2"),
    Ablation.WITH_DEPENDENCIES: ("Dependencies", "Any abacus will do.", "abacus"),
    Ablation.WITH_FAQ: ("FAQ", "Is it free? Yes.", "Is it free"),
}
NOTE = "from shop.prices import with_tax;"
BOTH = pytest.mark.parametrize("profile", [Profile.PAPER, Profile.DEFAULT])


@pytest.fixture
def build(tmp_path):
    async def run(model, profile, *ablations, readme=SHOP_README, **options):
        folder = write(tmp_path / "-".join(["shop", *ablations]), {"README.md": readme})
        return await build_in(
            folder, model, profile=profile, ablations=frozenset(ablations), run=False, **options
        )

    return run


@pytest.fixture
def asked(build):
    """The models of a plain build, and of one with the ablation."""

    async def run(profile, ablation, **options):
        models = SeededModel(SHOP), SeededModel(SHOP)
        await build(models[0], profile, **options)
        await build(models[1], profile, ablation, **options)
        return models

    return run


@pytest.mark.parametrize("ablation", PARTS)
async def test_one_part_of_the_readme_is_restored(asked, ablation):
    readme = SHOP_README + "".join(f"\n## {heading}\n\n- {text}\n" for heading, text, _ in PARTS.values())
    models = await asked(Profile.PAPER, ablation, readme=readme, until=Layer.TREE)
    shown = [
        [part for part, (*_, words) in PARTS.items() if words in m.prompts(Task.TREE)[0]] for m in models
    ]
    assert shown == [[], [ablation]]


async def test_restoring_a_part_that_is_not_there_is_remarked_on(build):
    built = await build(SeededModel(SHOP), Profile.PAPER, Ablation.WITH_FAQ, until=Layer.TREE)
    assert built.notices == ["The README has no FAQ, so that ablation changes nothing."]


@BOTH
async def test_without_imports_the_tree_has_no_notes(asked, profile):
    models = await asked(profile, Ablation.NO_IMPORTS, until=Layer.SKETCHES)
    assert [NOTE in model.prompts(Task.SKETCH)[0] for model in models] == [True, False]
    if profile is Profile.PAPER:
        assert ["imports from the project" in model.prompts(Task.TREE)[0] for model in models] == [
            True,
            False,
        ]


async def test_without_the_tree_format_parentheses_are_asked_for_read_and_shown(build):
    nested = f"(shop (__init__.py, cart.py [{NOTE}], prices.py))"
    model = SeededModel(SHOP)
    built = await build(model, Profile.PAPER, Ablation.NO_TREE_FORMAT)
    assert "nested parentheses" in model.prompts(Task.TREE)[0]
    assert all(nested in prompt and "──" not in prompt for prompt in model.prompts(Task.BODIES))
    assert built.files["shop/cart.py"] == CART


@BOTH
@pytest.mark.parametrize(
    ("ablation", "text"), [(Ablation.NO_TODO, "TODO"), (Ablation.NO_RELEVANT_SKETCHES, "def with_tax(")]
)
async def test_a_request_for_bodies_loses_one_thing(asked, profile, ablation, text):
    models = await asked(profile, ablation)
    assert [text in model.prompts(Task.BODIES, "shop/cart.py")[0] for model in models] == [True, False]
    assert models[0].prompts(Task.SKETCH) == models[1].prompts(Task.SKETCH)


@pytest.mark.parametrize(
    ("profile", "ablation", "is_ordered"),
    [(Profile.PAPER, Ablation.ORDERED, [False, True]), (Profile.DEFAULT, Ablation.UNORDERED, [True, False])],
)
async def test_in_order_a_file_is_sketched_after_and_seeing_its_imports(asked, profile, ablation, is_ordered):
    models = await asked(profile, ablation, until=Layer.SKETCHES)
    assert [model.requests[-1].path == "shop/cart.py" for model in models] == is_ordered
    assert [
        "def with_tax(" in model.prompts(Task.SKETCH, "shop/cart.py")[0] for model in models
    ] == is_ordered


@pytest.mark.parametrize(
    ("profile", "ablation", "repairs"),
    [(Profile.PAPER, Ablation.REPAIR, [False, True]), (Profile.DEFAULT, Ablation.NO_REPAIR, [True, False])],
)
async def test_repair_is_switched(build, profile, ablation, repairs):
    wrong = python(PRICES.replace("(100 + rate)", "(100 + nowhere)"))
    builds = [
        await build(SeededModel(SHOP, {(Task.BODIES, "shop/prices.py"): [wrong]}), profile, *ablations)
        for ablations in ([], [ablation])
    ]
    assert [built.files["shop/prices.py"] == PRICES for built in builds] == repairs


async def test_without_steering_no_request_has_a_grammar_or_a_prefix(build):
    class Watched(SteeredReplay):
        steered = 0

        async def complete(self, request, listener=None):
            self.steered += bool(request.grammar or request.prefix)
            return await super().complete(request, listener)

    models = Watched(SHOP), Watched(SHOP)
    await build(models[0], Profile.DEFAULT, until=Layer.SKETCHES)
    built = await build(models[1], Profile.DEFAULT, Ablation.NO_STEERING)
    assert [bool(model.steered) for model in models] == [True, False]
    assert built.files["shop/cart.py"] == CART


def test_the_command_refuses_an_ablation_that_changes_nothing(tmp_path):
    ended = reposketch("build", write(tmp_path, {"README.md": SHOP_README}), "--ablate", "with-faq")
    assert ended.returncode == 2
    assert "with-faq changes nothing in the default profile" in ended.stderr
