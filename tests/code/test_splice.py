"""Taking bodies out of a file and splicing them back, for files of any shape."""

import ast
import textwrap

from hypothesis import given, settings
from hypothesis import strategies as st

from reposketch_shared.code.filling import fill_from
from reposketch_shared.code.functions import PLACEHOLDER, functions
from reposketch_shared.code.insertions import add_imports, add_method
from reposketch_shared.code.sketches import placeholders, with_placeholders
from reposketch_shared.code.splice import function_sources, remove_functions, replace_bodies

many = settings(max_examples=60, deadline=None, database=None, derandomize=True)

HEADERS = [
    "def f(self, a=1):",
    "async def g(\n    a,  # first\n    *b,\n) -> int:",
    "@cached\ndef f(é: 'x'):",
]
DOCSTRINGS = ["", '"""One line."""\n', '"""Two\n\nparagraphs."""\n']
STATEMENTS = [
    "return a",
    "x = 'é中'; y = 2",
    "# why\nprint(a)  # and how",
    "def f():\n    return 1",
    "class Inner:\n    def g(self):\n        return 2",
    "text = '''\n```\n  </think>\n'''",
    "try:\n    import b\nfinally:\n    pass",
    "return [\n    1,\n    2,\n]",
]
SCOPES = ["class A:", "class B(A):", "if a:"]


def block(header, body):
    return f"{header}\n{textwrap.indent(body, '    ')}"


bodies = st.builds(
    "{}{}".format,
    st.sampled_from(DOCSTRINGS),
    st.lists(st.sampled_from(STATEMENTS), min_size=1, max_size=3).map("\n".join),
)
definitions = st.recursive(
    st.builds(block, st.sampled_from(HEADERS), bodies)
    | st.sampled_from(["LIMIT = 3  # at most", "def h(): return 1"]),
    lambda inner: st.builds(
        block, st.sampled_from(SCOPES), st.lists(inner, min_size=1, max_size=3).map("\n\n".join)
    ),
    max_leaves=4,
)
sources = st.builds(
    lambda parts, indent, ending: "\n\n".join(parts).replace("    ", indent).replace("\n", ending) + ending,
    st.lists(definitions, min_size=1, max_size=3),
    st.sampled_from(["    ", "  ", "\t"]),
    st.sampled_from(["\n", "\r\n"]),
)


def shape(source):
    return ast.dump(ast.parse(source))


@many
@given(sources)
def test_extracted_bodies_splice_back(source):
    sketch = with_placeholders(source, functions(source))
    assert sorted(placeholders(sketch)) == sorted(functions(source))
    assert shape(replace_bodies(sketch, function_sources(source))) == shape(source)


@many
@given(sources)
def test_a_file_fills_its_own_sketch(source):
    sketch = with_placeholders(source, functions(source))
    assert shape(fill_from(sketch, source, placeholders(sketch))) == shape(source)


@many
@given(sources)
def test_no_byte_outside_the_function_changes(source):
    lines = source.splitlines(keepends=True)
    for name, function in functions(source).items():
        changed = replace_bodies(source, {name: "def f():\n    return 0\n"})
        assert changed.startswith("".join(lines[: function.node.lineno - 1]))
        assert changed.endswith("".join(lines[function.last_line :]))


def test_imports_go_below_the_docstring_and_the_future():
    source = '"""Shop."""\n\nfrom __future__ import annotations\n\nLIMIT = 3\n'
    assert add_imports(source, ["import os"]) == source.replace("annotations\n", "annotations\nimport os\n")


def test_a_function_on_one_line_keeps_its_docstring_and_its_comment():
    source = 'class A:\n\tdef f(self): "Doc."; return 1;  # mine'
    changed = replace_bodies(source, {"A.f": "def f(self):\n  if a:\n    return 2\n"})
    assert changed == 'class A:\n\tdef f(self):  # mine\n\t\t"Doc."\n\t\tif a:\n\t\t\treturn 2'


def test_indents_that_black_leaves_keep_their_meaning_in_a_file_with_other_indents():
    donor = "def f():\n    # fmt: off\n    if a:\n      if b:\n        return 1\n      return 2\n"
    assert shape(replace_bodies("def f():\n  pass\n", {"f": donor})) == shape(donor)


def test_a_block_that_loses_its_last_function_still_parses():
    source = "class A:\n    # Goes.\n    def f(self):\n        pass\n        # Goes too.\n\n# Stays.\nb = 1\n"
    assert remove_functions(source, ["A.f"]) == "class A:\n    pass\n\n# Stays.\nb = 1\n"


def test_comments_above_a_placeholder_keep_their_bytes():
    start = "def double(x):\n#    return x + x\n\n        # deeper\n"
    source = f"{start}    {PLACEHOLDER}  # mine\n"
    assert (
        fill_from(source, "def double(x):\n    return 2 * x\n", ["double"])
        == f"{start}    # mine\n    return 2 * x\n"
    )


def test_odd_layouts_keep_their_meaning():
    decorated = "@(\n  a\n)\ndef f():\n    pass\n"
    assert add_imports(decorated, ["import a"]) == f"import a\n\n\n{decorated}"
    assert remove_functions(decorated, ["f"]) == ""
    header = 'def f(x="""\n# no"""):\n'
    assert replace_bodies(f"{header}    pass\n", {"f": "def f(): return 1\n"}) == f"{header}    return 1\n"
    for owner in ('class A:\n    "d"; x = 1\n', "class A:\n\f    x = 1\n"):
        assert add_method(owner, "A", "def f(self): pass\n") == f"{owner}\n    def f(self):\n        pass\n"
