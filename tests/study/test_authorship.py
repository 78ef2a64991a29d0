import black
import pytest

from reposketch.tracker.authorship import EARLIER, PERSON, Authorship

GENERATED = """import sys
import os
def total(prices, tax):
    amount = sum(prices)
    return {'net': amount, 'gross': amount * tax, 'a very long key that makes the line wrap': os.sep}
"""
SIZE = 4 + 5 + 4 + 24
WRITTEN = "def greet(name):\n    return name\n"


@pytest.fixture
def project():
    authorship = Authorship()
    authorship.change({"a.py": GENERATED}, 1)
    authorship.change({"a.py": GENERATED + WRITTEN}, PERSON)
    return authorship


def counts(authorship):
    tokens = authorship.tokens()
    return tokens.generated, tokens.written


def type_in(authorship, before, text, after=""):
    for end in range(1, len(text) + 1):
        authorship.change({"a.py": before + text[:end] + after}, PERSON)


def test_tokens_are_words_numbers_and_operators(project):
    assert counts(project) == (SIZE, 6)


def test_an_edit_takes_only_the_tokens_that_it_changes(project):
    assert project.change({"a.py": GENERATED.replace("sum", "max") + WRITTEN}, PERSON) == {1}
    assert counts(project) == (SIZE - 1, 7)


def test_writing_after_generated_code_does_not_edit_it(project):
    assert project.change({"a.py": GENERATED + "x = 1\n" + WRITTEN}, PERSON) == set()
    assert project.change({"a.py": GENERATED.replace("def", "y = 2\ndef") + WRITTEN}, PERSON) == {1}


def test_undo_and_redo(project):
    edited = GENERATED.replace("sum", "max") + WRITTEN
    for text, expected in [(edited, (SIZE - 1, 7)), ("", (0, 0))] * 2 + [(GENERATED + WRITTEN, (SIZE, 6))]:
        project.change({"a.py": text}, PERSON)
        assert counts(project) == expected


def test_formatting_and_sorted_imports_change_nothing(project):
    tidy = black.format_str(GENERATED + WRITTEN, mode=black.Mode(line_length=40))
    tidy = tidy.replace("import sys\nimport os", "import os\nimport sys").replace("\n", "\r\n")
    assert project.change({"a.py": "\ufeff" + tidy}, PERSON) == set()
    assert counts(project) == (SIZE, 6)


def test_a_renamed_symbol_keeps_its_origin(project):
    assert project.change({"a.py": GENERATED.replace("amount", "net") + WRITTEN}, PERSON) == {1}
    assert counts(project) == (SIZE, 6)


def test_a_renamed_file_keeps_its_origins_however_the_rename_is_seen(project):
    assert project.change({"a.py": None, "c.py": GENERATED + WRITTEN}, PERSON) == set()
    project.change({"d.py": GENERATED + WRITTEN}, PERSON)
    project.change({"c.py": None}, PERSON)
    assert counts(project) == (SIZE, 6)


def test_cut_and_paste_into_another_file(project):
    project.change({"a.py": WRITTEN}, PERSON)
    project.change({"b.py": "x = 1\n"}, PERSON)
    project.change({"b.py": "x = 1\n" + GENERATED}, PERSON)
    assert counts(project) == (SIZE, 9)


def test_a_line_typed_by_hand_is_the_persons_even_if_a_model_once_wrote_it(project):
    type_in(project, GENERATED + WRITTEN, "def total(prices, tax):\n    text = 'unclosed")
    assert counts(project) == (SIZE, 6 + 5 + 3)


def test_filling_a_persons_placeholder_leaves_them_the_signature():
    authorship = Authorship()
    authorship.change({"old.py": "x = 1\n", ".reposketch/repo.sketch": "a.py\n"}, EARLIER)
    type_in(authorship, "", 'def one():\n    raise NotImplementedError("TODO")\n')
    authorship.change({"a.py": "def one():\n    return 1\n"}, 1)
    assert authorship.tokens().model_dump() == {"generated": 2, "written": 3, "earlier": 3}


def test_a_request_that_repeats_an_undone_one_has_the_tokens(project):
    filled = GENERATED + WRITTEN + "x = 1\n"
    for text, author in [(filled, 2), (GENERATED + WRITTEN, PERSON), (filled, 3)]:
        project.change({"a.py": text}, author)
    assert project.change({"a.py": filled.replace("x = 1", "x = 2")}, PERSON) == {3}


def test_a_request_that_takes_its_own_write_back_has_none(project):
    project.change({"a.py": GENERATED}, 2)
    project.change({"a.py": GENERATED + WRITTEN}, 2)
    assert counts(project) == (SIZE, 6)


def test_marks_bring_the_origins_back_without_the_text(project):
    marks = {"a.py": project.marks("a.py")}
    assert "amount" not in repr(marks)
    restored = Authorship.restored({"moved.py": GENERATED + WRITTEN + "x = 1\n"}, marks)
    assert counts(restored) == (SIZE, 9)
