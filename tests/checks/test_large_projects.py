"""A large project shares the import of its packages, and is not checked again where nothing has changed."""

import os
import sys

import pytest

from development_environment import DevelopmentEnvironment
from reposketch.verify import checker as checking
from reposketch.verify import snapshot
from reposketch.verify.checker import Checker
from reposketch.verify.memory import Memory
from reposketch.verify.report import Outcome
from reposketch.verify.static.reach import reached_by
from reposketch_shared.readme.document import parse_readme
from reposketch_shared.readme.examples import find_examples

AWKWARD = {
    "shop/__init__.py": "from shop.base import RATE\n",
    "shop/base.py": "RATE = 2\n",
    "shop/a.py": "from shop.b import B\nA = 1\n",
    "shop/b.py": "B = 1\nfrom shop.a import A\n",
    "shop/giver.py": "import os\nos.environ['TILL'] = '1'\n",
    "shop/taker.py": "import os\nos.environ['TILL']\n",
    "shop/quitter.py": "import os\nos._exit(3)\n",
    "shop/broken/__init__.py": "import tea_rates\n",
    "shop/broken/inner.py": "",
    "shop/busy/__init__.py": "from concurrent.futures import *\n(POOL := ThreadPoolExecutor()).submit(int)\n",
    "shop/busy/inner.py": "from shop.busy import POOL\nPOOL.submit(int).result(1)\n",
    "scripts/one.py": "import two\n",
    "scripts/two.py": "",
}
LATE = """\
import importlib

assert importlib.import_module("ba" + "se").RATE == 2
try:
    importlib.import_module("ex" + "tra")
except ImportError:
    pass
"""
FILES = {
    "base.py": "RATE = 2\n",
    "late.py": LATE,
    "looker.py": "import os\n\nassert not os.path.exists('pyproject.toml')\n",
    "reader.py": "assert open('rate.txt').read() == '2'\n",
    "rate.txt": "2",
}
ALL = ["base", "late", "looker", "reader"]


@pytest.fixture
def large(monkeypatch):
    monkeypatch.setattr(snapshot, "MANY_MODULES", 1)


@pytest.fixture
def imported(monkeypatch):
    """The modules that the last round imported."""
    names, observe = [], checking.observe

    def watched(jobs, **rest):
        names[:] = [job.target for job in jobs if job.kind == "import"]
        return observe(jobs, **rest)

    monkeypatch.setattr(checking, "observe", watched)
    return names


@pytest.fixture
def command(large, sandbox, tmp_path):
    """Each call is a new command, which starts from what the last one stored."""
    environment, stored = DevelopmentEnvironment(tmp_path), [""]
    environment.packages = tmp_path

    def run(files, text="", **options):
        readme, memory = parse_readme(f"# shop\n\nA shop.\n\n{text}"), Memory(environment, stored[0])
        checker = Checker(readme, find_examples(readme, {"shop"}), sandbox, environment, memory)
        report = checker.check(files, **options)
        stored[0] = memory.to_store()
        return report

    return run


def unpassed(report):
    return [run.name.removeprefix("import ") for run in report.runs if run.outcome is not Outcome.PASSED]


def test_sharing_packages_changes_no_verdict(check, request):
    alone = check("", AWKWARD, static=False)
    request.getfixturevalue("large")
    assert check("", AWKWARD, static=False) == alone
    assert unpassed(alone) == ["shop.a", "shop.broken", "shop.broken.inner", "shop.quitter", "shop.taker"]


@pytest.mark.parametrize(
    ("source", "failed"),
    [
        ("import os\nif not os.path.exists('data'):\n    os.mkdir('data')\n    1 / 0\n", ["till"]),
        ("import os\nos.mkdir('data')\ninput()\n", []),
    ],
)
def test_an_import_is_not_judged_by_what_its_first_try_left(check, large, source, failed):
    assert unpassed(check("", {"till.py": source}, static=False)) == failed


def test_an_import_does_not_get_a_file_from_one_that_comes_after_it(check, large):
    files = {
        "shop/__init__.py": "",
        "shop/menu.py": "open('menu.txt')\n",
        "zoo.py": "open('menu.txt', 'w')\n",
    }
    assert unpassed(check("", files, static=False)) == ["shop.menu"]


