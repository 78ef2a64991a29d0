"""How fast each engine reads a prompt and writes a reply, through the interface that a build uses."""

import argparse
import asyncio
import time
from dataclasses import replace
from pathlib import Path

from support.timing import print_head, print_row

from reposketch.engines.launch import ModelChoice, open_model
from reposketch.engines.model import Model, Usage
from reposketch_shared.conversation import Message, Request, Task
from reposketch_shared.engine_names import EngineName

README = Path(__file__).parents[2] / "examples" / "temperatures" / "README.md"
REPLY_TOKENS = 24


def asking(text: str, max_tokens: int) -> Request:
    return Request(Task.BODIES, (Message("user", text),), max_tokens)


async def timed(model: Model, request: Request) -> tuple[float, Usage]:
    start = time.perf_counter()
    usage = (await model.complete(request)).usage
    return time.perf_counter() - start, usage


async def measure(choice: ModelChoice, at_once: int) -> None:
    start = time.perf_counter()
    async with open_model(choice, lambda sentence: None) as model:
        _, greeting = await timed(model, asking("Hello.", 1))
        starting = time.perf_counter() - start
        question = asking(f"{README.read_text(encoding='utf-8')}\nWrite all of this package's code.", 1)
        reading, read = await timed(model, question)
        again, _ = await timed(model, question)
        start = time.perf_counter()
        longer = replace(question, max_tokens=REPLY_TOKENS + 1)
        replies = await asyncio.gather(*(model.complete(longer) for _ in range(at_once)))
        writing = time.perf_counter() - start - again
    print_row(
        f"{choice.endpoint or choice.engine} {choice.engine_args or ''}".strip(),
        f"{starting:.0f}",
        f"{(read.prompt_tokens - greeting.prompt_tokens) / reading:.0f}",
        f"{sum(reply.usage.output_tokens - 1 for reply in replies) / writing:.1f}",
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", default="smollm2-1.7b")
    parser.add_argument("--engine", type=EngineName, action="append", help="Repeatable.")
    parser.add_argument("--engine-args")
    parser.add_argument(
        "--endpoint", action="append", default=[], help="A server with one model; repeatable."
    )
    parser.add_argument("--concurrency", type=int, default=1, help="Replies to write at once.")
    options = parser.parse_args()
    engines = options.engine or ([] if options.endpoint else [EngineName.EMBEDDED, EngineName.TRANSFORMERS])
    choices = [ModelChoice(options.model, engine=name, engine_args=options.engine_args) for name in engines]
    choices += [ModelChoice(endpoint=url) for url in options.endpoint]
    print_head("Engine", "Start, s", "Reads, tokens/s", "Writes, tokens/s")
    for choice in choices:
        asyncio.run(measure(replace(choice, concurrency=options.concurrency), options.concurrency))


if __name__ == "__main__":
    main()
