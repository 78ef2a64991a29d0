"""Help for a person who edits a repository sketch: its faults, and its tidy form."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from graphlib import CycleError, TopologicalSorter

from reposketch_shared import limits
from reposketch_shared.code.modules import imported_path, module_paths
from reposketch_shared.order import import_graph
from reposketch_shared.paths import PathRules, new_rivals
from reposketch_shared.tree import Tree, entries, format_tree, noted_imports, oversize

MOST_CYCLES = 10
COMMENT = re.compile(r"(?:^|\s)(#.*)")


@dataclass(frozen=True)
class Fault:
    line: int
    """From 0."""
    subject: str
    """The text on that line that is at fault."""
    kind: str
    message: str
    stops_build: bool = False


def faults(text: str, exists: Callable[[str], bool], others: list[str]) -> Iterator[Fault]:
    """`others` are the project's Python files, which the sketch need not list."""
    if reason := oversize(text):
        yield Fault(0, "", "too large", reason, stops_build=True)
    rules, lines, tree = PathRules(), dict[str, int](), Tree()
    for entry in entries(text, loose=False):
        name = entry.path.rpartition("/")[2]
        if entry.path in lines:
            message = f"{entry.path} is also on line {lines[entry.path] + 1}, and only that one counts."
            yield Fault(entry.line, name, "repeated path", message)
        elif (reason := rules.admit(entry.path)) and (".." in entry.path or not exists(entry.path)):
            yield Fault(entry.line, name, "bad path", f"{reason}.", stops_build=True)
        else:
            lines[entry.path] = entry.line
            if not reason:
                tree[entry.path] = noted_imports(entry.note, entry.path)
    for path, reason in new_rivals(lines, [path for path in [*others, *lines] if exists(path)]).items():
        yield Fault(lines[path], path.rpartition("/")[2], "bad path", f"{reason}.", stops_build=True)
    modules = module_paths([*others, *tree])
    for path, notes in tree.items():
        for module in dict.fromkeys(note.module for note in notes if not imported_path(note, modules)):
            message = f"No file here is the module {module}. A note lists only imports from the project."
            yield Fault(lines[path], module, "unknown import", message)
    for cycle in _cycles(tree):
        message = f"These files import each other: {' → '.join(cycle)}."
        yield from (Fault(lines[path], path.rpartition("/")[2], "cycle", message) for path in cycle[1:])


def _cycles(tree: Tree) -> Iterator[list[str]]:
    """In each, a file imports the next, and the last is the first again."""
    graph = import_graph(tree)
    for _ in range(MOST_CYCLES):
        try:
            return TopologicalSorter(graph).prepare()
        except CycleError as error:
            cycle = error.args[1][::-1]
            graph[cycle[0]].remove(cycle[1])
            yield cycle


def tidied(text: str) -> str:
    """As `tree` draws it, with every note and comment. A text that would lose anything stays as it is."""
    listed, lines = list(entries(text, loose=False)), text.splitlines()
    notes = {entry.path: entry.note for entry in listed}
    if any(path.count("/") >= limits.TREE_DEPTH for path in notes):
        return text
    drawing = format_tree(dict.fromkeys(notes, ()))
    placed = {entry.path: entry.line for entry in entries(drawing, loose=False)}
    if not listed or len(notes) < len(listed) or placed.keys() != notes.keys():
        return text
    drawn, above = drawing.splitlines(), dict[int, list[str]]()
    paths, comments = {entry.line: entry.path for entry in listed}, list[str]()
    for number, line in enumerate(lines):
        if 0 not in above and COMMENT.sub("", line).strip():
            above[0], comments = comments, []
        if path := paths.get(number):
            drawn[placed[path]] += f"  # {notes[path]}" if notes[path] else ""
            above[placed[path]], comments = comments, []
        elif found := COMMENT.search(line):
            comments.append(found[1].rstrip())
    tidy = "".join(f"{row}\n" for n, line in enumerate(drawn) for row in [*above.get(n, []), line])
    tidy += "".join(f"{comment}\n" for comment in comments)
    return tidy if {*re.findall(r"\w+", text)} <= {*re.findall(r"\w+", tidy)} else text
