"""The tree that a project has: its repository sketch, and the files that are there."""

from itertools import starmap

from reposketch.project.project import Project
from reposketch.project.readme_file import is_readme
from reposketch_shared.code.modules import Import, is_python, module_paths
from reposketch_shared.errors import BadInput
from reposketch_shared.paths import (
    PACKAGING_FILES,
    PathRules,
    new_rivals,
    refusal,
)
from reposketch_shared.tree import (
    TREE_PATH,
    Tree,
    entries,
    own_imports,
    parse_tree,
    with_entries,
)


def stored_tree(project: Project) -> Tree:
    """The repository sketch, joined by the Python files that it does not list."""
    rules = PathRules()
    for path in [*project.files, *project.assets]:
        rules.admit(path)
    # The user may list files of their own that a build would never write, such as setup.py.
    drawn = [entry.path for entry in entries(project.sketch or "", loose=False)]
    # A README that has been renamed is not written again under its old name.
    renamed = {path for path in drawn if is_readme(path) and not project.exists(path)}
    for path in (path for path in drawn if not _is_there(project, path) and path not in renamed):
        if reason := rules.admit(path) or project.workspace.refusal(path):
            raise BadInput(f"In {TREE_PATH}, {reason}: change or remove that line.")
    tree = {
        path: notes for path, notes in parse_tree(project.sketch or "").tree.items() if path not in renamed
    }
    for reason in new_rivals(tree, project.files).values():
        raise BadInput(f"In {TREE_PATH}, {reason}: rename or remove one.")
    if not tree and project.sketch is not None:
        raise BadInput(f"{TREE_PATH} lists no file: add some, or delete it to have it made again.")
    unlisted = {*project.deleted(TREE_PATH), *PACKAGING_FILES}
    return {path: () for path in project.files if is_python(path) and path not in unlisted} | tree


def existing_tree(project: Project) -> Tree:
    paths = (path for path in [*project.files, *project.assets] if not refusal(path))
    found = {path: project.summary(path).imports for path in paths if path not in PACKAGING_FILES}
    modules = module_paths(project.files)
    return {path: own_imports(starmap(Import, imports), modules, path) for path, imports in found.items()}


async def sync_tree(project: Project) -> None:
    """Makes the generated notes say what the files really import, and lists new files."""
    if project.sketch is None or TREE_PATH not in project.lock.files:
        return
    listed, deleted = parse_tree(project.sketch).tree, project.deleted(TREE_PATH)
    unlisted = project.lock.files.keys() - listed.keys() - deleted
    changes = {
        path: notes
        for path, notes in existing_tree(project).items()
        if path in unlisted or project.owns(TREE_PATH, path)
    }
    await project.edit(TREE_PATH, lambda text: text and with_entries(text, changes))


def _is_there(project: Project, path: str) -> bool:
    is_hidden = path.startswith(".") and ".." not in path
    return project.exists(path) or (is_hidden and (project.workspace.root / path).exists())
