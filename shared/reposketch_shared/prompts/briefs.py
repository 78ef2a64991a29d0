"""One function as a small exercise: the form of request that small chat models were trained on."""

import ast
import copy
import textwrap
from collections.abc import Callable, Mapping, Sequence
from itertools import groupby
from weakref import WeakKeyDictionary

from cachetools import cached

from reposketch_shared.code.calls import Neighbours
from reposketch_shared.code.functions import Function, FunctionId, FunctionNode, functions, parse
from reposketch_shared.code.sketches import CONSTRUCTORS
from reposketch_shared.code.syntax import copied
from reposketch_shared.prompts.continuation import Opening
from reposketch_shared.prompts.sections import Rank, Section, paragraph
from reposketch_shared.readme.blocks import fenced
from reposketch_shared.repair.wiring import is_action
from reposketch_shared.repair.wording import Wording, wording_of


def _remembered(text_of: Callable[[Function], str]) -> Callable[[Function], str]:
    """For as long as its syntax tree lives. Each brief shows the same neighbours again."""
    return cached(WeakKeyDictionary[ast.AST, str](), key=lambda function: function.node)(text_of)


def brief(files: Mapping[str, str], target: FunctionId) -> tuple[list[Section], Opening]:
    function = functions(files[target.path])[target.name]
    wording = wording_of(function.docstring)
    sections = []
    if helpers := _listing(helpers_of(files, target), _records(files, target.path)):
        sections.append(paragraph(f"These exist already:\n{fenced(helpers, 'python')}", Rank.NEEDED))
    if function.parent:
        sections.append(paragraph(_about_class(function, files[target.path]), Rank.USEFUL))
    kind = "the method" if function.parent else "a Python function"
    sections.append(paragraph(f"Write {kind} `{_call(function)}`. {wording.prose}"))
    if wording.examples:
        sections.append(paragraph(f"Examples:\n{wording.examples}", Rank.NEEDED))
    return sections, _opening(files[target.path], function)


def with_readme_words(source: str, name: str, documented: str) -> str:
    """An exercise shows only the docstring, so one that has nothing of the README's gets that added.

    `documented` is the sketch that the README gives. The result is for prompts only.
    """
    function, stated = functions(source)[name], functions(documented).get(name)
    own, said = wording_of(function.docstring), wording_of(stated.docstring if stated else "")
    if any(text in " ".join(function.docstring.split()) for text in _passages(said) or [""]):
        return source
    module = ast.parse(source)
    text = "\n".join(filter(None, [f"{own.prose} {said.prose}\n", own.examples, said.examples]))
    for node in ast.walk(module):
        if isinstance(node, FunctionNode) and node.lineno == function.node.lineno:
            node.body[0] = ast.Expr(ast.Constant(text))
    return ast.unparse(module)


def _passages(wording: Wording) -> list[str]:
    return [text for text in [*wording.sentences, " ".join(wording.examples.split())] if text]


@_remembered
def _call(function: Function) -> str:
    arguments = copied(function.node.args)
    for argument in ast.walk(arguments):
        if isinstance(argument, ast.arg):
            argument.annotation = None
    return f"{function.node.name}({ast.unparse(arguments)})"


def _header(function: Function) -> str:
    decorators = "".join(f"@{ast.unparse(decorator)}\n" for decorator in function.node.decorator_list)
    return f"{decorators}{'async ' * isinstance(function.node, ast.AsyncFunctionDef)}def {_call(function)}:"


@_remembered
def _code(function: Function) -> str:
    return (
        _header(function) + "\n" + textwrap.indent("\n".join(map(ast.unparse, function.statements)), "    ")
    )


@_remembered
def _described(function: Function) -> str:
    """Without its rules on errors, which a small model would copy into the function that it is writing."""
    if function.node.name in CONSTRUCTORS and not function.is_stub:
        return _code(function)
    wording = wording_of(function.docstring)
    said = [sentence for sentence in wording.sentences if not wording_of(sentence).exceptions][:2]
    example = (
        wording.examples.split("\n")[:2] if wording.examples.startswith(">>>") and not function.parent else []
    )
    text = "\n".join(filter(None, [" ".join(said), *example]))
    return _header(function) + (textwrap.indent(f'\n"""{text}"""', "    ") if text else " ...")


@cached(WeakKeyDictionary[ast.AST, str](), key=lambda node: node)
def _class_head(node: ast.ClassDef) -> str:
    fields = [member for member in node.body if isinstance(member, ast.Assign | ast.AnnAssign)]
    return ast.unparse(copy.replace(node, body=[*fields]))


def helpers_of(files: Mapping[str, str], target: FunctionId) -> list[Function]:
    """What is imported or stands above it. If the docstring names some functions, it means no others."""
    visible = Neighbours(files).visible(target.path)
    function = visible[target]
    above = [f for key, f in visible.items() if key.path != target.path or f.last_line < function.first_line]
    others = [f for f in above if not is_action(f) and not (f.parent and f.parent is function.parent)]
    wording = wording_of(function.docstring)
    named = [f for f in others if not f.parent and wording.names(f.name)]
    return [f for f in others if f.parent or f in named] if named and not is_action(function) else others


def _listing(helpers: Sequence[Function], sources: Sequence[str]) -> str:
    """Also the file's classes that have no methods, such as its records."""
    parts = [
        _class_head(node)
        for source in sources
        for node in parse(source).body
        if isinstance(node, ast.ClassDef) and node.decorator_list
    ]
    for parent, group in groupby(helpers, key=lambda helper: helper.parent):
        described = [_described(helper) for helper in group]
        parts += (
            [f"{_class_head(parent)}\n" + textwrap.indent("\n".join(described), "    ")]
            if parent
            else described
        )
    return "\n\n".join(dict.fromkeys(parts))


def _records(files: Mapping[str, str], path: str) -> list[str]:
    """The files that it imports, and its own."""
    return [files[other] for other in [*Neighbours(files).imported(path), path]]


def _about_class(function: Function, source: str) -> str:
    """The finished methods come before the request, so that the prompt only grows, and stays cached."""
    assert function.parent
    wording = wording_of(ast.get_docstring(function.parent) or "")
    lines = [
        f"We are writing the Python class `{function.parent.name}`. {wording.prose}".strip(),
        wording.examples,
    ]
    others = [
        f for f in functions(source).values() if f.parent is function.parent and f.name != function.name
    ]
    if function.node.name in CONSTRUCTORS:
        lines += [f"- `{_call(method)}`: {wording_of(method.docstring).sentences[0]}" for method in others]
    elif finished := [_code(f) for f in others if not f.is_stub and f.first_line < function.first_line]:
        members = textwrap.indent("\n\n".join(finished), "    ")
        lines += ["So far:", fenced(f"{_class_head(function.parent)}\n{members}", "python")]
    return "\n".join(filter(None, lines))


def _opening(source: str, function: Function) -> Opening:
    """A method follows its constructor, so that it uses that state."""
    if not function.parent:
        return Opening("", _header(function), "    ")
    others = [
        f for f in functions(source).values() if f.parent is function.parent and f.name != function.name
    ]
    shown = [_code(f) for f in others if f.node.name in CONSTRUCTORS and not f.is_stub]
    context = "".join(textwrap.indent(code, "    ") + "\n\n" for code in shown)
    return Opening(
        f"{_class_head(function.parent)}\n{context}", textwrap.indent(_header(function), "    "), " " * 8
    )
