"""Tokens and data flow, which must come out the same on every version of Python."""

from collections import Counter

import pytest

from reposketch_training.metrics.dataflow import graph
from reposketch_training.metrics.definitions import parsed_functions, scanned_functions
from reposketch_training.metrics.tokens import token_texts, without_comments


@pytest.mark.parametrize(
    ("source", "texts", "is_whole"),
    [
        ('x = f"{a!r:>{w}}"  # why\n', ["x", "=", 'f"{a!r:>{w}}"', "# why", "\n", ""], True),
        ("if a:\n\tb **= 1e-3\n", ["if", "a", ":", "\n", "\t", "b", "**=", "1e-3", "\n", "", ""], True),
        ("(a,\n  b) \\\n  .c\n", ["(", "a", ",", "\n", "b", ")", ".", "c", "\n", ""], True),
        ("a $ it's\n", ["a", " ", "$", "it", "'", "s", "\n", ""], True),
        ("\ufeffa\n", ["a", "\n", ""], True),
        ("a\n    b\n  c\nd\n", ["a", "\n", "    ", "b", "\n"], False),
        ('a = """open\nb\n', ["a", "="], False),
        ("f(\nb\n", ["f", "(", "\n", "b", "\n"], False),
    ],
)
def test_tokens_are_those_of_python_3_11(source, texts, is_whole):
    assert token_texts(source) == (["utf-8", *texts], is_whole)


def test_a_coding_comment_changes_the_first_token():
    assert token_texts("# coding: latin-1\n")[0][0] == "iso-8859-1"
    assert token_texts("# coding: nonsense\n") == ([], False)


def test_stripping_drops_docstrings_unless_a_comment_comes_first():
    source = 'def f():\n    """Gone."""\n    # gone\n    "stays"\n\n    return 1 + \\\n  2'
    assert without_comments(source) == 'def f():\n    "stays"\n    return 1 +  2'


def test_functions_are_plain_definitions_at_any_depth():
    source = "class A:\n    @deco\n    def é(s):\n        def g(): 'ü'\nasync def h(): pass\n"
    assert parsed_functions(source) == ["def é(s):\n        def g(): 'ü'", "def g(): 'ü'"]


@pytest.mark.parametrize(
    "source", ["type A = int", "def f[T](): pass", 'f"{a["b"]}"', "f\"{'\\n'.join(a)}\"", 'f"{a\n}"', "a\0"]
)
def test_newer_syntax_never_parses(source):
    with pytest.raises(SyntaxError):
        parsed_functions(source)


def test_older_f_strings_parse():
    assert parsed_functions("f\"\\n#{a['#']:#x} {f'{b}'}\"\nf'''{a['b']\n}'''\n") == []


def test_the_line_scan_loses_methods_and_the_line_after_a_function():
    source = "def a():\n  x\ndef b():\n  y\n\ndef c():\n  z\n\n  w\nclass D:\n  def e(): pass\n"
    assert scanned_functions(source) == ["def a():\n  x\n", "def c():\n  z\n"]


def test_edges_follow_names_through_branches():
    edges = graph("def f(a, b):\n    if a:\n        b = a\n    return b")
    # The parameters, the test of a, the assignment, a within it, and the b that is returned.
    expected = [(0, False, ()), (1, False, ()), (0, False, (0,)), (1, True, (0,)), (0, False, (0,))]
    assert edges == Counter([*expected, (1, False, (1,))])


def test_parents_in_a_loop_keep_their_first_order():
    assert (3, True, (1, 2, 0)) in graph("def f(a, b, c):\n    while a:\n        d = b + c + a + b")


def test_a_string_assigned_to_an_attribute_empties_the_graph():
    assert graph("def f(self, a):\n    self.x = a")
    assert not graph("def f(self, a):\n    self.x = a\n    self.y = 'text'")


def test_deeply_nested_loops_end():
    loops = "".join(f"{' ' * depth}for a{depth} in a{depth - 1}:\n" for depth in range(1, 41))
    assert graph(f"def f(a0):\n{loops}{' ' * 41}pass").total() == 81
