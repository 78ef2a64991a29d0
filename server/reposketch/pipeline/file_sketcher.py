"""Layer 2: a file's imports, classes and signatures, with placeholders for bodies."""

import re
from collections.abc import Sequence
from dataclasses import replace

from reposketch.pipeline.asking import Question
from reposketch.pipeline.job import Job
from reposketch.pipeline.long_readme import with_unread_parts
from reposketch.pipeline.long_replies import ask_in_parts
from reposketch_shared.code.formatting import formatted
from reposketch_shared.code.functions import PLACEHOLDER, functions, parse, parses
from reposketch_shared.code.insertions import add_imports
from reposketch_shared.code.modules import Import, imported_path, imports_in, module_paths
from reposketch_shared.code.names import bound_by
from reposketch_shared.code.sketches import MAIN_GUARD, sketch_of_reply
from reposketch_shared.code.splice import replace_statement
from reposketch_shared.conversation import Task
from reposketch_shared.documented.annotations import unannotated
from reposketch_shared.documented.files import import_lines
from reposketch_shared.events import Notice, Written
from reposketch_shared.layers import Layer
from reposketch_shared.prompts import forms, grammars, instructions
from reposketch_shared.prompts.continuation import OPENING_FENCE
from reposketch_shared.prompts.hints import promises_a_result, with_clue
from reposketch_shared.prompts.planning import framework_imports, is_program
from reposketch_shared.prompts.sections import Section, paragraph
from reposketch_shared.prompts.sketching import SketchReader
from reposketch_shared.repair.imports import with_missing_imports
from reposketch_shared.repair.libraries import usable_libraries
from reposketch_shared.replies import python_blocks

ATTEMPTS = 3
SKETCH_TOKENS = 8192
STEERED_SKETCH_TOKENS = 2048
"""More than a `SketchReader` lets a reply run to."""
SIGNATURE_TOKENS = 120


async def sketch_file(job: Job, path: str) -> None:
    for attempt in range(ATTEMPTS):
        if (sketch := await draft_sketch(job, path, attempt)) is not None:
            if await job.project.create(path, await with_unread_parts(job, path, sketch)):
                job.emit(Written(Layer.SKETCHES, path))
            return
    job.emit(Notice(f"The model wrote no usable sketch of {path}."))


async def draft_sketch(job: Job, path: str, attempt: int, remarks: Sequence[Section] = ()) -> str | None:
    if await is_documented(job, path):
        return await annotated(job, path, documented_sketch(job, path))
    scaffolded = await job.is_scaffolded()
    if scaffolded and path.endswith("__init__.py") and not job.requirements.facts.symbols_in(path):
        return ""
    promised = [symbol.name for symbol in job.requirements.facts.symbols_in(path)]
    ask = paragraph(instructions.sketch(path, promised))
    sections = [
        *job.background(path),
        *job.imports_of(path, job.project.files),
        *remarks,
        *job.instructed(path),
        ask,
    ]
    if scaffolded:
        return await steered_sketch(job, path, sections, attempt)
    limit, grammar = SKETCH_TOKENS * (attempt + 1), await job.held_to(forms.SKETCH)
    reply = await ask_in_parts(
        job, Question(Task.SKETCH, sections, limit, path, grammar=grammar, attempt=attempt)
    )
    blocks = python_blocks(reply.text) if reply.complete else []
    if not blocks:
        return "" if reply.complete and re.fullmatch(r"\s*```\w*\s*```\s*", reply.text) else None
    return formatted(sketch_of_reply(max(blocks, key=len)))


async def is_documented(job: Job, path: str) -> bool:
    """Whether the sketch is computed from the README. A capable model is left to design it."""
    return job.describes(path) and await job.is_scaffolded()


def documented_sketch(job: Job, path: str) -> str:
    imports = [*job.tree.get(path, ()), *job.named_tree.get(path, ())]
    modules = module_paths(job.tree)
    return job.documented(path, tuple(i for i in dict.fromkeys(imports) if i.module in modules))


