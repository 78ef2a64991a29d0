"""Faults that show without running anything, and working code that resembles them."""

import pytest

from reposketch.verify.lint_score import pylint_score
from reposketch.verify.report import Problem
from reposketch_shared.errors import BadInput

README = "`total(20)` gives `24`."
PRICES = {"shop/__init__.py": "", "shop/prices.py": "def tax(net, rate):\n    return net * rate\n"}
PAGE = "import flask\napp = flask.Flask(__name__)\ndef home():\n    return flask.render_template"


def cart(code):
    return PRICES | {"shop/cart.py": code}


FAULTS = {
    "syntax": ("def f(:\n", Problem.SYNTAX, ""),
    "parses but does not compile": ("def f():\n    break\n", Problem.SYNTAX, ""),
    "undefined name": ("def f():\n    return math.pi\n", Problem.UNDEFINED_NAME, "math"),
    "module of the project": (cart("import shop.money\n"), Problem.MISSING_MODULE, "shop.money"),
    "sibling without its package": (cart("import prices\n"), Problem.MISSING_MODULE, "prices"),
    "imported name": (cart("from shop.prices import vat\n"), Problem.MISSING_IMPORTED_NAME, "vat"),
    "too few arguments": (cart("from shop.prices import tax\ntax(1)\n"), Problem.ARGUMENTS, "tax"),
    "too many arguments": (cart("from shop.prices import tax\ntax(1, 2, 3)\n"), Problem.ARGUMENTS, "tax"),
    "unknown keyword": (cart("from shop.prices import tax\ntax(1, 2, up=3)\n"), Problem.ARGUMENTS, "tax"),
    "method of an object in a variable": (
        "class Cart:\n    def add(self):\n        return 1\ncart = Cart()\nadd = cart.add(2)\n",
        Problem.ARGUMENTS,
        "Cart.add",
    ),
    "attribute that nothing sets": (
        "class Cart:\n    def size(self):\n        return len(self.items)\n",
        Problem.MISSING_ATTRIBUTE,
        "items",
    ),
    "invented library function": ("import math\nmath.average([1])\n", Problem.MISSING_ATTRIBUTE, "average"),
    "file beside the code": (
        cart("from pathlib import Path\nRATES = (Path(__file__).parent / 'rates.csv').read_text()\n"),
        Problem.MISSING_RESOURCE,
        "shop/rates.csv",
    ),
    "template": (PAGE + "('home.html')\n", Problem.MISSING_RESOURCE, "templates/home.html"),
    "template's parent": (
        {"shop.py": PAGE + "('home.html')\n", "templates/home.html": "{% extends 'base.html' %}"},
        Problem.MISSING_RESOURCE,
        "templates/base.html",
    ),
    "literal answer": ("def total(net):\n    return 24\n", Problem.HARD_CODED, "total"),
    "special case for the example": (
        "def total(net):\n    if net == 20:\n        return 24\n    return net\n",
        Problem.HARD_CODED,
        "total",
    ),
}
SOUND = {
    "optional import": "try:\n    from os import nothing\nexcept ImportError:\n    nothing = None\n",
    "older Python": "import sys\nif sys.hexversion < 0x03000000:\n    from itertools import izip\n",
    "attribute from a subclass": """
        class Base:
            def show(self):
                return self.label
        class Tea(Base):
            label = "tea"
    """,
    "attribute set by name": """
        class Row:
            def __init__(self, **fields):
                self.__dict__.update(fields)
            def show(self):
                return self.label
    """,
    "callee picked at run time": """
        def plain(node):
            return node
        def read(node, tag, readers):
            reader = plain if tag is None else readers[tag]
            return reader(node) if tag is None else reader(tag, node)
    """,
    "constructor written by a decorator": """
        def record(cls):
            cls.__init__ = lambda self, name: None
            return cls
        @record
        class Tea:
            pass
        TEA = Tea("green")
    """,
    "code for Windows": "def key():\n    import winreg\n    return winreg.HKEY_USERS\n",
    "function imported into a class": """
        class Lock:
            from threading import get_ident
            def owner(self):
                return self.get_ident()
    """,
    "constructor that is __new__": """
        class Errors(ExceptionGroup):
            def __new__(cls, message, errors, source):
                return super().__new__(cls, message, errors)
        def group(errors):
            return Errors("several", errors, "cart")
    """,
    "names set through globals()": cart("globals().update(LIMIT=1)\n")
    | {"shop/till.py": "from shop.cart import LIMIT\n"},
    "file that it writes": "def f():\n    open('a.txt', 'w').close()\n    return open('a.txt').read()\n",
    "file that may be absent": "import os\ndef f():\n    return os.path.exists('a.txt') and open('a.txt')\n",
    "computed answer": "def total(net):\n    if net == 0:\n        return 0\n    return net * 6 // 5\n",
}


