"""Habits of published READMEs, each in a small one of our own."""

import pytest

from reposketch_shared.readme.blocks import fenced
from reposketch_shared.readme.changes import compare
from reposketch_shared.readme.document import parse_readme, render
from reposketch_shared.requirements import read_requirements

INSTALLED = fenced("pip install shop-python", "sh")
IMPORTED = fenced("import shop")
SCRIPT = "import shop\nif __name__ == '__main__':\n    shop.open()"
DJANGO_APP = "Add `shop` to `INSTALLED_APPS` in `settings.py`, and run `python manage.py sell`."


def read(*parts):
    return read_requirements("\n\n".join(parts))


def steps(*parts):
    return [(example.source, example.expected) for example in read("# shop", *parts).examples]


def signatures(*parts):
    return {symbol.name: symbol.parameters for symbol in read("# shop", *parts).facts.symbols}


@pytest.mark.parametrize(
    ("written", "kept"),
    [
        ("The price is net*rate*count.", "The price is net*rate*count."),
        ("It is *very* quick.", "It is very quick."),
        ("One a line<br>and no more.", "One a line and no more."),
        ("<table><tr><td>tea</td><td>12</td></tr></table>", "| tea | 12 |"),
        ("<pre>\na &lt; b\n  c\n</pre>", "```\na < b\n  c\n```"),
        ("Open [the till](http://localhost:8123/till).", "Open the till (http://localhost:8123/till)."),
        ("## Contents\n\n- Usage\n- Tea, in tins\n\n## Usage", "- Tea, in tins\n\n## Usage"),
        ("## Changelog\n\n## v2.1\n\nMore.\n\n## 2.0.1\n\nLess.\n\n## 2.1 Carts", "## 2.1 Carts"),
        ("".join(f"{'  ' * depth}- a\n" for depth in range(12)) + "\nLast.", "- a\n" * 12 + "\nLast."),
    ],
)
def test_what_is_kept(written, kept):
    assert render(parse_readme(f"# shop\n\nA shop.\n\n{written}").blocks[2:]) == kept


def test_a_title_in_html():
    readme = parse_readme('<div>\n<h1 align="center">shop</h1>\nSells tea.\n</div>\n\n## Why?\n\nThirst.')
    assert [(block.text, block.line) for block in readme.blocks[:2]] == [("shop", 2), ("Sells tea.", 3)]
    assert readme.title == "shop"


@pytest.mark.parametrize(
    ("parts", "paths"),
    [
        (["# shop-python", INSTALLED, fenced("shop add tea")], "shop/__init__.py shop/__main__.py"),
        (["# shop", fenced("uvx shop add tea")], "shop/__init__.py shop/__main__.py"),
        (["# Docker helper", "It helps.", fenced("docker run tea")], ""),
        (["# Teapot timer", "It rings.", fenced("teapot on")], ""),
        (["# The Shop project", fenced("import tills\nimport tills.a\nimport shop")], "shop/__init__.py"),
        (["# Usage", fenced("from shop import till"), "`till.open()`, `till.add()`"], "shop/__init__.py"),
        (["# shop", "It is all in `shop.py`.", fenced("$ python -m shop 1")], "shop.py"),
        (["# shop", fenced("import shop"), "See `examples/tea.py`."], "examples/tea.py shop/__init__.py"),
        (["# shop", fenced("lint a.py b.py\npython your_script.py\npython -m PyInstaller a")], ""),
        (["# shop", fenced("work/\n├── .github\n│   └── ci.yml\n└── a.py")], ".github/ci.yml a.py"),
        (["# shop", fenced("import shop"), "It is installed as `shop.exe`."], "shop/__init__.py"),
        (["# shop", fenced("python shop.py a"), fenced("shop a")], "shop.py"),
        (["# shop", "`shop.py` logs to `shop.out`."], "shop.py"),
        (["# shop", IMPORTED, "`shop.sum` is an alias. See `__init__.py`."], "shop/__init__.py"),
        (["# shop", fenced("from shop import till\ntill()\ntill.reset()")], "shop/__init__.py"),
        (["# shop", fenced("from shop import tax\nprint(tax.RATE)")], "shop/__init__.py shop/tax.py"),
        (["# shop", fenced("from shop import f\n@f.register\ndef g(): pass")], "shop/__init__.py"),
        (["# Welcome", "Rich is a printer.", fenced("import rich")], "rich/__init__.py"),
        (["# Usage", fenced("import shop\nshop.a()\nshop.b()"), "`x.c()`, `x.d()`"], "shop/__init__.py"),
        (["# shop", IMPORTED, "Run `python tools/pack.py`."], "shop/__init__.py tools/pack.py"),
        (["# shop", IMPORTED, fenced("run: python job.py", "yaml")], "shop/__init__.py"),
        (["# shop", fenced("git clone host/till.git\npython till/a.py\npython b.py")], "b.py"),
        (["# shop", fenced("git clone host/shop.git\npython shop/a.py")], "shop/__init__.py shop/a.py"),
        (["# shop", "`pip install -U shop`", DJANGO_APP], ""),
        (["# shop", DJANGO_APP], "manage.py settings.py"),
        (["# shop", fenced(f"# try.py\n{SCRIPT}"), fenced("$ python try.py")], "shop/__init__.py"),
        (["# shop", "Save as `app.py`:", fenced(SCRIPT), fenced("$ python -m app")], "shop/__init__.py"),
        (["# shop", fenced(SCRIPT), fenced("$ python tea.py")], "shop/__init__.py"),
        (["# shop", fenced(SCRIPT), fenced("$ python main.py")], "main.py shop/__init__.py"),
        (["# shop", "`tea.py` has this at its top:", IMPORTED], "shop/__init__.py tea.py"),
    ],
)
def test_the_projects_own_files(parts, paths):
    assert read(*parts).facts.paths == tuple(paths.split())


