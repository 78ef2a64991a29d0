import platform
import sys
import textwrap
from functools import cache
from pathlib import Path

import pytest

from reposketch.verify.sandbox import Limits
from reposketch.verify.sandbox.choice import candidates, confines
from reposketch.verify.sandbox.landlock import Landlock
from reposketch.verify.sandbox.unconfined import Unconfined

OLD_LANDLOCK = "landlock as before Linux 6.12"
ISOLATING = ["bubblewrap", "landlock", "seatbelt"]


@cache
def working():
    return {sandbox.name: sandbox for sandbox in [*filter(confines, candidates()), Unconfined()]}


def named(name):
    if name == OLD_LANDLOCK:
        return named("landlock") and Landlock(platform.machine(), uses_scopes=False)
    return working().get(name) or pytest.skip(f"{name} does not run on this machine")


@pytest.fixture(params=[*ISOLATING, "unconfined"])
def sandbox(request):
    return named(request.param)


@pytest.fixture(params=ISOLATING)
def isolating(request):
    return named(request.param)


@pytest.fixture(params=[*ISOLATING, OLD_LANDLOCK])
def signal_guard(request):
    return named(request.param)


@pytest.fixture
def folder(tmp_path):
    scratch = tmp_path / 'scratch "copy"'
    scratch.mkdir()
    return scratch


@pytest.fixture
def run(folder):
    def run(sandbox, code, *arguments, readable=(), **limits):
        return sandbox.run(
            ["-c", textwrap.dedent(code), *map(str, arguments)],
            folder,
            python=Path(sys.executable).resolve(),
            readable=readable,
            limits=Limits(**limits),
        )

    return run
