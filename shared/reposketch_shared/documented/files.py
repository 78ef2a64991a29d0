"""The sketch of a file whose functions and classes the README describes."""

import ast
import re
import warnings
from collections.abc import Sequence

from reposketch_shared.code.formatting import formatted
from reposketch_shared.code.functions import parse, parses
from reposketch_shared.code.modules import Import, module_name
from reposketch_shared.documented.commands import CommandSketcher
from reposketch_shared.documented.docstrings import block, docstring, function, prose, shown
from reposketch_shared.readme.example import ExampleKind
from reposketch_shared.readme.sentences import Sentence, signature
from reposketch_shared.readme.symbols import Symbol
from reposketch_shared.readme.vocabulary import PATH_NAMES
from reposketch_shared.requirements import Requirements

MAX_EXAMPLES = 4
MAX_SESSION_STEPS = 12
MAX_SHARED_RULES = 2
UNKNOWN_TYPE = "object"
EVERY = re.compile(r"(?i)\b(methods?|numbered|todas?|todos|toutes|alle)\b")
NAMES_BY_TYPE = {str: "text", int: "number", float: "number"}


class DocumentedSketcher:
    def __init__(self, requirements: Requirements) -> None:
        self._facts = requirements.facts
        self._examples = requirements.examples
        self._statements = [step for step in self._examples if step.kind is ExampleKind.PYTHON]

    def describes(self, path: str) -> bool:
        """Not where it gives names that Python cannot take, such as `import(x)` or `f(x, x)`."""
        has_content = self._facts.symbols_in(path) or self._facts.command_at(path)
        is_laid_out = self._facts.lays_out_project and bool(has_content or path.endswith("__init__.py"))
        return is_laid_out and _compiles(self._source(path, ()))

    def file(self, path: str, imports: Sequence[Import]) -> str:
        return formatted(self._source(path, imports)).lstrip()

    def _source(self, path: str, imports: Sequence[Import]) -> str:
        computed = ["main"] if self._facts.command_at(path) else []
        symbols = [s for s in self._facts.symbols_in(path) if not s.owner and s.name not in computed]
        parts = [self.definition(symbol) for symbol in sorted(symbols, key=lambda s: (not s.base, s.place))]
        records = [part for part in parts if part.startswith("@dataclass")]
        has_factory = any("field(default_factory=" in record for record in records)
        standard = ["from dataclasses import dataclass" + ", field" * has_factory] * bool(records)
        if exported := [e.name for e in self._facts.exports if e.module == module_name(path)]:
            parts.insert(0, f"__all__ = {exported!r}\n")
        if command := self._facts.command_at(path):
            standard = ["import argparse", "import sys", *standard]
            parts += CommandSketcher(command, self._facts, self._examples).definitions()
        return "\n".join([*standard, "", *import_lines(imports), "", *parts])

    def definition(self, symbol: Symbol) -> str:
        if symbol.base:
            raisers = [
                s for s in self._facts.symbols if any(symbol.name in said.text for said in s.sentences)
            ]
            origin = f"Raised by {', '.join(f'`{s.name}`' for s in raisers)}." if raisers else ""
            return f"class {symbol.name}({symbol.base}):\n{block(docstring(origin))}"
        if symbol.is_class:
            return self._class(symbol)
        said = prose([*symbol.sentences, *self._shared_rules(symbol)], symbol.short_name)
        said = " ".join([said, *self._message_rule(said)])
        parameters = ", ".join(filter(None, ["self" * bool(symbol.owner), _parameters(symbol)]))
        documentation = docstring(said, self._calls_of(symbol))
        return "async " * symbol.is_async + function(
            symbol.short_name, parameters, documentation, symbol.returns
        )

    def _class(self, symbol: Symbol) -> str:
        methods = sorted((s for s in self._facts.symbols if s.owner == symbol.name), key=lambda s: s.place)
        members = [self.definition(method) for method in methods]
        documentation = docstring(prose(symbol.sentences, symbol.name), self._session_of(symbol))
        if fields := _fields(symbol):
            return f"@dataclass\nclass {symbol.name}:\n{block(documentation, *fields, *members)}"
        if not any(method.short_name == "__init__" for method in methods):
            attributes = ", ".join(f"`self.{name}`" for name in symbol.attributes)
            purpose = docstring(f"Set up {attributes or 'the state that the methods need'}.")
            members.insert(
                0, function("__init__", f"self, {_parameters(symbol)}".rstrip(", "), purpose, "None")
            )
        return f"class {symbol.name}:\n{block(documentation, *members)}"

    def _shared_rules(self, symbol: Symbol) -> list[Sentence]:
        """What is said elsewhere of a function: by its class, with its siblings, or in a definition."""
        names = re.findall(r"(?:^|, )(\w+)", _parameters(symbol))
        of_class = [s for owner in self._facts.symbols if owner.name == symbol.owner for s in owner.sentences]
        rules = [s for s in of_class if any(f"`{name}`" in s.text for name in names)]
        rules += [s for s in of_class if names and EVERY.search(s.text) and not s.spans]
        term = "|".join([symbol.short_name, *names])
        rules += [s for s in self._facts.general if re.match(rf"(?i)(\w+ )?({term})s? .*\d", s.text)]
        listed = rf"(Both )?(`\w+`(,| and|, and) )+`{symbol.short_name}`"
        rules += [s for other in self._facts.symbols for s in other.sentences if re.match(listed, s.text)]
        new = [rule for rule in dict.fromkeys(rules) if rule not in symbol.sentences]
        return [rule for rule in new if not any(map(signature, rule.spans))][:MAX_SHARED_RULES]

    def _message_rule(self, said: str) -> list[str]:
        """The message that a command shows is taken to be that of the first error that the README names."""
        errors = [symbol.name for symbol in self._facts.symbols if symbol.base]
        commands = (CommandSketcher(command, self._facts, self._examples) for command in self._facts.commands)
        messages = [message for command in commands for message in command.error_messages()]
        is_raised_here = errors and errors[0] in said
        return [f"The error's message is `{message}`." for message in messages[:1] if is_raised_here]

    def _calls_of(self, symbol: Symbol) -> list[str]:
        call = re.compile((r"\." if symbol.owner else r"\b") + rf"{symbol.short_name}\(")
        steps = [step for step in self._statements if call.search(step.source) and step.expected is not None]
        reads_file = re.search(PATH_NAMES, _parameters(symbol))
        inputs = [step for step in self._examples if step.kind is ExampleKind.FILE and reads_file]
        inputs = [step for step in inputs if not step.source.endswith(".py")]
        return [shown(step) for step in inputs[:1] + steps[:MAX_EXAMPLES]]

    def _session_of(self, symbol: Symbol) -> list[str]:
        made = [
            found[1] for s in self._statements if (found := re.match(rf"(\w+) = {symbol.name}\(", s.source))
        ]
        using = [
            step for step in self._statements if made and re.search(rf"\b{made[0]}(\.| = )", step.source)
        ]
        return [shown(step) for step in using[:MAX_SESSION_STEPS]]


