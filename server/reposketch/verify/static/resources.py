"""Files that the code reads and the project lacks."""

import ast
import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator

from reposketch.verify.report import Finding, Problem
from reposketch.verify.snapshot import Snapshot, is_test_code
from reposketch.verify.static.certainty import enclosing
from reposketch_shared.code.distributions import catches
from reposketch_shared.code.modules import module_name
from reposketch_shared.readme.document import Readme

OPENS = re.compile(r"(?:open|_text|_bytes)\s*\(")
LOOKS_FIRST = re.compile(r"exists\(|is_?file\(")
SAME_PLACE = {"Path", "str", "abspath", "realpath", "normpath", "join"}
# Stands for the project's folder, as opposed to wherever the user happens to be.
ROOT = "/project"


def missing_resources(snapshot: Snapshot, readme: Readme) -> Iterator[Finding]:
    uses = [
        (path, *use)
        for path, tree in snapshot.trees.items()
        if not is_test_code(path) and OPENS.search(snapshot.files[path])
        for use in _Places(path, tree, snapshot).uses()
    ]
    written = {place for _, _, place, is_read in uses if not is_read}
    for path, call, place, is_read in uses:
        name = place.removeprefix(f"{ROOT}/")
        if not is_read or place in written or name in snapshot.paths or name.startswith(("/", "..", "~")):
            continue
        # A file in the working folder that the README names is the user's to provide.
        is_input = name == place and any(name in block.text for block in readme.blocks)
        if not is_input and not _is_optional(path, call.lineno, snapshot):
            yield missing_file(path, call.lineno, name)


class _Places:
    """Works out the paths that one file spells out."""

    def __init__(self, path: str, tree: ast.Module, snapshot: Snapshot) -> None:
        self._path, self._modules = path, snapshot.modules
        self._nodes = list(ast.walk(tree))
        self._values = defaultdict[str, list[ast.expr | None]](list)
        assigned = {
            target: node.value
            for node in self._nodes
            if isinstance(node, ast.Assign | ast.AnnAssign)
            for target in (node.targets if isinstance(node, ast.Assign) else [node.target])
        }
        for node in self._nodes:
            match node:
                case ast.Name(name, ast.Store()):
                    self._values[name].append(assigned.get(node))
                case ast.arg(name):
                    self._values[name].append(None)

    def uses(self) -> Iterator[tuple[ast.Call, str, bool]]:
        """Each call that opens a known path, and whether it only reads."""
        for node in self._nodes:
            match node:
                case ast.Call(ast.Name("open"), [target, *rest]) | ast.Call(
                    ast.Attribute(target, "open"), rest
                ):
                    modes = [
                        *rest[:1],
                        *(keyword.value for keyword in node.keywords if keyword.arg == "mode"),
                    ]
                    is_read = all(re.fullmatch("'r[bt]?'", ast.unparse(mode)) for mode in modes)
                case ast.Call(
                    ast.Attribute(target, "read_text" | "read_bytes" | "write_text" | "write_bytes" as verb)
                ):
                    is_read = verb.startswith("read")
                case _:
                    continue
            if place := self._place(target):
                yield node, posixpath.normpath(place), is_read

    def _place(self, node: ast.expr | None, depth: int = 0) -> str | None:
        match node:
            case ast.Constant(str(text)):
                return text
            case ast.Name("__file__"):
                return f"{ROOT}/{self._path}"
            case ast.Name(name) if len(self._values[name]) == 1 and depth < 10:
                return self._place(self._values[name][0], depth + 1)
            case ast.BinOp(left, ast.Div(), right):
                return self._joined([left, right], depth)
            case ast.Attribute(inner, "parent") | ast.Call(
                ast.Attribute(attr="dirname") | ast.Name("dirname"), [inner]
            ):
                return self._joined([inner, ast.Constant("..")], depth)
            case ast.Call(ast.Attribute(inner, "with_name"), [name_node]):
                return self._joined([inner, ast.Constant(".."), name_node], depth)
            case ast.Call(ast.Name("files") | ast.Attribute(attr="files"), [package]):
                return self._package_folder(package)
            case ast.Call(ast.Attribute(inner, "resolve" | "absolute" | "joinpath"), parts):
                return self._joined([inner, *parts], depth)
            case ast.Call(ast.Name(callee) | ast.Attribute(attr=callee), [_, *_] as parts) if (
                callee in SAME_PLACE
            ):
                return self._joined(parts, depth)
        return None

    def _joined(self, nodes: list[ast.expr], depth: int) -> str | None:
        parts = [self._place(node, depth) for node in nodes]
        return posixpath.join(*filter(None, parts)) if all(parts) else None

    def _package_folder(self, package: ast.expr) -> str | None:
        is_own = ast.unparse(package) in ("__package__", "__name__")
        path = self._modules.get(module_name(self._path) if is_own else self._place(package) or "")
        return f"{ROOT}/{path}/.." if path else None


def _is_optional(path: str, line: int, snapshot: Snapshot) -> bool:
    around = list(enclosing(snapshot.trees[path], line))
    function = snapshot.function_at(path, line)
    is_caught = any(
        isinstance(node, ast.Try) and catches(node, "FileNotFoundError", "OSError", "IOError")
        for node in around
    )
    return is_caught or any(
        LOOKS_FIRST.search(ast.unparse(node)) for node in ([function.node] if function else around)
    )


def missing_file(path: str, line: int, name: str) -> Finding:
    return Finding(Problem.MISSING_RESOURCE, path, line, f"It reads {name}, which the project lacks", name)
