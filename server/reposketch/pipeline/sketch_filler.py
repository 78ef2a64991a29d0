"""Layer 3: function bodies. This asks for them, and `repair` decides which to keep."""

import re
from collections.abc import Sequence

from reposketch.pipeline.asking import DoesNotFit, Question
from reposketch.pipeline.file_sketcher import documented_sketch, is_documented
from reposketch.pipeline.job import Files, Job
from reposketch.pipeline.long_replies import ask_in_parts, whole_blocks
from reposketch_shared.code.functions import FunctionId, functions
from reposketch_shared.code.sketches import outline
from reposketch_shared.conversation import Task
from reposketch_shared.errors import ModelUnusable
from reposketch_shared.prompts import grammars, instructions
from reposketch_shared.prompts.briefs import brief, helpers_of, with_readme_words
from reposketch_shared.prompts.continuation import Opening, opening
from reposketch_shared.prompts.excerpts import TooManyAtOnce
from reposketch_shared.prompts.sections import (
    Rank,
    Section,
    file_section,
    or_else,
    outline_section,
    paragraph,
)
from reposketch_shared.prompts.steering import Steering, steerings

BODY_TOKENS = 320
RETRY_TOKENS = 170
"""A sampled body that runs longer has nearly always lost its way."""
TOKENS_A_FUNCTION = 600
BASE_TOKENS = 2048
STANDARD_IMPORT = re.compile(r"\n +import (re|json|csv|math|os)(?=\n)")


async def steered_body(
    job: Job, files: Files, target: FunctionId, attempt: int = 0, remarks: Sequence[Section] = ()
) -> str | None:
    """Code that holds the function, or None if the model wrote nothing whole.

    Each way of starting gets one greedy attempt, and then they are sampled in turn.
    """
    function = functions(files[target.path])[target.name]
    instructed = job.instructed(target.path, [target.name])
    if await is_documented(job, target.path) and function.docstring:
        # Where the docstring is the README's own text, the rest of the README only distracts a small model.
        source = with_readme_words(files[target.path], target.name, documented_sketch(job, target.path))
        files, function = {**files, target.path: source}, functions(source)[target.name]
        sections, start = brief(files, target)
        ways = steerings(function, helpers_of(files, target), start.indent, job.requirements.example_inputs)
    else:
        sections, start = await _in_context(job, files, target)
        ways = []
    ways = ways if ways and not instructed else [Steering("", grammars.body(start.indent))]
    way = ways[attempt % len(ways)]
    question = Question(
        Task.REPAIR if attempt else Task.BODIES,
        [*sections, *remarks, *instructed],
        BODY_TOKENS if function.is_placeholder or not attempt else RETRY_TOKENS,
        target.path,
        (target.name,),
        start.text + way.lead,
        way.grammar,
        attempt if attempt >= len(ways) else 0,
        lambda written: start.is_over(way.lead + written),
    )
    reply = await job.asker.ask(question)
    if not reply.complete or start.is_looping(reply.text):
        return None
    # Such an import is added again at the top of the file.
    return start.code(STANDARD_IMPORT.sub("", way.lead + reply.text), target.name)


async def chat_bodies(
    job: Job,
    files: Files,
    path: str,
    names: Sequence[str],
    attempt: int = 0,
    remarks: Sequence[Section] = (),
    *,
    is_review: bool = False,
    too_large: set[str] | None = None,
) -> list[str]:
    """Blocks of code from one reply, or from several if one cannot hold them all.

    In a review, no code means "unchanged", so a reply that was cut off is an error. So is a function whose
    request cannot fit the window, unless `too_large` is there to take its name.
    """
    shared = [*job.imports_of(path, files), _own_file(job, files[path], path, names), *remarks]
    task, blocks = Task.REPAIR if remarks else Task.BODIES, list[str]()
    try:
        while names:
            ask = paragraph(instructions.bodies(path, names))
            sections = [*job.background(path, names), *shared, *job.instructed(path, names), ask]
            limit = BASE_TOKENS * (attempt + 1) + TOKENS_A_FUNCTION * len(names)
            question = Question(task, sections, limit, path, tuple(names), attempt=attempt)
            reply = await (job.asker.ask(question) if len(names) > 1 else ask_in_parts(job, question))
            if reply.complete:
                return [*blocks, *whole_blocks(reply)]
            # What was written before the cut is kept, and the rest is asked for from the cached prompt.
            whole = [] if is_review else whole_blocks(reply)
            done = {name for code in whole for name, f in functions(code).items() if not f.is_stub}
            if done.isdisjoint(names):
                break
            blocks, names = [*blocks, *whole], [name for name in names if name not in done]
    except DoesNotFit, TooManyAtOnce:
        if len(names) == 1:
            if too_large is None:
                raise
            too_large.add(names[0])
    if is_review and len(names) == 1:
        raise ModelUnusable(
            f"The model's revision of {names[0]} was cut off: build again, or try another model."
        )
    for half in (names[: len(names) // 2], names[len(names) // 2 :]) if len(names) > 1 else ():
        blocks += await chat_bodies(
            job, files, path, half, attempt, remarks, is_review=is_review, too_large=too_large
        )
    return blocks


def _own_file(job: Job, source: str, path: str, names: Sequence[str]) -> Section:
    """If room is short it loses its other bodies, and last all but the classes that are asked for."""
    owners = {name.partition("#")[0].partition(".")[0] for name in names}

    def smallest() -> Section:
        return file_section(path, outline(source, only=owners, brief=True, keep=names))

    def smaller() -> Section:
        return or_else(outline_section(path, outline(source, brief=True, keep=names), Rank.NEEDED), smallest)

    return or_else(file_section(path, job.marked(source, names), Rank.BACKGROUND), smaller)


async def _in_context(job: Job, files: Files, target: FunctionId) -> tuple[list[Section], Opening]:
    """The README, the tree and the imported sketches, and then the file up to the body."""
    sections = [
        *job.background(target.path, [target.name]),
        *job.imports_of(target.path, files),
        paragraph(instructions.CONTINUE),
    ]
    source = files[target.path]
    window = (await job.asker.abilities()).context_tokens
    return sections, opening(source, target.name, with_siblings=len(source) < window)
