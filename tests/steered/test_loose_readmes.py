"""READMEs that name no functions, so that a small model has to design the code."""

import runpy

import pytest

from building import cut_off
from rebuilding import without_pylint
from reposketch.engines.launch import ModelChoice, open_model
from reposketch.engines.model import Reply, Usage
from reposketch_shared.code.functions import functions
from reposketch_shared.conversation import Message, Request, Task
from reposketch_shared.layers import Layer
from reposketch_shared.prompts import forms, grammars
from reposketch_shared.prompts.continuation import opening
from reposketch_shared.prompts.planning import layered
from reposketch_shared.prompts.sketching import MOST_FUNCTIONS, SketchReader
from reposketch_shared.repair.imports import import_of, lacks_names, with_missing_imports
from reposketch_shared.requirements import read_requirements
from reposketch_shared.tree import TREE_PATH, parse_tree
from steered.test_small_model import SmallModel, built

FEATURES = "It has one more feature. " * 130
GAME = "A game, built with Flask, in `board.py`. Start it with `python main.py`."


def stub(name, indent=""):
    return f'{indent}def {name}(self):\n{indent}    """Does its work."""\n{indent}    pass\n'


BOARD = "class Board:\n" + stub("clear", "    ")


class Sketcher(SmallModel):
    """Streams each file's sketch, and stops when it is told to."""

    def __init__(self, paths="", **sketches):
        super().__init__()
        self.texts = {"": paths, **{f"{name}.py": text for name, text in sketches.items()}}
        self.requests = []

    async def complete(self, request, listener=None):
        self.requests.append(request)
        text, written = self.texts.get(request.path, ""), ""
        text = stub("play") if request.grammar == grammars.FUNCTIONS_SKETCH else text
        if isinstance(text, Reply):
            return text
        for line in [*text.splitlines(keepends=True), "```"]:
            written += line
            if listener(line):
                break
        return Reply(written, True, Usage(1))


async def sketched(folder, model, readme=GAME):
    return await built(folder, readme, model, until=Layer.SKETCHES)


async def test_a_program_imports_the_other_files_classes_and_can_be_started(tmp_path):
    done = await sketched(tmp_path, Sketcher(board=BOARD, main=BOARD))
    main = done.files["main.py"]
    assert main.startswith("from board import Board\n")
    assert list(functions(main)) == ["play", "main"]
    assert main.endswith("raise SystemExit(main())\n")
    assert functions(done.files["board.py"])["Board.clear"].is_placeholder


async def test_main_can_be_called_without_arguments(tmp_path):
    done = await sketched(tmp_path, Sketcher(board=BOARD, main=stub("main")))
    assert "def main():" in done.files["main.py"]


async def test_only_the_named_framework_and_its_companions_can_be_imported(tmp_path):
    await sketched(tmp_path, model := Sketcher(board=BOARD))
    grammar = model.requests[-1].grammar
    assert ["import Flask" in request.prefix for request in model.requests] == [True, False]
    assert ['"flask"' in grammar, '"flask_login"' in grammar, '"pygame"' in grammar] == [True, True, False]


async def test_imports_follow_what_the_sketch_uses(tmp_path):
    text = "from main import nothing\napp = Flask(__name__)\nclass Board(tk.Frame):\n" + stub("clear", "    ")
    board = (await sketched(tmp_path, Sketcher(board=text))).files["board.py"]
    assert sorted(line for line in board.splitlines() if "import" in line) == [
        "from flask import Flask",
        "import tkinter as tk",
    ]


def test_a_name_from_a_star_import_is_not_imported_again():
    files = {"kit/a.py": "from .b import *\n\nSIZE = side()\n", "kit/b.py": "def side():\n    return 1\n"}
    assert with_missing_imports(files, "kit/a.py") == files["kit/a.py"]


def test_an_import_in_the_part_of_a_reply_that_is_left_out_does_not_count():
    area = "def area(r):\n    return math.pi * abs(r) ** 2\n"
    reply = f"{area}\n\nif __name__ == '__main__':\n    import math\n"
    assert lacks_names(reply, area)
    assert not lacks_names(reply, f"import math\n{area}")


def test_a_librarys_names_count_only_where_it_is_used():
    assert (
        import_of("Text", {"a.py": "from sqlalchemy import Column"}, "a.py") == "from sqlalchemy import Text"
    )
    assert import_of("request", {"a.py": "import urllib"}, "a.py") is None


@pytest.mark.parametrize("text", [cut_off(BOARD), "import os\n"])
async def test_a_sketch_that_is_cut_off_or_empty_is_not_kept(tmp_path, text):
    done = await sketched(tmp_path, Sketcher(board=text))
    assert (done.result.exit_status, "board.py" in done.files) == (1, False)


async def test_an_endless_sketch_is_ended_and_the_user_told(tmp_path):
    model = Sketcher(board="".join(stub(f"step_{number}") for number in range(99)))
    done = await sketched(tmp_path, model)
    assert len(functions(done.files["board.py"])) == MOST_FUNCTIONS + 1
    assert [request.path for request in model.requests].count("board.py") == 1
    assert "board.py was ended at its size limit" in done.notices[0]


