import json
from types import SimpleNamespace

import pytest
from typer.testing import CliRunner

from reposketch_training.datasets.command import app


@pytest.fixture(autouse=True)
def own_cache(tmp_path, monkeypatch):
    monkeypatch.setattr("platformdirs.user_cache_path", lambda name: tmp_path / "cache")


@pytest.fixture
def dataset(tmp_path):
    """Runs the command, and reads what it wrote."""

    def rows(name):
        file = tmp_path / "out" / name
        return [json.loads(line) for line in file.read_text().splitlines()] if file.exists() else []

    def run(*arguments, share=0):
        options = ["--out", tmp_path / "out", "--validation-share", share]
        result = CliRunner().invoke(app, [*map(str, [*options, *arguments])], catch_exceptions=False)
        return SimpleNamespace(
            status=result.exit_code,
            said=result.output,
            rows=rows,
            samples=rows("train.jsonl"),
            names={sample["repository"] for sample in rows("train.jsonl")},
            dropped={
                (row["repository"], row["path"], row["reason"]) for row in rows("reports/dropped.jsonl")
            },
        )

    return run
