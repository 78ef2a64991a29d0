"""The repository sketch: the output format of `tree`, with each file's imports after `#`."""

import ast
import re
import warnings
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from functools import lru_cache

from reposketch_shared import limits
from reposketch_shared.code.calls import file_imports
from reposketch_shared.code.functions import parses
from reposketch_shared.code.modules import Import, imported_path, imports_in, module_paths
from reposketch_shared.paths import PathRules

TREE_PATH = ".reposketch/repo.sketch"

BRANCHES = re.compile(r"(?:[├└`+\\|][─-]{2,}|[├└|]-(?=\s)|[├└]─?|[\s│|])*")
WINDOWS_HEADER = re.compile(r"\A(?:.*\n){0,2}[A-Z]:\.(?=\s)")
"""What `tree /f` prints above a drawing."""
COMMENT_MARK = re.compile(r"(?:^|\s|(?<=\.py))#")
TALLY = re.compile(r"\d+ director(y|ies)(, \d+ files?)?")
ICON = re.compile("^[\U0001f300-\U0001faff\ufe0f]+ *")
SENTENCE_START = re.compile(r"[A-Z][a-z']* ")
BULLET = re.compile(r"[-*+•]\s+")
LIST_MARK = re.compile(r"(?:[-*+•]|\d+[.)])\s+")
REMARK = re.compile(r"\s\(.*\)$|(?:\s(?:-|–|—|<-+|←|//)|:)\s.*|\s{2}.*")
LONGEST_NAMED_PART = 1_000
"""Of a line of a loose drawing. Whatever follows is a remark."""
BARE_FILE_NAMES = {"Makefile", "Dockerfile", "Procfile", "LICENSE", "Pipfile", "Justfile"}

Tree = dict[str, tuple[Import, ...]]
"""Each file's path, and what it imports from the project."""


@dataclass
class ParsedTree:
    tree: Tree = field(default_factory=dict)
    refused: list[str] = field(default_factory=list)
    """One sentence for each entry that cannot be used."""


@dataclass(frozen=True)
class Entry:
    path: str
    note: str
    line: int
    """From 0."""


def parse_tree(text: str, *, loose: bool = False) -> ParsedTree:
    """`loose` reads a model's or a README's drawing, which may hold Markdown and remarks."""
    parsed, rules = ParsedTree(), PathRules()
    for entry in entries(text, loose=loose):
        if entry.path in parsed.tree:
            continue
        if refusal := rules.admit(entry.path):
            parsed.refused.append(refusal)
        else:
            parsed.tree[entry.path] = noted_imports(entry.note, entry.path)
    parsed.refused = list(dict.fromkeys(parsed.refused))
    return parsed


def oversize(text: str) -> str | None:
    """Why a drawing is too large to be read at all."""
    if len(text) > limits.TREE_CHARACTERS or len(text.splitlines()) > limits.TREE_LINES:
        most = f"{limits.TREE_LINES:,} lines or {limits.TREE_CHARACTERS:,} characters"
        return f"{TREE_PATH} has over {most}: shorten it."
    return None


def format_tree(tree: Tree) -> str:
    return "\n".join([".", *_branches(tree, "")]) + "\n"


def with_entries(text: str, changes: Mapping[str, tuple[Import, ...] | None]) -> str:
    """Sets entries, or removes them for None. In a drawing that a person laid out, other lines stay."""
    tree = parse_tree(text).tree
    if text == format_tree(tree):
        return format_tree({path: notes for path, notes in {**tree, **changes}.items() if notes is not None})
    lines, ending = text.splitlines(keepends=True), "\r\n" if "\r\n" in text else "\n"
    listed = list(entries(text, loose=False))
    for entry in listed:
        notes = changes.get(entry.path)
        if notes is not None and notes != tree.get(entry.path) and not _has_comment(entry):
            lines[entry.line] = (
                format_entry(COMMENT_MARK.split(lines[entry.line])[0].rstrip(), notes) + ending
            )
    paths = {entry.path for entry in listed}
    kept = _only(lines, {path for path in paths if changes.get(path, ()) is not None})
    added = [format_entry(p, notes) for p, notes in changes.items() if notes is not None and p not in paths]
    if added and kept and not kept.endswith("\n"):
        kept += ending
    return kept + "".join(line + ending for line in added)


def _only(lines: list[str], paths: set[str]) -> str:
    """Goes round again, because a folder that has lost its last entry reads as a file."""
    while gone := {entry.line for entry in entries("".join(lines), loose=False) if entry.path not in paths}:
        lines = [line for number, line in enumerate(lines) if number not in gone]
    return "".join(lines)


def _has_comment(entry: Entry) -> bool:
    return not all(re.fullmatch(r"\s*((from|import) [\w., *]+)?", part) for part in entry.note.split(";"))


