"""A large project's later rounds import only the modules that a change can reach."""

import pytest

from reposketch.verify import checker as checking
from reposketch.verify import passed_imports
from reposketch.verify.report import Outcome

FILES = {
    "base.py": "RATE = 2\n",
    "late.py": "import importlib\n\nassert importlib.import_module('ba' + 'se').RATE == 2\n",
    "reader.py": "assert open('rate.txt').read() == '2'\n",
    "rate.txt": "2",
}


@pytest.mark.parametrize(
    ("change", "imported", "failed"),
    [
        ({"base.py": "RATE = 3\n"}, ["base", "late"], ["import late"]),
        ({"rate.txt": "3"}, ["base", "late", "reader"], ["import reader"]),
        ({"pyproject.toml": ""}, [], []),
    ],
)
def test_only_what_a_change_can_reach_is_imported_again(checker, monkeypatch, change, imported, failed):
    rounds, observe = [], checking.observe
    monkeypatch.setattr(passed_imports, "FEWEST_MODULES", 3)
    monkeypatch.setattr(checking, "observe", lambda jobs, *rest: rounds.append(jobs) or observe(jobs, *rest))
    shop = checker("")
    assert [run.outcome for run in shop.check(FILES, static=False).runs] == [Outcome.PASSED] * 3
    runs = shop.check(FILES | change, static=False).runs
    assert len(runs) == 3
    assert [job.target for job in rounds[1]] == imported
    assert [run.name for run in runs if run.outcome is not Outcome.PASSED] == failed
