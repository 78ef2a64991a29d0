"""Builds for tests: a README and a stand-in model go in, and a result and a folder come out.

model = SeededModel(SHOP, {(Task.BODIES, "shop/prices.py"): ["a first reply that is wrong"]})
built = await build_in(write(tmp_path, {"README.md": SHOP_README}), model)
"""

import os
import subprocess
import sys
from collections.abc import Mapping
from contextlib import nullcontext
from dataclasses import dataclass, replace
from pathlib import Path

from reposketch.engines.model import Model, Reply, Usage
from reposketch.engines.replay import ReplayModel
from reposketch.pipeline.build import build
from reposketch.pipeline.options import Options
from reposketch.pipeline.result import Result
from reposketch.pipeline.session import open_job
from reposketch.project.project import Project
from reposketch.project.workspace import DiskWorkspace
from reposketch_shared.conversation import Request, Task
from reposketch_shared.events import Event, Notice, Repaired
from reposketch_shared.readme.blocks import fenced
from reposketch_shared.states import State

SHOP_README = """\
# shop

Adds up a shopping cart.

## Prices

`shop.prices.with_tax(cents, rate=20)` adds `rate` percent to a price, and rounds down.

```python
>>> from shop.prices import with_tax
>>> with_tax(250)
300
```

## Carts

`shop.cart.Cart()` starts empty. `Cart.add(cents)` puts a price in it, and `Cart.total()` is their sum \
with tax.

```python
>>> from shop.cart import Cart
>>> cart = Cart()
>>> cart.add(100)
>>> cart.add(400)
>>> cart.total()
600
```
"""
PRICES = """\
import math


def with_tax(cents: int, rate: int = 20) -> int:
    return math.floor(cents * (100 + rate) / 100)
"""
CART = """\
from shop.prices import with_tax


class Cart:
    def __init__(self) -> None:
        self.prices = []

    def add(self, cents: int) -> None:
        self.prices.append(cents)

    def total(self) -> int:
        return with_tax(sum(self.prices))
"""
SHOP = {"shop/__init__.py": "", "shop/prices.py": PRICES, "shop/cart.py": CART}

Seeds = Mapping[Task | tuple[Task, str], list[str | Reply]]


class SeededModel(ReplayModel):
    """Gives the seeded replies in turn, by task or by task and path, and then replays `files`."""

    def __init__(self, files: Mapping[str, str], seeds: Seeds | None = None, **abilities: int) -> None:
        super().__init__(files, **abilities)
        self.requests: list[Request] = []
        self._seeds = {key: list(replies) for key, replies in (seeds or {}).items()}

    async def complete(self, request, listener=None):
        self.requests.append(request)
        replayed = await super().complete(request, listener)
        seeded = self._seeds.get((request.task, request.path)) or self._seeds.get(request.task)
        if not seeded:
            return replayed
        reply = seeded.pop(0)
        return reply if isinstance(reply, Reply) else replace(replayed, text=reply)

    def prompts(self, task: Task, path: str | None = None) -> list[str]:
        return [r.messages[-1].content for r in self.requests if r.task is task and path in (None, r.path)]


def python(code: str) -> str:
    return fenced(code, "python")


def cut_off(text: str) -> Reply:
    """A reply that ran into its token limit."""
    return Reply(text, complete=False, usage=Usage(model_calls=1))


@dataclass(frozen=True)
class Built:
    result: Result
    files: dict[str, str]
    events: list[Event]

    @property
    def notices(self) -> list[str]:
        return [event.message for event in self.events if isinstance(event, Notice)]

    @property
    def repairs(self) -> list[str]:
        return [event.how for event in self.events if isinstance(event, Repaired)]

    @property
    def states(self) -> dict[str, State]:
        return {verdict.name or verdict.path: verdict.state for verdict in self.result.functions}


async def build_in(folder: Path, model: Model, **options) -> Built:
    """The code is this suite's own, so it may run unconfined where there is no sandbox."""
    project, events = Project(DiskWorkspace(folder)), []
    await project.load()
    chosen = Options(**{"allow_unconfined": True, **options})
    async with open_job(project, chosen, lambda: nullcontext(model), events.append) as job:
        result = await build(job)
    return Built(result, read(folder), events)


def reposketch(*arguments: object, **environment: str) -> subprocess.CompletedProcess[str]:
    """The real command, with no terminal."""
    return subprocess.run(
        [sys.executable, "-m", "reposketch", *map(str, arguments)],
        stdin=subprocess.DEVNULL,
        capture_output=True,
        encoding="utf-8",
        env=os.environ | environment,
        check=False,
    )


def write(folder: Path, files: Mapping[str, str]) -> Path:
    for path, text in files.items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_bytes(text.encode())
    return folder


def read(folder: Path) -> dict[str, str]:
    """Every file but the history and the caches."""
    found = {
        file.relative_to(folder).as_posix(): file for file in sorted(folder.rglob("*")) if file.is_file()
    }
    kept = (".reposketch/repo.sketch", ".reposketch/lock.json")
    return {
        path: file.read_bytes().decode(errors="replace")
        for path, file in found.items()
        if path in kept or not (path.startswith(".reposketch/") or "__pycache__" in path)
    }