async def annotated(job: Job, path: str, sketch: str) -> str:
    """The model supplies only the types."""
    classes = [s.name for s in job.requirements.facts.symbols if s.is_class and not s.base]
    usable = [name for name in classes if re.search(rf"^from .* import .*\b{name}\b", sketch, re.MULTILINE)]
    sections, written = [paragraph(instructions.ANNOTATE)], ""
    for gap in list(unannotated(sketch)):
        grammar = grammars.annotations(
            ["", *gap.parts[1:]], usable, with_none=not promises_a_result(gap.docstring)
        )
        written = with_clue(written, gap.docstring)
        question = Question(
            Task.SIGNATURE, sections, SIGNATURE_TOKENS, path, (), written + gap.parts[0], grammar
        )
        line = gap.completed((await job.asker.ask(question)).text)
        if line and parses(typed := sketch.replace(gap.old, line, 1)):
            sketch, written = typed, f"{written}{line}\n"
    return formatted(sketch)


async def steered_sketch(
    job: Job, path: str, sections: list[Section], attempt: int, start: str = ""
) -> str | None:
    """The model goes on from `start`, or else from the imports that are known."""
    imports = [*framework_imports(job.requirements, job.tree, path), *import_lines(_offered(job, path))]
    known = "".join(f"{line}\n" for line in ([start] if start else imports))
    reader = SketchReader(set(bound_by(parse(known))))
    question = Question(
        Task.SKETCH,
        sections,
        STEERED_SKETCH_TOKENS,
        path,
        prefix=f"{OPENING_FENCE}# {path}\n{known}",
        grammar=grammars.sketch(module_paths(job.tree), usable_libraries(job.requirements)),
        attempt=attempt,
        is_over=reader.is_over,
    )
    reply = await job.asker.ask(question)
    if not start and (head := reader.before_copied_class(reply.text)) is not None:
        rest = replace(question, prefix=question.prefix + head, grammar=grammars.FUNCTIONS_SKETCH)
        reply = await job.asker.ask(rest)
        reply = replace(reply, text=head + reply.text)
    if not reply.complete:
        return None
    if reader.is_full(reply.text):
        job.emit(Notice(f"The sketch of {path} was ended at its size limit: add what it lacks."))
    code = reader.code(reply.text)
    if start:
        return formatted(known + code)
    # What the model imports from the project is a guess, so a rule adds what it really uses.
    for statement in reversed(parse(code).body):
        if any(_is_own(job, imported) for imported in imports_in(statement, path)):
            code = replace_statement(code, statement, "")
    if is_program(path, job.requirements.facts.command_paths):
        code = _with_main(code)
    if all(any(imports_in(statement, path)) for statement in parse(code).body):
        return None
    files = {**job.project.files, path: add_imports(code, imports)}
    return formatted(with_missing_imports(files, path))


def _is_own(job: Job, imported: Import) -> bool:
    return imported_path(imported, module_paths(job.tree)) is not None


def _offered(job: Job, path: str) -> list[Import]:
    """A small model that sees `import board` re-types that file's classes, so they are imported by name."""
    files, offered = job.project.files, []
    for noted in job.tree.get(path, ()):
        source = files.get(module_paths(files).get(noted.module, ""), "")
        statements = parse(source).body if parses(source) and not noted.name else []
        names = [n for s in statements if not any(imports_in(s, path)) for n in bound_by(s)]
        offered += [Import(noted.module, n) for n in names if n[0] != "_" and n != "main"] or [noted]
    # `import app` would hide, or be hidden by, an `app` from another module.
    return [i for i in offered if i.name or i.module not in (other.name for other in offered)]


def _with_main(sketch: str) -> str:
    """The guard calls it with nothing, unless a decorator such as click's supplies its arguments."""
    main = functions(sketch).get("main")
    if main and not main.node.decorator_list:
        sketch = re.sub(r"(?m)^(async )?def main\(.*", "def main():", sketch)
    elif "main" not in bound_by(parse(sketch)):
        sketch += f'def main():\n    """Starts the program as the README describes."""\n    {PLACEHOLDER}\n'
    return sketch + MAIN_GUARD