def test_signatures_come_from_headings_and_listings():
    assert signatures(
        fenced("from shop import Cart, total"),
        "## 1. Cart.add() - Add a price",
        fenced("def add(\n    self,\n    cents: int,  # net\n    count=(1),\n) -> None:", "python"),
        fenced("def total(items):\n    ...\n\ndef my_callback(a):\n    pass", "python"),
        "## 2. The Cart class",
        "### Methods",
        "- `clear(keep=0)` empties it.",
    ) == {"Cart": None, "total": "items", "Cart.add": "cents: int, count=1", "Cart.clear": "keep=0"}


def test_aliases_are_followed_and_libraries_are_not():
    code = "import shop as s, csv\nfrom shop.csv import load\ns.total(1)\ncsv.reader([])\ns.Till.open()"
    assert signatures(fenced(code)).keys() == {"load", "total", "Till", "Till.open"}


def test_a_method_named_in_passing_is_no_function():
    code = fenced("import shop\nshop.till().close()\ntime.now()")
    said = ["Always call `close()`.", "`now()` is the time.", "## The `_Drawer` Class"]
    assert signatures(code, *said).keys() == {"till", "now", "_Drawer"}


@pytest.mark.parametrize(("said", "is_laid_out"), [("A `Cart` is empty.", True), ("Have fun.", False)])
def test_an_example_alone_does_not_lay_out_the_project(said, is_laid_out):
    assert read("# shop", fenced("from shop import Cart\nCart()"), said).facts.lays_out_project is is_laid_out


