"""Words that every front end needs."""

from collections.abc import Sequence

from reposketch_shared.conversation import Task

VERBS = {
    Task.TREE: "Listing the files",
    Task.SKETCH: "Sketching",
    Task.SIGNATURE: "Sketching",
    Task.REPAIR: "Repairing",
    Task.TESTS: "Writing tests",
}


def doing(task: Task, path: str, names: Sequence[str]) -> str:
    subject = " in ".join(filter(None, [", ".join(names), path])) if task is not Task.TESTS else ""
    return f"{VERBS.get(task, 'Writing')} {subject}".strip()


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def opening(text: str, width: int = 50) -> str:
    line = text.partition("\n")[0]
    return line if len(line) <= width else f"{line[: width - 3]}..."
