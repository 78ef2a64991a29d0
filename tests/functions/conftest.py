import json

import pytest

DOUBLE = {
    "task_id": "Toy/0",
    "prompt": 'import math\n\n\ndef double(x):\n    """Twice x."""\n',
    "entry_point": "double",
    "canonical_solution": "    return math.prod([2, x])\n",
    "test": "def check(candidate):\n    assert candidate(2) == 4\n",
}
HALF = {
    "task_id": "Toy/1",
    "prompt": 'def half(x):\n    """Half of x."""\n',
    "entry_point": "half",
    "canonical_solution": "    return x / 2\n",
    "test": "def check(candidate):\n    assert candidate(4) == 2\n",
}


@pytest.fixture
def save(tmp_path):
    def save(name, records):
        file = tmp_path / name
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text("".join(json.dumps(record) + "\n" for record in records))
        return file

    return save


@pytest.fixture
def functions():
    """Two problems in HumanEval's format."""
    return [DOUBLE, HALF]


@pytest.fixture
def functions_plus(functions):
    return [record | {"base_input": [[2]], "plus_input": [[3], [-1]], "atol": 0} for record in functions]


@pytest.fixture
def snippets():
    """In CoNaLa's format, with an id that repeats."""
    return [
        {"question_id": 7, "intent": "sort?", "rewritten_intent": "sort `a`", "snippet": "b = sorted(a)"},
        {"question_id": 7, "intent": "sort in place", "rewritten_intent": None, "snippet": "a.sort()"},
    ]
