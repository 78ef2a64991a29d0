"""How often the garbage collector runs in a process that builds."""

import atexit
import gc
import sys

ALLOCATIONS_A_COLLECTION = 100_000


def collect_seldom() -> None:
    """At Python's default of 2,000 allocations, it spends its time walking syntax trees that stay."""
    gc.set_threshold(ALLOCATIONS_A_COLLECTION)
    atexit.register(_skip_last_collection)


def _skip_last_collection() -> None:
    """It takes seconds in a large project."""
    if "triton" not in sys.modules:  # It comes with torch, and would list its objects as leaks.
        gc.freeze()
