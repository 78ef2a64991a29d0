"""Notices that a server's context window is smaller than was thought."""

import re

from reposketch_shared.conversation import Request

DEFAULT_CONTEXT_TOKENS = 16_384
"""The window to ask an engine for, unless the model was trained for less."""
TOO_LONG = re.compile(r"context[ _](length|size|window)|prompt is too long|too many (input )?tokens", re.I)
STATED_WINDOW = re.compile(r"context[ _](?:length|size|window)\D{0,12}(\d{3,})|> (\d{3,}) maximum", re.I)
# Tokenizers split text at least about this finely before they look anything up.
PIECE = re.compile(r"[^\w\s]?\w+|[^\w\s]+")
FEWEST_TOKENS_A_PIECE = 0.8


def says_too_long(reason: str) -> bool:
    return TOO_LONG.search(reason) is not None


def window_after_refusal(reason: str, assumed: int) -> int:
    """Always smaller than the assumed window, so that refitting comes to an end."""
    stated = STATED_WINDOW.search(reason)
    if stated is None:
        return assumed // 2
    window = int(stated[1] or stated[2])
    return window if window < assumed else assumed * 7 // 8


def prompt_text(request: Request) -> str:
    return "\n".join(message.content for message in request.messages) + request.prefix


def was_cut(request: Request, tokens_read: int) -> bool:
    return tokens_read < FEWEST_TOKENS_A_PIECE * len(PIECE.findall(prompt_text(request)))
