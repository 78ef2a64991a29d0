"""The stream and the exit status that a README's prose gives to the errors that its commands show."""

import re
from collections.abc import Collection, Iterable
from dataclasses import dataclass, replace

from reposketch_shared.readme.example import Example
from reposketch_shared.readme.sentences import SPAN
from reposketch_shared.readme.vocabulary import STATUS, STDERR

ERROR_PREFIX = re.compile(r"(?i)(?:[\w.-]+: )?(?:error|fatal|fehler|erreur|错误)\b")
ERROR_WORDS = re.compile(
    r"(?i)\b(?:no|not|usage|unknown|invalid|missing|cannot|can't|must|fail\w*|bad|already)\b"
)
ABOUT_THE_LAST = re.compile(r"(?i)\bthe last (one|command|call|line|example)")


@dataclass(frozen=True)
class _Rule:
    """What one paragraph says."""

    statuses: frozenset[str]
    on_stderr: bool
    openings: tuple[str, ...]
    """Of the messages that it quotes."""
    is_about_the_last: bool


class ErrorRules:
    def __init__(self, paragraphs: Iterable[str]) -> None:
        stating = (text for text in paragraphs if STDERR.search(text) or STATUS.search(text))
        self._rules = set(map(_rule_in, stating))
        self._general = _agreed(self._rules)

    def applied(self, step: Example, *, is_last: bool = False) -> Example:
        shown = step.expected or ""
        quoting = [
            r for r in self._rules if shown.startswith(r.openings) or (is_last and r.is_about_the_last)
        ]
        if not quoting and not ERROR_PREFIX.match(shown):
            may_be_error = ERROR_WORDS.search(shown.partition("\n")[0])
            return replace(step, exit_status=None) if may_be_error else step
        status, on_stderr = _agreed(quoting) if quoting else self._general
        return replace(step, exit_status=status, on_stderr=on_stderr)


def _agreed(rules: Collection[_Rule]) -> tuple[int | None, bool]:
    """The exit status, if the rules name just one, and whether any names standard error."""
    statuses = {status for rule in rules for status in rule.statuses}
    return int(statuses.pop()) if len(statuses) == 1 else None, any(rule.on_stderr for rule in rules)


def _rule_in(paragraph: str) -> _Rule:
    sentences = [text for text in re.split(r"(?<=\.) ", paragraph) if STDERR.search(text)]
    spans = [span for sentence in sentences for span in SPAN.findall(sentence)]
    openings = [re.split(r"<|\b[A-Z]+\b|\.\.\.", span)[0].strip() for span in spans]
    return _Rule(
        frozenset(STATUS.findall(paragraph)),
        bool(STDERR.search(paragraph)),
        tuple(opening for opening in openings if re.search("[ :]", opening)),
        bool(ABOUT_THE_LAST.search(paragraph)),
    )
