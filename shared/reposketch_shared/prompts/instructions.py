"""The last section of each prompt: what to write."""

from collections.abc import Sequence

from reposketch_shared.code.functions import PLACEHOLDER
from reposketch_shared.code.sketches import DELIBERATE

NESTED = "in nested parentheses and separated by commas, with each folder's name before its parentheses"


def tree(*, notes: bool = True, nested: bool = False) -> str:
    form = (
        NESTED if nested else "as the `tree` command draws them, starting with a line that holds only a dot"
    )
    place = "in square brackets" if nested else "behind a #"
    imports = f"After a Python file, put its imports from the project {place}, each ended by a semicolon. "
    return (
        f"List the files that this project needs, {form}. {imports if notes else ''}"
        "Include templates and data files that the code reads. Leave out tests, documents and "
        "packaging. Use as few files as a clear design allows. Reply with one fenced block."
    )


TREE = tree()
ANNOTATE = "Write Python signatures with type hints."
CONTINUE = "Complete the Python functions. Follow every rule in each docstring."
REPOSITORY = (
    "Write the whole project. For each file, give its path on a line of its own, and then its complete "
    "text in a fenced block."
)
GO_ON = "Your reply was cut off after these lines. Go on from the next line, in one fenced block."
ONLY_IF_NEEDED = "Change as little as possible, and leave out any function that is still right."
KEEP_TREE = "Keep the files that exist, and add one only if the change needs it."
README = (
    "Write a short README.md for this project: what it does, and how to use it. Reply with one fenced block."
)
SYMPTOM_TEST = (
    "Write one short pytest function, with its imports, that fails because of this fault and passes once "
    "it is corrected. Use no network and no files outside tmp_path. Reply with one fenced block."
)
CHANGED_FILES = (
    "Correct the cause. For each file that changes, give its path on a line of its own, and then its "
    "complete text in a fenced block."
)


def sketch(path: str, promised: Sequence[str]) -> str:
    names = f" It must define {_listed(promised)}." if promised else ""
    return (
        f"Write the sketch of {path}: its imports, constants, classes and function signatures, with type "
        f"annotations and docstrings.{names} The body of every function is the one line `{PLACEHOLDER}`; "
        f"mark one that must stay empty with `pass  # {DELIBERATE}`. Reply with one fenced block."
    )


def bodies(path: str, names: Sequence[str]) -> str:
    return (
        f"Write {_listed(names)} of {path}, following the README. Keep the signatures, and put methods "
        "inside their class. Add any imports and helpers that you need, and leave out docstrings and "
        "all other code. Reply with one fenced block."
    )


def resource(path: str) -> str:
    return f"Write the complete text of {path}, so that it fits the code above. Reply with one fenced block."


def whole_file(path: str) -> str:
    return f"Write {path} again, complete and corrected. Reply with one fenced block."


def evidence(failures: Sequence[str], installed: Sequence[str]) -> str:
    versions = f"\nInstalled: {', '.join(installed)}." if installed else ""
    return "These checks fail:\n" + "\n".join(f"- {failure}" for failure in failures) + versions


def tests(names: Sequence[str]) -> str:
    return (
        f"No example in the README shows {_listed(names)}. Write one short pytest function for each feature "
        "that the README states for them, and assert only what it states. Use no network and no files "
        "outside tmp_path. Reply with one fenced block."
    )


def changes(pairs: Sequence[tuple[str, str]]) -> str:
    """Each pair holds a passage as it was and as it is. Either may be empty."""
    lines = (
        f"- Was: {old}\n  Now: {new}" if old and new else f"- New: {new}" if new else f"- Removed: {old}"
        for old, new in dict.fromkeys(pairs)
    )
    return "The requirements have changed since this was written:\n" + "\n".join(lines)


def revise_sketch(path: str) -> str:
    return (
        f"Give only what {path} must gain or change above the level of bodies: imports, constants, and the "
        "functions that are new or get another signature or docstring, with methods inside their class and "
        f"`{PLACEHOLDER}` as every body. Reply with one fenced block, or with the word unchanged."
    )


def revise_body(code: str) -> str:
    return (
        f"This was written for the old requirements. Change it to meet the new ones:\n```python\n{code}\n```"
    )


def symptom(text: str) -> str:
    return f"A user reports this fault:\n<report>\n{text}\n</report>"


def _listed(names: Sequence[str]) -> str:
    return ", ".join(f"`{name.partition('#')[0]}`" for name in names)
