"""Landlock with seccomp, which needs no namespaces and so works where bubblewrap is blocked."""

import sys
from pathlib import Path

from reposketch.verify.sandbox.access import Access
from reposketch.verify.sandbox.base import Sandbox
from reposketch.verify.sandbox.seccomp import MACHINES, SECCOMP, filter_program, signals_program

CHILD = Path(__file__).with_name("landlock_child.py")
RANDOM_DEVICES = ("/dev/random", "/dev/urandom")
EMPTY_DEVICES = ("/dev/null", "/dev/zero")


class Landlock(Sandbox):
    name = "landlock"
    ends_detached_children = False  # its launcher does, but before Linux 6.12 the code can kill that

    def __init__(self, machine: str, *, uses_scopes: bool = True) -> None:
        """Without `uses_scopes`, signals are confined as on a kernel before 6.12. That is for tests."""
        self._settings = [
            filter_program(machine).hex(),
            signals_program(machine).hex(),
            str(SECCOMP[list(MACHINES).index(machine)]),
            str(int(uses_scopes)),
        ]

    def confine(self, command: list[str], access: Access) -> list[str]:
        return [
            *(sys.executable, "-I", "-S", str(CHILD), *self._settings),
            *(f"r:{path}" for path in (*access.readable, *RANDOM_DEVICES)),
            *(f"w:{path}" for path in (access.folder, access.private, *EMPTY_DEVICES)),
            "--",
            *command,
        ]
