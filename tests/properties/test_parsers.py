"""Whatever the text, each parser gives a sound result or a plain refusal. Every run tries the same cases.

For a longer, random search: FUZZ_EXAMPLES=5000 pytest tests/properties
"""

import os
from contextlib import suppress

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from reposketch.tracker.errors import TRACKED, ErrorReader, source_of
from reposketch_shared import replies
from reposketch_shared.code.functions import parses
from reposketch_shared.documented.files import DocumentedSketcher
from reposketch_shared.errors import BadInput
from reposketch_shared.nested import parse_nested
from reposketch_shared.paths import refusal
from reposketch_shared.promises import named_libraries
from reposketch_shared.readme.blocks import fenced
from reposketch_shared.readme.commands import parse_command
from reposketch_shared.readme.console import is_inside
from reposketch_shared.readme.example import ExampleKind
from reposketch_shared.readme.typos import typo_in
from reposketch_shared.requirements import read_requirements
from reposketch_shared.tree import format_tree, parse_tree, with_entries
from reposketch_shared.tree_editing import faults, tidied

SEARCH = int(os.environ.get("FUZZ_EXAMPLES", "0"))
fuzzed = settings(
    max_examples=SEARCH or 100,
    derandomize=not SEARCH,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
ODD = [
    "",
    " ",
    "  ",
    "\t",
    "\n",
    "\r",
    "\x0c",
    "\u2028",
    "\ufeff",
    "é",
    "中",
    "²",
    "\\",
    "'",
    '"',
    "(",
    ")",
    "#",
]


def pieces(listing, most=8):
    """Text glued from a format's own pieces, which reaches further into a parser than random letters do."""
    return st.lists(st.sampled_from(listing.split("¦") * 2 + ODD), max_size=most).map("".join)


def lines(line, most=8):
    return st.lists(line, max_size=most).map("\n".join)


PROSE = pieces(
    "`shop.cart.total(net)`¦`total(10)`¦`Cart`¦`Cart.add(x, y=1)`"
    "¦`shop/cart.py`¦`shop.Cart()`¦`10`¦`a.csv`:¦`"
    "¦ gives ¦ raises ¦`ValueError`¦`Refused`¦, ¦. ¦Output:¦ exit status 2"
    "¦ on stderr¦`python -m shop`¦`shop..a()`"
    "¦## ¦- ¦> ¦| ¦\n|-|-|\n¦Result¦License¦Contents¦<h1>¦</h1>¦<pre>¦<!--¦*¦[a](#b)¦`f() -> list[`¦class "
)
PYTHON = pieces(
    ">>> ¦... ¦import shop¦from shop import *¦from . import a"
    "¦from shop.cart import Cart as C¦c = Cart()¦c.add(1)"
    "¦total(10)¦print(shop.a)¦  # ¦# Output:¦=> ¦12¦raises ¦KeyError"
    "¦Traceback (most recent call last):¦; ¦@a\n"
    '¦def test_a():¦def total(a):¦class Cart:¦    ¦pass¦"""¦\\\n¦await '
    "¦# doctest: +SKIP¦# doctest: +X¦“a”¦[¦]",
    most=4,
)
SHELL = pieces(
    "$ ¦$ shop ¦$ python -m shop ¦python main.py ¦$ cat a.csv¦cat ¦echo "
    "¦$ echo $?¦ > ¦ | ¦ < ¦<<EOF¦EOF¦../a¦/a"
    "¦A=1 ¦1¦error: no¦# => ¦\\\n¦├── ¦shop/¦a.py",
    most=5,
)
MARKDOWN = PROSE | lines(PYTHON).map(lambda code: fenced(code, "python")) | lines(SHELL).map(fenced)
RST = lines(
    pieces(
        "Title\n=====¦Part\n----¦====  ====¦+--+--+¦| a¦.. "
        "¦.. code:: python\n¦.. include:: a¦.. function:: f(x)"
        "¦.. |a| replace:: |a|¦.. list-table::\n¦.. csv-table::¦.. figure:: a"
        "¦.. contents::¦.. note:: ¦|a|¦::\n¦   "
        "¦* ¦#. ¦:a: ¦-a  ¦``total(10)``¦:func:`a`¦`¦a_¦[1]_¦>>> shop.a()¦text",
        most=4,
    )
)
TREES = lines(
    pieces(
        "├── ¦└── ¦│   ¦    ¦- ¦**¦`¦shop¦Shop¦/¦.¦..¦a.py¦con¦C:¦.git¦  # ¦from a import b;¦import ¦(¦[¦,"
    )
)
REPLIES = lines(
    pieces(
        '```¦```python¦~~~¦````md¦<think>¦</think>¦def f():¦    return 1¦x = """¦"""¦Here it is:¦a.py¦\0', 3
    )
)
OUTPUT = lines(
    pieces(
        "Traceback (most recent call last):¦NameError¦ImportError¦: ¦E   ¦  | "
        "¦  +-+---- 1 ----¦\x1b[31m¦\x1b]¦\x07"
        "¦\x1b[2;1H¦=== FAILURES ===¦___ test ___¦FAILED a.py - ¦a.py:1: "
        "¦1 failed in 1s¦During handling of the "
        "above exception",
        most=3,
    ),
    most=12,
)


def check_readme(text, path):
    requirements = read_requirements(text, path)
    last_line = len(text.splitlines()) + 1
    assert all(1 <= part.line <= last_line for part in [*requirements.readme.blocks, *requirements.examples])
    for example in requirements.examples:
        assert example.block in {block.id for block in requirements.readme.blocks}
        match example.kind:
            case ExampleKind.PYTHON:
                assert parses(example.source)
            case ExampleKind.BROKEN:
                assert "syntax error" in typo_in(example)
            case ExampleKind.COMMAND:
                assert parse_command(example.source)
            case _:
                assert is_inside(example.source)
    named_libraries(requirements)
    sketcher = DocumentedSketcher(requirements)
    for module in requirements.facts.tree():
        sketcher.describes(module)


@fuzzed
@given(st.lists(MARKDOWN, min_size=1, max_size=6))
def test_a_readme_in_markdown(parts):
    check_readme("\n\n".join(["# shop\n\nA shop.", *parts]), "README.md")


@fuzzed
@given(RST)
def test_a_readme_in_restructured_text(text):
    with suppress(BadInput):
        check_readme(f"shop\n####\n\nA shop.\n\n{text}", "README.rst")


@fuzzed
@given(TREES, st.booleans())
def test_any_drawing_gives_safe_paths_that_read_back(text, loose):
    tree = parse_tree(text, loose=loose).tree
    assert not any(map(refusal, [*tree, *parse_nested(text)]))
    assert parse_tree(format_tree(tree)).tree == tree


@fuzzed
@given(TREES)
def test_editing_a_drawing_loses_no_file(text):
    tree = parse_tree(text).tree
    assert all(fault.line < len(text.splitlines()) for fault in faults(text, lambda path: False, []))
    if not parse_tree(text).refused:
        assert parse_tree(tidied(text)).tree == tree
    assert parse_tree(with_entries(text, {"new.py": ()})).tree.keys() == {*tree, "new.py"}


@fuzzed
@given(REPLIES)
def test_any_reply_gives_only_code_that_parses(reply):
    assert all(map(parses, replies.python_blocks(reply)))
    assert replies.file_text(reply).endswith("\n")
    assert replies.fenced_texts(reply)
    assert replies.named_files(reply, complete=False).keys() <= replies.named_files(reply).keys()


@fuzzed
@given(REPLIES, st.sampled_from(["", "Here it is:\n\n", "<think>\n```python\nwrong\n```\n</think>\n"]))
def test_code_is_kept_whole_whatever_its_strings_hold(inside, before):
    code = f"text = r'''\n{inside}\n'''\n"
    if parses(code) and "\r" not in code:
        assert replies.python_blocks(f"{before}```python\n{code}```\nDone.") == [code]


@fuzzed
@given(OUTPUT, st.integers(1, 40))
def test_errors_do_not_depend_on_how_the_output_is_cut(text, size):
    whole, cut = ErrorReader(), ErrorReader()
    found = whole.feed(text) + whole.close()
    in_parts = [
        error for start in range(0, len(text), size) for error in cut.feed(text[start : start + size])
    ]
    assert in_parts + cut.close() == found
    assert set(found) <= set(TRACKED)


@pytest.mark.filterwarnings("error")
@fuzzed
@given(SHELL)
def test_any_command_line_is_read(line):
    command = parse_command(line)
    assert command is None or command.style in ("module", "script", "installed")
    assert source_of(line, "terminal") in (None, "terminal")
