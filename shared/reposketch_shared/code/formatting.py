"""Generated code is formatted with black. Nothing else ever is."""

from functools import lru_cache

LINE_LENGTH = 88


@lru_cache(maxsize=64)  # A candidate is spliced several times before it is kept.
def formatted(source: str, depth: int = 0) -> str:
    """`depth` is the number of indents that the code will stand at."""
    import black  # which `status` and an unchanged build need not wait for

    try:
        return black.format_str(source, mode=black.Mode(line_length=LINE_LENGTH - 4 * depth))
    except ValueError:  # black cannot read all that Python can, and layout is not worth a failed build.
        return source
