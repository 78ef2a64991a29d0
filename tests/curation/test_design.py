import pytest

from building import python
from reposketch_training.curation.design.step import Design
from reposketch_training.curation.pairs import CODE_MARK, TEXT_MARK, Pair
from reposketch_training.curation.workshop import Workshop
from scripted_server import MODEL, ScriptedServer


def designed(*pairs, **settings):
    with Workshop() as workshop:
        return Design(**settings).apply(pairs, workshop)


@pytest.mark.parametrize(
    ("intent", "code", "expected"),
    [
        ("sort list `x`", "x.sort()", 'def sort_list(x: list):\n"""Sort list `x`."""\nx.sort()\nreturn x'),
        ("How to count up?", "n += step", 'def count_up(n, step):\n"""Count up."""\nn += step\nreturn n'),
        ("greet", "print(name)  # aloud", 'def greet(name):\n"""Greet."""\nprint(name)  # aloud'),
        ("size", "return len(s)", 'def size(s):\n"""Size."""\nreturn len(s)'),
        ("words", "string.split()", 'def words(string):\n"""Words."""\nreturn string.split()'),
        ("digits", "string.digits", 'import string\ndef digits():\n"""Digits."""\nreturn string.digits'),
        (
            "now",
            "datetime.now()",
            'from datetime import datetime\ndef now():\n"""Now."""\nreturn datetime.now()',
        ),
        ("end list `list`", "list[-1]", 'def end_list(list: list):\n"""End list `list`."""\nreturn list[-1]'),
        ("twice", "def f(x): return 2 * x\n# Try it\nprint(f(2))", 'def f(x):\n"""Twice."""\nreturn 2 * x'),
    ],
)
def test_by_rule(intent, code, expected):
    (pair,) = designed(Pair(intent=intent, code=code))
    assert "\n".join(line.strip() for line in pair.code.splitlines() if line) == expected
    assert pair.notes[0].before == {"code": code} and not pair.written_by
    assert pair.code.partition("def ")[2].partition("\n")[0] in pair.sample().messages[0].content


@pytest.mark.parametrize(
    ("code", "given", "expected"),
    [
        ("if a > 0:\n sign = 1\nelse:\n sign = -1", -5, -1),
        ("try:\n n = int(a)\nexcept ValueError:\n n = 0", "7", 7),
        ("low = min(a)\nhigh = max(a)", [2, 1, 3], (1, 3)),
        ("whole, rest = divmod(a, 2)\nn = whole + 1", 7, 4),
        ("n = 0\nfor x in a:\n y = 2 * x\n n += y", [1, 2], 6),
        ("max(list)", [2, 1], 2),
        ("isinstance(a, list)", [], True),
    ],
)
def test_the_function_returns_the_snippets_work(code, given, expected):
    (pair,) = designed(Pair(intent="use `list` or `max`", code=code))
    found = {}
    exec(pair.code, found)
    assert found["use"](given) == expected


def test_an_intent_and_a_long_string_stay_text():
    intent = 'Split at \\n or """; raise SystemExit; """'
    (pair,) = designed(Pair(intent=intent, code='"""a\nb""".split(sep)'))
    found = {}
    exec(pair.code, found)
    function = next(value for name, value in found.items() if name != "__builtins__")
    assert (function.__doc__, function("\n")) == (intent + ".", ["a", "b"])


def test_tests_give_types_and_follow_the_new_function():
    typed, framed, as_text = designed(
        Pair(intent="i", code="def f(a, b):\n  return a * b", tests="assert f('x', 2) == 'xx'"),
        Pair(
            intent="double", code="y = 2 * x", tests=f"def g(x):\n\t{CODE_MARK}\n\treturn y\nassert g(2) == 4"
        ),
        Pair(intent="double", code="y = 2 * x", tests=f"x = 2\nexec({TEXT_MARK})\nassert y == 4"),
    )
    assert typed.code.startswith("def f(a: str, b: int) -> str:")
    for pair in (framed, as_text):
        assert "y = double(x)" in pair.tests and {note.action for note in pair.notes} == {"changed"}


