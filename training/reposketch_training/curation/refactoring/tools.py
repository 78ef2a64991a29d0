"""The six tools, with their own defaults. No settings file is read."""

import io
import re
from argparse import Namespace
from collections.abc import Callable
from functools import cache
from typing import Literal

import autoflake
import autopep8
import black
from docformatter.configuration import Configurater
from docformatter.format import Formatter
from yapf.yapflib.yapf_api import FormatCode

from reposketch_shared.code.lines import COMMENT_OR_STRING

Tool = Literal["autopep8", "black", "yapf", "autoflake", "docformatter", "unify"]
HOLDS_NO_QUOTE = re.compile(r""" " ([^"']*) " """, re.VERBOSE)


@cache
def _autopep8_options() -> Namespace:
    return Namespace(**vars(autopep8.parse_args([""], apply_config=False)))


@cache
def _docformatter_options() -> Namespace:
    configuration = Configurater(["docformatter", "--config", "", "-"])
    configuration.do_parse_arguments()
    return Namespace(**vars(configuration.args))


def _docformatter(code: str) -> str:
    unused = io.StringIO()
    # It has no public function from text to text.
    return str(Formatter(_docformatter_options(), unused, unused, unused)._do_format_code(code))


def _unify(code: str) -> str:
    """Single quotes wherever they need no escape. unify itself cannot be installed from Python 3.14 on."""

    def requoted(found: re.Match[str]) -> str:
        return f"'{plain[1]}'" if (plain := HOLDS_NO_QUOTE.fullmatch(found[0])) else found[0]

    return COMMENT_OR_STRING.sub(requoted, code)


TOOLS: dict[Tool, Callable[[str], str]] = {
    "autopep8": lambda code: autopep8.fix_code(code, _autopep8_options()),
    "black": lambda code: black.format_str(code, mode=black.Mode()),
    "yapf": lambda code: FormatCode(code, style_config="pep8")[0],
    "autoflake": autoflake.fix_code,
    "docformatter": _docformatter,
    "unify": _unify,
}
