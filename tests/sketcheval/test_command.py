"""`reposketch eval sketcheval`, on small repositories and with the replay model."""

import json

import pytest
from typer.testing import CliRunner

from building import CART, PRICES, SHOP, SHOP_README, write
from development_environment import DevelopmentEnvironment
from reposketch.engines.replay import ReplayModel
from reposketch_shared.conversation import Task
from reposketch_shared.errors import ModelUnusable
from reposketch_training.evaluation.command import app
from reposketch_training.metrics.sketchbleu import read_repository, sketchbleu
from reposketch_training.sketcheval.repositories import difficulty

GREETER = {
    "README.md": "# greeter\n\nSays hello.\n",
    "greeter.py": 'def hello(name):\n    return "Hi " + name\n',
}
OWN_TEST = "from shop.prices import with_tax\n\ndef test_tax():\n    assert with_tax(100) == 120\n"
REPLAY = ("--model", "replay:{task}", "--no-run")


class Bench:
    def __init__(self, folder):
        self.folder, self.repositories, self.out = folder, folder / "repositories", folder / "out"
        write(self.repositories / "shop", SHOP | {"README.md": SHOP_README, "tests/test_tax.py": OWN_TEST})
        write(self.repositories / "greeter", GREETER)

    def run(self, *arguments):
        command = ["sketcheval", str(self.repositories), "--out", str(self.out), *map(str, arguments)]
        return CliRunner().invoke(app, command, catch_exceptions=False)

    def rows(self, *arguments, status=0):
        result = self.run(*arguments, "--json")
        assert result.exit_code == status, result.stderr
        return {(row["profile"], row["task"]): row for row in json.loads(result.stdout)["rows"]}

    def outside(self, name, files):
        return "--outputs", f"{name}={write(self.folder / name, files)}"


@pytest.fixture
def bench(tmp_path):
    return Bench(tmp_path)


@pytest.fixture
def requests(monkeypatch):
    seen, answer = [], ReplayModel.answer
    monkeypatch.setattr(ReplayModel, "answer", lambda model, r: seen.append(r) or answer(model, r))
    return seen


@pytest.mark.parametrize(
    ("files", "lines", "level"),
    [
        (5, 500, "easy"),
        (6, 1, "medium"),
        (1, 501, "medium"),
        (10, 2500, "medium"),
        (11, 1, "hard"),
        (1, 2501, "hard"),
    ],
)
def test_difficulty(files, lines, level):
    assert difficulty(files, lines) == level


def test_a_perfect_answer_scores_one_beside_the_floor_and_is_not_made_twice(bench, requests):
    row = bench.rows(*REPLAY, "--only", "gr*")["default", "whole/greeter"]
    # The build also wrote pyproject.toml and .reposketch, which the metric would count.
    assert (row["score"], row["differing"], row["model"], row["seed"]) == (1, [], "replay:{task}", 0)
    unrelated = read_repository(write(bench.folder / "bare", SHOP))
    assert row["floor"] == sketchbleu(read_repository(bench.repositories / "greeter"), unrelated).total
    asked = len(requests)
    again = bench.run(*REPLAY, "--only", "gr*")
    assert len(requests) == asked
    assert ["floor", *[f"{100 * row['floor']:.1f}"] * 2] in [
        line.split() for line in again.stdout.splitlines()
    ]
    assert "not run" in again.stdout
    assert bench.run(*REPLAY, "--reply-tokens", 99).exit_code == 2
    write(bench.repositories / "shop", {"more.py": GREETER["greeter.py"]})
    assert bench.rows(*REPLAY, "--only", "gr*")["default", "whole/greeter"]["floor"] != row["floor"]
    write(bench.repositories / "greeter", {"README.md": "# greeter\n\nWaves.\n"})
    assert "another version of greeter" in bench.run(*REPLAY).stderr


