"""Times a real model's first pass, in which each body is written once and nothing is run or repaired.

Each task has a README.md, a test_acceptance.py and a solution in reference/.
"""

import argparse
import asyncio
import logging
import math
import re
import time
from collections.abc import AsyncIterator, Iterable, Iterator, Sequence
from contextlib import asynccontextmanager, nullcontext, suppress
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory

from support.watching import Exchange, Watched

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
from reposketch_shared.code.functions import functions
from reposketch_shared.code.modules import is_python
from reposketch_shared.conversation import Message, Request
from reposketch_shared.conversation import Task as Asked
from reposketch_shared.engine_names import EngineName
from reposketch_shared.events import Event, Written
from reposketch_shared.prompts.continuation import OPENING_FENCE
from reposketch_shared.tree import TREE_PATH, format_tree
from reposketch_training.evaluation.tasks import README, Task, find_tasks
from reposketch_training.sketcheval.repositories import Files, listed_paths, read_texts, tree_of

LOG = logging.getLogger("first_pass")
RIVALS = ("paper", "limit")
DEFAULT = Options(run=False, lint=False, ablations=frozenset([Ablation.NO_REPAIR]))
HEADER = """\
| Task | Side | Seconds | Requests | At the cap | Tokens read | Written | Kept | Ratio |
|---|---|--:|--:|--:|--:|--:|--:|---|"""


@dataclass(frozen=True)
class Pass:
    seconds: float
    model: Watched
    kept: int
    was_stopped: bool = False

    @property
    def over(self) -> str:
        return "over " if self.was_stopped else ""


@asynccontextmanager
async def warm(choice: ModelChoice) -> AsyncIterator[Watched]:
    """A new engine for each side, so that none finds another's prompts in the cache."""
    async with open_model(choice, lambda message: None) as model:
        await model.complete(Request(Asked.BODIES, (Message("user", "Hello."),), max_tokens=2))
        yield Watched(model)


async def first_pass(
    task: Task, given: Files, choice: ModelChoice, options: Options, patience: float | None = None
) -> Pass:
    """From reading the folder until the last reply is in its file. The checks that follow do not count."""
    with TemporaryDirectory() as scratch:
        folder = Path(scratch, "project")
        Snapshot(given | {README: task.readme.read_text("utf-8")}).write(folder)
        async with warm(choice) as model:
            times = [time.perf_counter()]

            def note(event: Event) -> None:
                if isinstance(event, Written):
                    times.append(time.perf_counter())

            project = Project(DiskWorkspace(folder))
            await project.load()
            with suppress(TimeoutError):
                async with (
                    asyncio.timeout(patience) as clock,
                    open_job(project, options, lambda: nullcontext(model), note) as job,
                ):
                    await build(job)
            ended = time.perf_counter() if clock.expired() else max(times[-1], model.last_answered)
            kept = await model.count_tokens("".join(kept_lines(model.exchanges, project.files)))
            return Pass(ended - times[0], model, kept, clock.expired())


def kept_lines(exchanges: Iterable[Exchange], files: Files) -> Iterator[str]:
    """The lines of the replies that stand, layout aside, in the body or the file that was asked for."""
    left: dict[tuple[str, tuple[str, ...]], str] = {}
    for exchange in exchanges:
        path, names = unit = exchange.request.path, exchange.request.names
        left.setdefault(unit, _words(_bodies(files[path], names) if names else files.get(path, "")))
        for line in exchange.reply.text.split("\n"):
            if (words := _words(line)) and words in left[unit]:
                left[unit] = left[unit].replace(words, "\n", 1)
                yield f"\n{line}"


def _bodies(source: str, names: Sequence[str]) -> str:
    found = [
        function for name, function in functions(source).items() if name in names and not function.is_stub
    ]
    lines = source.split("\n")
    return "\n".join(line for f in found for line in lines[f.statements[0].lineno - 1 : f.last_line])


def _words(code: str) -> str:
    return "".join(re.findall(r"\w+", code))


