import pytest

from reposketch_training.curation.pairs import Pair
from reposketch_training.curation.refactoring.step import Refactor
from reposketch_training.curation.refactoring.trees import is_same
from reposketch_training.curation.workshop import Workshop


def refactored(*pairs):
    with Workshop() as workshop:
        return Refactor().apply(pairs, workshop)


def reasons(pair):
    return [note.reason for note in pair.notes]


@pytest.mark.parametrize(
    ("before", "after", "expected"),
    [
        ("import os, re\nre.compile(u'a')", 'import re\nre.compile("a")', True),
        ("if not a in b:\n  pass\n  c()", "if a not in b:\n    c()", True),
        ("def f():\n  '''adds up'''", 'def f():\n    """Adds up."""', True),
        ("del (a, b)", "del a, b", True),
        ("import re\nre.compile('a')", "re.compile('a')", False),
        ("x = 1", "x = 1.0", False),
        ("x == None", "x is None", False),
        ("f()\nimport a\na.b", "import a\nf()\na.b", False),
        ("f = lambda: 1", "def f(): return 1", False),
        ("' a '", "'a'", False),
        ("def f():\n  '''adds'''", "def f():\n  '''takes'''", False),
        ("import os", "", False),
        ("try: import tkinter\nexcept ImportError: f()", "try: pass\nexcept ImportError: f()", False),
        ("import math\neval('math.pi')", "eval('math.pi')", False),
        ("import readline\ninput()", "input()", False),
        ("def p_sum(p): 'sum : sum PLUS term'", "def p_sum(p): 'Sum : sum PLUS term.'", False),
        ("def f(): 'usage'\nprint(f.__doc__)", "def f(): 'Usage.'\nprint(f.__doc__)", False),
    ],
)
def test_trees_differ_where_behaviour_may(before, after, expected):
    assert is_same(before, after) is expected


def test_every_tool_has_its_turn_and_the_old_code_is_kept():
    code = 'import os,math\r\ndef f( x ):\r\n\t"""  halves it"""\r\n\treturn math.floor(x/2),"a"'
    (pair,) = refactored(Pair(intent="i", code=code, tests="assert f(3) == (1, 'a')"))
    expected = 'import math\n\n\ndef f(x):\n    """Halves it."""\n    return math.floor(x / 2), \'a\'\n'
    assert pair.code == expected
    (note,) = pair.notes
    assert (note.before, note.detail) == (
        {"code": code},
        "autopep8, black, yapf, autoflake, docformatter, unify",
    )


def test_a_tool_that_would_change_behaviour_is_left_out():
    joined, needed = refactored(
        Pair(intent="i", code='""" """.join( x )'),
        Pair(intent="i", code="import math\nx=1", tests="assert math.ceil(x)"),
    )
    assert (joined.code, reasons(joined)[0]) == (
        '""" """.join(x)\n',
        "docformatter would change the syntax tree",
    )
    assert (needed.code, reasons(needed)[0]) == (
        "import math\n\nx = 1\n",
        "autoflake would change the syntax tree",
    )


def test_the_tests_decide_where_the_trees_cannot():
    code = 'def f():\n  """usage"""'
    rejected, untestable = refactored(
        Pair(intent="i", code=code, tests="assert 'usage' in f.__code__.co_consts"),
        Pair(intent="i", code=code, tests="import absent"),
    )
    assert (rejected.code, reasons(rejected)) == (code, ["the tests fail after refactoring"])
    assert reasons(untestable) == ["refactored", "the tests did not pass before the change either"]
