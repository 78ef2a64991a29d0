"""Has a model rewrite a pair as a function, and reads its reply."""

import ast
import keyword
import re
import sys

from reposketch.engines.model import Reply
from reposketch_shared.code.functions import functions, parse, parses
from reposketch_shared.code.names import parameter_names, used_by
from reposketch_shared.conversation import Message, Request, Task
from reposketch_shared.prompts.continuation import OPENING_FENCE
from reposketch_shared.readme.blocks import fenced
from reposketch_shared.replies import python_blocks
from reposketch_training.curation.design.names import LIBRARIES, NoRule
from reposketch_training.curation.design.rules import Draft, as_function, usage_of
from reposketch_training.curation.design.shapes import main_function, undefined_names
from reposketch_training.curation.pairs import Pair
from reposketch_training.functions.asking import FUNCTION_TOKENS

QUESTION = """Task: {intent}

Solution:
{code}

Rewrite this solution as one complete Python 3 function that does the same. Import what it needs, \
take its inputs as parameters with the same names, and return its result. Give it a docstring. \
Reply with one code block, and no example."""
EXAMPLE = (
    Message(
        "user", QUESTION.format(intent="count the files in `folder`", code=fenced("len(listdir(folder))"))
    ),
    Message(
        "assistant",
        fenced(
            'from os import listdir\n\n\ndef count_files(folder):\n    """Count the files in `folder`."""\n'
            "    return len(listdir(folder))",
            "python",
        ),
    ),
)
INPUT_AND_OUTPUT = {"input", "print", "raw_input"}
ONLY_PYTHON_2 = {"has_key", "iteritems", "iterkeys", "itervalues", "long", "unichr", "unicode", "xrange"}
STRING_OR_COMMENT = re.compile(r"""(?s:"{3}.*?"{3}|'{3}.*?'{3})|"[^"\n]*"|'[^'\n]*'|#.*""")


def request(pair: Pair, steered: bool) -> Request:
    code = fenced("\n".join(filter(None, [pair.context, pair.code])))
    question = Message("user", QUESTION.format(intent=pair.intent, code=code))
    return Request(
        Task.BODIES, (*EXAMPLE, question), FUNCTION_TOKENS, prefix=OPENING_FENCE if steered else ""
    )


def from_reply(pair: Pair, asked: Request, reply: Reply, is_tested: bool) -> Draft:
    blocks = python_blocks(asked.prefix + reply.text) if reply.complete else []
    draft = as_function(blocks[0], pair) if blocks else None
    if not draft or all(function.is_stub for function in functions(draft.code).values()):
        raise NoRule("the reply holds no complete function")
    given = re.findall(r"\w+", f"{pair.code} {pair.context} {pair.tests}")
    if _packages(draft.code) - {*sys.stdlib_module_names, *LIBRARIES, *given}:
        raise NoRule("the reply imports a package that may be invented")
    if not is_tested and not _calls(pair.code) <= used_by(parse(draft.code)) | {*functions(draft.code)}:
        raise NoRule("the reply leaves out a call that the code makes")
    if not parses(pair.code):
        return Draft(draft.code)
    function = main_function(draft.code, pair.tests)
    assert function
    if function.name in functions(pair.code) and function.name + "(" in pair.tests:
        return Draft(draft.code)
    passed = [name for name in parameter_names(function) if name in undefined_names(pair.code)]
    call = f"{function.name}({', '.join(f'{name}={name}' for name in passed)})"
    return Draft(draft.code, usage_of(call, pair.code))


def _packages(code: str) -> set[str]:
    nodes = list(ast.walk(parse(code)))
    modules = [alias.name for node in nodes if isinstance(node, ast.Import) for alias in node.names]
    modules += [node.module or "" for node in nodes if isinstance(node, ast.ImportFrom)]
    return {module.partition(".")[0] for module in modules}


def _calls(code: str) -> set[str]:
    """But for those of its own functions, which may be renamed."""
    if not parses(code):
        words = re.findall(r"\b(def |class )?([^\W\d]\w*) *\(", STRING_OR_COMMENT.sub("''", code))
        own = {name for opening, name in words if opening}
        return {name for _, name in words} - {*own, *keyword.kwlist, *INPUT_AND_OUTPUT, *ONLY_PYTHON_2}
    called = (node.func for node in ast.walk(parse(code)) if isinstance(node, ast.Call))
    names = {getattr(function, "attr", "") or getattr(function, "id", "") for function in called}
    return names - {"", *INPUT_AND_OUTPUT, *functions(code)}
