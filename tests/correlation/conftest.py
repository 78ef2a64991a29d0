import json

import pytest
from typer.testing import CliRunner

from reposketch_training.curation.correlation.command import app
from tuning.conftest import one_thread  # noqa: F401

ACTIONS = {
    "sort the {}": "sorted({})",
    "count the {}": "len({})",
    "add up the {}": "sum({})",
    "find the largest of the {}": "max({})",
    "remove duplicate {}": "set({})",
    "go backwards through the {}": "reversed({})",
}


@pytest.fixture(scope="session")
def run():
    return lambda *arguments: CliRunner().invoke(app, [*map(str, arguments)], catch_exceptions=False)


@pytest.fixture(scope="session")
def pairs_about(tmp_path_factory):
    def write(*nouns):
        file = tmp_path_factory.mktemp("pairs") / "pairs.jsonl"
        rows = [{"intent": i.format(n), "code": code.format(n)} for i, code in ACTIONS.items() for n in nouns]
        file.write_text("".join(json.dumps(row) + "\n" for row in rows))
        return file

    return write


@pytest.fixture(scope="session")
def training_pairs(pairs_about):
    return pairs_about("prices", "names", "heights", "votes")


@pytest.fixture(scope="session")
def classifier(run, training_pairs, tmp_path_factory):
    """The real encoder, after a few steps."""
    out = tmp_path_factory.mktemp("classifier")
    result = run("train", training_pairs, "--out", out, "--epochs", 4)
    assert result.exit_code == 0, result.stderr
    return out
