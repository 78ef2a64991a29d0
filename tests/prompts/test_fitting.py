"""What gives way in a tight window, and what is read again."""

from building import SHOP, SHOP_README, SeededModel, build_in, cut_off, write
from reposketch.engines.replay import ReplayModel
from reposketch_shared.conversation import Message, Request, Task
from reposketch_shared.layers import Layer
from reposketch_shared.prompts.briefs import with_readme_words
from reposketch_shared.prompts.hints import promises_a_result, with_clue
from reposketch_shared.prompts.sections import Rank, Section, joined, or_else, shortened

QUICK = {"run": False, "lint": False}


def test_the_lowest_rank_goes_first_and_within_it_the_last():
    sections = [Section("a", Rank.USEFUL), Section("b", Rank.MINOR), Section("c", Rank.USEFUL), Section("!")]
    assert [joined(shortened(sections, size, 0)) for size in (4, 3, 2, 0)] == ["abc!", "ac!", "a!", "!"]


def test_what_a_large_section_made_room_for_comes_back():
    table = or_else(Section("T" * 100, Rank.NEEDED), lambda: Section("t", Rank.NEEDED))
    assert joined(shortened([Section("readme ", Rank.BACKGROUND), table, Section("!")], 20, 0)) == "readme t!"


async def test_imported_sketches_give_way_before_the_readme(tmp_path):
    details = "More than any caller needs to know. " * 80
    prices = SHOP["shop/prices.py"].replace("int:\n", f'int:\n    """Adds tax.\n\n    {details}\n    """\n')
    model = SeededModel(SHOP | {"shop/prices.py": prices}, context_tokens=1300)
    await build_in(write(tmp_path, {"README.md": SHOP_README}), model, **QUICK)
    [prompt] = model.prompts(Task.BODIES, "shop/cart.py")
    assert (SHOP_README in prompt, "Adds tax." in prompt, details in prompt) == (True, True, False)


async def test_the_whole_functions_of_a_cut_off_reply_are_kept(tmp_path):
    cart = SHOP["shop/cart.py"]
    start = cart[: cart.index("    def total")] + "        self.prices.sort("
    model = SeededModel(SHOP, {(Task.BODIES, "shop/cart.py"): [cut_off(f"```python\n{start}")]})
    built = await build_in(write(tmp_path, {"README.md": SHOP_README}), model, **QUICK)
    first, second = [r for r in model.requests if (r.task, r.path) == (Task.BODIES, "shop/cart.py")]
    assert (second.names, built.files["shop/cart.py"]) == (("Cart.add", "Cart.total"), cart)
    assert second.messages[0].content.startswith(first.messages[0].content.rpartition("\n")[0])


async def test_a_tree_longer_than_the_window_is_written_in_parts(tmp_path):
    files = SHOP | {f"shop/rather_long_module_name_{number}.py": "" for number in range(130)}
    model = SeededModel(files, context_tokens=1200)
    built = await build_in(write(tmp_path, {"README.md": SHOP_README}), model, until=Layer.TREE, **QUICK)
    assert len(model.prompts(Task.TREE)) > 1
    assert all(path.removeprefix("shop/") in built.files[".reposketch/repo.sketch"] for path in files)


async def test_the_replay_model_caches_only_its_last_prompt_and_reply():
    model, usages = ReplayModel({"a.txt": "x" * 400}), []
    reply = model.answer(Request(Task.RESOURCE, (), 999, "a.txt"))
    for text, prefix in [("a" * 400, ""), ("a" * 400, reply), ("b" * 400, ""), ("a" * 400, "")]:
        request = Request(Task.RESOURCE, (Message("user", text),), 999, "a.txt", prefix=prefix)
        usages.append((await model.complete(request)).usage)
    assert [usage.cached_prompt_tokens for usage in usages] == [0, usages[1].prompt_tokens, 0, 0]


def test_an_exercise_gets_the_readmes_words_only_if_its_docstring_has_none():
    documented = 'def half(x):\n    """Halves x. Rounds down.\n\n    >>> half(3)\n    1\n    """\n'
    edited, own = documented.replace("down", "up"), 'def half(x):\n    """Return half."""\n'
    assert with_readme_words(edited, "half", documented) == edited
    assert "Return half. Halves x. Rounds down.\n\n>>> half(3)\n1" in with_readme_words(
        own, "half", documented
    )


def test_the_clue_to_a_signature_is_an_example_or_else_the_prose_without_its_errors():
    first = with_clue("", "Halves x.\n\n>>> half(-1)\nTraceback (most recent call last):\n>>> half(3)\n1")
    second = with_clue(first, "Counts the words. Raises `ValueError` for none.")
    assert second == "```python\n# half(3) == 1\n# Counts the words.\n"


def test_only_a_function_that_returns_something_cannot_be_hinted_none():
    said = ["Drops them and returns how many.", "Marks it done.", "Returns `None`.", "It returns nothing."]
    assert list(map(promises_a_result, said)) == [True, False, False, False]