@pytest.mark.parametrize(
    ("text", "names"),
    [
        (stub("a") + stub("b") + stub("a") + stub("c"), ["a", "b"]),
        (stub("a") + stub("b(") + "SIZES = [1, 2\n" + stub("c"), ["a", "c"]),
        (BOARD + BOARD.replace("Board", "Pile"), ["Board.clear", "Pile.clear"]),
        (BOARD + BOARD.replace("Board", "Pile(("), ["Board.clear"]),
        (BOARD + "    @clear.setter\n" + stub("clear", "    "), ["Board.clear", "Board.clear#2"]),
        (BOARD + 'class Pile:\n    def add(self):\n        """Adds', ["Board.clear"]),
    ],
)
def test_whole_definitions_are_kept_once(text, names):
    assert list(functions(SketchReader().code(text))) == names


def test_a_loop_of_assignments_ends_the_reply():
    assert not SketchReader().is_over("a = 1\nb = 2\na = 3\n")
    assert SketchReader().is_over("a = 1\nb = 2\n" * 3)


def test_modules_import_those_below_them():
    tree = layered(["manage.py", "app.py", "auth.py", "posts.py", "models.py"], ["manage.py"])
    assert {path: [note.module for note in notes] for path, notes in tree.items()} == {
        "manage.py": ["app", "auth", "posts", "models"],
        "app.py": ["auth", "posts", "models"],
        "auth.py": ["models"],
        "posts.py": ["models"],
        "models.py": [],
    }


@pytest.mark.parametrize(
    ("readme", "added"),
    [
        ("A tool.", []),
        ("A tool. " + FEATURES, ["cards.py", "piles.py"]),
        ("A shop in `Python` and `Flask`, on a database. " + FEATURES, ["app.py", "models.py"]),
    ],
)
async def test_the_tree_grows_with_the_readme(tmp_path, readme, added):
    model = Sketcher("requirements.py\ncards.py\ncards.py\ntest_cards.py\npiles.py\nrules.py\n")
    done = await built(tmp_path, f"{readme} Start it with `python go.py`.", model, until=Layer.TREE)
    assert parse_tree(done.files[TREE_PATH]).tree.keys() == {"README.md", "go.py", *added}


@pytest.mark.parametrize(
    ("text", "paths"),
    [
        ("Make one with `page = Page()`, and then call `page.show()`.", ()),
        ("It needs the `discord.py` library, and lives in `bot.py`.", ("bot.py",)),
        ("Run `python site.check.py` or `python my-tools/a/go.py`.", ("my-tools/a/go.py", "site.check.py")),
    ],
)
def test_what_is_no_module_of_the_project_brings_no_files(text, paths):
    assert read_requirements(f"# kit\n\n{text}\n").facts.paths == paths


def test_a_command_belongs_to_the_package_as_it_is_imported():
    readme = "# tea-shop\n\n```python\nfrom teashop import sell\n```\n\n```sh\ntea-shop open\n```\n"
    commands = read_requirements(readme).facts.commands
    assert [(command.path, command.script) for command in commands] == [("teashop/__main__.py", "tea-shop")]


def test_a_script_that_cannot_be_imported_is_still_run():
    readme = "# kit\n\n```console\n$ python my-tool.py 2\n4\n```\n"
    assert [example.source for example in read_requirements(readme).examples] == ["python my-tool.py 2"]


def test_a_body_is_told_of_the_functions_below_it():
    source = SketchReader().code(BOARD + stub("play"))
    assert "#   play(self)\n" in opening(source, "Board.clear").context


async def test_what_a_body_counts_on_is_added_to_the_sketch(tmp_path):
    class Writer(Sketcher):
        async def complete(self, request, listener=None):
            if request.names == ("SIZE",):
                return Reply(" 15\n", True, Usage(1))
            writer = SmallModel if request.names else Sketcher
            return await writer.complete(self, request, listener)

    model = Writer(board=BOARD)
    model.bodies = {"clear": ["row = 2\nreturn self.cells(row, 3)"], "cells": ["return row * value2 * SIZE"]}
    with without_pylint():
        done = await built(tmp_path, "A game, in `board.py`.", model)
    assert (done.result.exit_status, done.repairs) == (0, ["added Board.cells", "added SIZE"])
    assert model.asked == ["clear", "cells"]
    assert runpy.run_path(tmp_path / "board.py")["Board"]().clear() == 90


async def test_llama_cpp_takes_the_grammars():
    announced = []
    async with open_model(ModelChoice(model="smollm2-135m"), announced.append) as model:
        for grammar in (
            grammars.paths("", 1),
            grammars.VALUE,
            grammars.body("    "),
            grammars.FUNCTIONS_SKETCH,
            forms.TREE,
            forms.SKETCH,
            grammars.sketch(["board"], ["flask"]),
        ):
            await model.complete(Request(Task.SKETCH, (Message("user", "Code."),), 2, grammar=grammar))
    assert not [message for message in announced if "grammar" in message]
