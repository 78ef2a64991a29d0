"""A failed import blames the code at fault, and not what merely ran before it."""

import pytest

from reposketch.pipeline.repair.failures import ENTERED, failures_in

TOOLS = """\
def register(function):
    return function

def banner():
    return "shop"

def rate():
    return None

def doubled(number):
    return 2 * number
"""
START = """\
from tools import banner, doubled, rate, register

TITLE = banner()

@register
def total(net):
    return net

"""
README = "```python\n>>> from shop import total\n>>> total(1)\n1\n```"


@pytest.mark.parametrize(
    ("ending", "blamed", "suspected"),
    [
        ("LIMIT = 1 / 0", {"shop.py::"}, set()),
        ("from tools import gone", {"shop.py::"}, set()),
        ("LIMIT = doubled(1) + missing", {"shop.py::"}, set()),
        ("RATE = rate()\nLIMIT = RATE + 1", {"shop.py::"}, {"tools.py::rate"}),
        ("LIMIT = doubled(rate())", {"tools.py::doubled"}, {"tools.py::rate"}),
        ("def start():\n    doubled(None)\nstart()", {"tools.py::doubled"}, {"shop.py::start"}),
    ],
)
def test_suspects(check, ending, blamed, suspected):
    files = {"tools.py": TOOLS, "shop.py": START + ending}
    failures = failures_in(check(README, files, static=False), files)
    assert {failure.run.trial for failure in failures} == {"import", "example"}
    weights = [(str(name), weight) for failure in failures for name, weight in failure.suspects.items()]
    assert {name for name, weight in weights if weight >= ENTERED} == blamed
    assert {name for name, _ in weights} - blamed == suspected


def test_a_command_that_cannot_import_blames_only_its_file(check):
    files = {"tools.py": TOOLS, "shop.py": START + "from tools import gone"}
    report = check("```sh\npython shop.py\n```", files, static=False, imports=False)
    assert [list(map(str, failure.suspects)) for failure in failures_in(report, files)] == [["shop.py::"]]
