"""The methods that the default is measured against. Neither steers, checks on the way, or repairs."""

from reposketch.pipeline.asking import Question
from reposketch.pipeline.job import Job
from reposketch.pipeline.long_replies import parsable_start
from reposketch.pipeline.repo_sketcher import drawing_in
from reposketch.pipeline.too_large import unless_too_large
from reposketch_shared.code.filling import fill_from
from reposketch_shared.code.functions import FunctionId, functions, parses
from reposketch_shared.code.modules import is_python
from reposketch_shared.code.sketches import placeholders, sketch_of_reply
from reposketch_shared.conversation import Task
from reposketch_shared.events import Notice, Written
from reposketch_shared.layers import Layer
from reposketch_shared.nested import parse_nested
from reposketch_shared.paths import PathRules
from reposketch_shared.prompts import instructions
from reposketch_shared.prompts.sections import Section, file_section, paragraph
from reposketch_shared.replies import fenced_texts, file_text, named_files, python_blocks
from reposketch_shared.tree import TREE_PATH, Tree, format_tree, parse_tree

REPLY_TOKENS = 4096
REPOSITORY_TOKENS = 16_384


async def vanilla(job: Job) -> None:
    """The whole repository in one reply. Files that were complete when it was cut off are kept."""
    sections = [*job.background(), paragraph(instructions.REPOSITORY)]
    reply = await job.asker.ask(Question(Task.REPOSITORY, sections, REPOSITORY_TOKENS))
    for path, text in named_files(reply.text, complete=reply.complete).items():
        await _create(job, path, text, Layer.BODIES)


async def paper(job: Job) -> None:
    """CodeS: one request for the tree, one for each file, and one for each function, in the tree's order."""
    project = job.project
    if project.sketch is None:
        await project.create(TREE_PATH, format_tree(await _tree(job)))
    job.tree = parse_tree(project.sketch or "").tree
    if job.options.until is Layer.TREE:
        return
    paths = [*job.sketching_order(), *(path for path in job.tree if path.endswith(".sh"))]
    for path in (path for path in paths if not project.exists(path)):
        with unless_too_large(job, path):
            await _sketch(job, path)
    if job.options.until is Layer.SKETCHES:
        return
    sketches = {path: text for path, text in project.files.items() if is_python(path) and parses(text)}
    for path in (path for path in paths if path in sketches):
        for name in placeholders(sketches[path]):
            with unless_too_large(job, FunctionId(path, name)):
                await _fill(job, sketches, path, name)


async def _tree(job: Job) -> Tree:
    ask = instructions.tree(notes=job.shows_notes, nested=job.nests_tree)
    reply = await _ask(job, Task.TREE, [paragraph(ask)])
    if job.nests_tree:
        tree = max(map(parse_nested, fenced_texts(reply)), key=len)
    else:
        tree = parse_tree(drawing_in(reply), loose=True).tree
    return tree if job.shows_notes else dict.fromkeys(tree, ())


async def _sketch(job: Job, path: str) -> None:
    ask = instructions.sketch(path, ()) if is_python(path) else instructions.resource(path)
    sections = [*job.imports_of(path, job.project.files), paragraph(ask)]
    text = file_text(await _ask(job, Task.SKETCH, sections, path), path)
    await _create(
        job, path, sketch_of_reply(parsable_start(text)) if is_python(path) else text, Layer.SKETCHES
    )


async def _fill(job: Job, sketches: dict[str, str], path: str, name: str) -> None:
    sections = [
        *job.imports_of(path, sketches),
        file_section(path, job.marked(sketches[path], [name])),
        paragraph(instructions.bodies(path, [name])),
    ]
    reply = await _ask(job, Task.BODIES, sections, path, (name,))
    blocks = python_blocks(reply) or [parsable_start(file_text(reply, path))]
    code = next((block for block in blocks if functions(block)), blocks[0])
    if await job.project.edit(path, lambda text: text and fill_from(text, code, [name])):
        job.emit(Written(Layer.BODIES, path, (name,)))


async def _ask(
    job: Job, task: Task, sections: list[Section], path: str = "", names: tuple[str, ...] = ()
) -> str:
    reply = await job.asker.ask(
        Question(task, [*job.background(path, names), *sections], REPLY_TOKENS, path, names)
    )
    return reply.text


async def _create(job: Job, path: str, text: str, layer: Layer) -> None:
    rules = PathRules()
    for other in job.project.files:
        rules.admit(other)
    if reason := rules.admit(path) or job.project.workspace.refusal(path):
        job.emit(Notice(f"Left out: {reason}."))
    elif await job.project.create(path, text):
        job.emit(Written(layer, path))
