"""The hashes of units, which committed locks hold."""

import pytest

from reposketch_shared.code.lines import comments_at, shifted
from reposketch_shared.code.units import unit_hashes

SOURCE = '''\
"""Shop."""
import os, re as r  # both
from .a import (b,  # why
    c)

@cached
class A(B, metaclass=M):  # kind
    x: int = 1; y = "#"

    async def f(self, a=1, /, *b,  # first
                c: int = 2) -> None:
        """One.

        Two.
        """
        # Before.
        return [f"{i!r:>{a}}" async for i in b if i.j is not None]
        # After.

if r:
    def g(): return lambda k=b"": {**k, 1: ...}  # short
# Last.
'''
HASHES = {
    "def A.f": "8338133a05336b71",
    "body A.f": "886189d9a9519ed7",
    "def g": "bf6701be8d28023d",
    "body g": "6a066c9cf821d5c5",
    "statement 4d7f515b0a502369": "4d7f515b0a502369",
    "import 913569a9dd8a8103": "75907869ffff2eef",
    "import 159e0276bfbfe914": "159e0276bfbfe914",
    "import 348c6c5021e664ea": "45ce01f8159258e2",
    "import d5a64b6bddf40a1f": "d5a64b6bddf40a1f",
    "class A": "184b8b1eb4144b24",
    "statement 43c31fb7f2f5af06": "43c31fb7f2f5af06",
    "statement e49217b74ef3d92b": "e49217b74ef3d92b",
    "statement d3500366964ba82d": "d3500366964ba82d",
    "comment ed6c5f13139d434b": "ed6c5f13139d434b",
}


@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
def test_hashes_stay_as_locks_have_them(ending):
    assert unit_hashes("a.py", SOURCE.replace("\n", ending)) == HASHES


def test_a_comment_mark_in_a_string_is_no_comment():
    lines = ["a = '#\\'#'  # it's one", 'b = """', '# "no" \\"""', '"""  # two', "c = r'\\\\' '#\\", "#'"]
    assert comments_at("\n".join(lines)) == {1: "# it's one", 4: "# two"}


@pytest.mark.parametrize("prefix", ["f", "t", "Rf"])
def test_strings_between_braces_may_reuse_the_quotes(prefix):
    lines = [f'a = {prefix}"{{b["#"]}}"  # one', f'c = {prefix}"""{{len("""x', 'y""")}"""  # two']
    assert comments_at("\n".join(lines)) == {1: "# one", 3: "# two"}
    assert shifted("\n".join(lines), "", "  ").split("\n") == ["  " + lines[0], "  " + lines[1], lines[2]]
