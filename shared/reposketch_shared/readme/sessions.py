"""The statements of a `>>>` session, as people write them rather than as doctest wants them."""

import doctest
import re
from collections.abc import Iterator
from contextlib import suppress

from reposketch_shared.code.functions import parses

DOCSTRING_END = re.compile(r"""(?m)^ *(?:"{3}|'{3})$""")
TIGHT_PROMPT = re.compile(r"(?m)^( *>>>)(?=[A-Za-z_][\w.]*[ (])")
PROMPT_IN_A_BODY = re.compile(r"(?m)(?<=\n)( *)>>>(?= {3,}\S)")
IPYTHON = re.compile(r"(?m)^In \[\d+\]: ")
IPYTHON_PROMPTS = {IPYTHON.pattern: ">>> ", r"^ +\.\.\.: ?": "... ", r"^Out\[\d+\]: ": ""}
UNPROMPTED = re.compile(r"(?m)^>>>\n((?:@|def |class )(?:(?!>>>).*\n)*)")
"""Definitions under an empty prompt."""
MOST_CONTINUED_LINES = 30
"""Each one costs another try at parsing."""


def session_parts(text: str) -> Iterator[doctest.Example]:
    """Read one by one, since doctest gives up on a whole session for one fault."""
    for prompt_of_ipython, plain in IPYTHON_PROMPTS.items() if IPYTHON.search(text) else ():
        text = re.sub(prompt_of_ipython, plain, text, flags=re.MULTILINE)
    tidy = PROMPT_IN_A_BODY.sub(r"\1...", TIGHT_PROMPT.sub(r"\1 ", text.expandtabs()))
    tidy = UNPROMPTED.sub(_prompted, tidy)
    line = 0
    for passage in re.split(r"(?m)^(?= *>>> )", tidy):
        if prompt := re.match(r"( *)>>> ", passage):
            flush = re.sub(rf"(?m)^ {{0,{len(prompt[1])}}}", "", passage)
            with suppress(ValueError):
                for part in doctest.DocTestParser().get_examples(DOCSTRING_END.split(flush, maxsplit=1)[0]):
                    part.lineno += line
                    yield _continued(part)
        line += passage.count("\n")


def _prompted(definitions: re.Match[str]) -> str:
    lines = definitions[1].splitlines(keepends=True)
    return "\n>>> " + "... ".join(lines)


def _continued(part: doctest.Example) -> doctest.Example:
    """A call may go on over several lines without `...` before them."""
    if part.source.rstrip().endswith(tuple("([{,")):
        lines = part.want.splitlines(keepends=True)
        for count in range(1, min(len(lines), MOST_CONTINUED_LINES) + 1):
            if parses(source := part.source + "".join(lines[:count])):
                part.source, part.want = source, "".join(lines[count:])
                break
    return part
