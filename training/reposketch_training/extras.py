"""Turns a missing optional package into a message that says how to get it."""

from collections.abc import Iterator
from contextlib import contextmanager

from reposketch_shared.errors import RepoSketchError


class MissingExtra(RepoSketchError):
    exit_status = 2


@contextmanager
def needs_extra(extra: str) -> Iterator[None]:
    """Goes around a command's late imports."""
    try:
        yield
    except ModuleNotFoundError as error:
        package = (error.name or "").partition(".")[0]
        if package.startswith("reposketch"):
            raise
        raise MissingExtra(
            f"This command needs the `{extra}` extra, as {package or 'a package'} is not installed: "
            f'run `pip install ".[{extra}]"` in a clone of RepoSketch.'
        ) from error
