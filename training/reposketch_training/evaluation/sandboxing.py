"""An evaluation runs generated code, so it stops at the start where it could not confine it."""

from reposketch.verify.sandbox import Sandbox, find_sandbox
from reposketch_shared.errors import RepoSketchError


class NoSandbox(RepoSketchError):
    exit_status = 4


def required_sandbox(allow_unconfined: bool) -> Sandbox:
    if sandbox := find_sandbox(allow_unconfined):
        return sandbox
    raise NoSandbox("This machine has no sandbox for generated code: pass --allow-unconfined to run it.")
