"""Finds keys and passwords, which a model must not learn."""

import re

KNOWN_FORMS = re.compile(
    r"""-----BEGIN\ [A-Z\ ]*PRIVATE\ KEY[A-Z\ ]*-----(?:\\n|[\s"'])*(?:[A-Za-z0-9+/]{40}|Proc-Type)
    | \b(?:AKIA|ASIA)(?!\w*EXAMPLE)[A-Z0-9]{16}\b   # AWS
    | \bgh[pousr]_\w{36} | \bgithub_pat_\w{50} | \bglpat-[\w-]{20}
    | \bxox[abprs]-\d[\w-]{20} | hooks\.slack\.com/services/T\w{8,}/B\w{8,}/\w{20}
    | \bAIza[\w-]{35}                               # Google
    | \bsk-(?=[\w-]*\d)[\w-]{32} | \b[sr]k_live_\w{20} | \bhf_[A-Za-z]{34}\b | \bpypi-AgE[\w-]{50}
    | \beyJ[\w-]{10,}\.eyJ[\w-]{10,}\.[\w-]{20}     # a signed web token
    | \b\d{8,10}:AA[\w-]{33}                        # Telegram
    """,
    re.VERBOSE,
)
ASSIGNED = re.compile(
    r"""(?i)(?:secret|passw(?:or)?d|token|(?:api|access|private|secret)[_-]?key)["']?\s*[:=]\s*"""
    r"""[bu]?["']([^"'\s]{12,200})["']"""
)
IN_A_URL = re.compile(r"://[^\s/:@]{1,100}:([^\s/@]{8,200})@")
STAND_IN = re.compile(
    r"(?i)example|your|change|dummy|sample|placeholder|xxx|1234|://|^[$<{%/]|\{\w*\}|\\[wds]"
)
FEWEST_DISTINCT_CHARACTERS = 8


def secret_line(text: str) -> int | None:
    """The number of a line that holds a secret."""
    found = KNOWN_FORMS.search(text) or next(
        (match for form in (ASSIGNED, IN_A_URL) for match in form.finditer(text) if _looks_real(match[1])),
        None,
    )
    return found and text.count("\n", 0, found.start()) + 1


def _looks_real(value: str) -> bool:
    is_mixed = re.search(r"\d", value) and re.search(r"[A-Za-z]", value)
    return bool(is_mixed) and len(set(value)) >= FEWEST_DISTINCT_CHARACTERS and not STAND_IN.search(value)
