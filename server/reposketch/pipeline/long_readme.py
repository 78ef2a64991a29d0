"""A file with more README than one request can hold is sketched in rounds."""

from contextlib import suppress

from reposketch.pipeline.asking import DoesNotFit, Question
from reposketch.pipeline.job import Job
from reposketch.pipeline.long_replies import whole_blocks
from reposketch_shared.code.formatting import formatted
from reposketch_shared.code.functions import functions
from reposketch_shared.code.merging import sketch_changes
from reposketch_shared.code.sketches import outline, sketch_of_reply
from reposketch_shared.conversation import Task
from reposketch_shared.prompts import instructions
from reposketch_shared.prompts.excerpts import framed
from reposketch_shared.prompts.sections import Rank, code_section, paragraph

ADDITION_TOKENS = 4096


async def with_unread_parts(job: Job, path: str, sketch: str) -> str:
    """Asks what the sketch must gain from those of its parts that its request had no room for."""
    if job.has_shown_readme(path) or await job.is_scaffolded():  # A small model's sketch has a size limit.
        return sketch
    excerpts, window = job.excerpts(), (await job.asker.abilities()).context_tokens
    own, before = excerpts.own(path), None
    while (unread := [part for part in own if not job.asker.has_shown(part.text, path)]) and unread != before:
        sections = [
            *framed(excerpts.of_file(path, (), window, seen={*excerpts.homes} - {*unread})),
            code_section(path, outline(sketch), Rank.NEEDED, Rank.MINOR),
            paragraph(instructions.revise_sketch(path)),
        ]
        before = unread
        with suppress(DoesNotFit):
            reply = await job.asker.ask(Question(Task.SKETCH, sections, ADDITION_TOKENS, path))
            for code in whole_blocks(reply):
                sketch = _extended(sketch, code)
    return sketch


def _extended(sketch: str, code: str) -> str:
    for change in sketch_changes(sketch, sketch_of_reply(code), revisable=functions(sketch)):
        with suppress(SyntaxError):
            sketch = change(sketch)
    return formatted(sketch)
