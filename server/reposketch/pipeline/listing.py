"""Files that the user has moved, renamed or taken out in the repository sketch."""

from collections.abc import Callable, Hashable
from pathlib import PurePosixPath

from reposketch.project.project import Project
from reposketch.project.readme_file import is_readme
from reposketch_shared.tree import TREE_PATH

LIKENESSES: tuple[Callable[[PurePosixPath], Hashable], ...] = (
    lambda path: path.parts[1:] or path.name,
    lambda path: path.name,
    lambda path: (path.parent, path.suffix, path.stem.startswith("__")),
    lambda path: (path.suffix, path.stem.startswith("__")),
)


def listed_files(project: Project) -> list[str]:
    return list(project.summary(TREE_PATH).hashes)


def left_files(project: Project) -> list[str]:
    """Those that are still on disk and no longer in the tree."""
    left = project.deleted(TREE_PATH) if project.sketch else ()
    return sorted(path for path in left if project.exists(path) and not is_readme(path))


def moves(project: Project) -> dict[str, str]:
    """A file that left the tree is paired with a new entry of its name, or with the only new one like it."""
    known = {*project.lock.files.get(TREE_PATH, {}), *project.lock.listed}
    left = [PurePosixPath(path) for path in left_files(project)]
    new = [PurePosixPath(p) for p in listed_files(project) if p not in known and not project.exists(p)]
    found = {}
    for likeness in LIKENESSES:
        for old in list(left):
            rivals = [path for path in left if likeness(path) == likeness(old)]
            matches = [path for path in new if likeness(path) == likeness(old)]
            if len(rivals) == len(matches) == 1:
                found[str(old)] = str(matches[0])
                left.remove(old)
                new.remove(matches[0])
    return found


def settle_listing(project: Project) -> None:
    """Remembers the entries that the user has typed, so that a later change to them is seen."""
    lock, moving = project.lock, moves(project).values()
    records, left = lock.files.get(TREE_PATH, {}), left_files(project)
    typed = (path for path in [*listed_files(project), *left] if path not in records and path not in moving)
    lock.listed = sorted(typed)
