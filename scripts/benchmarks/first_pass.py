"""Times a real model's first pass, in which each body is written once and nothing is run or repaired.

Each task has a README.md, a test_acceptance.py and a solution in reference/.
"""

import argparse
import asyncio
import logging
import math
import time
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, nullcontext, suppress
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory

import psutil
from support.kept import kept_lines
from support.timing import print_head, print_row
from support.watching import Watched

from reposketch.engines.launch import ModelChoice, open_model
from reposketch.engines.replay import reference_sketch
from reposketch.pipeline.ablations import Ablation
from reposketch.pipeline.build import build
from reposketch.pipeline.options import Options, Profile
from reposketch.pipeline.session import open_job
from reposketch.pipeline.sketch_filler import BODY_TOKENS
from reposketch.project.project import Project
from reposketch.project.workspace import DiskWorkspace
from reposketch.verify.snapshot import Snapshot
from reposketch_shared.code.modules import is_python
from reposketch_shared.code.sketches import placeholders
from reposketch_shared.conversation import Message, Request
from reposketch_shared.conversation import Task as Asked
from reposketch_shared.engine_names import EngineName
from reposketch_shared.events import Event, Written
from reposketch_shared.prompts.continuation import OPENING_FENCE
from reposketch_shared.tree import TREE_PATH, format_tree, tree_of
from reposketch_training.evaluation.tasks import README, Task, find_tasks
from reposketch_training.sketcheval.repositories import Files, listed_paths, read_texts

LOG = logging.getLogger("first_pass")
RIVALS = ("paper", "limit")
DEFAULT = Options(run=False, lint=False, ablations=frozenset([Ablation.NO_REPAIR]))
COLUMNS = (
    "Task",
    "Side",
    "Seconds",
    "Requests",
    "Cut off",
    "Tokens read",
    "Written",
    "Kept",
    "Unfilled",
    "Ratio",
)


@dataclass(frozen=True)
class Pass:
    seconds: float
    model: Watched
    kept: int
    unfilled: int = 0
    was_stopped: bool = False

    @property
    def over(self) -> str:
        return "over " if self.was_stopped else ""