@pytest.mark.parametrize(
    ("block", "expected"),
    [
        (fenced("  shop.f(1)  # 2", "{.python}"), [("shop.f(1)", "2")]),
        (fenced('def f():\n    """\n    >>> shop.f(1)\n    2\n    """', "python"), [("shop.f(1)", "2")]),
        (fenced(">>> shop.f(1)\n2\n  >>> shop.f(2)\n3"), [("shop.f(1)", "2"), ("shop.f(2)", "3")]),
        (fenced(">>> shop.f(1)\n2\n>>>shop.f(2)\n3"), [("shop.f(1)", "2"), ("shop.f(2)", "3")]),
        (fenced(">>> shop.f(\n    1,\n)\n2"), [("shop.f(\n    1,\n)", "2")]),
        (fenced(">>> if True:\n>>>     shop.f(1)\n2"), [("if True:\n    shop.f(1)", "2")]),
        (fenced("from shop import Cart\nclass Cart:\n    size = 0"), [("from shop import Cart", None)]),
        (fenced("from shop import RATE\nRATE = 20"), [("from shop import RATE", None)]),
        (fenced("name      time\nshop (1.0)   12.5"), []),
        (fenced('shop.f(1)\n"""\n>>> 12:30 INFO done\n"""', "python"), [("shop.f(1)", None)]),
        (fenced("shop.f(1)\n# Output: Generates a report in the folder.", "python"), [("shop.f(1)", None)]),
        (fenced('print(shop.f("a"))  # e.g. "a"', "python"), [('print(shop.f("a"))', None)]),
        (fenced("➜  shop a\n1"), [("shop a", "1")]),
        (fenced("C:\\tea> shop a\n1"), [("shop a", "1")]),
        (fenced("$ shop a\n\n1\n\n// Now b\n$ shop b\n# b"), [("shop a", "1"), ("shop b", "# b")]),
        (fenced("shop\n\noptions:\n  -h  help", "bash"), []),
        (fenced("shop **/*.csv\nshop '*.csv'\nshop 2 * 3"), [("shop '*.csv'", None), ("shop 2 * 3", None)]),
        (fenced("shop a\n\nTotal: 1", "console"), [("shop a", "Total: 1")]),
        (fenced("shop a\ncat a.csv", "console"), [("shop a", None)]),
        (fenced(" $> shop a\n 1"), [("shop a", "1")]),
        (fenced("$ shop a\n\n// It adds\n1\n\n// Now b\n\n$ shop b"), [("shop a", "1"), ("shop b", None)]),
        (
            fenced(">>>\ndef one():\n    return 1\n\n>>> shop.f(one)\n2"),
            [("def one():\n    return 1", None), ("shop.f(one)", "2")],
        ),
        (fenced(">>> shop.f(1)\n<...>\nKeyError: 1"), [("shop.f(1)", "raises KeyError: 1")]),
        (fenced("a = shop.f(1)\n# a -> 2"), [("a = shop.f(1)", "2")]),
        (
            fenced("print(shop.a)\nprint(shop.b)\n# Output: 1, 2"),
            [("print(shop.a)", None), ("print(shop.b)", None)],
        ),
        (fenced("RATES = {'tea': shop.LOW}"), []),
        (
            "Class Till\n\n" + fenced("from shop import Cart\nclass Till:\n    size = 0"),
            [("from shop import Cart", None)],
        ),
        (
            fenced("def one():\n    return 1") + "\n" + fenced("shop.f(one)"),
            [("def one():\n    return 1", None), ("shop.f(one)", None)],
        ),
        (fenced("def f(a):\n    return 2") + "\n" + fenced("f(1)  # 2"), [("f(1)", "2")]),
        (fenced("shop a.csv") + "\n`a.csv` is:\n" + fenced("1"), [("a.csv", "1\n"), ("shop a.csv", None)]),
        (
            fenced("shop a.csv") + "\n`a.csv` is now:\n" + fenced("1"),
            [("shop a.csv", None), ("a.csv", "1\n")],
        ),
        ("As in `go.sh`:\n" + fenced("a=1") + "\n" + fenced("shop a"), [("shop a", None)]),
        (fenced("In [1]: shop.f(\n   ...:     1)\nOut[1]: 2", "python"), [("shop.f(\n    1)", "2")]),
        (fenced("!pip install shop\nshop.f(1)  # 2", "python"), [("shop.f(1)", "2")]),
        (fenced("shop.f(...)\na = ...\nshop.f(1)\nraise KeyError\nreturn 1"), [("shop.f(1)", None)]),
        (fenced("print(shop.f(1))  # Outputs: 2"), [("print(shop.f(1))", "2")]),
        (fenced('print(shop.f("a b"))  # prints "a b" twice'), [('print(shop.f("a b"))', None)]),
        (fenced("print(shop.f(1))  # Offsets in `text`"), [("print(shop.f(1))", None)]),
        (fenced("print(shop.a)") + "\nOutput:\n" + fenced("[1]", "python"), [("print(shop.a)", "[1]")]),
        (fenced("[me@till]$ shop a\n1"), [("shop a", "1")]),
        ("`f(net: int, rate=2)` adds tax, so `10` gives `12`.", [("f(10)", "12")]),
        (fenced("pipx run shop a"), [("pipx run shop a", None)]),
        (
            "\n".join(map(fenced, ["a = shop.f(1)", "a = [2]", "shop.f(a)"])),
            [("a = shop.f(1)", None), ("a = [2]", None), ("shop.f(a)", None)],
        ),
        ("Run `setup.py`.\n\n" + fenced("python setup.py build"), []),
    ],
)
def test_examples(block, expected):
    assert steps(fenced("python -m shop NAME"), block) == expected


def test_edited_blocks_are_paired_after_a_rewrite():
    old = {f"old {n}": f"Rule {n} adds tax to a price" for n in range(300)}
    new = {f"new {n}": f"Rule {n} adds duty to a price" for n in range(300)}
    assert compare(old, new).edited == {f"old {n}": f"new {n}" for n in range(300)}
