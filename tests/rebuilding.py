"""A built project for tests of second builds, and the commands that work on it, in this process."""

import asyncio
import json
import shutil
import sys
from collections.abc import Callable, Mapping
from contextlib import contextmanager, nullcontext, redirect_stderr, redirect_stdout
from dataclasses import dataclass
from io import StringIO
from pathlib import Path
from unittest.mock import patch

from building import SeededModel, build_in, read, write
from reposketch.cli.main import main
from reposketch.verify.report import Report
from reposketch_shared.conversation import Request

README = """\
# paint

Works out how much paint to buy. Lengths are in metres.

## The room

`paint/room.py` measures it.

`wall_area(length, width, height)` is the area of the four walls.

`paintable(area, doors=0)` takes off 2 for each door, and is never negative.

```pycon
>>> from paint.room import wall_area
>>> wall_area(4, 3, 2)
28
```

## Shopping

These live in `paint/shop.py`.

`litres(area, coats=2)` returns the paint needed. One litre covers 10 of the area.

`cans(length, width, height)` is the number of whole litres for a room.

`label(count)` gives the words for a receipt.

```pycon
>>> from paint.shop import cans
>>> cans(4, 3, 2)
6
```
"""
ROOM = '''\
def wall_area(length, width, height):
    """The four walls."""
    return 2 * (length + width) * height


def paintable(area, doors=0):
    """Without the doors."""
    return max(0, area - 2 * doors)
'''
SHOP = '''\
import math

from paint.room import paintable, wall_area


def litres(area, coats=2):
    """Of paint."""
    return area * coats / 10


def cans(length, width, height):
    """For a room."""
    return math.ceil(litres(paintable(wall_area(length, width, height))))


def label(count):
    """For a receipt."""
    return f"{count} cans"
'''
FILES = {"paint/__init__.py": "", "paint/room.py": ROOM, "paint/shop.py": SHOP}
TREE, LOCK = ".reposketch/repo.sketch", ".reposketch/lock.json"


class WatchedModel(SeededModel):
    """Calls `meanwhile` during each request, as a user who goes on working would."""

    meanwhile: Callable[[Request], None] = staticmethod(lambda request: None)

    async def complete(self, request, listener=None):
        self.meanwhile(request)
        return await super().complete(request, listener)


@dataclass
class Ran:
    fields: dict
    progress: str
    requests: list[Request]
    started_model: bool

    def __getitem__(self, name):
        return self.fields[name]

    @property
    def asked(self) -> list[tuple[str, str, tuple[str, ...]]]:
        return [(request.task.value, request.path, request.names) for request in self.requests]


class Folder:
    """`knows` is the repository that the model answers from."""

    def __init__(self, root: Path, knows: Mapping[str, str] = FILES) -> None:
        self.root = root
        self.knows = dict(knows)

    def __getitem__(self, path: str) -> str:
        return (self.root / path).read_bytes().decode()

    def __setitem__(self, path: str, text: str) -> None:
        write(self.root, {path: text})

    def __contains__(self, path: str) -> bool:
        return (self.root / path).exists()

    def code(self) -> dict[str, str]:
        return {path: text for path, text in read(self.root).items() if path.startswith("paint/")}

    def edit(self, path: str, old: str, new: str) -> None:
        assert old in self[path]
        self[path] = self[path].replace(old, new)

    def teach(self, path: str, old: str, new: str) -> None:
        assert old in self.knows[path]
        self.knows[path] = self.knows[path].replace(old, new)

    def copy(self, root: Path) -> Folder:
        shutil.copytree(self.root, root)
        return Folder(root, self.knows)

    def run(self, *arguments: str, seeds=None, meanwhile=None) -> Ran:
        model, out, err, starts = WatchedModel(self.knows, seeds), StringIO(), StringIO(), []
        model.meanwhile = meanwhile or model.meanwhile
        consent = ["--allow-unconfined"] if arguments[0] in ("build", "check", "redo", "fix") else []
        with (
            patch("reposketch.cli.session.opener", lambda *_: lambda: starts.append(1) or nullcontext(model)),
            patch.object(sys, "argv", ["reposketch", *arguments, str(self.root), "--json", *consent]),
            redirect_stdout(out),
            redirect_stderr(err),
        ):
            try:
                main()
            except SystemExit as ended:
                exit_status = ended.code
        ran = Ran(json.loads(out.getvalue()), err.getvalue(), model.requests, bool(starts))
        assert ran["exit_status"] == exit_status
        assert "has a fault" not in ran.progress, Path(ran["error"].split(" with ")[-1][:-1]).read_text()
        return ran

    def states(self) -> dict[str, str]:
        return {unit["name"] or unit["path"]: unit["state"] for unit in self.run("status")["units"]}

    def having(self, state: str) -> set[str]:
        return {name for name, found in self.states().items() if found == state}


def built_in(root: Path) -> Folder:
    asyncio.run(build_in(write(root, {"README.md": README}), SeededModel(FILES)))
    return Folder(root)


@contextmanager
def without_checks():
    """For tests of what is written: a round of checks and the export of examples take a second each."""
    with (
        patch("reposketch.pipeline.inspection.Inspector._check", lambda *_: Report()),
        patch("reposketch.pipeline.packaging.examples_as_tests", lambda *_: "EXAMPLES = []\n"),
    ):
        yield


def without_pylint():
    return patch("reposketch.pipeline.build.pylint_score", lambda files: None)
