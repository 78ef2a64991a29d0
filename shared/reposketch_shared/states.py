"""Where a function or a file stands."""

from collections.abc import Iterable
from enum import StrEnum


class State(StrEnum):
    VERIFIED = "verified"
    """A passing README example executed it."""
    TESTED = "tested"
    """No README example did, but a passing test."""
    STATIC = "checked statically"
    UNCHECKED = "not checked"
    FAILING = "failing"
    TO_DO = "to do"
    STALE = "stale"
    DROPPED = "dropped"


WORST_FIRST = (
    State.FAILING,
    State.TO_DO,
    State.STALE,
    State.DROPPED,
    State.UNCHECKED,
    State.STATIC,
    State.TESTED,
    State.VERIFIED,
)


def worst(states: Iterable[State], default: State) -> State:
    return min(states, key=WORST_FIRST.index, default=default)