def test_an_import_gets_a_file_from_an_unchanged_one_before_it(checker, large):
    shop, files = checker(""), {"fill.py": "open('menu.txt', 'w')\n", "menu.py": ""}
    shop.check(files, static=False)
    assert unpassed(shop.check(files | {"menu.py": "open('menu.txt')\n"}, static=False)) == []


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
def test_a_package_is_imported_once(check, large):
    files = {"shop/__init__.py": "open('once', 'x')\n", "shop/a.py": "", "shop/b.py": ""}
    assert unpassed(check("", files, static=False)) == []


@pytest.mark.parametrize(
    ("change", "again", "failed"),
    [
        ({"base.py": "RATE = 3\n"}, ["base", "late"], ["late"]),
        ({"rate.txt": "3"}, ["looker", "reader"], ["reader"]),
        ({"pyproject.toml": ""}, ["looker", "reader"], ["looker"]),
        ({"base/__init__.py": "RATE = 3\n"}, ALL, ["late"]),
        ({"extra.py": "1 / 0"}, ["extra", "late", "looker", "reader"], ["extra", "late"]),
        ({"other.py": ""}, ["looker", "other", "reader"], []),
    ],
)
def test_only_what_a_change_can_reach_is_imported_again(checker, large, imported, change, again, failed):
    shop = checker("")
    assert unpassed(shop.check(FILES, static=False)) == []
    report = shop.check(FILES | change, static=False)
    assert (imported, unpassed(report)) == (again, failed)
    assert {f"import {name}" for name in ALL} <= {run.name for run in report.runs}


def test_the_next_command_trusts_only_imports_that_load_code_and_no_more(command, imported, tmp_path):
    command(FILES, static=False)
    assert unpassed(command(FILES, static=False)) == []
    assert imported == ["looker", "reader"]
    (tmp_path / "library.py").touch()
    command(FILES, static=False)
    assert imported == ALL


def test_an_import_that_reads_the_clock_is_done_in_each_command(command, imported):
    files = {"base.py": "", "offer.py": "import time\n\nassert time.localtime().tm_year > 2000\n"}
    command(files, static=False)
    command(files, static=False)
    assert imported == ["offer"]


def test_an_example_that_rewrites_a_module_is_noticed(command):
    files = FILES | {"shop.py": "def tune(rate):\n    open('base.py', 'w').write(f'RATE = {rate}')\n"}
    assert unpassed(command(files, static=False)) == []
    example = "```python\n>>> from shop import tune\n>>> tune(30)\n```"
    assert unpassed(command(files, example, static=False)) == ["late"]


def test_findings_follow_a_change_in_another_file(command):
    files = {
        "base.py": "def rate():\n    return 2\n",
        "middle.py": "from base import *\n",
        "top.py": "from middle import rate\n\nrate()\n",
        "apart.py": "missing\n",
        "odd.py": "break\n",
    }
    found = [
        [finding.path for finding in command(version, run=False).findings]
        for version in (files, files | {"base.py": "def rate(land):\n    return 2\n"}, files, files)
    ]
    assert found == [["apart.py", "odd.py"], ["apart.py", "odd.py", "top.py"], *[["apart.py", "odd.py"]] * 2]


@pytest.mark.parametrize(
    ("changed", "reached"),
    [
        ("shop/cart.py", "shop/cart.py main.py"),
        ("shop/__init__.py", "shop/__init__.py shop/cart.py main.py"),
        ("extra/new.py", "extra/new.py apart.py"),
        ("json.py", "json.py shop/__init__.py shop/cart.py main.py apart.py"),
        ("flask.py", "flask.py shop/__init__.py shop/cart.py main.py apart.py"),
    ],
)
def test_what_a_change_reaches(tmp_path, changed, reached):
    before = {
        "shop/__init__.py": "",
        "shop/cart.py": "from . import RATE",
        "main.py": "from shop import cart",
        "apart.py": "import extra",
    }
    now = before | {changed: "new"}
    assert reached_by(now, now, before, DevelopmentEnvironment(tmp_path)) == {*reached.split()}


@pytest.mark.parametrize("stored", ["", "{", "[]", '{"read": 3}'])
def test_the_lint_score_is_kept_while_the_code_is_the_same(tmp_path, stored):
    environment = DevelopmentEnvironment(tmp_path)
    first = Memory(environment, stored)
    assert first.lint_score(lambda _: 7.5, {"shop.py": ""}) == 7.5
    second = Memory(environment, first.to_store())
    assert second.lint_score(sys.exit, {"shop.py": "", "notes.txt": ""}) == 7.5
    assert second.lint_score(lambda _: 2.0, {"shop.py": "x"}) == 2.0
