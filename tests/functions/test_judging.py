"""From a reply to a verdict."""

import pytest

from reposketch.verify.sandbox import find_sandbox
from reposketch_training.evaluation.sandboxing import NoSandbox
from reposketch_training.functions.checking import failures
from reposketch_training.functions.extraction import code_in
from reposketch_training.functions.harness.oracle import Oracle
from reposketch_training.functions.problems import Comparison, Problem

START = 'import math\n\n\ndef f(x):\n    """The root."""\n'
ROOT = Problem("root", "", "", START, tests="assert f(4) == 2")
RIGHT = "def f(x):\n    return math.sqrt(x)"


@pytest.mark.parametrize(
    ("reply", "code"),
    [
        (f"Sure:\n```python\n{RIGHT}\n```\nUse it so:\n```python\nprint(f(1))\n```", RIGHT),
        (f"```python\n{RIGHT}\nN = 2\nx = f(N)\ny = x\nassert f(1) == 0\n```", RIGHT + "\nN = 2"),
        (f"```python\nimport os\n```\nThen:\n```python\n{RIGHT}\n```", f"import os\n{RIGHT}"),
        (f"```python\n{RIGHT}\n```\n```python\nfrom main import f\ndef test_f(): f(1)\n```", RIGHT),
        ("```\ndef f(x): g(x)\n```\n```\ndef g(x): pass\n```", "def f(x): g(x)\ndef g(x): pass"),
        (f"{RIGHT}\nfor n in N: T[n] = n\nfor n in N: f(n)", RIGHT + "\nfor n in N: T[n] = n"),
        (f"```python\n{RIGHT}\nprint(f(", RIGHT),
        (f"<think>def g(): pass</think>{RIGHT}", RIGHT),
        ("```python\n    return x\n```", START + "    return x\n"),
        (RIGHT + " + 1" * 600, RIGHT + " + 1" * 600),
        ("```python\ndef f(:\n```", "def f(:"),
    ],
    ids=lambda text: text[:20],
)
def test_the_answer_is_the_code_without_its_demonstration(reply, code):
    assert code_in(reply, ROOT) == code


@pytest.mark.parametrize("reply", ["Try:\n```python\nprint 'a'\n```\nDone.", "`print 'a'`", "print 'a'\n"])
def test_a_snippet_is_taken_as_written(reply):
    assert code_in(reply, Problem("1", "", "")) == "print 'a'"


@pytest.mark.parametrize(
    ("example", "stored", "restored"),
    [
        ("[(1, 2)]", [[3, [4]]], [(3, [4])]),
        ("(1, (2, 3))", [[[4]]], (((4,),),)),
        ("{'a': (1,)}", {"b": [2]}, {"b": (2,)}),
        ("{1}", [2], {2}),
        ("1j", "(1+2j)", 1 + 2j),
        ("'1'", "2", "2"),
    ],
)
def test_inputs_get_the_types_of_the_examples(example, stored, restored):
    assert Oracle("f", f"assert f({example}) == 0", 0).arguments([stored]) == [restored]


@pytest.mark.parametrize(
    ("assertion", "result", "expected", "is_accepted"),
    [
        ("assert f() == 0", [2, 1], [1, 2], False),
        ("assert set(f()) == {0}", [2, 1], (1, 2), True),
        ("assert not f()", False, None, True),
        ("assert not f()", "match", None, False),
        ("assert not f()", None, False, False),
        ("assert f()", 4, True, False),
        ("", [0.1 + 0.2], [0.3], True),
        ("", (0.3,), [0.3], False),
        ("", 0.301, 0.3, False),
        ("", 10**20 + 1, 10**20, False),
    ],
)
def test_results_are_compared_as_the_examples_compare_them(assertion, result, expected, is_accepted):
    assert Oracle("f", assertion, 0).accepts(result, expected) == is_accepted


def test_no_answer_spoils_another(monkeypatch):
    monkeypatch.setattr("reposketch_training.functions.checking.TRIALS_A_LAUNCH", 5)
    verdicts = {
        f"{RIGHT}\nprint('\"\"' * 9)\nopen('left', 'w')": "",
        "def f(x): return x": "AssertionError",
        "def f(:": "SyntaxError",
        "import os; os._exit(0)": "Crash",
        "raise SystemExit(0)": "SystemExit",
        "math.sqrt = None\ninput()": "EOFError",
        "while True: pass": "Timeout",
        "import os; os.kill(os.getppid(), 9)": "Crash",
        f"import os\nassert not os.listdir()\n{RIGHT}": "",
    }
    found = failures([(ROOT, code) for code in verdicts], find_sandbox(), seconds=2)
    assert [failure.partition(":")[0] for failure in found] == list(verdicts.values())


def test_an_answer_must_match_the_solution_on_every_input():
    comparison = Comparison("f", "def f(a): return a.pop()", "[[[1]], [[1, 2]]]", "", 0)
    problem = Problem("last", "", "", comparison=comparison)
    answers = ["def f(a): return a[-1]", "def f(a): return a[0]", "def g(a): pass"]
    assert failures([(problem, code) for code in answers], find_sandbox(), seconds=20) == [
        "",
        "WrongResult: f([1, 2]) gave 1, not 2",
        "AttributeError: module 'answer' has no attribute 'f'",
    ]


def test_a_harness_that_cannot_start_fails_no_answer(tmp_path, monkeypatch):
    monkeypatch.setattr("reposketch_training.functions.checking.HARNESS", tmp_path)
    with pytest.raises(NoSandbox, match="No module named"):
        failures([(ROOT, RIGHT)], find_sandbox(), seconds=20)


def test_answers_cannot_read_the_users_files(tmp_path):
    (tmp_path / "private").touch()
    [failure] = failures(
        [(ROOT, f"open({str(tmp_path / 'private')!r})\n{RIGHT}")], find_sandbox(), seconds=20
    )
    assert failure.startswith(("FileNotFoundError", "PermissionError"))
