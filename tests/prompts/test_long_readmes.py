"""A README that is longer than the model's window."""

import re

import pytest

from building import SeededModel, build_in, python, write
from reposketch.engines.replay import reference_sketch
from reposketch.pipeline.ablations import Ablation
from reposketch_shared.conversation import Task
from reposketch_shared.prompts.readme_parts import parts_of
from reposketch_shared.readme.document import parse_readme
from reposketch_training.sketcheval.steered_replay import SteeredReplay

WINDOW = 1500
TOPICS = ["invoices", "parcels", "refunds", "vouchers", "suppliers", "warehouses", "couriers", "discounts"]
NO_REPAIR = {"run": False, "lint": False, "ablations": frozenset([Ablation.NO_REPAIR])}


def rules(topic, count=14):
    return [
        f"Rule {number} of the {topic} must be kept, whatever else may be the case."
        for number in range(count)
    ]


def readme(count=14):
    sections = (f"## {topic.title()}\n\n" + "\n\n".join(rules(topic, count)) for topic in TOPICS)
    return "# depot\n\nRuns a depot.\n\n" + "\n\n".join(sections) + "\n"


def function(topic):
    return f"def list_{topic}():\n    return []\n"


A_FILE_EACH = {f"{topic}.py": function(topic) for topic in TOPICS}
ONE_FILE = {"depot.py": "\n\n".join(map(function, TOPICS))}


async def built(folder, text, model):
    return await build_in(write(folder, {"README.md": text}), model, **NO_REPAIR)


async def test_each_file_gets_its_own_section_and_the_tree_every_heading(tmp_path):
    model = SeededModel(A_FILE_EACH, context_tokens=WINDOW)
    result = await built(tmp_path, readme(), model)
    assert (result.notices, result.files.items() >= A_FILE_EACH.items()) == ([], True)
    [tree] = model.prompts(Task.TREE)
    for topic in TOPICS:
        assert topic.title() in tree
        [sketch], [bodies] = (model.prompts(task, f"{topic}.py") for task in (Task.SKETCH, Task.BODIES))
        assert all(text in sketch and text in bodies for text in ["Runs a depot.", *rules(topic)])


async def test_one_file_is_sketched_in_rounds_and_each_function_gets_its_section(tmp_path):
    sketches = [python(reference_sketch(function(TOPICS[0])))]
    model = SeededModel(ONE_FILE, {Task.SKETCH: sketches}, context_tokens=WINDOW)
    result = await built(tmp_path, readme(), model)
    assert (result.notices, result.files["depot.py"]) == ([], ONE_FILE["depot.py"])
    for topic in TOPICS:
        [request] = [request for request in model.requests if f"list_{topic}" in request.names]
        assert all(rule in "".join(model.prompts(Task.SKETCH)) for rule in rules(topic))
        assert all(rule in request.messages[0].content for rule in rules(topic))


async def test_just_the_lines_that_no_request_held_are_named(tmp_path):
    text, asked = readme(count=50), []

    class Watched(SteeredReplay):
        def answer(self, request):
            asked.append(request.messages[0].content)
            return super().answer(request)

    write(
        tmp_path,
        {".reposketch/repo.sketch": "depot.py\n", "depot.py": reference_sketch(ONE_FILE["depot.py"])},
    )
    result = await built(tmp_path, text, Watched(ONE_FILE, WINDOW))
    [notice] = [notice for notice in result.notices if "README" in notice]
    named = [range(int(a), int(b or a) + 1) for a, b in re.findall(r"(\d+)(?:-(\d+))? \(", notice)]
    for number, line in enumerate(text.split("\n"), 1):
        if line.startswith("Rule"):
            assert any(line in prompt for prompt in asked) != any(number in lines for lines in named)


async def test_a_readme_that_fits_is_read_once(tmp_path):
    model = SeededModel(A_FILE_EACH)
    await built(tmp_path, readme(), model)
    first, *later = (request.messages[0].content for request in model.requests)
    start = first[: first.index("</readme>")]
    assert readme() in start
    assert all(prompt.startswith(start) for prompt in later)
    assert "Its files" not in first


async def test_a_file_that_is_copied_from_a_short_readme_leaves_nothing_unread(tmp_path):
    shown = '## Limits\n\nThe package ships `depot/limits.json`:\n\n```json\n{"parcels": 3}\n```\n'
    write(tmp_path, {".reposketch/repo.sketch": "depot/limits.json\ndepot/parcels.py\n"})
    model = SeededModel({"depot/parcels.py": function("parcels")})
    result = await built(tmp_path, f"# depot\n\nRuns `depot/parcels.py`.\n\n{shown}", model)
    assert (result.files["depot/limits.json"], model.prompts(Task.RESOURCE)) == ('{"parcels": 3}\n', [])
    assert result.notices == []


@pytest.mark.parametrize(
    "section",
    [
        "## Exports to CSV\n",
        "## Codes\n\n```\n" + "".join(f"code{number} = {number}\n" for number in range(400)) + "```\n",
        "## Prose\n\n" + " ".join(f"word{number}" for number in range(900)) + "\n",
    ],
    ids=["bare heading", "long listing", "long paragraph"],
)
def test_parts_are_short_and_lose_no_word(section):
    parts = parts_of(parse_readme(f"# kit\n\nTools.\n\n{section}").blocks)
    assert {*section.split()} <= {word for part in parts for word in part.text.split()}
    assert all(len(part.text) < 1100 and part.text.count("```") % 2 == 0 for part in parts)
