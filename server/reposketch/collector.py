"""How often the garbage collector runs in a process that builds."""

import gc

ALLOCATIONS_A_COLLECTION = 100_000


def collect_seldom() -> None:
    """At Python's default of 700 allocations, it spends its time walking syntax trees that stay."""
    gc.set_threshold(ALLOCATIONS_A_COLLECTION)
