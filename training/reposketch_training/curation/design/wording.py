"""A function's name and docstring, from the words of its intent."""

import builtins
import keyword
import re
from collections.abc import Set

from reposketch_shared.code.functions import parses

LONGEST_SUMMARY = 300
NAME_WORDS = 4
REQUEST = re.compile(
    r"(?:(?:write|create|design|develop|implement|generate) (?:an? )?(?:simple )?(?:python3? )?"
    r"(?:function|program|script|code|method|snippet)(?: in python)? (?:to|that|which|for)(?: can| will)?"
    r"|how (?:to|(?:do|can|should|would) (?:i|you|we|one))|i(?: would|'d)? (?:want|need|like) to) ",
    re.IGNORECASE,
)
QUOTED = re.compile(r"`[^`]*`|(?<!\w)'[^']*'|\"[^\"]*\"")
FILLERS = frozenset(
    re.findall(
        r"\w+",
        """a all an and any are as at be by each for from given how if in into is it its of on or python s
that the their them this to using whether which with""",
    )
)


def summary_of(intent: str) -> str:
    """The intent as one order, or nothing if no short part of it says what is wanted."""
    first = " ".join(re.split(r"\n\s*\n", intent.strip())[0].split())
    is_code = len(first.split()) > 2 and parses(intent.strip().partition("\n")[0]) and "\n" in intent.strip()
    if len(first) > LONGEST_SUMMARY or is_code or intent.partition("\n")[0].strip().endswith(":"):
        sentences = (sentence.strip() for sentence in re.split(r"(?<=[.?])\s|\n", intent))
        first = next((s for s in sentences if REQUEST.match(s) and _stands_alone(s)), "")
    text = (first[found.end() :] if (found := REQUEST.match(first)) else first).rstrip(".?!: ")
    return text and f"{text[0].upper()}{text[1:]}."


def _stands_alone(sentence: str) -> bool:
    """Not "How can I do this?", nor one that leads up to an example."""
    points_elsewhere = re.search(r"\b(this|that|these|it|following|below|above)\W*$|:$", sentence)
    return len(sentence.split()) > 6 and len(sentence) <= LONGEST_SUMMARY and not points_elsewhere


def name_for(summary: str, taken: Set[str]) -> str:
    words = re.findall(r"[a-z][a-z0-9]*", QUOTED.sub(" ", summary).lower())
    name = "_".join([word for word in dict.fromkeys(words) if word not in FILLERS][:NAME_WORDS])
    while not name or name in taken or keyword.iskeyword(name) or hasattr(builtins, name):
        name = f"{name}_of" if name else "solve"
    return name
