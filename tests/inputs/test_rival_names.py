"""`x.py` beside a package `x/`, of which Python can import only one."""

from building import SHOP, SeededModel, write
from reposketch_shared.conversation import Task
from reposketch_shared.layers import Layer
from reposketch_shared.paths import clash
from reposketch_shared.tree import TREE_PATH, parse_tree
from reposketch_shared.tree_editing import faults


async def tree_from(build, reply, readme="# shop\n\nIt sells tea."):
    built = await build(SeededModel(SHOP, {Task.TREE: [reply]}), readme, until=Layer.TREE)
    return sorted(parse_tree(built.files[TREE_PATH]).tree.keys() - {"README.md"}), " ".join(built.notices)


async def test_a_models_module_joins_the_package(build):
    paths, notices = await tree_from(build, "main.py\ntill.py\ntill/a.py")
    assert paths == ["main.py", "till/__init__.py", "till/a.py"]
    assert "Left till.py out" in notices


async def test_a_script_that_the_readme_starts_stays(build):
    paths, notices = await tree_from(build, "app/__init__.py\napp/a.css", "# shop\n\nRun `python app.py`.")
    assert paths == ["app.py", "app/a.css"]
    assert "Left app/ out" in notices


async def test_an_existing_module_stays(build, folder):
    write(folder, {"till.py": "A = 1\n"})
    assert (await tree_from(build, "main.py\ntill/a.py"))[0] == ["main.py", "till.py"]


async def test_an_existing_pair_is_left_alone(build, folder):
    write(folder, {"till.py": "A = 1\n", "till/a.py": "B = 1\n"})
    assert await tree_from(build, "main.py") == (["main.py", "till.py", "till/a.py"], "")


def test_a_repair_may_not_add_a_rival():
    files = ["shop/cart.py", "data.py"]
    refused = [path for path in ("shop.py", "data/a.py", "data/a.csv", "Shop/a.py") if clash(path, files)]
    assert refused == ["shop.py", "data/a.py", "Shop/a.py"]


def test_the_editor_marks_the_new_line():
    found = faults("shop/cart.py\nshop.py\n", lambda path: path == "shop/cart.py", [])
    assert [(fault.line, fault.stops_build) for fault in found] == [(1, True)]