@dataclass(frozen=True)
class Bench:
    task: Task
    choice: ModelChoice
    clock: Callable[[], float]

    async def against_paper(self, reply_tokens: int, stop_at: float) -> None:
        layers = await asyncio.to_thread(reference_layers, self.task)
        paper = Options(profile=Profile.PAPER, run=False, lint=False, reply_tokens=reply_tokens)
        ours = await self.first_pass(layers, DEFAULT)
        self.report("`default`", ours)
        theirs = await self.first_pass(layers, paper)
        ratio = theirs.seconds * ours.kept / (ours.seconds * theirs.kept) if theirs.kept else math.inf
        self.report("`paper`", theirs, f"{ratio:.1f} for each token kept")
        authors = replace(
            self.choice, engine=EngineName.TRANSFORMERS, engine_args="--dtype bfloat16 --untuned"
        )
        theirs = await replace(self, choice=authors).first_pass(layers, paper, stop_at * ours.seconds)
        self.report(
            "`paper` on transformers, bfloat16", theirs, f"{theirs.over}{theirs.seconds / ours.seconds:.1f}"
        )

    async def against_limit(self) -> None:
        ours = await self.first_pass({}, DEFAULT)
        least = await self.limit(ours.kept)
        self.report("The limit", least)
        self.report("`default`, from the README", ours, f"{ours.seconds / least.seconds:.2f}")

    async def first_pass(self, given: Files, options: Options, patience: float = math.inf) -> Pass:
        """From reading the folder until the last reply is in its file, without the checks that follow."""
        with TemporaryDirectory() as scratch:
            folder = Path(scratch, "project")
            Snapshot(given | {README: self.task.readme.read_text("utf-8")}).write(folder)
            async with self._warm() as model:
                times, project = [self.clock()], Project(DiskWorkspace(folder))

                def note(event: Event) -> None:
                    if isinstance(event, Written):
                        times.append(self.clock())

                await project.load()
                async with open_job(project, options, lambda: nullcontext(model), note) as job:
                    was_stopped = await self._stopped_at(times[0] + patience, asyncio.create_task(build(job)))
                ended = self.clock() if was_stopped else max([*times, *(e.ended for e in model.exchanges)])
                kept = await model.count_tokens("".join(kept_lines(model.exchanges, project.files)))
        unfilled = sum(len(placeholders(text)) for path, text in project.files.items() if is_python(path))
        return Pass(ended - times[0], model, kept, unfilled, was_stopped)

    async def limit(self, kept: int) -> Pass:
        """One request that holds only the README, and is left to write as many tokens as were kept."""
        readme = (Message("user", self.task.readme.read_text("utf-8")),)
        async with self._warm() as model:
            times = [self.clock()]

            def note_first_token(piece: str) -> bool:
                times.extend([] if times[1:] else [self.clock()])
                return False

            reply = await model.complete(
                Request(Asked.REPOSITORY, readme, kept, prefix=OPENING_FENCE), note_first_token
            )
        # A reply that ends sooner is taken to go on at its own pace.
        pace = (model.exchanges[0].ended - times[1]) / (reply.usage.output_tokens - 1)
        return Pass(times[1] - times[0] + pace * (kept - 1), model, kept)

    def report(self, side: str, done: Pass, ratio: str = "") -> None:
        usage, exchanges = done.model.usage, done.model.exchanges
        cut_off, read = (
            sum(not e.reply.complete for e in exchanges),
            usage.prompt_tokens - usage.cached_prompt_tokens,
        )
        counts = usage.model_calls, cut_off, read, usage.output_tokens, done.kept, done.unfilled
        print_row(self.task.name, side, f"{done.over}{done.seconds:.1f}", *counts, ratio)
        for exchange in exchanges:
            LOG.debug("%s", exchange)

    @asynccontextmanager
    async def _warm(self) -> AsyncIterator[Watched]:
        """A new engine for each side, so that none finds another's prompts in the cache."""
        async with open_model(self.choice, lambda message: None) as model:
            await model.complete(Request(Asked.BODIES, (Message("user", "Hello."),), max_tokens=2))
            yield Watched(model, self.clock)

    async def _stopped_at(self, deadline: float, work: asyncio.Task[object]) -> bool:
        while not work.done() and self.clock() < deadline:
            await asyncio.wait([work], timeout=2)
        was_stopped = work.cancel()
        with suppress(asyncio.CancelledError):
            await work
        return was_stopped


def cpu_seconds() -> float:
    """With the engine's."""
    return time.process_time() + sum(sum(child.cpu_times()[:2]) for child in psutil.Process().children())


def reference_layers(task: Task) -> Files:
    folder = task.folder / "reference"
    files = read_texts(folder, listed_paths(folder))
    sketches = {path: reference_sketch(text) if is_python(path) else text for path, text in files.items()}
    return sketches | {TREE_PATH: format_tree(tree_of(files))}


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, help="a folder of tasks")
    parser.add_argument("--only", action="append", default=[], metavar="GLOB")
    parser.add_argument("--model", default="smollm2-1.7b")
    parser.add_argument("--against", nargs="+", choices=RIVALS, default=RIVALS)
    parser.add_argument("--reply-tokens", type=int, default=BODY_TOKENS, help="the cap on a reply of `paper`")
    parser.add_argument(
        "--stop-at", type=float, default=math.inf, metavar="RATIO", help="ends the side on transformers there"
    )
    parser.add_argument("--cpu-time", action="store_true", help="for one core that is shared with other work")
    parser.add_argument("--verbose", action="store_true", help="every request and reply, on stderr")
    given = parser.parse_args()
    LOG.addHandler(logging.StreamHandler())
    LOG.setLevel(logging.DEBUG if given.verbose else logging.INFO)
    if not given.data:
        parser.exit(message="Not run: it needs --data, a folder of tasks with reference solutions.\n")
    print_head(*COLUMNS)
    for task in find_tasks(given.data, given.only):
        bench = Bench(task, ModelChoice(given.model), cpu_seconds if given.cpu_time else time.perf_counter)
        if "paper" in given.against:
            asyncio.run(bench.against_paper(given.reply_tokens, given.stop_at))
        if "limit" in given.against:
            asyncio.run(bench.against_limit())
