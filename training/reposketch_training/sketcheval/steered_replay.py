"""The replay model under steering, for tests and benchmarks only. It shows what the grammars can express."""

import ast
import textwrap
from dataclasses import replace
from pathlib import Path

from llguidance import LLMatcher, LLTokenizer, grammar_from

from reposketch.engines.model import Listener, Reply
from reposketch.engines.replay import ReplayModel, reference_sketch
from reposketch_shared.code.formatting import formatted
from reposketch_shared.code.functions import functions, parses
from reposketch_shared.code.modules import is_python
from reposketch_shared.code.sketches import outline
from reposketch_shared.conversation import Request, Task
from reposketch_shared.errors import ModelUnusable

BYTES = LLTokenizer("byte")


class SteeredReplay(ReplayModel):
    """Its reply is cut off where the repository's text would leave the grammar."""

    def __init__(self, repository: Path | dict[str, str], context_tokens: int | None = None) -> None:
        super().__init__(repository, context_tokens)
        # A grammar asks for four spaces an indent.
        self._files |= {path: formatted(text) for path, text in self._files.items() if is_python(path)}
        self.abilities = replace(self.abilities, steered=True)

    async def complete(self, request: Request, listener: Listener | None = None) -> Reply:
        reply = await super().complete(request, listener)
        if not request.grammar:
            return reply
        matcher = LLMatcher(BYTES, grammar_from("gbnf", request.grammar), log_level=0)
        if matcher.is_error():
            raise ModelUnusable(f"The replay model cannot read a grammar: {matcher.get_error()}")
        wanted = reply.text.encode()
        admitted = wanted[: matcher.try_consume_tokens(list(wanted))]
        is_whole = reply.complete and admitted == wanted and matcher.is_accepting()
        return replace(reply, text=admitted.decode(errors="ignore"), complete=is_whole)

    def answer(self, request: Request) -> str:
        if not request.prefix:
            return super().answer(request)
        source = self._files.get(request.path, "")
        if request.task is Task.TREE:
            lines = list(self._files)
        elif request.names and parses(source) and (function := functions(source).get(request.names[0])):
            # Printed from the syntax tree, since the grammar allows no comments.
            body = "\n".join(map(ast.unparse, function.statements))
            return f"\n{textwrap.indent(body, ' ' * (function.node.col_offset + 4))}\n```"
        elif request.task is Task.SKETCH and parses(source):
            lines = outline(reference_sketch(source)).splitlines()
        else:
            lines = source.splitlines()
        given = set(filter(None, request.prefix.splitlines()))
        return "".join(f"{line}\n" for line in lines if line not in given) + "```"
