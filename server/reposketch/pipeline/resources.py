"""Files in other languages. Each is written whole, after and seeing the code that uses it."""

import json
import tomllib
from collections.abc import Sequence

from reposketch.pipeline.asking import Question
from reposketch.pipeline.job import Files, Job
from reposketch_shared.code.modules import is_python
from reposketch_shared.conversation import Task
from reposketch_shared.events import Notice, Written
from reposketch_shared.layers import Layer
from reposketch_shared.prompts import instructions
from reposketch_shared.prompts.sections import Rank, Section, code_section, paragraph
from reposketch_shared.readme.example import ExampleKind
from reposketch_shared.replies import file_text

ATTEMPTS = 3
RESOURCE_TOKENS = 8192
STEERED_RESOURCE_TOKENS = 700
READERS = {"json": json.loads, "toml": tomllib.loads}


async def write_resource(job: Job, path: str) -> None:
    for attempt in range(ATTEMPTS):
        if (text := await draft_resource(job, job.project.files, path, attempt)) is not None:
            if await job.project.create(path, text):
                job.emit(Written(Layer.BODIES, path))
            return
    job.emit(Notice(f"The model wrote no usable {path}."))


async def draft_resource(
    job: Job, files: Files, path: str, attempt: int, remarks: Sequence[Section] = ()
) -> str | None:
    name, suffix = path.rpartition("/")[2], path.rpartition(".")[2]
    shown = [e.expected for e in job.requirements.examples if e.kind is ExampleKind.FILE and e.source == path]
    shown += filter(None, [job.requirements.facts.contents.get(path)])
    if shown and shown[0] and not remarks:
        return shown[0].rstrip("\n") + "\n"
    may_show = {
        other: text for other, text in files.items() if is_python(other) or job.project.owns_file(other)
    }
    users = [
        code_section(other, text, Rank.NEEDED)
        for other, text in may_show.items()
        if name in text and other != path
    ]
    steered = await job.is_scaffolded()
    question = Question(
        Task.RESOURCE,
        [
            *job.background(path),
            *users,
            *remarks,
            *job.instructed(path),
            paragraph(instructions.resource(path)),
        ],
        STEERED_RESOURCE_TOKENS if steered else RESOURCE_TOKENS * (attempt + 1),
        path,
        prefix=f"```{suffix}\n" if steered else "",
        attempt=attempt,
        is_over=(lambda written: "\n```" in written) if steered and suffix != "md" else None,
    )
    reply = await job.asker.ask(question)
    text = file_text(question.prefix + reply.text, path)
    return text if reply.complete and _is_readable(text, suffix) else None


def _is_readable(text: str, suffix: str) -> bool:
    try:
        READERS.get(suffix, str)(text)
    except ValueError:
        return False
    return True
