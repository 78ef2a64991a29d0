"""Code that is longer than the model's window is written in parts, each going on from the last."""

from dataclasses import replace

from reposketch.engines.model import Reply
from reposketch.pipeline.asking import TEMPLATE_TOKENS, Question
from reposketch.pipeline.job import Job
from reposketch_shared.code.functions import functions, parses
from reposketch_shared.prompts import instructions
from reposketch_shared.prompts.sections import paragraph
from reposketch_shared.readme.blocks import fenced
from reposketch_shared.replies import FENCE, answer, python_blocks

MOST_PARTS = 20
QUOTED_LINES = 30
FEWEST_NEW_LINES = 0.2
"""The share of a part. A model that writes fewer is going round in circles."""


async def ask_in_parts(job: Job, question: Question) -> Reply:
    """For a chat reply of one block. One that ends at its cap, and not at the window, stays cut off."""
    first = reply = await job.asker.ask(question)
    window = (await job.asker.abilities()).context_tokens
    if first.complete or first.usage.prompt_tokens + first.usage.output_tokens < window - 2 * TEMPLATE_TOKENS:
        return first
    lines: list[str] = []
    for _ in range(MOST_PARTS):
        part = _lines_of(reply)
        if reply.complete:
            return replace(reply, text=fenced("".join(lines + part), "python"))
        if len({*part} - {*lines}) <= FEWEST_NEW_LINES * len(part):
            break
        lines += part
        go_on = paragraph(f"{instructions.GO_ON}\n{fenced(''.join(lines[-QUOTED_LINES:]), 'python')}")
        reply = await job.asker.ask(replace(question, sections=[*question.sections, go_on], grammar=""))
    return first


def whole_blocks(reply: Reply) -> list[str]:
    """Of a reply that was cut off, what stands before its last function, which may lack its end."""
    if reply.complete:
        return python_blocks(reply.text)
    code = parsable_start("".join(_lines_of(reply)))
    last = max((function.first_line for function in functions(code).values()), default=1)
    whole = parsable_start("".join(f"{line}\n" for line in code.split("\n")[: last - 1]))
    return [whole] if functions(whole) else []


def parsable_start(code: str) -> str:
    lines = code.splitlines(keepends=True)
    return next(start for end in range(len(lines), -1, -1) if parses(start := "".join(lines[:end])))


def _lines_of(reply: Reply) -> list[str]:
    """The whole lines of its block, but no white space at the end, which a quote cannot show."""
    text = answer(reply.text)
    fences = list(FENCE.finditer(text))
    code = text[fences[0].end() + 1 :] if fences else text
    if reply.complete:
        return [text[fences[0].end() + 1 : fences[-1].start()] if fences[1:] else code]
    return [f"{line}\n" for line in code.rpartition("\n")[0].rstrip().split("\n")]
