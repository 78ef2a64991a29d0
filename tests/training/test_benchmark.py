"""The child process finds a scripted `reposketch` first, which does what each task's README says."""

import json

import pytest
from typer.testing import CliRunner

from reposketch_training.evaluation.command import app

SCRIPTED_BUILD = """
    import json, os, pathlib, sys
    folder = pathlib.Path(sys.argv[2])
    with open(os.environ["BUILDS"], "a") as builds:
        print(json.dumps({"arguments": sys.argv[1:], "saw": os.listdir(folder)}), file=builds)
    script = json.loads((folder / "README.md").read_text())
    (folder / "shop.py").write_text(script["code"])
    usage = {"model_calls": 2, "prompt_tokens": 1200, "cached_prompt_tokens": 9, "output_tokens": 7}
    print(script.get("prints", json.dumps({"ok": True, "seconds": 1.5, **usage})))
    sys.exit(script.get("status", 0))
"""
TESTS = "def test_one():\n from shop import ONE\ndef test_two():\n from shop import TWO"


class Bench:
    def __init__(self, folder, write):
        self.folder, self.out, self._write = folder, folder / "out", write

    def task(self, name, code="ONE = TWO = 1", **script):
        files = {"README.md": json.dumps({"code": code, **script}), "test_acceptance.py": TESTS}
        return self._write(self.folder / "tasks" / name, files)

    def run(self, *arguments):
        return CliRunner().invoke(
            app, ["tasks", str(self.folder / "tasks"), "--out", str(self.out), *arguments]
        )

    def lines(self, path):
        return [json.loads(line) for line in (self.folder / path).read_text().splitlines()]


@pytest.fixture
def bench(tmp_path, write, monkeypatch):
    write(tmp_path / "scripted/reposketch", {"__init__.py": "", "__main__.py": SCRIPTED_BUILD})
    monkeypatch.setenv("PYTHONPATH", str(tmp_path / "scripted"))
    monkeypatch.setenv("BUILDS", str(tmp_path / "builds"))
    return Bench(tmp_path, write)


def test_totals_are_given_by_profile_and_prefix(bench):
    bench.task("tiny-a")
    bench.task("tiny-b", "ONE = 1", status=1)
    bench.task("small-a", status=4)
    result = bench.run("--json")
    assert result.exit_code == 0
    totals = json.loads(result.stdout)["totals"]["default"]
    assert {name: (total["passed"], total["total"]) for name, total in totals.items()} == {
        "small-*": (2, 2),
        "tiny-*": (3, 4),
        "all": (5, 6),
    }
    assert (totals["all"]["dependency_errors"]["ImportError"], totals["all"]["seconds"]) == (1, 4.5)
    assert [row["status"] for row in bench.lines("out/results.jsonl")] == [4, 0, 1]

    table = [line.split() for line in bench.run().stdout.splitlines()]
    assert ["tiny-*", "3/4", "75", "1/0/0", "2/2", "4", "2,400", "18", "14", "3.0"] in table
    assert len(bench.lines("builds")) == 3


def test_a_build_gets_the_options_and_sees_only_the_readme(bench):
    task = bench.task("tiny-a")
    bench.task("small-a")
    options = ["--model", "replay:{task}/reference", "--endpoint", "URL", "--only", "tiny-*"]
    bench.run(*options, "--profile", "paper", "--profile", "vanilla", "--", "--until", "tree")
    passed_on = ["--model", f"replay:{task}/reference", "--endpoint", "URL", "--until", "tree"]
    assert bench.lines("builds") == [
        {
            "arguments": ["build", str(bench.out / name / "tiny-a"), "--json", "--profile", name, *passed_on],
            "saw": ["README.md"],
        }
        for name in ("paper", "vanilla")
    ]


@pytest.mark.parametrize(
    ("status", "prints", "message"),
    [(130, "", "Interrupted"), (3, '{"error": "No model."}', "No model."), (1, "Traceback", "no result")],
)
def test_a_build_without_a_result_is_made_again_from_scratch(bench, status, prints, message):
    bench.task("a")
    bench.task("b", "", status=status, prints=prints)
    result = bench.run()
    assert result.exit_code == status
    assert message in result.stderr
    bench.task("b")
    again = bench.run()
    assert (again.exit_code, again.stderr.count("kept from an earlier run")) == (0, 1)
    assert [build["saw"] for build in bench.lines("builds")] == [["README.md"]] * 3
    assert [row["passed"] for row in bench.lines("out/results.jsonl")] == [2, 2]


def test_results_of_two_models_are_not_mixed(bench):
    bench.task("a")
    bench.run("--model", "one")
    result = bench.run("--model", "two", "--json")
    assert result.exit_code == 2
    assert "another model" in json.loads(result.stdout)["error"]


def test_a_folder_of_the_user_is_not_deleted(bench, write):
    bench.task("a")
    kept = write(bench.out / "default/a", {"work.py": ""}) / "work.py"
    assert bench.run().exit_code == 2
    assert kept.exists()


def test_a_choice_of_no_task_is_bad_input(bench):
    assert bench.run().exit_code == 2
    bench.task("a")
    result = bench.run("--only", "b*")
    assert (result.exit_code, result.stderr) == (2, "No task matches 'b*': choose from a.\n")


def test_without_a_sandbox_nothing_is_built(bench, monkeypatch):
    monkeypatch.setattr("reposketch.verify.sandbox.choice._strongest", lambda: None)
    bench.task("a")
    assert bench.run().exit_code == 4
    assert not bench.out.exists()
    assert bench.run("--allow-unconfined").exit_code == 0
