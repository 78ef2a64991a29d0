"""What becomes of a mistyped example, and of a script that the README tells its reader to save."""

import pytest

from reposketch.verify.export import examples_as_tests
from reposketch.verify.report import Outcome, Trial
from reposketch_shared.readme.blocks import fenced
from reposketch_shared.readme.example import ExampleKind
from reposketch_shared.readme.typos import typo_in
from reposketch_shared.requirements import read_requirements

SHOP = "def total(net):\n    return net + 2\n"


def examples(text):
    return read_requirements(f"# shop\n\n`shop.total(net)` adds tax.\n\n{text}").examples


def typos(text):
    return [typo_in(example) for example in examples(text) if example.kind is ExampleKind.BROKEN]


def outcomes(report):
    return [run.outcome for run in report.runs if run.trial is Trial.EXAMPLE]


@pytest.mark.parametrize(
    ("text", "line"),
    [
        (fenced(">>> total(10\n12"), 6),
        (fenced(">>> total(1)\n3\n>>> total('a)\n12", "pycon"), 8),
        (fenced("import shop\nshop.total(1)  # 3\nshop.total(10))  # 12", "python"), 8),
        (fenced("assert total(1) = 3", "python"), 6),
        (fenced("total(1)  # 3\n  total(2)  # 4", "python"), 7),
        (fenced("print(shop.total(1 2))", "python") + "\n\nOutput:\n\n" + fenced("3"), 6),
    ],
)
def test_a_typo_is_reported_with_its_line(text, line):
    [typo] = typos(text)
    assert typo.startswith(f"the example has a syntax error on README line {line}: ")


@pytest.mark.parametrize(
    "code",
    [
        "total(net: int, rate=0)  # raises ValueError",
        "total(net) -> int  # 0",
        "total(net, *, rate=0)  # raises ValueError",
        "def total(net):\ntotal(1)  # 3",
        ">>> total(<your price>)\n12",
        ">>> total(net[, rate])",
        "total(net=1, ...)  # 3",
        "!pip install shop\ntotal(1)  # 3",
        ">>> pip install shop",
        "for each price call total(price)",
        ">>> import os\n>>> os.listdir(\n[]",
        ">>> total(“a”)\n12",
        '# A quotation\ntotal("a “b” c")  # 12',
    ],
)
def test_pseudo_code_and_signatures_are_no_typos(code):
    assert typos(fenced(code, "python")) == []


def test_a_typo_is_not_run_and_the_code_is_not_blamed_for_what_follows(check):
    session = ">>> nets = []\n>>> nets.append(total(1)\n>>> nets\n[3]\n>>> total(1)\n3"
    report = check(fenced(session), SHOP)
    assert outcomes(report) == [Outcome.PASSED, Outcome.NOT_RUN, Outcome.NOT_RUN, Outcome.PASSED]


def test_a_typo_is_not_exported():
    assert examples_as_tests(examples(fenced(">>> total(10\n12")), {"shop.py": SHOP}) == ""


@pytest.mark.parametrize("command", ["python tea.py", "python -m tea"])
@pytest.mark.parametrize(("shown", "outcome"), [(12, Outcome.PASSED), (13, Outcome.FAILED)])
def test_the_readers_script_is_saved_and_started(check, command, shown, outcome):
    script = fenced("# tea.py\nimport shop\nprint(shop.total(10))", "python")
    console = fenced(f"$ {command}\n{shown}")
    assert outcomes(check(f"{script}\n\n{console}", SHOP))[-1] is outcome


@pytest.mark.parametrize(
    ("command", "outcome"),
    [
        ("shop messy.py", Outcome.NOT_RUN),
        ("shop prices.txt -o totals.csv", Outcome.NOT_RUN),
        ("shop totals.csv --out totals.csv", Outcome.FAILED),
    ],
)
def test_an_input_that_the_readme_does_not_show_is_not_the_codes_fault(check, command, outcome):
    prose = "A price may be missing. Totals are created at once."
    report = check(f"{prose}\n\n{fenced(f'$ {command}')}", "import sys\nopen(sys.argv[1])\n", imports=False)
    assert outcomes(report) == [outcome]


def test_importing_the_module_does_not_hide_the_function_of_its_name(check):
    session = ">>> from shop import shop\n>>> import shop\n>>> shop.RATE\n2\n>>> shop(1)\n3\n>>> shop(2)\n4"
    report = check(fenced(session), "RATE = 2\ndef shop(net):\n    return net + RATE\n")
    assert outcomes(report) == [Outcome.PASSED] * 5


@pytest.mark.parametrize(
    ("shown", "value", "outcome"),
    [
        ("21.42857142857143", "21.428571428571427", Outcome.PASSED),
        ("21.428571", "21.428571428571427", Outcome.FAILED),
        ("frozenset({3, 1, 2})", "frozenset({1, 2, 3})", Outcome.PASSED),
        ("{1: frozenset({3, 2})}", "print({1: frozenset({2, 3})})", Outcome.PASSED),
    ],
)
def test_the_last_bit_of_a_float_and_the_order_of_a_frozenset_do_not_matter(check, shown, value, outcome):
    assert outcomes(check(fenced(f">>> total()\n{shown}"), f"def total():\n    return {value}\n")) == [
        outcome
    ]


def test_a_session_may_show_tabs(check):
    report = check(fenced(">>> print(total())\ntea\t12"), "def total():\n    return 'tea\\t12'\n")
    assert outcomes(report) == [Outcome.PASSED]
