"""Which of a model's words end up in the project."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence

from reposketch_shared.code.functions import functions
from support.watching import Exchange


def kept_lines(exchanges: Iterable[Exchange], files: Mapping[str, str]) -> Iterator[str]:
    """The lines of the replies that stand, layout aside, in the body or the file that was asked for."""
    left: dict[tuple[str, tuple[str, ...]], str] = {}
    for exchange in exchanges:
        path, names = unit = exchange.request.path, exchange.request.names
        left.setdefault(unit, _words(_bodies(files[path], names) if names else files.get(path, "")))
        for line in exchange.reply.text.split("\n"):
            if (words := _words(line)) and words in left[unit]:
                left[unit] = left[unit].replace(words, "\n", 1)
                yield f"\n{line}"


def _bodies(source: str, names: Sequence[str]) -> str:
    found = [
        function for name, function in functions(source).items() if name in names and not function.is_stub
    ]
    lines = source.split("\n")
    return "\n".join(line for f in found for line in lines[f.statements[0].lineno - 1 : f.last_line])


def _words(code: str) -> str:
    return "".join(re.findall(r"\w+", code))
