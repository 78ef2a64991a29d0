"""A stand-in for tests and benchmarks only: it answers every request from an existing repository.

Like an engine, it holds to its window and to the cap on a reply. Its cache is one slot of llama.cpp's, which
holds only the last prompt with its reply.
"""

import ast
from collections.abc import Collection, Mapping
from pathlib import Path

from reposketch.engines.model import Abilities, Listener, Reply, Usage
from reposketch_shared.code.functions import functions, parses
from reposketch_shared.code.sketches import DELIBERATE, with_placeholders
from reposketch_shared.code.splice import under_header
from reposketch_shared.conversation import Request, Task
from reposketch_shared.diffs import shared_start
from reposketch_shared.errors import ModelUnusable
from reposketch_shared.nested import format_nested
from reposketch_shared.prompts.instructions import GO_ON, NESTED
from reposketch_shared.readme.blocks import fenced
from reposketch_shared.replies import fenced_texts
from reposketch_shared.tree import format_tree, project_imports

PREFIX = "replay:"
CHARACTERS_PER_TOKEN = 4
CONTEXT_TOKENS = 200_000


class ReplayModel:
    def __init__(
        self,
        repository: Path | Mapping[str, str],
        context_tokens: int | None = None,
        concurrency: int | None = None,
    ) -> None:
        """`repository` is a folder, or the text of each file by path."""
        self.name = f"{PREFIX}{repository if isinstance(repository, Path) else 'memory'}"
        self.abilities = Abilities(context_tokens or CONTEXT_TOKENS, concurrency=concurrency or 1)
        self._files = _text_files(repository) if isinstance(repository, Path) else dict(repository)
        self._slot = ""

    async def count_tokens(self, text: str) -> int:
        return len(text) // CHARACTERS_PER_TOKEN

    async def complete(self, request: Request, listener: Listener | None = None) -> Reply:
        prompt = as_read(request)
        room = self.abilities.context_tokens - await self.count_tokens(prompt)
        if room <= 0:
            raise ModelUnusable("The prompt is longer than the replay model's window.")
        whole = self.answer(request)
        text = whole[: min(room, request.max_tokens) * CHARACTERS_PER_TOKEN]
        cached, self._slot = prompt[: shared_start(prompt, self._slot)], prompt + text
        counts = [await self.count_tokens(part) for part in (prompt, cached, text)]
        if listener:
            listener(text)
        return Reply(text, complete=text == whole, usage=Usage(1, *counts))

    def answer(self, request: Request) -> str:
        text = self._files.get(request.path, "")
        match request.task:
            case Task.TREE:
                draw = format_nested if NESTED in as_read(request) else format_tree
                tree = {path: project_imports(self._files, path) for path in self._files}
                return fenced(_rest(draw(tree), request))
            case Task.REPOSITORY:
                return "\n\n".join(f"{path}\n{fenced(text)}" for path, text in self._files.items())
            case Task.SKETCH:
                return fenced(_rest(reference_sketch(text), request), "python")
            case Task.BODIES | Task.REPAIR if request.names and _needs_a_selection(text, request):
                return fenced(_rest(_only(text, request.names), request), "python")
            case _:
                return fenced(text)


def as_read(request: Request) -> str:
    """With a mark where a chat template ends each message, since no cache reaches past a difference there."""
    return "".join(f"{message.content}\n\f" for message in request.messages) + request.prefix


def _needs_a_selection(source: str, request: Request) -> bool:
    is_long = len(fenced(source)) > request.max_tokens * CHARACTERS_PER_TOKEN
    return parses(source) and (is_long or GO_ON in as_read(request))


def _only(source: str, names: Collection[str]) -> str:
    """The named functions with their namesakes, each inside its classes."""
    wanted, parts = {name.partition("#")[0] for name in names}, []
    for name, function in functions(source).items():
        if name.partition("#")[0] in wanted:
            code = ast.unparse(function.node)
            for owner in reversed(name.split(".")[:-1]):
                code = under_header(f"class {owner}:", code)
            parts.append(code.rstrip())
    return "\n\n".join(parts)


def _rest(code: str, request: Request) -> str:
    """What follows the lines that a request for the next part quotes."""
    _, is_continued, quote = as_read(request).partition(GO_ON)
    return code.partition(fenced_texts(quote)[0])[2] if is_continued else code


def _text_files(folder: Path) -> dict[str, str]:
    if not folder.is_dir():
        raise ModelUnusable(f"There is no repository to replay at {folder}: check the path.")
    files = [file for file in sorted(folder.rglob("*")) if file.is_file() and "__pycache__" not in file.parts]
    texts = {file.relative_to(folder).as_posix(): file.read_text("utf-8", "replace") for file in files}
    return {path: text for path, text in texts.items() if "\0" not in text and not path.startswith(".")}


def reference_sketch(source: str) -> str:
    if not parses(source):
        return source
    found = functions(source).values()
    if working := [function.name for function in found if not function.is_stub]:
        return with_placeholders(source, working)
    lines = source.split("\n")
    for function in found:
        lines[function.last_line - 1] += f"  # {DELIBERATE}"
    return "\n".join(lines)
