"""GBNF grammars in llguidance, for engines that do not follow one themselves."""

import re

from llguidance import LLMatcher, LLTokenizer
from llguidance.gbnf_to_lark import gbnf_to_lark


def matcher_for(gbnf: str, vocabulary: LLTokenizer) -> LLMatcher:
    """Raises ValueError, with one line, for a grammar that cannot be read."""
    # llguidance makes a greedy lexeme of each rule but the root, which narrows what the grammar allows.
    # One lexeme for the whole reply allows exactly what GBNF does.
    whole = "root ::= whole-reply\n" + re.sub(r"(?m)^root(?= ::=)", "whole-reply", gbnf)
    try:
        matcher = LLMatcher(vocabulary, gbnf_to_lark(whole), log_level=0)
    except Exception as error:  # Its parser raises plain Exceptions.
        raise ValueError(str(error).splitlines()[0]) from None
    if matcher.is_error():
        raise ValueError(matcher.get_error().splitlines()[0])
    return matcher
