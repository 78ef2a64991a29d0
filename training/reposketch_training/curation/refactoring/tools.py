"""The six tools, called as libraries with their own defaults. No settings file is read."""

import io
from argparse import Namespace
from collections.abc import Callable
from functools import cache
from typing import Literal

import autoflake
import autopep8
import unify
from docformatter.configuration import Configurater
from docformatter.format import Formatter
from yapf.yapflib.yapf_api import FormatCode

from reposketch_shared.code.formatting import formatted

Tool = Literal["autopep8", "black", "yapf", "autoflake", "docformatter", "unify"]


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


TOOLS: dict[Tool, Callable[[str], str]] = {
    "autopep8": lambda code: autopep8.fix_code(code, _autopep8_options()),
    "black": formatted,
    "yapf": lambda code: FormatCode(code, style_config="pep8")[0],
    "autoflake": autoflake.fix_code,
    "docformatter": _docformatter,
    "unify": unify.format_code,
}