@pytest.mark.parametrize(("code", "problem", "subject"), FAULTS.values(), ids=FAULTS)
def test_fault_is_found(check, code, problem, subject):
    findings = check(README, code, run=False).findings
    assert [(finding.problem, finding.subject) for finding in findings] == [(problem, subject)]


@pytest.mark.parametrize("code", SOUND.values(), ids=SOUND)
def test_sound_code_has_no_findings(check, code):
    assert check(README, code, run=False).findings == ()


def test_compiled_module_is_not_missing(checker, tmp_path):
    (binary := tmp_path / "fast.so").touch()
    files, assets = cart("import shop._fast\n"), {"shop/_fast.cpython-311-x86_64-linux-gnu.so": binary}
    assert checker("").check(files, assets, run=False).findings == ()


def test_finding_names_its_place(check):
    (finding,) = check("", "class Cart:\n    def size(self):\n        return count\n", run=False).findings
    assert (finding.path, finding.line, finding.function) == ("shop.py", 3, "Cart.size")


@pytest.mark.parametrize(
    ("code", "needs"),
    [
        ("import yaml, json, flask", ("PyYAML",)),
        ("def f():\n    from tea_rates.api import rate", ("tea-rates",)),
        ("try:\n    import yaml\nexcept ImportError:\n    pass", ()),
        ("from contextlib import suppress\nwith suppress(ImportError):\n    import yaml", ()),
        ("from typing import TYPE_CHECKING\nif TYPE_CHECKING:\n    import yaml", ()),
        ("import os\nif os.name == 'java':\n    import yaml", ()),
    ],
)
def test_absent_package_is_a_need_and_no_fault(check, code, needs):
    report = check("", code, run=False)
    assert (report.needs, report.findings) == (needs, ())


def test_path_outside_the_project_is_refused(check):
    with pytest.raises(BadInput, match="outside the project"):
        check("", {"../shop.py": ""})


def test_lint_score():
    assert pylint_score({"shop.py": '"""A shop."""\n\nRATE = 2\n'}) == 10
    assert pylint_score({"notes.txt": ""}) is None


def test_a_folder_named_after_a_library_does_not_stand_for_it(check):
    report = check(
        "# kit", {"examples/robots/walk.py": "from robots import legs\n\nlegs.move()\n"}, run=False
    )
    assert (report.findings, report.needs) == ((), ("robots",))


@pytest.mark.parametrize(("name", "outcome"), [("_kitaix", "not run"), ("_print", "failed")])
def test_a_module_for_another_system_is_not_blamed(check, name, outcome):
    report = check("# kit", {"kit/__init__.py": "", f"kit/{name}.py": "from ._native import speed\n"})
    assert (report.runs[-1].outcome, bool(report.findings)) == (outcome, outcome == "failed")


def test_a_module_that_left_the_standard_library_for_good_is_a_fault(check):
    report = check("", "def parse():\n    from distutils.util import strtobool\n")
    assert [finding.subject for finding in report.findings] == ["distutils.util"]
