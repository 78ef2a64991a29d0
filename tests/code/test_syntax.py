"""A tree that takes over the statements above an edit is the tree of the edited text."""

import ast

import pytest

from reposketch_shared import limits
from reposketch_shared.code.lines import whole_lines
from reposketch_shared.code.splice import replace_bodies
from reposketch_shared.code.syntax import edited_tree, syntax_tree

SOURCE = '''\
def first(): return "é"
import os; x = 1
if x:
    def hidden():
        pass
@(
    wrapped
)
def second():
    """def third():
class Not:"""
\\
class Cart:
    """Holds."""
    rate = 1
    @property
    def total(self):
        return 1
    # remark
    async def add(self,
                  cents): pass
\f
    class Inner:
        def a(self): pass
        def b(self): pass
    def last(self):
        return (1,
2)
class Shop:
    def open(self): pass
    @(
        wrapped)
    def count(self): pass
    def close(self): pass
y = 2'''
NEW_LINES = [
    "",
    "z = 3\n",
    "    z = 3\n",
    "        z = 3\n",
    "else: pass\n",
    "@more\n",
    "    def f(): pass\n",
    "(\n",
]


def dumped(read, *arguments):
    try:
        return ast.dump(read(*arguments), include_attributes=True)
    except SyntaxError:
        return None


@pytest.mark.parametrize("ending", ["\n", "\r\n"])
def test_every_edit_of_one_line_gives_the_tree_of_a_fresh_reading(ending):
    lines = whole_lines(SOURCE.replace("\n", ending))
    old = syntax_tree("".join(lines))
    before = ast.dump(old, include_attributes=True)
    for index in range(len(lines)):
        for new in NEW_LINES:
            for rest in (lines[index:], lines[index + 1 :]):
                edited = "".join([*lines[:index], new.replace("\n", ending), *rest])
                assert dumped(edited_tree, edited, old, range(index + 1, index + 2)) == dumped(
                    syntax_tree, edited
                ), edited
    assert ast.dump(old, include_attributes=True) == before


def test_what_stands_above_the_edit_is_not_read_again():
    old, last = syntax_tree(SOURCE), SOURCE.count("\n") + 1
    new = edited_tree(SOURCE.replace("y = 2", "y = 3"), old, range(last, last + 1))
    assert new.body[0] is old.body[0]
    assert new.body[-2].body[0] is old.body[-2].body[0]


def test_an_edit_that_nests_too_deeply_is_refused():
    deep = "def f():\n    return " + "-" * (limits.PYTHON_DEPTH + 1) + "1\n"
    with pytest.raises(SyntaxError, match="nested more than"):
        replace_bodies(SOURCE, {"Cart.total": deep}, reformat=False)
