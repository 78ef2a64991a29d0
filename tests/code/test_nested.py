import pytest

from reposketch_shared.code.modules import Import
from reposketch_shared.nested import format_nested, parse_nested

TREE = {"run.py": (Import("a.b", "x"), Import("a.c.d")), "a/b.py": (), "a/c/d.py": (), "e/f.sh": ()}


def test_a_tree_is_read_back():
    assert format_nested(TREE) == "(run.py [from a.b import x; import a.c.d;], a (b.py, c (d.py)), e (f.sh))"
    assert parse_nested(format_nested(TREE)) == TREE


@pytest.mark.parametrize(
    ("text", "paths"),
    [
        ("(\n  a/ (\n    b.py,\n    c.py\n  ),\n  d.py\n)", ["a/b.py", "a/c.py", "d.py"]),
        ("(a (b.py, c.py [from a import (b,", ["a/b.py", "a/c.py"]),
        (")) [x] (.. (up.py), ok.py)", ["ok.py"]),
        ("", []),
    ],
)
def test_a_reply_may_be_laid_out_cut_off_or_wrong(text, paths):
    assert list(parse_nested(text)) == paths
