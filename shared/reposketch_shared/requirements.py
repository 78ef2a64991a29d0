"""Everything that a build takes from the README."""

import re
from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property

from reposketch_shared.readme.blocks import Kind
from reposketch_shared.readme.document import Readme, parse_readme
from reposketch_shared.readme.example import Example, ExampleKind
from reposketch_shared.readme.examples import find_examples
from reposketch_shared.readme.facts import Facts, find_facts


@dataclass(frozen=True)
class Requirements:
    readme: Readme
    facts: Facts
    examples: tuple[Example, ...]

    @cached_property
    def example_inputs(self) -> frozenset[str]:
        """Words that examples pass to the project, and that the prose never speaks of."""
        calls = [e for e in self.examples if e.kind is ExampleKind.COMMAND]
        # The first two arguments may be a file and a subcommand, which the output may well name.
        given = [word for call in calls for word in call.source.split()[5:]]
        python = (e.source for e in self.examples if e.kind is ExampleKind.PYTHON)
        given += [text for source in python for _, text in re.findall(r"""(["'])(.*?)\1(?!:)""", source)]
        prose = " ".join(block.text for block in self.readme.blocks if block.kind is not Kind.CODE)
        return frozenset(re.findall(r"\b[^\W\d]\w{2,}", " ".join(given))) - {*re.findall(r"\w+", prose)}

    @cached_property
    def _code(self) -> dict[str, str]:
        """The examples' text, by block."""
        sources = defaultdict[str, list[str]](list)
        for example in self.examples:
            sources[example.block].append(example.source)
        return {block: "\n".join(lines) for block, lines in sources.items()}

    def blocks_for(self, path: str, name: str = "") -> list[str]:
        """The ids of the blocks that describe a file, or one function in it."""
        name = name.partition("#")[0]
        symbols = [
            s for s in self.facts.symbols_in(path) if not name or s.name in (name, name.rpartition(".")[0])
        ]
        blocks = [sentence.block.id for symbol in symbols for sentence in symbol.sentences]
        calls = [f"{symbol.short_name}(" for symbol in symbols]
        blocks += [block for block, code in self._code.items() if any(call in code for call in calls)]
        if command := self.facts.command_at(path):
            blocks += [
                block.id for block in (*command.blocks, *(s.block for s in self.facts.commands[command]))
            ]
        return sorted(set(blocks))


def read_requirements(
    text: str, path: str = "README.md", *, keep_minor: bool = True, restored: Collection[str] = ()
) -> Requirements:
    readme = parse_readme(text, path, keep_minor=keep_minor, restored=restored)
    facts = find_facts(readme)
    examples = find_examples(readme, facts.programs, {symbol.name for symbol in facts.symbols})
    return Requirements(readme, facts, tuple(examples))