def test_each_layer_alone_gets_the_reference_layers_above_it(bench, requests):
    other = SHOP | {"shop/prices.py": "def invented():\n    return 1\n", "extra.py": ""}
    measures = ("--measure", "tree", "--measure", "sketches", "--measure", "bodies")
    model = f"replay:{write(bench.folder / 'other', other)}"
    rows = bench.rows("--model", model, "--only", "shop", "--profile", "default+no-steering", *measures)
    later = [request.messages[0].content for request in requests if request.task is not Task.TREE]
    assert not any("extra.py" in prompt or "invented" in prompt for prompt in later)
    cart = [request for request in requests if request.path == "shop/cart.py"]
    assert {request.task for request in cart} == {Task.SKETCH, Task.BODIES}
    assert all("def with_tax(" in request.messages[0].content for request in cart)
    assert all(0.3 < row["score"] < 0.95 for row in rows.values())
    assert rows["default+no-steering", "tree/shop"]["path_f1"] == 6 / 7
    assert rows["default+no-steering", "bodies/shop"]["differing"] == ["shop/prices.py"]
    assert rows["default+no-steering", "bodies/shop"]["notices"] == ["Not written: shop/prices.py::with_tax."]


def test_outside_folders_are_scored_and_run_with_the_references_tests(bench, monkeypatch):
    monkeypatch.setattr("reposketch_training.sketcheval.execution.Environment", DevelopmentEnvironment)
    files = {
        "shop/shop/prices.py": PRICES,
        "shop/shop/cart.py": CART.replace("with_tax", "absent"),
        "shop/shop/till.py": "import helpers",
        "shop/.venv/ignored.py": "def noise(): pass",
        "shop/tests/test_own.py": "def test_nothing(): pass",
    }
    rows = bench.rows(*bench.outside("agent", files), "--allow-unconfined")
    shop, greeter = rows["agent", "whole/shop"], rows["agent", "whole/greeter"]
    sizes = {"folders": 1, "files": 3, "lines": 18, "classes": 1, "functions": 4, "calls": 4, "body_lines": 4}
    assert shop["sizes"].items() >= sizes.items()
    ran = shop["execution"]
    assert [(ran[kind]["passed"], ran[kind]["failed"]) for kind in ("imports", "tests")] == [(1, 2), (1, 0)]
    assert ran["examples"]["passed"] > 0 < ran["dependency_errors"]["ImportError"]
    assert (ran["unknown_modules"], ran["dependency_errors"]["ModuleNotFoundError"]) == (["helpers"], 1)
    assert greeter["execution"]["pylint"] is None
    assert 0 <= ran["pylint"] < 10
    assert (greeter["score"], greeter["gave_up"][:18]) == (0, "There is no folder")
    summary = json.loads((bench.out / "report.json").read_text())["summary"]["scores"]
    assert summary["whole"]["agent"]["all"]["score"]["value"] == shop["score"] / 2


@pytest.mark.parametrize(("language", "suffix"), [("Java", "java"), ("C++", "cpp"), ("Go", "go")])
def test_trees_are_scored_in_other_languages(bench, requests, language, suffix):
    files = {f"app/{name}.{suffix}": "" for name in ("main", "store")}
    write(bench.repositories / "tool", files | {"README.md": "# tool\n\nStores things.\n", "build.py": ""})
    row = bench.rows(*REPLAY, "--only", "tool", "--profile", "paper", "--measure", "tree")[
        "paper", "tree/tool"
    ]
    assert (row["language"], row["score"], row["floor"], row["reference"]["files"]) == (language, 1, None, 2)
    assert f"a {language} project" in (prompt := requests[0].messages[0].content) and "Python" not in prompt
    assert bench.run(*REPLAY, "--only", "tool").exit_code == 2


