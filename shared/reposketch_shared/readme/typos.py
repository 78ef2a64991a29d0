"""Telling a mistyped example from code that was never meant to run."""

import re
import textwrap

from reposketch_shared.code.functions import parse
from reposketch_shared.readme.blocks import PYTHON_LANGUAGES, Block
from reposketch_shared.readme.example import Example, ExampleKind
from reposketch_shared.readme.results import stated_result
from reposketch_shared.readme.sessions import session_parts

TEXT_AND_COMMENTS = re.compile(r"""(["']).*?\1|#.*""")
GAP = re.compile(r"\.\.\.|…|<\w[\w -]*>|\[,")
"""What pseudo-code leaves for its reader to fill in."""
NO_STATEMENT = re.compile(r"\s*(?:[!%$]|(?:async )?def |\w+: \w)|.*(?:\) ->|[(,] ?\w+: \w|[(,] ?[*/],)")
"""A signature, a part of one, or a line for a shell."""
CALL = re.compile(r"(?m)^[^#\n]*\w\(|^ *(?:from|import) ")
STATEMENT_AND_COMMENT = re.compile(r"(?m)^(?=[^#\n]*\w\()[^#\n]*+\n?[ \t]*# ?(.*)")


def mistyped_steps(block: Block, *, has_output: bool) -> list[Example]:
    """A session's statements that do not parse, or a whole script that does not and states a result."""
    if block.language not in PYTHON_LANGUAGES | {"text", "console"}:
        return []
    sources = {block.line + part.lineno: part.source.rstrip() for part in session_parts(block.text)}
    is_script = not sources and block.language in PYTHON_LANGUAGES
    if is_script and (has_output or _states_a_result(block.text)):
        sources[block.line] = textwrap.dedent(block.text)
    return [
        Example(ExampleKind.BROKEN, source, None, block.id, line)
        for line, source in sources.items()
        if _is_mistyped(source)
    ]


def typo_in(example: Example) -> str:
    """Why a broken example is not run."""
    error = _syntax_error(example.source)
    assert error
    line = example.line + (error.lineno or 1) - 1
    return f"the example has a syntax error on README line {line}: {error.msg.partition(' (detected')[0]}"


def _syntax_error(source: str) -> SyntaxError | None:
    try:
        parse(source)
    except SyntaxError as error:
        return error
    return None


def _is_mistyped(source: str) -> bool:
    error = _syntax_error(source)
    if not error or not CALL.search(source):
        return False
    code = TEXT_AND_COMMENTS.sub("", source)
    faulty = "".join(code.split("\n")[(error.lineno or 1) - 1 :][:1])
    lacks_a_body = "after function definition" in error.msg or "after class definition" in error.msg
    return not (GAP.search(code) or NO_STATEMENT.match(faulty) or lacks_a_body)


def _states_a_result(script: str) -> bool:
    comments = STATEMENT_AND_COMMENT.findall(script)
    return bool(re.search(r"(?m)^ *assert |^ *print\(.*# ", script)) or any(map(stated_result, comments))
