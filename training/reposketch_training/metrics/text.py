"""Metrics of plain text, each over a corpus and from 0 to 1."""

import re
from collections.abc import Sequence

from rapidfuzz.fuzz import ratio
from sacrebleu import BLEU

from reposketch_training.metrics.score import share

CODE_TOKEN = re.compile(r"[A-Za-z0-9_]+|\S")
CAMEL_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])")
ORDERS = 4


def bleu(references: Sequence[str], hypotheses: Sequence[str]) -> float:
    """BLEU-4 with sacreBLEU's defaults. A text of under four tokens is scored on the orders that it has."""
    if len(references) != len(hypotheses):
        raise ValueError("Each reference needs one hypothesis.")
    if not references:
        return 0.0
    return _fraction(BLEU(effective_order=True, force=True).corpus_score(hypotheses, [references]).score)


def snippet_counts(reference: str, hypothesis: str) -> list[int]:
    """What `snippet_bleu` needs of one pair. They add up over a corpus."""
    scorer = BLEU(tokenize="none", effective_order=True)
    found = scorer.sentence_score(_snippet_tokens(hypothesis), [_snippet_tokens(reference)])
    return [found.sys_len, found.ref_len, *found.counts, *found.totals]


def snippet_bleu(counts: Sequence[int]) -> float:
    """The CoNaLa challenge's BLEU-4: its own tokens, and no smoothing."""
    length, reference_length, *ngrams = counts
    return _fraction(BLEU.compute_bleu(ngrams[:ORDERS], ngrams[ORDERS:], length, reference_length).score)


def exact_match(references: Sequence[str], hypotheses: Sequence[str]) -> float:
    """As in CodeXGLUE, the amount of white space between words does not matter."""
    pairs = zip(references, hypotheses, strict=True)
    return share(sum(wanted.split() == written.split() for wanted, written in pairs), len(references))


def edit_similarity(references: Sequence[str], hypotheses: Sequence[str]) -> float:
    """As in CodeXGLUE, the mean of each pair's similarity by characters, in whole percents."""
    pairs = zip(references, hypotheses, strict=True)
    percents = [round(ratio(wanted.strip(), written.strip())) for wanted, written in pairs]
    return _fraction(share(sum(percents), len(percents)))


def _snippet_tokens(code: str) -> str:
    return re.sub("['\"]", "`", " ".join(CODE_TOKEN.findall(CAMEL_HUMP.sub(" ", code))))


def _fraction(percent: float) -> float:
    return min(percent / 100, 1.0)  # Rounding takes a perfect BLEU just past 100.
