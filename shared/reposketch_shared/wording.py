"""Words that every front end needs."""

from reposketch_shared.conversation import Task

DOING = {
    Task.TREE: "Tree",
    Task.SKETCH: "Sketch",
    Task.SIGNATURE: "Sketch",
    Task.BODIES: "Body",
    Task.RESOURCE: "File",
    Task.REPAIR: "Repair",
    Task.TESTS: "Tests",
    Task.REPOSITORY: "Files",
}


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
