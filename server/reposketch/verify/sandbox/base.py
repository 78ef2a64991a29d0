"""What every back end does: a clean environment, a private home, limits, and no process left behind."""

import os
import sys
import tempfile
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from pathlib import Path

from reposketch.verify.sandbox.access import Access, readable_paths
from reposketch.verify.sandbox.limits import Finished, Limits
from reposketch.verify.sandbox.supervisor import supervise

DEFAULT_LIMITS = Limits()


class Sandbox(ABC):
    name: str
    ends_detached_children: bool

    @abstractmethod
    def confine(self, command: list[str], access: Access) -> list[str]:
        """The command line that runs `command` with nothing but `access`."""

    def run(
        self,
        arguments: Sequence[str],
        folder: Path,
        *,
        python: Path,
        readable: Sequence[Path] = (),
        environment: Mapping[str, str] = {},
        limits: Limits = DEFAULT_LIMITS,
    ) -> Finished:
        """Run `python *arguments` in `folder`, a scratch copy that the code may change at will."""
        python = python.absolute()
        with tempfile.TemporaryDirectory(prefix="reposketch-", ignore_cleanup_errors=True) as private:
            access = Access(folder.absolute(), Path(private).resolve(), readable_paths(python, readable))
            for name in ("home", "tmp"):
                (access.private / name).mkdir()
            return supervise(
                self.confine([str(python), *arguments], access),
                access,
                {**_clean_environment(python, access.private), **environment},
                limits,
                find_detached=not self.ends_detached_children,
            )


def bare_environment() -> dict[str, str]:
    """What a program needs in order to start at all."""
    return {"SYSTEMROOT": os.environ["SYSTEMROOT"]} if sys.platform == "win32" else {}


def _clean_environment(python: Path, private: Path) -> dict[str, str]:
    return {
        **bare_environment(),
        **dict.fromkeys(("HOME", "USERPROFILE"), str(private / "home")),
        **dict.fromkeys(("TMPDIR", "TEMP", "TMP"), str(private / "tmp")),
        **dict.fromkeys(("USER", "USERNAME"), "sandbox"),
        "PATH": os.pathsep.join([str(python.parent), os.defpath]),
        "LANG": "C.UTF-8",
        "PYTHONUTF8": "1",
        "PYTHONHASHSEED": "0",  # the same code gives the same verdict
        "PYTHONUNBUFFERED": "1",  # what was printed survives a kill
        "PYTHONDONTWRITEBYTECODE": "1",  # a repair within the same second must not meet stale bytecode
        "OPENBLAS_NUM_THREADS": "1",  # a buffer for each core would use up the memory limit
    }
