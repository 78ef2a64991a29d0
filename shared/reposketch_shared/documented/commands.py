"""The sketch of a command: argument parsing is computed, and each action is a function to fill."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from reposketch_shared.documented.command_line import Call, arguments_of, command_line, identifier, type_of
from reposketch_shared.documented.docstrings import block, docstring, function, prose, shown
from reposketch_shared.readme.example import Example, ExampleKind
from reposketch_shared.readme.facts import Facts
from reposketch_shared.readme.programs import Command
from reposketch_shared.readme.sentences import SPAN, Sentence
from reposketch_shared.readme.vocabulary import PATH_NAMES, STATUS, STDERR

MAIN_GUARD = 'if __name__ == "__main__":\n    sys.exit(main())\n'
FILE_NAME = re.compile(r"[\w./-]+\.[a-z]{2,5}")


@dataclass(frozen=True)
class Parameter:
    name: str
    type: str
    option: str = ""
    default: str = ""
    takes_many: bool = False

    def __str__(self) -> str:
        annotation = f"list[{self.type}]" if self.takes_many else self.type
        annotation += " | None" * (self.default == "None")
        return f"{self.name}: {annotation}" + (f" = {self.default}" if self.default else "")

    def declaration(self, parser: str) -> str:
        settings = [repr(self.option), f"dest={self.name!r}"] if self.option else [repr(self.name)]
        if self.type == "bool":
            settings.append('action="store_true"')
        else:
            settings += [f"type={self.type}"] * (self.type != "str")
            settings += (
                ['nargs="+"'] if self.takes_many else ['nargs="?"'] * bool(self.default and not self.option)
            )
            settings += [f"default={self.default}"] * (self.default not in ("", "None"))
        return f"{parser}.add_argument({', '.join(settings)})"


class CommandSketcher:
    def __init__(self, command: Command, facts: Facts, examples: Sequence[Example]) -> None:
        blocks = {block.id for block in command.blocks}
        self._steps = [step for step in examples if step.block in blocks]
        self._facts = facts
        self._sentences = facts.commands[command]
        calls = [
            step
            for step in self._steps
            if step.kind is ExampleKind.COMMAND
            and {"-h", "--help", "--version"}.isdisjoint(arguments_of(step.source))
        ]
        self._line = command_line(calls, prose(self._sentences))
        self._failed = [call for call in self._line.calls if call.example.exit_status != 0]

    def definitions(self) -> list[str]:
        actions = self._line.actions or [""]
        return [*map(self._action, actions), self._main(actions), MAIN_GUARD]

    def _action(self, action: str) -> str:
        parameters = self._parameters(action)
        calls = [call for call in self._calls(action) if call.example.exit_status == 0]
        files = [shown(step) for step in self._steps if step.kind is ExampleKind.FILE][:1]
        examples = [
            shown(call.example, f"{self._name(action)}({_arguments(call, parameters)})") for call in calls
        ]
        said = [s for s in self._sentences if not _is_about_errors(s) and self._concerns(s, action)]
        documentation = docstring(prose(said) or "Print the result.", files + examples)
        return function(self._name(action), ", ".join(map(str, parameters)), documentation, "None")

    def _name(self, action: str) -> str:
        """It must not hide a function that the README describes."""
        name = f"run_{action.replace('-', '_')}" if action else "run"
        return name + "_command" * any(symbol.name == name for symbol in self._facts.symbols)

    def _concerns(self, sentence: Sentence, action: str) -> bool:
        named = {span.partition(" ")[0] for span in sentence.spans} & {*self._line.actions}
        return action in named or not named

    def _calls(self, action: str) -> list[Call]:
        return [call for call in self._line.calls if call.action == action]

    def _parameters(self, action: str) -> list[Parameter]:
        calls = self._calls(action)
        counts = [len(call.values) for call in calls] or [0]
        takes_many = self._line.takes_many and max(counts) > 0
        length = 1 if takes_many else max(counts)
        columns = [
            [call.values[index] for call in calls if index < len(call.values)] for index in range(length)
        ]
        paths = [index for index, values in enumerate(columns) if all(map(FILE_NAME.fullmatch, values))]
        paths = [] if takes_many else paths
        borrowed = self._documented_parameters(action, length - len(paths))
        names, parameters = iter(borrowed), []
        for index, values in enumerate(columns):
            name = "path" + "_2" * paths.index(index) if index in paths else next(names, f"value_{index + 1}")
            default = "None" if index >= min(counts) else ""
            parameters.append(Parameter(name + "s" * takes_many, type_of(values), "", default, takes_many))
        for option in (self._option(option, calls, borrowed) for option in self._line.options):
            name = option.name
            while name in ("run", *(parameter.name for parameter in parameters)):
                name += "_"
            parameters.append(replace(option, name=name))
        return parameters

    def _option(self, option: str, calls: list[Call], borrowed: dict[str, str]) -> Parameter:
        name = next((known for known in borrowed if known.startswith(option.strip("-"))), identifier(option))
        # It would hide a module or a function that the body may need.
        name += "_" * (name in {"json", "csv", "format", *(s.name for s in self._facts.symbols)})
        if not self._line.options[option]:
            return Parameter(name, "bool", option, "False")
        kind = type_of([call.options[option] for call in calls if option in call.options])
        return Parameter(name, kind, option, borrowed.get(name) or "None")

    def _documented_parameters(self, action: str, count: int) -> dict[str, str]:
        """Names and defaults, from the function named like the action, or one that takes as many values."""
        found: list[tuple[bool, bool, int, dict[str, str]]] = []
        for symbol in self._facts.symbols:
            stated = dict(
                re.findall(r"(?:^|, )(\w+)(?:: [^,=]+)?(?: ?= ?(-?[\w.]+|'[^']*'))?", symbol.parameters or "")
            )
            is_namesake = action in symbol.short_name.split("_")
            required = sum(not default for default in stated.values())
            has_option = any(name.startswith(o.strip("-")) for name in stated for o in self._line.options)
            if not re.search(PATH_NAMES, " ".join(stated)) and (
                is_namesake
                or (required == count and not symbol.owner and not symbol.is_class)
                or (required == count and not action)
            ):
                found.append((is_namesake, has_option, len(found), stated))
        return max(found)[3] if found else {}

    def _main(self, actions: list[str]) -> str:
        shared = self._parameters(actions[0])[: self._line.values_before_action]
        lines = [
            "parser = argparse.ArgumentParser()",
            *(parameter.declaration("parser") for parameter in shared),
        ]
        if actions != [""]:
            lines.append("commands = parser.add_subparsers(required=True)")
        for action in actions:
            parser = "command" if action else "parser"
            lines += [f"command = commands.add_parser({action!r})"] * bool(action)
            lines += [parameter.declaration(parser) for parameter in self._parameters(action)[len(shared) :]]
            lines += [f"command.set_defaults(run={self._name(action)})"] * bool(action)
        lines.append("arguments = vars(parser.parse_args(argv))")
        call = 'arguments.pop("run")(**arguments)' if actions != [""] else f"{self._name('')}(**arguments)"
        body = block(*lines, self._guarded(call), "return 0")
        return f"def main(argv: list[str] | None = None) -> int:\n{body}"

    def _guarded(self, call: str) -> str:
        """The project's own errors end the command with a message, not a traceback."""
        errors = [symbol.name for symbol in self._facts.symbols if symbol.base]
        rules = prose(filter(_is_about_errors, self._sentences))
        if not (errors or rules or self._failed):
            return call
        stated = STATUS.search(rules)
        said = " ".join(sentence.text for symbol in self._facts.symbols for sentence in symbol.sentences)
        caught = errors + ["ValueError"] * (not errors or "ValueError" in said) + ["OSError"]
        handler = block(
            f"print({self._message(rules)}, file=sys.stderr)", f"return {stated[1] if stated else 1}"
        )
        return f"try:\n{block(call)}except ({', '.join(caught)}) as error:\n{handler}".rstrip()

    def _message(self, rules: str) -> str:
        """What is printed for an error: the README's own opening words, and then the exception's."""
        messages = [*(call.example.expected or "" for call in self._failed), *SPAN.findall(rules)]
        openings = [found[0] for message in messages if (found := re.match(r"[\w ]+:", message))]
        if openings:
            return f"{openings[0]!r}, error"
        fixed = [
            span
            for span in SPAN.findall(rules)
            if re.fullmatch(r"[^\W\d_]+( [^\W\d_]+)+", span) and span.islower()
        ]
        return repr(fixed[0]) if fixed and not self._failed else "error"

    def error_messages(self) -> list[str]:
        """What the project's exceptions must say, with a parameter's name in braces for its value."""
        rules = prose(filter(_is_about_errors, self._sentences))
        stated = [
            re.sub(r"\b[A-Z]{2,}\b", lambda name: f"{{{name[0].lower()}}}", s)
            for s in SPAN.findall(rules)
            if ": " in s
        ]
        shown = [self._generalised(call) for call in self._failed] or stated
        return [text for message in shown if (text := re.sub(r"^[\w ]+:", "", message).strip())]

    def _generalised(self, call: Call) -> str:
        message = call.example.expected or ""
        for value, parameter in zip(call.values, self._parameters(call.action), strict=False):
            message = re.sub(rf"(?<![\w{{]){re.escape(value)}(?!\w)", f"{{{parameter.name}}}", message)
        return message


def _is_about_errors(sentence: Sentence) -> bool:
    return bool(STDERR.search(sentence.text) or STATUS.search(sentence.text))


def _arguments(call: Call, parameters: list[Parameter]) -> str:
    def literal(value: str | None, parameter: Parameter) -> str:
        return "True" if value is None else repr(value) if parameter.type == "str" else value

    values = [
        literal(value, parameters[min(index, len(parameters) - 1)]) for index, value in enumerate(call.values)
    ]
    if any(parameter.takes_many for parameter in parameters):
        values = [f"[{', '.join(values)}]"]
    named = [f"{p.name}={literal(call.options[p.option], p)}" for p in parameters if p.option in call.options]
    return ", ".join(values + named)
