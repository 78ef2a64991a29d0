"""Errors that users see. Each message is one sentence with the cause and the next step."""


class RepoSketchError(Exception):
    exit_status = 1


class BadInput(RepoSketchError):
    """The README, the repository sketch, the lock or an option cannot be used."""

    exit_status = 2


class ModelUnusable(RepoSketchError):
    """The model cannot be had, reached or made to answer."""

    exit_status = 3


class CeilingReached(RepoSketchError):
    """The build has spent the tokens or requests that it was allowed."""


def file_fault(error: OSError) -> str:
    return f"{error.filename or 'A file'} cannot be used ({error.strerror or error}): fix that and try again."