def import_lines(imports: Sequence[Import]) -> list[str]:
    """One line a module. Of two imports of one name, each is known by its module's."""
    names = [imported.name for imported in imports]
    modules: dict[str, list[str]] = {}
    for imported in imports:
        alias = f" as {imported.name}_{imported.module.rpartition('.')[2]}" * (names.count(imported.name) > 1)
        modules.setdefault(imported.module, []).extend([imported.name + alias] if imported.name else [])
    lines = (
        f"from {m} import {', '.join(found)}" if found else f"import {m}" for m, found in modules.items()
    )
    return list(filter(parses, lines))  # A script such as `my-tool.py` cannot be imported.


def _compiles(source: str) -> bool:
    try:
        with warnings.catch_warnings(action="ignore"):
            compile(parse(source), "", "exec")
    except SyntaxError:
        return False
    return True


def _parameter_for(argument: ast.expr) -> str:
    match argument:
        case ast.Name(name):
            return name
        case ast.Constant(value) | ast.UnaryOp(operand=ast.Constant(value)):
            return NAMES_BY_TYPE.get(type(value), "value")
    return "items" if isinstance(argument, ast.List | ast.Tuple | ast.Dict | ast.Set) else "value"


def _parameters(symbol: Symbol) -> str:
    """As stated, or else wide enough for every call in the examples."""
    if symbol.parameters is not None or not symbol.calls:
        # A default that names a constant has no value here, so the body must supply one.
        return re.sub(r"(?<==)( ?)[A-Z][A-Z_\d]+(?=,|$)", r"\1None", symbol.parameters or "")
    counts = [len(call.args) for call in symbol.calls]
    longest = symbol.calls[counts.index(max(counts))].args
    kinds = [_parameter_for(argument) for argument in longest]
    names = [kind if kinds.count(kind) == 1 else f"{kind}_{i + 1}" for i, kind in enumerate(kinds)]
    optional = [*names[min(counts) :], *(k.arg for call in symbol.calls for k in call.keywords if k.arg)]
    required = dict.fromkeys(names[: min(counts)])
    return ", ".join(
        [*required, *(f"{name}=None" for name in dict.fromkeys(optional) if name not in required)]
    )


def _fields(symbol: Symbol) -> list[str]:
    """Of a class that the README calls a dataclass."""
    text = "".join(sentence.text.partition("dataclass")[2] for sentence in symbol.sentences)
    found = re.findall(r"(?<!default )`([a-z_]\w*)`(?: \(([^`)]*)`([^`]+)`\))?", text)
    fields = {name: _default(remark, value) for name, remark, value in found}
    declared = [f"{name}: {UNKNOWN_TYPE}" + f" = {value}" * bool(value) for name, value in fields.items()]
    return sorted(filter(parses, declared), key=lambda field: "=" in field)


def _default(remark: str, value: str) -> str:
    """A remark on a field may as well give its type or its unit, as in "(in `cents`)"."""
    if value.startswith(("[", "{")):
        return f"field(default_factory=lambda: {value})"
    is_name = re.match(r"(?!(True|False|None)$)[^\W\d]", value)
    return "" if is_name and "default" not in remark else value
