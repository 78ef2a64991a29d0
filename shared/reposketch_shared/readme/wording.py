"""What the words around a code span say about the name in it."""

import builtins
import re
from functools import lru_cache

from reposketch_shared.readme.sentences import SPAN, Sentence
from reposketch_shared.readme.vocabulary import RAISING

MODULE_BEFORE = re.compile(r"(?i)\b(?:sub-?)?(?:module|package)s?:? $")
MODULE_AFTER = re.compile(r" (?:is (?:an?|the) )?(?:sub-?)?(?:module|package)\b")
HOLDING = re.compile(r" (?:holds|has(?! been)|contains|provides|defines|offers|implements)\b")
MEMBER_AFTER = re.compile(
    r" (?:is an? )?(?:function|decorator|alias|attribute|constant|variable|returns|takes)\b"
)
CLASS_AFTER = re.compile(r",? (is )?(an? )?\w*[Cc]lass")
SUBCLASS_AFTER = re.compile(r"[ ,(][^`.]*(?:sub|inherit|deriv)[^`]*`(\w+)`")
OF_ERRORS = re.compile(r"(?i)\b(?:error|exception|catch|caught|fail)")


def around(span: str, sentence: Sentence) -> tuple[str, str]:
    before, _, after = sentence.text.partition(f"`{span}`")
    return before, after


def is_called_a_module(span: str, sentence: Sentence) -> bool:
    before, after = around(span, sentence)
    is_called_so = not span.endswith(".py") and (
        MODULE_BEFORE.search(before[-20:]) or MODULE_AFTER.match(after)
    )
    return sentence.is_label or bool(is_called_so or HOLDING.match(after))


def is_called_a_member(span: str, sentence: Sentence) -> bool:
    before, after = around(span, sentence)
    return before.endswith((" function ", " decorator ")) or bool(MEMBER_AFTER.match(after))


def is_called_a_class(name: str, sentence: Sentence) -> bool:
    before, after = around(name, sentence)
    if before.endswith("class ") or CLASS_AFTER.match(after) or f"`{name}(" in sentence.text:
        return True
    if not is_error_name(name):
        return is_raised(name, sentence)
    return not before or _is_about_errors(sentence)


@lru_cache(maxsize=1)
def _is_about_errors(sentence: Sentence) -> bool:
    words = " ".join([SPAN.sub("", sentence.text), *sentence.block.section[-1:]])
    return bool(RAISING.search(words) or OF_ERRORS.search(words))


def is_error_name(name: str) -> bool:
    return name.endswith(("Error", "Exception"))


def is_raised(span: str, sentence: Sentence) -> bool:
    before, after = around(span, sentence)
    passive = re.match(r" \w+ (?!(?:raise|throw)s?\b)", after)
    return any(map(RAISING.search, before.rsplit(maxsplit=3)[-3:])) or bool(
        passive and RAISING.match(after, passive.end())
    )


def stated_base(span: str, sentence: Sentence) -> str:
    """As in "`Refused`, a subclass of `ValueError`"."""
    said = SUBCLASS_AFTER.match(around(span, sentence)[1])
    return said[1] if said and hasattr(builtins, said[1]) else ""


def is_callback(name: str, span: str, sentence: Sentence) -> bool:
    """A function that the project's user writes."""
    is_parameter = any(f"{start}{name}{end}" in sentence.text for start in ("(", ", ") for end in ":,)=")
    is_called_so = f"`{span}` callback" in sentence.text
    return is_called_so or (is_parameter and not sentence.opens_with(span))


def is_offered(span: str, sentence: Sentence, *, has_class: bool, is_at_home: bool) -> bool:
    """Whether a call inside a sentence is the project's, as "like `isoformat()`" need not be."""
    before, after = around(span, sentence)
    if after.startswith(" method"):
        return has_class
    is_called_so = before.lower().endswith(("call ", "function ")) or after.startswith(" function")
    names_parameters = not re.search(r"\(\)|\(\w+=", span)
    return is_called_so or names_parameters or is_at_home
