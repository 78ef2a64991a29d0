"""The thresholds by which time is told apart. They apply to raw events, so they can be changed afterwards."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Rules:
    """In seconds. Each applies to a stretch that is longer than this."""

    reading: float = 10
    """Between two edits."""
    unfocused: float = 60
    """A shorter visit to another window is work: the person tries their game or their site."""
    idle: float = 300
