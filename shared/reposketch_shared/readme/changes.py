"""What has changed in a README since the last build."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from difflib import SequenceMatcher
from functools import cache
from itertools import chain, islice, product

WORDS = re.compile(r"`[^`]*`|\d+(?:\.\d+)?|[\u3040-\u9fff]|[^\W\d\u3040-\u9fff]+|[^\s.,;:!?]")
QUOTED = re.compile(r"`[^`]*`|\"[^\"]*\"|(?<!\w)'[^']*'")
PLAIN_WORD = re.compile(r"(\(?)([A-Za-z][a-z]*)(\)?[.,;:!?]?)")
CODE_START = re.compile(r">>>|\$ |[\w.]+[(=]|\w+ = |assert ")
SAME_BLOCK = 0.5
"""The share of its words that an edited block keeps."""
MOST_PAIRS, MOST_RIVALS = 40_000, 20
SHORTEST_CORRECTED_WORD = 4
DOUBLED_BY_MISTAKE = ("a", "an", "the", "of", "to", "in", "is", "and", "for")


@dataclass
class ReadmeChanges:
    """By block id."""

    corrected: dict[str, str] = field(default_factory=dict)
    """Blocks that mean what they meant, each with its new id."""
    edited: dict[str, str] = field(default_factory=dict)
    removed: set[str] = field(default_factory=set)
    added: set[str] = field(default_factory=set)


def compare(old: Mapping[str, str], new: Mapping[str, str]) -> ReadmeChanges:
    """Both give each block's text by its id."""
    changes = ReadmeChanges(removed=old.keys() - new.keys(), added=new.keys() - old.keys())
    texts = {**old, **new}
    bags = {block: Counter(WORDS.findall(texts[block])) for block in changes.removed | changes.added}
    pairs = [(_overlap(bags[gone], bags[come]), gone, come) for gone, come in _candidates(changes, bags)]
    for likeness, gone, come in sorted(pairs, reverse=True):
        if gone in changes.removed and come in changes.added:
            is_corrected = means_the_same(old[gone], new[come])
            if is_corrected or likeness >= SAME_BLOCK:
                (changes.corrected if is_corrected else changes.edited)[gone] = come
                changes.removed.remove(gone)
                changes.added.remove(come)
    return changes


def means_the_same(old: str, new: str) -> bool:
    """Whether the new text only corrects the old one.

    In doubt it does not: a needless review costs a request, and a missed change leaves wrong code.
    """
    is_code = "\n" in old + new or CODE_START.match(old)  # Only code blocks have several lines.
    if is_code or QUOTED.findall(old) != QUOTED.findall(new):
        return old == new
    before, after = _tidied(old), _tidied(new)
    return len(before) == len(after) and all(map(_is_same_word, before, after, strict=True))


def differences(old: str, new: str) -> Iterator[tuple[list[str], list[str]]]:
    """Each run of words that was replaced, with what replaced it."""
    before, after = WORDS.findall(old), WORDS.findall(new)
    for tag, start, end, first, last in SequenceMatcher(None, before, after, autojunk=False).get_opcodes():
        if tag != "equal":
            yield before[start:end], after[first:last]


def _candidates(changes: ReadmeChanges, bags: dict[str, Counter[str]]) -> Iterable[tuple[str, str]]:
    """Every pair of an old and a new block or, after a rewrite, those that share the rarest words."""
    if len(changes.removed) * len(changes.added) <= MOST_PAIRS:
        return product(changes.removed, changes.added)
    holders = defaultdict[str, list[str]](list)
    for come in sorted(changes.added):
        for word in bags[come]:
            holders[word].append(come)
    pairs: set[tuple[str, str]] = set()
    for gone in changes.removed:
        rarest_first = sorted((holders[word] for word in bags[gone]), key=len)
        pairs.update((gone, come) for come in islice(chain(*rarest_first), MOST_RIVALS))
    return pairs


def _overlap(one: Counter[str], other: Counter[str]) -> float:
    return 2 * (one & other).total() / max(one.total() + other.total(), 1)


def _tidied(text: str) -> list[str]:
    """Its words, without the capital that starts a sentence, the last full stop and slips of grammar."""
    text = re.sub(r"(?:^|(?<=[.!?] ))[A-Z](?=[a-z]+\b)", lambda start: start[0].lower(), text)
    text = re.sub(rf"\b({'|'.join(DOUBLED_BY_MISTAKE)}) \1 ", r"\1 ", text)
    text = re.sub(r" an (?=\w)", " a ", text)
    return re.sub(r"(?<=[\w`)])\.$", "", text).split()


def _is_same_word(old: str, new: str) -> bool:
    """One real word in place of another is never a typo: "date" and "data", "mean" and "meal"."""
    before, after = PLAIN_WORD.fullmatch(old), PLAIN_WORD.fullmatch(new)
    if old == new or not before or not after or before.group(1, 3) != after.group(1, 3):
        return old == new
    wrong, right = before[2], after[2]
    if not wrong.islower() or not right.islower() or wrong[0] != right[0]:
        return False  # A name, or a term such as "gzip" that the dictionary lacks.
    start = next((i for i, (a, b) in enumerate(zip(wrong, right, strict=False)) if a != b), None)
    start = min(len(wrong), len(right)) if start is None else start
    was, now = wrong[start:], right[start:]
    is_long = len(right) >= SHORTEST_CORRECTED_WORD
    if len(was) > 1 and was[:2] == now[1::-1] and was[2:] == now[2:]:
        return wrong not in _english() and (is_long or right in _english())
    is_one_letter_off = was[1:] in (now, now[1:]) or was == now[1:]
    return is_one_letter_off and is_long and wrong not in _english() and right in _english()


@cache
def _english() -> Mapping[str, int]:
    from spellchecker import SpellChecker  # It takes a third of a second to load.

    return SpellChecker().word_frequency.dictionary
