"""Type statements, type parameters and lazy imports come through each kind of edit."""

import sys

import pytest

from reposketch_shared.code.filling import fill_from
from reposketch_shared.code.functions import PLACEHOLDER
from reposketch_shared.code.insertions import add_imports
from reposketch_shared.code.merging import sketch_changes
from reposketch_shared.code.moving import with_moved_modules
from reposketch_shared.repair.imports import import_of, with_deferred_imports

SKETCH = f"def f(x):\n    {PLACEHOLDER}\n"
needs_lazy_imports = pytest.mark.skipif(sys.version_info < (3, 15), reason="they came with Python 3.15")


def test_a_body_brings_the_type_that_it_uses():
    reply = "type Row = list[int]\n\n\ndef f(x):\n    return cast(Row, x)\n"
    assert fill_from(SKETCH, reply, ["f"]) == reply


def test_a_type_can_be_imported():
    assert import_of("Row", {"rows.py": "type Row = list[int]\n"}, "shop.py") == "from rows import Row"


def test_a_revised_sketch_changes_types_and_type_parameters():
    source = "type Row = int\ndef f[T](x: T):\n    return x\n"
    revised = "type Row = str\ndef f[T: int](x: T):\n    return x\n"
    for change in sketch_changes(source, revised, ["f"]):
        source = change(source)
    assert source == revised


@needs_lazy_imports
def test_a_body_brings_its_lazy_imports():
    reply = "lazy import json\nlazy from os import sep\n\n\ndef f(x):\n    return json.dumps(sep)\n"
    assert fill_from(SKETCH, reply, ["f"]) == reply


@needs_lazy_imports
def test_a_lazy_standard_import_stands_with_the_others():
    assert add_imports("import shop\n", ["lazy import json"]) == "lazy import json\nimport shop\n"


@needs_lazy_imports
def test_lazy_imports_follow_a_module():
    moved = with_moved_modules("lazy from p.a import f\nlazy import p.a as m", "m.py", "m.py", {"p.a": "q.b"})
    assert moved == "lazy from q.b import f\nlazy import q.b as m"


@needs_lazy_imports
def test_a_lazy_import_is_not_moved_into_a_function():
    files = {"a.py": "lazy from b import g\ndef f():\n    return g()\n", "b.py": "def g(): ..."}
    assert not list(with_deferred_imports(files, "a.py"))
