"""What the README says the code has, and the code lacks."""

import ast
import re
import sys
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import lru_cache

from reposketch_shared.code.calls import file_imports
from reposketch_shared.code.distributions import DISTRIBUTIONS, canonical, third_party_modules
from reposketch_shared.code.functions import CACHED_FILES, parse, parses
from reposketch_shared.code.modules import imported_path, is_python, module_paths
from reposketch_shared.code.names import bound_by, defined_in, variables_in
from reposketch_shared.readme.blocks import Kind
from reposketch_shared.readme.naming import needed_packages
from reposketch_shared.readme.sentences import SPAN
from reposketch_shared.readme.symbols import Symbol
from reposketch_shared.requirements import Requirements

COMMON_LIBRARIES = ("requests", "httpx", "numpy", "pandas", "matplotlib", "sqlalchemy", "rich", "pydantic")
FRAMEWORKS = ("flask", "django", "fastapi", "pygame", "streamlit", "tkinter", "click", "typer", "textual")
BUILT_ON = (
    r"(?i)\b(?:built|implemented|written|made|developed) (?:with|using|on|in) (?:`?\w+`?,? ){{0,3}}?`?{0}\b"
    r"|\ban? {0} app"
)
INTRODUCTION_BLOCKS = 12
TOOLS = ("python", "pip", "pytest", "uv", "make", "git", "cd", "flask", "docker")
CONTAINERS = {"dict", "list", "set", "str", "tuple"}
PLAIN_BASES = {"ABC", "Enum", "Generic", "NamedTuple", "Protocol"}
ABOUT_COMMANDS = re.compile(r"(?i)\b(sub-?)?commands\b")


@dataclass(frozen=True)
class BrokenPromise:
    path: str
    name: str
    message: str
    symbol: Symbol | None = None


def broken_promises(requirements: Requirements, files: Mapping[str, str]) -> Iterator[BrokenPromise]:
    code = {path: text for path, text in files.items() if is_python(path) and not path.startswith("tests/")}
    if code and all(map(parses, code.values())):
        yield from _missing_symbols(requirements, code)
        yield from _missing_commands(requirements, code)
        yield from _missing_framework(requirements, code)


def declared_packages(requirements: Requirements) -> list[str]:
    """What the README says to install, or that the project is built on."""
    programs = requirements.facts.programs
    frameworks = [name for name in _frameworks(requirements) if name not in programs]
    wanted = dict.fromkeys(map(canonical, needed_packages(requirements.readme, programs) + frameworks))
    return [name for name in wanted if name not in sys.stdlib_module_names]


def named_libraries(requirements: Requirements) -> list[str]:
    """The modules of the packages that the README declares, imports, or quotes by a well-known name."""
    text = "\n".join(block.text for block in requirements.readme.blocks)
    declared = [name.replace("-", "_") for name in declared_packages(requirements)]
    imported = re.findall(r"(?m)^(?:>>> )?(?:from|import) (\w+)", text)
    quoted = {canonical(word) for word in re.findall(r"[\w.-]*\w", text)}
    known = [module for module, name in DISTRIBUTIONS.items() if canonical(name) in quoted]
    common = [name for name in (*FRAMEWORKS, *COMMON_LIBRARIES) if f"`{name}`" in text.lower()]
    return sorted({*declared, *imported, *known, *common} - {*requirements.facts.packages})


def _frameworks(requirements: Requirements) -> list[str]:
    introduction = requirements.readme.blocks[:INTRODUCTION_BLOCKS]
    prose = " ".join(block.text for block in introduction if block.kind is not Kind.CODE)
    named = [name for name in FRAMEWORKS if re.search(BUILT_ON.format(name), prose)]
    return [name for name in named if name != canonical(requirements.readme.title)]


def _missing_symbols(requirements: Requirements, code: dict[str, str]) -> Iterator[BrokenPromise]:
    """A name that exists anywhere is let pass: the README may have been misread about its place."""
    modules = module_paths(code)
    public = [symbol for symbol in requirements.facts.symbols if not re.match(r"_[^_]", symbol.short_name)]
    at_the_top = {name for source in code.values() for name in defined_in(source)}
    missing = [s for s in public if s.module in modules and s.short_name not in at_the_top]
    for source in code.values():
        missing = [s for s in missing if s.short_name not in source or s.short_name not in _names(source)]
    for symbol in missing:
        is_described = symbol.parameters is not None or symbol.calls or symbol.base
        if is_described and not _may_come_from_outside(symbol, code):
            message = f"The README describes `{symbol.name}`, which the code lacks"
            yield BrokenPromise(modules[symbol.module], symbol.name, message, symbol)


def _may_come_from_outside(symbol: Symbol, code: dict[str, str]) -> bool:
    """Through a star import or a class from a library, whose names cannot be seen here."""
    modules = module_paths(code)
    path = modules[symbol.module]
    foreign = {i.name for i in file_imports(code[path], path) if imported_path(i, modules) is None}
    if not symbol.owner:
        return "*" in foreign
    classes = [s for s in parse(code[path]).body if isinstance(s, ast.ClassDef) and s.name == symbol.owner]
    bases = {name for owner in classes for base in owner.bases for name in variables_in(base)}
    return symbol.owner in foreign or bool(bases & (foreign | CONTAINERS) - PLAIN_BASES)


@lru_cache(maxsize=CACHED_FILES)
def _names(source: str) -> set[str]:
    nodes = list(ast.walk(parse(source)))
    defined = {name for node in nodes if isinstance(node, ast.stmt) for name in bound_by(node)}
    quoted = {node.value for node in nodes if isinstance(node, ast.Constant) and isinstance(node.value, str)}
    attributes = {
        node.attr for node in nodes if isinstance(node, ast.Attribute) and isinstance(node.ctx, ast.Store)
    }
    return defined | quoted | attributes


def _missing_commands(requirements: Requirements, code: dict[str, str]) -> Iterator[BrokenPromise]:
    """Commands that a list or a table names. Those in examples are run."""
    program = next((command.path for command in requirements.facts.commands if command.path in code), None)
    if program is None:
        return
    names = " ".join(name for source in code.values() for name in _names(source))
    words = set(re.findall(r"[^\W_]+", names))
    for name in _listed_commands(requirements):
        if not words.issuperset(name.split("-")):
            yield BrokenPromise(program, name, f"The README lists the command `{name}`, which the code lacks")


def _listed_commands(requirements: Requirements) -> Iterator[str]:
    for block in requirements.readme.blocks:
        is_listed = block.kind in (Kind.ITEM, Kind.ROW) and any(
            map(ABOUT_COMMANDS.search, block.section[-1:])
        )
        if is_listed and (span := SPAN.match(block.text)):
            call = re.sub(r"^python3? (-m )?\S+ ", "", span[1]).split()
            name = next((word for word in call if word not in requirements.facts.programs), "")
            if re.fullmatch(r"[a-z][a-z-]+", name) and name not in TOOLS:
                yield name


def _missing_framework(requirements: Requirements, code: dict[str, str]) -> Iterator[BrokenPromise]:
    for framework in _frameworks(requirements):
        imported = re.compile(rf"^\s*(import|from) {framework}", re.MULTILINE)
        if not any(map(imported.search, code.values())):
            path = max(code, key=lambda path: (len(third_party_modules({path: code[path]})), len(code[path])))
            yield BrokenPromise(
                path, framework, f"The README says that it uses {framework}, and the code does not"
            )
