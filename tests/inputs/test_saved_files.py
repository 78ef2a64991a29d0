"""A file as people save it gives the clean file's result, or a message that names the cause."""

import json

import pytest

from building import SHOP, SeededModel, write
from reposketch.engines.choice import remembered
from reposketch.tracker.study_file import read_study
from reposketch_shared.code.functions import PLACEHOLDER
from reposketch_shared.errors import BadInput
from reposketch_shared.tree import TREE_PATH, parse_tree
from reposketch_training.datasets.json_lines import read_rows
from reposketch_training.datasets.samples import Sample
from reposketch_training.datasets.sources import find_sources
from reposketch_training.functions.records import read_records
from reposketch_training.tuning.recipe import read_recipe

SAVINGS = {
    "Notepad": lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
    "an old Mac": lambda text: text.replace("\n", "\r").encode(),
    "trailing spaces": lambda text: text.replace("\n", "  \n").encode(),
    "no last line end": lambda text: text.rstrip("\n").encode(),
}
TURNS = [{"role": "user", "content": "Café?"}, {"role": "assistant", "content": "pass"}]
STUDY = 'name = "Café"\nprojects = ["Shop"]\n\n[conditions.control]\ngeneration = false\n'
MODEL_SETTINGS = "config/reposketch/model.toml"
SETTINGS = {
    MODEL_SETTINGS: ('model = "café"\nsteer = true\n', lambda file: remembered()),
    "study.toml": (STUDY, read_study),
    "recipe.YAML": ("model: café\ndata: a\nout: b\n", lambda file: read_recipe(str(file))),
    "train.jsonl": ({"messages": TURNS}, lambda file: list(read_rows(file, Sample))),
    "problems.JSONL": ({"intent": "Café", "snippet": "a"}, read_records),
    "sources.JSONL": ({"source": ".", "licence": "Café"}, lambda file: find_sources([str(file)])),
}


@pytest.fixture(params=SETTINGS)
def settings(request, tmp_path):
    content, reader = SETTINGS[request.param]
    text = content if isinstance(content, str) else 2 * (json.dumps(content, ensure_ascii=False) + "\n")
    return write(tmp_path, {request.param: text}) / request.param, text, reader


@pytest.mark.parametrize("saved", SAVINGS.values(), ids=SAVINGS)
def test_settings_and_data_read_as_the_clean_file(settings, saved):
    file, text, reader = settings
    clean = reader(file)
    file.write_bytes(saved(text))
    assert reader(file) == clean


@pytest.mark.parametrize("encoding", ["utf-16", "cp1252"])
def test_another_encoding_is_named(settings, encoding):
    file, text, reader = settings
    file.write_bytes(text.encode(encoding))
    with pytest.raises(BadInput, match="not UTF-8"):
        reader(file)


@pytest.mark.parametrize(
    ("text", "cause"), [('Model = "a"', "no setting Model"), ("model = a", "line 1"), ("steer = 7", "steer")]
)
def test_a_slip_in_the_models_settings_is_named(tmp_path, text, cause):
    write(tmp_path, {MODEL_SETTINGS: text})
    with pytest.raises(BadInput, match=cause):
        remembered()


async def test_a_project_saved_on_another_system_is_up_to_date(build, folder):
    first = await build(SeededModel(SHOP), run=False)
    for saved in SAVINGS.values():
        for path, text in first.files.items():
            (folder / path).write_bytes(saved(text))
        model = SeededModel(SHOP)
        built = await build(model, run=False)
        assert (built.result.exit_status, model.requests, built.states) == (0, [], first.states)


@pytest.mark.parametrize(("encoding", "ending"), [("utf-8-sig", "\r\n"), ("cp1252", "\n")])
async def test_a_users_python_file_keeps_its_form(build, folder, encoding, ending):
    start = "# coding: cp1252\n" * (encoding == "cp1252") + "# Café\n"
    text = f"{start}def with_tax(cents: int, rate: int = 20) -> int:\n    {PLACEHOLDER}\n"
    file = write(folder, {"shop/prices.py": ""}) / "shop/prices.py"
    file.write_bytes(text.replace("\n", ending).encode(encoding))
    assert (await build(SeededModel(SHOP), run=False)).result.exit_status == 0
    assert file.read_bytes().startswith(start.replace("\n", ending).encode(encoding))
    assert b"math.floor" in file.read_bytes()


@pytest.mark.parametrize("name", ["readme.MD", "README.markdown"])
async def test_a_renamed_readme_is_not_written_again(build, folder, name):
    await build(SeededModel(SHOP), run=False)
    (folder / "README.md").rename(folder / name)
    built = await build(SeededModel(SHOP), run=False)
    assert (built.result.exit_status, "README.md" in built.files) == (0, False)


@pytest.mark.parametrize(
    ("name", "ignored", "step"),
    [("README.md.txt", "", "rename README.md.txt"), ("README.md", "*.md", "out of .gitignore")],
)
async def test_a_readme_that_is_not_read_is_named(build, folder, name, ignored, step):
    (folder / "README.md").rename(folder / name)
    write(folder, {".gitignore": ignored})
    with pytest.raises(BadInput, match=step):
        await build(SeededModel(SHOP))


async def test_a_bad_line_in_gitignore_is_passed_over(build, folder):
    write(folder, {".gitignore": "\\\n!\n[z-a]\nold/\n", "old/a.py": "("})
    assert (await build(SeededModel(SHOP), run=False)).result.exit_status == 0


def test_the_drawing_of_windows_tree_command():
    text = "Folder PATH listing\r\nVolume 1\r\nC:.\r\n│   a.py\r\n│\r\n└───shop\r\n        b.py\r\n"
    assert list(parse_tree(text).tree) == ["a.py", "shop/b.py"]


def test_a_note_may_touch_its_file():
    assert list(map(str, parse_tree("a.py# import b").tree["a.py"])) == ["import b"]


@pytest.mark.parametrize(
    ("lines", "cause"),
    [
        ("a.py, b.py", "several files"),
        ("a.PY", "lower-case"),
        ("shop/a.py\nShop/b.py", "clashes with shop/"),
        ("shop/Aux .py", "every system"),
        ("shop/com¹.py", "every system"),
        ("shop.py\nshop/a.py", "only one of them"),
    ],
)
async def test_a_slip_in_the_repository_sketch_is_named(build, folder, lines, cause):
    write(folder, {TREE_PATH: lines})
    with pytest.raises(BadInput, match=cause):
        await build(SeededModel(SHOP))
