"""How often the garbage collector runs in a process that builds."""

import atexit
import gc

ALLOCATIONS_A_COLLECTION = 100_000


def collect_seldom() -> None:
    """At Python's default of 700 allocations, it spends its time walking syntax trees that stay."""
    gc.set_threshold(ALLOCATIONS_A_COLLECTION)
    atexit.register(gc.freeze)  # Or Python's exit walks them again, for seconds in a large project.
