"""fix, redo and adopt."""

from unittest.mock import patch

import pytest

from building import python, read
from rebuilding import FILES, LOCK, README, ROOM, SHOP, TREE, Folder
from reposketch.verify.report import Obstacle, Outcome, Report, Run, Trial
from reposketch_shared.conversation import Task

TEST = "from paint.shop import label\n\n\ndef test_one():\n    assert label(1) == '1 can'\n"
CURED = 'f"{count} can" + "s" * (count != 1)'


@pytest.mark.parametrize(
    "symptom",
    [
        "The receipt says 1 cans for a single can",
        '`label(1)` should give `"1 can"`',
        'Traceback (most recent call last):\n  File "/x/paint/shop.py", line 18, in label\nValueError: s',
        "test_one",
    ],
)
def test_fix_proposes_a_change_with_a_test_that_proves_it(checked, symptom):
    if symptom == "test_one":
        checked["tests/test_mine.py"] = TEST
    checked.teach("paint/shop.py", 'f"{count} cans"', CURED)
    before = read(checked.root)
    ran = checked.run("fix", symptom, seeds={Task.TESTS: [python(TEST)]})
    assert CURED in ran["diff"]
    assert ("tests/test_fix_" in ran["diff"]) == (symptom != "test_one")
    assert read(checked.root) == before
    checked.run("apply")
    assert checked.code() == checked.knows
    assert checked.run("check")["ok"]


def test_fix_changes_several_files_at_once(checked):
    checked.teach("paint/room.py", "2 * doors", "3 * doors")
    checked.teach("paint/shop.py", "/ 10", "/ 10.5")
    test = (
        "from paint.room import paintable\nfrom paint.shop import litres\n\n\n"
        "def test_both():\n    assert litres(paintable(24, 1)) == 4\n"
    )
    ran = checked.run("fix", "Too much paint with a door", seeds={Task.TESTS: [python(test)]})
    assert "3 * doors" in ran["diff"]
    assert "/ 10.5" in ran["diff"]


def test_fix_refuses_what_it_cannot_show(checked):
    assert checked.run("fix", "test_absent")["exit_status"] == 2
    passing = python(TEST.replace("1 can", "1 cans"))
    ran = checked.run("fix", "The label is odd", seeds={Task.TESTS: [passing] * 4})
    assert "No test could be written" in ran["error"]


@pytest.mark.parametrize("what", ["label", "paint/shop.py::label", "paint/shop.py"])
def test_redo_with_an_instruction(project, what):
    project.teach("paint/shop.py", 'f"{count} cans"', 'str(count) + " cans"')
    assert "label" in [unit["name"] for unit in project.run("redo", "--dry-run", what)["units"]]
    ran = project.run("redo", "-i", "Use no f-string.", what)
    assert "Use no f-string." in ran.requests[0].messages[0].content
    assert project.code() == project.knows
    assert not any(unit["is_users"] for unit in project.run("status")["units"])
    project.run("undo")
    assert project.code() == FILES


@pytest.mark.parametrize("what", ["label", "paint/shop.py"])
def test_redo_of_the_users_text_is_only_proposed(project, what):
    project.edit("paint/shop.py", "} cans", "} pots")
    assert project.run("redo", what)["applied"] is False
    assert "} pots" in project["paint/shop.py"]
    project.run("apply")
    assert project["paint/shop.py"] == SHOP


def test_redo_keeps_an_edit_saved_meanwhile(project):
    project.teach("paint/shop.py", "} cans", "} tins")
    edited = SHOP.replace("    return f", "    count += 1\n    return f")
    project.run("redo", "label", meanwhile=lambda request: project.__setitem__("paint/shop.py", edited))
    assert project["paint/shop.py"] == edited


def test_redo_keeps_the_old_code_without_new_code(project):
    assert project.run("redo", "label", seeds={Task.BODIES: ["No."] * 3})["exit_status"] == 1
    assert project.run("redo", "absent")["exit_status"] == 2
    assert project.code() == FILES


@pytest.fixture
def existing(project, tmp_path):
    folder = Folder(tmp_path / "existing")
    for path, text in {**FILES, "README.md": README, "setup.py": "x=1\r\n", "logo.png": "\0"}.items():
        folder[path] = text
    return folder


def test_adopt_changes_no_byte_and_then_builds_only_what_is_added(existing):
    before = read(existing.root)
    assert not existing.run("adopt").started_model
    assert all(unit["is_users"] for unit in existing.run("status")["units"])
    assert not existing.run("build").started_model
    assert {path: text for path, text in read(existing.root).items() if path not in (TREE, LOCK)} == before
    existing["README.md"] += "\n## Cost\n\n`paint/cost.py` has `price(count)`: 12 each.\n"
    existing.knows["paint/cost.py"] = "def price(count):\n    return 12 * count\n"
    existing["paint/room.py"] += '\n\ndef floor(a, b):\n    raise NotImplementedError("TODO")\n'
    existing.knows["paint/room.py"] = ROOM + "\n\ndef floor(a, b):\n    return a * b\n"
    assert not existing.run("build")["proposals"]
    assert existing.code() == existing.knows


def test_adopt_offers_to_draft_a_readme(existing):
    (existing.root / "README.md").unlink()
    assert existing.run("adopt")["ok"]
    made_up = README + "\n## License\n\nMIT.\n\n## Contributors\n\n* Your Name\n"
    assert "+# paint" in existing.run("adopt", "--draft-readme", seeds={Task.RESOURCE: [made_up]})["diff"]
    assert "README.md" not in existing
    existing.run("apply")
    assert existing["README.md"] == README
    assert not existing.run("build").started_model


def test_a_built_project_is_not_adopted(project):
    assert project.run("adopt")["exit_status"] == 2


@pytest.mark.parametrize(("obstacle", "is_remembered"), [(Obstacle.PACKAGE, True), (Obstacle.MACHINE, False)])
def test_checks_that_could_not_run_are_tried_again_only_if_the_machine_may_have_changed(
    project, obstacle, is_remembered
):
    run = Run(Trial.IMPORT, "import paint", Outcome.NOT_RUN, "needs it", obstacle=obstacle)
    report = Report(runs=(run,), needs=("yaml",))
    with patch("reposketch.pipeline.inspection.Inspector._check", lambda *_: report):
        assert project.run("build")["exit_status"] == 4
        again = project.run("build")
        assert again["exit_status"] == 4
        assert ("Read README.md" not in again.progress) == is_remembered


def test_a_large_project_gets_pylints_score_only_on_request(project):
    with patch("reposketch.pipeline.build.pylint_score", lambda files: 7.5 if files else None):
        assert project.run("check")["lint_score"] == 7.5
        project["paint/table.py"] = "".join(f"SHADE_{number} = {number}\n" for number in range(2000))
        assert project.run("check")["lint_score"] is None
        assert project.run("check", "--lint")["lint_score"] == 7.5