def test_a_failed_case_stays_in_the_mean_and_is_tried_again(bench, monkeypatch):
    answer = ReplayModel.answer

    def failing(model, request):
        if "greeter" in model.name:
            raise ModelUnusable("The server <b>went</b> away.")
        return answer(model, request)

    with monkeypatch.context() as patch:
        patch.setattr(ReplayModel, "answer", failing)
        rows = bench.rows(*REPLAY, "--measure", "tree", status=1)
    assert [(bool(row["error"]), row["score"]) for row in rows.values()] == [(True, 0), (False, 1)]
    assert "The server &lt;b&gt;went&lt;/b&gt; away." in (bench.out / "report.html").read_text()
    assert [row["score"] for row in bench.rows(*REPLAY, "--measure", "tree").values()] == [1, 1]


def test_a_score_is_kept_when_the_code_cannot_be_run(bench):
    arguments = bench.outside("copy", {"greeter/greeter.py": GREETER["greeter.py"]})
    row = bench.rows(*arguments, "--install", "no package", "--allow-unconfined")["copy", "whole/greeter"]
    assert (row["score"], row["execution"]) == (1, None)
    assert row["remarks"][0].startswith("The code was not run.")


def test_a_build_that_gives_up_is_a_result(bench):
    row = bench.rows(*REPLAY, "--only", "shop", "--max-requests", 3)["default", "whole/shop"]
    assert (row["error"], row["model_calls"], "ceiling" in row["gave_up"]) == (None, 3, True)
    assert 0 < row["score"] < 1


def test_the_ablations_that_change_the_measure_are_added(bench):
    rows = bench.rows(*REPLAY, "--only", "shop", "--measure", "tree", "--profile", "vanilla", "--ablations")
    assert [name for name, _ in rows] == [
        "vanilla",
        *(f"vanilla+{a}" for a in ("with-contents", "with-change-log")),
    ]


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        ((), 2, "name one with --model"),
        ((*REPLAY, "--only", "x*"), 2, "No repository matches 'x*': choose from greeter, shop."),
        ((*REPLAY, "--profile", "paper+fast"), 2, "There is no profile paper+fast"),
        ((*REPLAY, "--profile", "paper+no-repair"), 2, "changes nothing"),
        (("--outputs", "../up=."), 2, "is not NAME=DIR"),
        (("--outputs", "agent=absent"), 2, "absent is not a folder"),
        (("--model", "replay:absent", "--no-run"), 3, "no repository to replay"),
    ],
)
def test_bad_input_is_named(bench, arguments, status, message):
    result = bench.run(*arguments, "--allow-unconfined")
    assert (result.exit_code, message in result.stderr) == (status, True)


def test_a_malformed_repository_is_named_and_the_others_are_measured(bench):
    write(bench.repositories / "bare", {"a.py": ""})
    result = bench.run(*REPLAY, "--measure", "tree")
    assert (result.exit_code, "bare is left out. It has no README.md" in result.stderr) == (0, True)
    assert "100.0 [100.0, 100.0] (2)" in result.stdout


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_files_saved_on_windows_give_the_same_score(bench, encoding):
    clean = bench.rows(*bench.outside("copy", {"greeter/hi.py": PRICES}), "--no-run", "--only", "greeter")
    (bench.repositories / "greeter/README.md").write_text(GREETER["README.md"], encoding, newline="\r\n")
    for file in (bench.repositories / "greeter/greeter.py", bench.folder / "copy/greeter/hi.py"):
        file.write_text(file.read_text(), "utf-8-sig", newline="\r\n")
    saved = bench.rows(*bench.outside("copy", {}), "--no-run", "--only", "greeter")
    assert saved["copy", "whole/greeter"]["parts"] == clean["copy", "whole/greeter"]["parts"]


def test_without_a_sandbox_nothing_is_generated(bench, monkeypatch):
    monkeypatch.setattr("reposketch.verify.sandbox.choice._strongest", lambda: None)
    assert bench.run("--model", "replay:{task}").exit_code == 4
    assert not bench.out.exists()