def format_entry(name: str, imports: tuple[Import, ...]) -> str:
    return f"{name}  # {' '.join(f'{imported};' for imported in imports)}" if imports else name


def tree_of(files: dict[str, str]) -> Tree:
    return {path: project_imports(files, path) for path in files}


def project_imports(files: dict[str, str], path: str) -> tuple[Import, ...]:
    """The note that a tree would carry for this file."""
    if not path.endswith(".py") or not parses(files[path]):
        return ()
    return own_imports(file_imports(files[path], path), module_paths(files), path)


def own_imports(found: Iterable[Import], modules: dict[str, str], path: str) -> tuple[Import, ...]:
    """Those of a file's imports that reach another file of the project."""
    return tuple(dict.fromkeys(i for i in found if imported_path(i, modules) not in (None, path)))


def entries(text: str, *, loose: bool) -> Iterator[Entry]:
    """The leaves of a drawing, or the lines of a list of paths."""
    if oversize(text):
        return
    text = WINDOWS_HEADER.sub(lambda header: "\n" * header[0].count("\n") + ".", text)
    rows = [(*row, number) for number, line in enumerate(text.splitlines()) if (row := _row(line, loose))]
    folders: list[tuple[int, str]] = []
    for index, (depth, name, note, number) in enumerate(rows):
        while folders and folders[-1][0] >= depth:
            folders.pop()
        has_children = index + 1 < len(rows) and rows[index + 1][0] > depth
        if (
            name == "."
            or name.endswith("/")
            or (has_children and not (loose and _is_file_name(name.lstrip("."))))
        ):
            folders.append((depth, name.rstrip("/") + "/"))
        elif not loose or _is_file_name(name):
            parents = (
                ""
                if name.startswith("/")
                else "".join(folder for _, folder in folders[: limits.TREE_DEPTH + 1])
            )
            yield Entry(re.sub(r"(?<![^/])\./", "", parents + name), note, number)


def _row(line: str, loose: bool) -> tuple[int, str, str] | None:
    line = line.expandtabs(4)
    rest = BRANCHES.sub("", line, count=1)
    if not loose and (bullet := BULLET.match(rest)):
        rest = rest[bullet.end() :]
    depth = len(line) - len(rest)
    name, *note = COMMENT_MARK.split(rest, maxsplit=1)
    name = name.strip().replace("\\", "/")
    if depth == 0 and (TALLY.fullmatch(name) or (loose and SENTENCE_START.match(name))):
        return None
    if loose:
        plain = _without_markup(name[:LONGEST_NAMED_PART])
        name, note = plain, note or [name.partition(plain)[2] if plain else ""]
    return (depth, name, "".join(note).strip()) if name else None


def _without_markup(name: str) -> str:
    name = LIST_MARK.sub("", name, count=1) if LIST_MARK.match(name) else name
    name = ICON.sub("", name)
    if marked := re.match(r"[*`]+([^*`]+)[*`]+(/?)", name):
        name = marked[1] + marked[2]
    name = REMARK.sub("", name).strip()
    is_prose = name != "." and (name.endswith((".", ":", "!", "?", ",")) or name.count(" ") > 3)
    return "" if is_prose or name.startswith(("```", "~~~")) else name


def _is_file_name(path: str) -> bool:
    name = path.rpartition("/")[2]
    return bool(re.search(r"\.\w+$", name)) or name in BARE_FILE_NAMES or path.startswith((".", "/"))


@lru_cache(maxsize=8192)
def noted_imports(note: str, path: str) -> tuple[Import, ...]:
    """Anything in a note that is not an import is a comment."""
    found: list[Import] = []
    for statement in (part for part in note.split(";") if "import" in part):
        # Not `parse`, whose cache is for whole files.
        with (
            suppress(SyntaxError, ValueError, RecursionError, MemoryError),
            warnings.catch_warnings(action="ignore"),
        ):
            found += imports_in(ast.parse(statement.strip()), path)
    return tuple(dict.fromkeys(found))


def top_level(tree: Tree) -> tuple[Tree, dict[str, Tree]]:
    """Its files, and the tree in each of its folders, both in order of name."""
    files: Tree = {}
    folders: dict[str, Tree] = {}
    for path, notes in tree.items():
        name, slash, rest = path.partition("/")
        if slash:
            folders.setdefault(name, {})[rest] = notes
        else:
            files[name] = notes
    return dict(sorted(files.items())), dict(sorted(folders.items()))


def _branches(tree: Tree, margin: str) -> Iterator[str]:
    files, folders = top_level(tree)
    for count, name in enumerate([*files, *folders], start=1):
        branch, stem = ("└── ", "    ") if count == len(files) + len(folders) else ("├── ", "│   ")
        if count <= len(files):
            yield margin + branch + format_entry(name, files[name])
        else:
            yield margin + branch + name
            yield from _branches(folders[name], margin + stem)
