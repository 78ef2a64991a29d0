"""What the words of a docstring ask of the code under it."""

import re
from dataclasses import dataclass
from functools import cached_property, lru_cache

from reposketch_shared.readme.sentences import SENTENCE_END, SPAN, split_prose
from reposketch_shared.readme.vocabulary import RAISING

CACHED_WORDINGS = 2048
NUMBER = r"(?<![\w.])\d+(?:\.\d+)?(?![\w%]|\.\d)|\d+(?:\.\d+)?(?=%)"
NUMBER_WORDS = ("zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")
LIMIT = rf"`?(?P<limit>{NUMBER})`?"
# Phrases that put the limit itself with the values above it, and those that put it with the values below.
LIMIT_GOES_UP = (
    rf"\b(?:below|under|(?:less|fewer|shorter|lower|smaller) than|at least|from|not including) {LIMIT}",
    rf"{LIMIT}(?: \w+)? (?:or|and) (?:more|above|over|up|greater|longer|higher)",
)
LIMIT_GOES_DOWN = (
    rf"\b(?:above|over|(?:more|greater|longer|higher|larger) than|at most|exceeds?) {LIMIT}",
    rf"(?<!not )including {LIMIT}",
    rf"{LIMIT}(?: \w+)? (?:or|and) (?:less|below|under|fewer|negative|shorter)",
    rf"\bup to {LIMIT}",
)
MISSING_FILE = r"(does not|doesn't) exist|missing file|no existe|n'existe pas"
CASES = (
    r"\b(if|when|unless|otherwise|else|without|no|not|none|empty|only|unknown|missing|optional|default|or)\b"
)
WORKED_EXAMPLE = re.compile(
    r"(?:,? (?:so|like|such as|e\.g\.|for example)|:) `.*|`[^`]+` (?:gives|becomes) `[^`]+`"
)


@dataclass(frozen=True)
class Wording:
    docstring: str

    @cached_property
    def prose(self) -> str:
        """Without the examples that follow it."""
        return " ".join(self.docstring.removesuffix(self.examples).split())

    @cached_property
    def examples(self) -> str:
        found = re.search(r"^(>>>|The file \S+:$).*", self.docstring, re.MULTILINE | re.DOTALL)
        return found[0] if found else ""

    @cached_property
    def sentences(self) -> list[str]:
        return split_prose(self.prose, SENTENCE_END) or [""]

    @cached_property
    def rules(self) -> str:
        """The prose without its worked examples, and with number words as digits."""
        text = " ".join(WORKED_EXAMPLE.sub("", sentence) for sentence in self.sentences)
        return re.sub(
            rf"(?i)\b({'|'.join(NUMBER_WORDS)})\b", lambda w: str(NUMBER_WORDS.index(w[0].lower())), text
        )

    def says(self, pattern: str) -> re.Match[str] | None:
        return re.search(pattern, self.rules, re.IGNORECASE)

    def names(self, function: str) -> bool:
        """Whether the prose says to use this function, and does not just compare with it."""
        if f"`{function}".lower() not in self.rules.lower():  # spares a pattern for each function in sight
            return False
        return bool(self.says(rf"(?<!like )(?<!as )(?<!inverse of )(?<!opposite of )`{function}[`(]"))

    @cached_property
    def has_condition(self) -> bool:
        """Whether a sentence sets a case apart, other than for an error."""
        plain = (sentence for sentence in self.sentences if not wording_of(sentence).exceptions)
        return any(
            re.search(r"^(If|When|Unless|With no|Without|No)\b|\b(if|unless|only .* when)\b", s)
            for s in plain
        )

    @cached_property
    def has_cases(self) -> bool:
        return bool(self.exceptions or self.limits or self.says(CASES) or not self.says(r"\b(the|a|an|of)\b"))

    @cached_property
    def numbers(self) -> set[float]:
        """Those written in digits. Words count things more often than they state values."""
        text = " ".join(WORKED_EXAMPLE.sub("", sentence) for sentence in self.sentences)
        return {
            float(number) for number in re.findall(NUMBER, re.sub(r"`[^`]*[^`\d.][^`]*`|\w+-\w+", "", text))
        }

    @cached_property
    def strings(self) -> list[str]:
        """Quoted values, but not patterns such as "HH:MM"."""
        quoted = [span[1:-1] for span in SPAN.findall(self.rules) if re.fullmatch(r"([\"'])[^\"']*\1", span)]
        return [text for text in quoted if not re.search(r"[A-Z]{2}|[A-Z]:|[<{]", text)]

    @cached_property
    def exceptions(self) -> list[str]:
        named = [
            (span.rpartition(".")[2], sentence)
            for sentence in self.sentences
            for span in SPAN.findall(sentence)
        ]
        raised = [name for name, sentence in named if name.endswith("Error") or RAISING.search(sentence)]
        return [name for name in dict.fromkeys(raised) if re.fullmatch(r"[A-Z][a-z]+[A-Z]\w+", name)]

    @cached_property
    def message(self) -> str:
        """Of the error that it raises, with names in braces."""
        found = re.search(r"error's message is `([^`]+)`", self.prose)
        return found[1] if found else ""

    @cached_property
    def decimals(self) -> int | None:
        found = self.says(r"\b(\d) decimal")
        return int(found[1]) if found else None

    @cached_property
    def digits(self) -> int | None:
        found = self.says(r"\b(?:to|with|as) (\d) digits|\b(\d)-digit")
        return int(found[1] or found[2]) if found else None

    @cached_property
    def limits(self) -> dict[float, bool]:
        """For each limit that is stated one way only, whether it belongs with the values above it."""
        up, down = (
            {float(found["limit"]) for phrase in phrases for found in re.finditer(phrase, self.rules, re.I)}
            for phrases in (LIMIT_GOES_UP, LIMIT_GOES_DOWN)
        )
        if self.says(r"\bis negative|\ba negative") and 0 not in down:
            up.add(0)
        if self.says(r"not positive|must be positive"):
            down.add(0)
        return {limit: limit in up for limit in up ^ down}


wording_of = lru_cache(maxsize=CACHED_WORDINGS)(Wording)
"""Each attempt at a body, and each brief that shows it, reads its docstring again."""
