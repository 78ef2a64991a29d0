"""How fast each engine reads a prompt and writes a reply, through the interface that a build uses."""

import argparse
import asyncio
import statistics
import time
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from support.timing import print_head, print_row

from reposketch.engines.launch import ModelChoice, open_model
from reposketch.engines.model import Model, Usage
from reposketch_shared.conversation import INTERACTIVE, Message, Request, Task
from reposketch_shared.engine_names import EngineName
from reposketch_shared.prompts import forms

README = Path(__file__).parents[2] / "examples" / "temperatures" / "README.md"
COLUMNS = ["Start, s", "Reads, tokens/s", "Writes, tokens/s", "In a grammar", "Sampled", "All at once"]


def asking(text: str, max_tokens: int) -> Request:
    return Request(Task.BODIES, (Message("user", text),), max_tokens)


def question(number: int, options: argparse.Namespace) -> Request:
    """Each starts in its own way, so that it is in no cache, and has a length of its own, as in a build."""
    readme = README.read_text(encoding="utf-8") * options.copies
    text = f"{number}. {'Read this. ' * number}{readme}\nWrite all of this package's code."
    return asking(text, options.reply_tokens + 1)


async def timed(model: Model, requests: Sequence[Request]) -> tuple[float, Usage]:
    start = time.perf_counter()
    replies = await asyncio.gather(*map(model.complete, requests))
    return time.perf_counter() - start, sum((reply.usage for reply in replies), Usage())


async def writing_speed(model: Model, request: Request, at_once: int = 1) -> float:
    """Without the time up to the first token. The prompt has been read before."""
    first = [replace(request, max_tokens=1)] * at_once
    await timed(model, first)
    waiting, _ = await timed(model, first)
    seconds, usage = await timed(model, [request] * at_once)
    return (usage.output_tokens - at_once) / (seconds - waiting)


async def speeds(model: Model, request: Request, template_tokens: int) -> list[float]:
    seconds, usage = await timed(model, [replace(request, max_tokens=1)])
    alone, at_once = await writing_speed(model, request), model.abilities.concurrency
    return [
        (usage.prompt_tokens - template_tokens) / seconds,
        alone,
        await writing_speed(model, replace(request, grammar=forms.SKETCH)) if model.abilities.steered else 0,
        await writing_speed(model, replace(request, sampling=replace(INTERACTIVE, seed=0))),
        await writing_speed(model, request, at_once) if at_once > 1 else 0,
    ]


async def measure(choice: ModelChoice, questions: list[Request]) -> None:
    start = time.perf_counter()
    async with open_model(choice, lambda sentence: None) as model:
        _, greeting = await timed(model, [asking("Hello.", 1)])
        starting = time.perf_counter() - start
        runs = [await speeds(model, request, greeting.prompt_tokens) for request in questions]
    name = f"{choice.endpoint or choice.engine} {choice.engine_args or ''}".strip()
    print_speeds(f"{name}, {model.abilities.concurrency} at once", f"{starting:.0f}", runs)


def print_speeds(name: str, start: str, runs: list[list[float]]) -> None:
    medians = map(statistics.median, zip(*runs, strict=True))
    print_row(name, start, *(f"{speed:,.{int(speed < 100)}f}" if speed else "" for speed in medians))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", default="smollm2-1.7b")
    parser.add_argument("--engine", type=EngineName, action="append", help="Repeatable.")
    parser.add_argument("--engine-args", action="append", help="Repeatable, for a row each.")
    parser.add_argument(
        "--endpoint", action="append", default=[], help="A server with one model; repeatable."
    )
    parser.add_argument("--concurrency", type=int, help="Replies to write at once.")
    parser.add_argument("--copies", type=int, default=1, help="Of the README, in a prompt.")
    parser.add_argument("--reply-tokens", type=int, default=24)
    parser.add_argument("--repeats", type=int, default=1, help="The median is given.")
    parser.add_argument(
        "--yardsticks", action="store_true", help="Add transformers' own `generate`, and the memory's limit."
    )
    options = parser.parse_args()
    engines = options.engine or ([] if options.endpoint else [EngineName.EMBEDDED, EngineName.TRANSFORMERS])
    choices = [
        ModelChoice(options.model, engine=name, engine_args=arguments)
        for name in engines
        for arguments in options.engine_args or [None]
    ]
    choices += [ModelChoice(endpoint=url) for url in options.endpoint]
    questions = [question(number, options) for number in range(options.repeats)]
    print_head("Engine", *COLUMNS)
    for choice in choices:
        asyncio.run(measure(replace(choice, steer=True, concurrency=options.concurrency), questions))
    if options.yardsticks:  # last, so that an engine's start includes the import of torch
        from support.yardsticks import yardsticks

        for name, runs in yardsticks(options.model, questions).items():
            print_speeds(name, "", [[*run, 0, 0, 0] for run in runs])


if __name__ == "__main__":
    main()