async def limit(task: Task, choice: ModelChoice, kept: int) -> Pass:
    """One request that holds only the README, and is left to write as many tokens as were kept."""
    readme = (Message("user", task.readme.read_text("utf-8")),)
    async with warm(choice) as model:
        request = Request(Asked.REPOSITORY, readme, kept, prefix=OPENING_FENCE)
        times = [time.perf_counter()]
        reply = await model.complete(request, lambda piece: bool(times.append(time.perf_counter())))
    # A reply that ends sooner is taken to go on at its own pace.
    pace = (times[-1] - times[1]) / (reply.usage.output_tokens - 1)
    return Pass(times[1] - times[0] + pace * (kept - 1), model, kept)


def reference_layers(task: Task) -> Files:
    folder = task.folder / "reference"
    files = read_texts(folder, listed_paths(folder))
    sketches = {path: reference_sketch(text) if is_python(path) else text for path, text in files.items()}
    return sketches | {TREE_PATH: format_tree(tree_of(files))}


def report(task: Task, side: str, done: Pass, ratio: str = "") -> None:
    usage, exchanges = done.model.usage, done.model.exchanges
    capped = sum(not exchange.reply.complete for exchange in exchanges)
    counts = usage.model_calls, capped, usage.prompt_tokens - usage.cached_prompt_tokens, usage.output_tokens
    cells = task.name, side, f"{done.over}{done.seconds:.1f}", *counts, done.kept, ratio
    print(f"| {' | '.join(map(str, cells))} |", flush=True)
    for exchange in exchanges:
        LOG.debug("%s", exchange)


async def against_paper(task: Task, choice: ModelChoice, reply_tokens: int, stop_at: float | None) -> None:
    layers = await asyncio.to_thread(reference_layers, task)
    paper = Options(profile=Profile.PAPER, run=False, lint=False, reply_tokens=reply_tokens)
    ours = await first_pass(task, layers, choice, DEFAULT)
    report(task, "`default`", ours)
    theirs = await first_pass(task, layers, choice, paper)
    ratio = theirs.seconds * ours.kept / (ours.seconds * theirs.kept) if theirs.kept else math.inf
    report(task, "`paper`", theirs, f"{ratio:.1f} for each token kept")
    authors = replace(choice, engine=EngineName.TRANSFORMERS, engine_args="--dtype bfloat16")
    theirs = await first_pass(task, layers, authors, paper, stop_at and stop_at * ours.seconds)
    report(task, "`paper` on transformers", theirs, f"{theirs.over}{theirs.seconds / ours.seconds:.1f}")


async def against_limit(task: Task, choice: ModelChoice) -> None:
    ours = await first_pass(task, {}, choice, DEFAULT)
    least = await limit(task, choice, ours.kept)
    report(task, "The limit", least)
    report(task, "`default`, from the README", ours, f"{ours.seconds / least.seconds:.2f}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, help="a folder of tasks")
    parser.add_argument("--only", action="append", default=[], metavar="GLOB")
    parser.add_argument("--model", default="smollm2-1.7b")
    parser.add_argument("--against", nargs="+", choices=RIVALS, default=RIVALS)
    parser.add_argument("--reply-tokens", type=int, default=BODY_TOKENS, help="the cap on a reply of `paper`")
    parser.add_argument("--stop-at", type=float, metavar="RATIO", help="ends the side on transformers there")
    parser.add_argument("--verbose", action="store_true", help="every request and reply, on stderr")
    given = parser.parse_args()
    LOG.addHandler(logging.StreamHandler())
    LOG.setLevel(logging.DEBUG if given.verbose else logging.INFO)
    print(HEADER if given.data else "Not run: it needs --data, a folder of tasks with reference solutions.")
    for task in find_tasks(given.data, given.only) if given.data else ():
        if "paper" in given.against:
            asyncio.run(against_paper(task, ModelChoice(given.model), given.reply_tokens, given.stop_at))
        if "limit" in given.against:
            asyncio.run(against_limit(task, ModelChoice(given.model)))
