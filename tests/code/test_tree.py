"""The repository sketch's format, and the paths that it may hold."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from reposketch_shared.code.modules import Import
from reposketch_shared.order import without_cycles
from reposketch_shared.paths import PathRules, refusal
from reposketch_shared.tree import format_entry, format_tree, parse_tree, with_entries

pytestmark = pytest.mark.filterwarnings("error")
many = settings(max_examples=60, deadline=None, database=None, derandomize=True)

names = st.text("ab_é中[]()-+ .#`1", min_size=1, max_size=5)
paths = st.builds(
    "{}{}".format, st.lists(names, min_size=1, max_size=3).map("/".join), st.sampled_from(["", ".py"])
)
imports = st.builds(Import, st.sampled_from(["shop", "shop.cart"]), st.sampled_from(["", "total", "*"]))
notes = st.lists(imports, unique=True, max_size=3).map(tuple)


@st.composite
def trees(draw):
    rules = PathRules()
    drawn = draw(st.dictionaries(paths, notes, max_size=8))
    return {path: noted for path, noted in drawn.items() if not rules.admit(path)}


@many
@given(trees())
def test_a_drawing_reads_back_as_its_tree(tree):
    parsed = parse_tree(format_tree(tree))
    assert (parsed.tree, parsed.refused) == (tree, [])


@many
@given(trees(), st.sampled_from(["\n", "\r\n"]))
def test_one_path_a_line_is_read_too(tree, ending):
    assert parse_tree(ending.join(format_entry(*entry) for entry in tree.items())).tree == tree


@many
@given(trees(), st.sampled_from(["", "# mine\n"]), st.data())
def test_entries_are_set_added_and_removed(tree, comment, data):
    old = {path: noted for path, noted in tree.items() if data.draw(st.booleans())}
    changes = {path: data.draw(st.none() | notes) for path in tree if data.draw(st.booleans())}
    text = with_entries(comment + format_tree(old), changes)
    assert parse_tree(text).tree == {
        path: noted for path, noted in (old | changes).items() if noted is not None
    }
    assert text.startswith(comment)


def test_a_persons_layout_and_comments_stay():
    text = "shop/\r\n  cart.py  # keep it small\r\n  prices.py\r\n  con.py\r\n"
    total = (Import("shop.prices", "total"),)
    assert with_entries(text, {"shop/cart.py": total, "run.py": total}) == (
        f"{text}run.py  # from shop.prices import total;\r\n"
    )


@pytest.mark.parametrize(
    "drawing",
    [
        ".\n├── shop\n│   └── cart.py\n└── run.py\n\n1 directory, 2 files",
        ".\n├──\xa0shop\n│\xa0\xa0 └── cart.py\n└── run.py",
        ".\n|-- shop\n|   `-- cart.py\n`-- run.py",
        "+---shop\n|       cart.py\n\\---run.py",
        "shop/\n\tcart.py\nrun.py",
        "- shop\n  - cart.py\n- run.py",
        "shop/\n* cart.py\nrun.py",
        "./shop/cart.py\n.\\run.py",
    ],
)
def test_the_ways_that_people_draw_a_tree(drawing):
    assert list(parse_tree(drawing).tree) == ["shop/cart.py", "run.py"]


@pytest.mark.parametrize(
    "path", ["shop/json.py", "shop/setup.py", "routes/[id].html", "app.py", ".gitignore"]
)
def test_ordinary_paths_are_admitted(path):
    assert refusal(path) is None


def test_a_cycle_loses_one_edge_and_keeps_its_place():
    order = without_cycles({"cli": ["a"], "a": ["b", "base"], "b": ["a"], "base": []})
    assert sum(map(len, order.values())) == 3
    assert all(list(order).index(need) < list(order).index(node) for node in order for need in order[node])