@pytest.mark.parametrize(
    ("code", "tests", "reason"),
    [
        ("print 'a'", "", "the code is not Python 3"),
        ("Thing(x)", "", "the code uses a name of unknown origin"),
        ("locals()[x]", "", "the code depends on its scope"),
        ("for x in xs:\n if x > 1:\n  found = x\n  break", "", "the code does not always set its result"),
        ("[1, 2]", "", "the code only states a value"),
        ("class A: pass", "", "the code only defines classes or imports"),
        ("x = 1\nfrom os import *", "", "the code cannot stand in a function"),
        ("a = 1\nb = a + 1", "assert (a, b) == (1, 2)", "the function fails the tests"),
    ],
)
def test_what_no_rule_serves_is_dropped_or_kept_with_the_reason(code, tests, reason):
    for otherwise, action in (("drop", "dropped"), ("keep", "left")):
        (pair,) = designed(Pair(intent="do it", code=code, tests=tests), otherwise=otherwise)
        assert (pair.code, [(note.action, note.reason) for note in pair.notes]) == (code, [(action, reason)])


def test_a_models_function_is_validated_and_marked_and_asked_for_once(curate, saved):
    check = f"def g(x):\n\treturn {CODE_MARK}\nassert g(2) == 3"
    replies = {
        "good": ("eval('x + 1') + 0 * x", check, "def add_one(x):\n    return x + 1\n\nprint(add_one(2))"),
        "wrong": ("eval('x + 1') + 0 * x", check, "def add_one(x):\n    return x"),
        "untested": ("UUID(x)", "", "from uuid import UUID\ndef make(x):\n    return UUID(x)"),
        "invented": ("Thing(x)", "", "from things import Thing\ndef make(x):\n    return Thing(x)"),
        "other work": ("Thing(x)", "", "def make(x):\n    return x"),
        "unfinished": ("Thing(x)", "", "def make(x):\n    pass"),
        "undefined": ("Thing(x)", "", "def make(x):\n    return Thing(x)"),
    }
    rows = [{"intent": intent, "code": code, "tests": tests} for intent, (code, tests, _) in replies.items()]
    data = saved("a.jsonl", [*rows, {"intent": "by rule", "code": "sum(x)"}])

    def reply(request):
        return python(replies[request["messages"][-1]["content"].split("\n")[0].removeprefix("Task: ")][2])

    with ScriptedServer(reply) as server:
        for _ in range(2):
            made = curate(data, "--endpoint", server.url, "--model", MODEL, steps="[design]")
    assert len(server.requests) == len(replies)
    written = {row["intent"]: row.get("written_by") for row in made.kept}
    assert written == {"good": {"code": MODEL}, "untested": {"code": MODEL}, "by rule": None}
    assert made.kept[0]["code"] == 'def add_one(x):\n    """Good."""\n    return x + 1\n'
    assert [row["notes"][0]["detail"] for row in made.dropped] == [
        "AssertionError",
        "the reply imports a package that may be invented",
        "the reply leaves out a call that the code makes",
        "the reply holds no complete function",
        "the code uses a name of unknown origin",
    ]


@pytest.mark.parametrize("tests", ["", "assert half(4) == 2"])
def test_a_models_version_of_python_2_is_held_to_its_tests_or_its_calls(curate, saved, tests):
    code = python('def half(n):\n    print "half (of it)"\n    return divmod(long(n), 2)[0]')
    data = saved("a.jsonl", [{"intent": it, "code": code, "tests": tests} for it in ("right", "wrong")])

    def reply(request):
        is_right = "Task: right" in request["messages"][-1]["content"]
        return python(f"def half(n):\n    return {'divmod(n, 2)[0]' if is_right else 999}")

    with ScriptedServer(reply) as server:
        made = curate(data, "--endpoint", server.url, "--model", MODEL, steps="[design]")
    assert [[row["intent"] for row in rows] for rows in (made.kept, made.dropped)] == [["right"], ["wrong"]]
