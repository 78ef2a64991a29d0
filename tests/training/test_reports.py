"""What the evaluations share."""

import pytest

from reposketch_shared.errors import BadInput
from reposketch_training.reports.intervals import estimate, mean_estimate, rate_estimate
from reposketch_training.reports.plots import bar_plot
from reposketch_training.reports.report import write_report
from reposketch_training.reports.runs import Record, Setup, open_run
from reposketch_training.reports.tables import Table

SETUP = Setup(model="one")


def test_an_interval_is_near_the_normal_one_and_repeats():
    found = mean_estimate([0, 1] * 50)
    assert (found.value, found.low, found.high) == pytest.approx((0.5, 0.402, 0.598), abs=0.015)
    assert found == mean_estimate([0, 1] * 50)
    assert estimate(["one case"], len).shown(scale=1) == "1.0"


def test_no_pass_in_ten_is_not_taken_for_certainty():
    assert rate_estimate([0.0] * 10).shown() == "0.0 [0.0, 27.8]"
    assert rate_estimate([0.5, 1]) == mean_estimate([0.5, 1])


def test_a_folder_is_held_by_one_run_and_a_damaged_line_is_named(tmp_path):
    with open_run(tmp_path, Record, SETUP, ["a"]), pytest.raises(BadInput, match="Another run"):
        open_run(tmp_path, Record, SETUP, ["a"]).__enter__()
    (tmp_path / "results.jsonl").write_text("{")
    with pytest.raises(BadInput, match="Line 1 of"):
        open_run(tmp_path, Record, SETUP, ["a"]).__enter__()


def test_a_failed_case_of_another_model_is_dropped(tmp_path):
    with open_run(tmp_path, Record, SETUP, ["a"]) as run:
        run.add(Record(model="one", profile="a", task="x", commit=None, error="It failed."))
    with open_run(tmp_path, Record, Setup(model="two"), ["a"]) as run:
        assert run.rows == {}


def test_names_stay_text_in_a_report(tmp_path):
    name = "<script>$\\x{$"
    plot = bar_plot(name, name, {name: {name: mean_estimate([0, 1])}})
    row = Record(model=name, profile=name, task=name, commit=None, error=name)
    write_report(tmp_path, name, [row], {}, [Table(name, [name], [[name]], name), plot])
    page = (tmp_path / "report.html").read_text()
    assert "<script>" not in page and "&lt;script&gt;" in page
    assert 'src="data:image/svg+xml;base64,' in page
