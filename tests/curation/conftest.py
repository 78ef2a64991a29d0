import json
from types import SimpleNamespace

import pytest
from typer.testing import CliRunner

from reposketch_training.curation.command import app


@pytest.fixture
def saved(tmp_path):
    def save(name, rows):
        (tmp_path / name).write_text("".join(json.dumps(row) + "\n" for row in rows))
        return tmp_path / name

    return save


@pytest.fixture
def curate(tmp_path):
    """Runs the command, and reads what it wrote."""

    def run(*arguments, steps=None, out=tmp_path / "curated"):
        def rows(name):
            lines = (out / name).read_text().splitlines() if (out / name).exists() else []
            return [json.loads(line) for line in lines]

        if steps is not None:
            (tmp_path / "recipe.yaml").write_text(f"steps: {steps}")
            arguments += ("--recipe", tmp_path / "recipe.yaml")
        result = CliRunner().invoke(app, [*map(str, [*arguments, "--out", out])], catch_exceptions=False)
        summary = out / "reports/curation.json"
        return SimpleNamespace(
            status=result.exit_code,
            said=result.output,
            out=out,
            rows=rows,
            kept=rows("train.jsonl"),
            dropped=rows("reports/dropped.jsonl"),
            summary=json.loads(summary.read_text()) if summary.exists() else None,
        )

    return run
