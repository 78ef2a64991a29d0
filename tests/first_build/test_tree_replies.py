"""Whatever a model says about the tree, only clean paths inside the project come of it."""

import pytest

from building import SHOP, SeededModel, cut_off, write
from reposketch_shared.conversation import Task
from reposketch_shared.errors import BadInput, ModelUnusable
from reposketch_shared.layers import Layer
from reposketch_shared.tree import TREE_PATH, parse_tree

PLAIN = "shop/__init__.py\nshop/cart.py\nshop/prices.py\nshop/extra.py\n"


@pytest.fixture
def tree_from(build):
    """The entries beyond those that the README names, and the notices."""

    async def run(*replies):
        built = await build(SeededModel(SHOP, {Task.TREE: replies}), until=Layer.TREE)
        paths = parse_tree(built.files[TREE_PATH]).tree.keys() - {"README.md", *SHOP}
        return sorted(paths), "\n".join(built.notices)

    return run


@pytest.mark.parametrize(
    "reply",
    [
        "Sure! The tree:\n\n1. **shop/cart.py** (the cart)\n2. `shop/extra.py` - more\n\nShall I go on?",
        "- **shop/**\n  - `__init__.py`\n  - *extra.py*: more things\n",
        "Hello!\n```text\nmy-shop/\n├── shop/\n"
        "│   ├── __init__.py\n│   └── extra.py (more)\n└── README.md\n```\nOK?",
        "# Project layout\n\n```\n.\n└── shop\n    └── extra.py\n```\n\nThen add other.py",
        "Install it:\n```sh\npip install -e .\n```\nThe tree:\n```\n.\n└── shop\n    └── extra.py\n```",
        "📁 shop/\n  📄 __init__.py\n  📄 extra.py\n",
        "I suggest Python 3.11\n\nshop/extra.py\n\nSee README.md",
        f"<think>\nwrong.py\n</think>\n{PLAIN}",
        PLAIN * 20,
    ],
)
async def test_markup_and_prose_leave_clean_paths(tree_from, reply):
    assert await tree_from(reply) == (["shop/extra.py"], "")


async def test_odd_but_real_names_are_kept(tree_from):
    names = ["routes/[id].html", "static/my notes (old).txt", "static/résumé.css"]
    assert await tree_from(PLAIN + "\n".join(names)) == (sorted([*names, "shop/extra.py"]), "")


async def test_paths_that_leave_the_project_are_refused_by_name(tree_from, folder, tmp_path):
    (outside := tmp_path / "outside").mkdir()
    (folder / "link").symlink_to(outside)
    bad = [
        "../x.py",
        f"{outside}/y.py",
        "C:/z.py",
        ".git/hooks/pre-commit",
        "link/a.py",
        ".vscode/tasks.json",
    ]
    paths, notices = await tree_from(PLAIN + "\n".join(bad))
    assert paths == ["shop/extra.py"]
    assert [path for path in bad if path not in notices] == []
    assert not any(outside.iterdir())


async def test_names_that_cannot_all_exist_are_resolved_before_any_write(tree_from):
    paths, notices = await tree_from(f"{PLAIN}data\ndata/a.csv\nshop/Extra.py\ncon.py\njson.py\n")
    assert paths == ["data/a.csv", "shop/extra.py"]
    assert all(name in notices for name in ("shop/Extra.py", "con.py", "json.py"))


async def test_one_malformed_entry_costs_no_other(tree_from):
    good = [f"shop/part{number:02}.py" for number in range(30)]
    paths, notices = await tree_from("\n".join([*good[:9], 'shop/<name>".py', *good[9:]]))
    assert paths == good
    assert "<name>" in notices


async def test_a_long_loop_that_runs_into_the_limit_keeps_its_entries(tree_from):
    assert await tree_from(*[cut_off(f"{PLAIN}shop/more.py\n" * 30 + PLAIN[:7])] * 3) == (
        ["shop/extra.py", "shop/more.py"],
        "",
    )


async def test_a_tree_that_is_cut_off_is_asked_for_again(tree_from):
    assert await tree_from(cut_off("shop/early.py\n"), PLAIN) == (["shop/extra.py"], "")


async def test_no_tree_at_all_ends_with_the_next_step(tree_from, folder):
    with pytest.raises(ModelUnusable, match="yourself"):
        await tree_from(*["I cannot help with that."] * 3)
    assert not (folder / TREE_PATH).exists()


@pytest.mark.parametrize("line", ["../x.py", ".git/hooks/x", "json.py", "Shop/Cart.py"])
async def test_a_bad_line_in_the_users_tree_is_named(build, folder, line):
    write(folder, {TREE_PATH: f"shop/cart.py\n{line}\n"})
    with pytest.raises(BadInput, match=line):
        await build(SeededModel(SHOP))
    assert not (folder / "shop").exists()


async def test_a_number_that_a_model_copied_from_an_example_is_no_file(tree_from):
    assert await tree_from(f"{PLAIN}70.7\n") == (["shop/extra.py"], "")
