"""Layer 1: the tree of files, with each file's imports from the project."""

import re
from dataclasses import replace

from reposketch.engines.loops import is_looping
from reposketch.pipeline.asking import Question
from reposketch.pipeline.job import Job
from reposketch.pipeline.long_replies import ask_in_parts
from reposketch.pipeline.stored_tree import existing_tree, stored_tree
from reposketch_shared.code.modules import is_python, module_name
from reposketch_shared.conversation import Task
from reposketch_shared.errors import ModelUnusable
from reposketch_shared.events import Notice, Written
from reposketch_shared.layers import Layer
from reposketch_shared.paths import (
    PACKAGING_FILES,
    PathRules,
    package_folder,
    rival_modules,
)
from reposketch_shared.prompts import forms, grammars, instructions
from reposketch_shared.prompts.planning import MODULES, layered, plan_of
from reposketch_shared.prompts.sections import Rank, paragraph
from reposketch_shared.readme.document import Readme
from reposketch_shared.readme.layout import project_folder
from reposketch_shared.replies import fenced_texts
from reposketch_shared.tree import (
    TREE_PATH,
    Tree,
    entries,
    format_tree,
    parse_tree,
)

ATTEMPTS = 3
TREE_TOKENS = 8192
PATH_LIST_TOKENS = 300
LONG_LISTING = 1500
# A model cannot write the first kinds, and the build computes or never needs the others.
NOT_WRITTEN = re.compile(
    r"(?i).*\.(png|jpe?g|gif|ico|pdf|zip|db|sqlite3?|pyc|so|ttf|woff2?|mp[34]|wav|ogg|pkl|log|lock)"
    r"|(readme|licen[cs]e|changelog|contributing)(\.\w+)?|requirements\.txt|setup\.cfg"
    r"|[\W\d_]+"  # A number from an example, which a small model went on to copy.
)


async def sketch_repository(job: Job) -> None:
    """Sets `job.tree`. A repository sketch that exists is used as it stands."""
    project = job.project
    if project.sketch is None:
        job.tree = existing_tree(project)
        await project.create(TREE_PATH, format_tree(await proposed_tree(job) | job.tree))
        job.emit(Written(Layer.TREE, TREE_PATH))
    job.tree = stored_tree(project)


async def proposed_tree(job: Job, remark: str = "") -> Tree:
    """The files that the README names, and those that the model adds."""
    facts = job.requirements.facts
    scaffolded = await job.is_scaffolded()
    for attempt in range(ATTEMPTS):
        if scaffolded and facts.lays_out_project:
            tree = job.named_tree
        elif scaffolded and job.tree and remark:
            tree = {}  # A small model cannot tell whether a change needs a new file.
        elif scaffolded:
            tree = layered(await _ask_for_paths(job, attempt), facts.command_paths)
        else:
            tree = await _ask_for_tree(job, attempt, remark)
        if tree or any(map(is_python, job.tree)):
            break
    else:
        raise ModelUnusable(
            f"The model named no usable file: write {TREE_PATH} yourself, or try another model."
        )
    named = {
        path: notes for path, notes in job.named_tree.items() if not _stands_in(path, {**job.tree, **tree})
    }
    # `python app.py` needs that very file, and a package `app/` is no stand-in for it.
    started = rival_modules([*facts.command_paths, *tree]).keys() & facts.command_paths
    return _admitted(job, _without_rivals(job, dict.fromkeys(sorted(started), ()) | tree | named))


def _without_rivals(job: Job, tree: Tree) -> Tree:
    """A module joins the package of its name, unless it exists already or the README starts it."""
    existing = rival_modules(job.tree)
    for module, reason in rival_modules([*job.tree, *tree]).items():
        if module in existing:
            continue
        folder = package_folder(module)
        stays = module in job.tree or job.requirements.facts.command_at(module)
        gone = [path for path in tree if is_python(path) and path.startswith(folder)] if stays else [module]
        joined = {} if stays else {f"{folder}__init__.py": tree.get(module, ())}
        tree = {path: notes for path, notes in (joined | tree).items() if path not in gone}
        job.emit(Notice(f"Left {folder if stays else module} out of the tree: {reason}."))
    return tree


def _stands_in(path: str, tree: Tree) -> bool:
    """Whether the tree has this file, be it under src/, in a package, or as a package."""
    if not is_python(path):
        return any(f"/{other}".endswith(f"/{path}") for other in tree)
    return any(
        f".{module_name(other)}".endswith(f".{module_name(path)}") for other in tree if is_python(other)
    )


async def _ask_for_tree(job: Job, attempt: int, remark: str) -> Tree:
    sections = [*job.background(), paragraph(remark, Rank.NEEDED), paragraph(instructions.TREE)]
    grammar = await job.held_to(forms.TREE)
    reply = await ask_in_parts(
        job, Question(Task.TREE, sections, TREE_TOKENS, grammar=grammar, attempt=attempt, is_over=is_looping)
    )
    if is_looping(reply.text):  # It has said all that it has to say, and was stopped in mid-line.
        return _read(job, drawing_in(reply.text.rpartition("\n")[0]))
    return _read(job, drawing_in(reply.text)) if reply.complete else {}


def drawing_in(reply: str) -> str:
    return max(fenced_texts(reply), key=lambda text: len(list(entries(text, loose=True))))


async def _ask_for_paths(job: Job, attempt: int) -> list[str]:
    plan = plan_of(job.requirements, job.tree)
    if not plan.open_places:
        return plan.paths
    # A small model names a file after each part of a long listing, such as each table of a schema.
    prose = Readme(tuple(b for b in job.requirements.readme.blocks if len(b.text) < LONG_LISTING), ())
    readme, *rest = replace(job, requirements=replace(job.requirements, readme=prose)).background()
    background = [readme, *(section for section in rest if len(section.text) < LONG_LISTING)]
    question = Question(
        Task.TREE,
        [*background, paragraph(MODULES)],
        PATH_LIST_TOKENS,
        prefix="```\n" + "".join(f"{path}\n" for path in plan.paths),
        grammar=grammars.paths(plan.folder, plan.open_places),
        attempt=attempt,
    )
    return plan.completed((await job.asker.ask(question)).text)


def _read(job: Job, drawing: str) -> Tree:
    parsed = parse_tree(drawing, loose=True)
    for reason in parsed.refused:
        job.emit(Notice(f"Left out of the tree: {reason}."))
    root = project_folder(list(parsed.tree), job.requirements.facts.packages)
    imports_root = any(
        i.module.partition(".")[0] == root[:-1] for notes in parsed.tree.values() for i in notes
    )
    is_doubled = any(path.startswith(root * 2) for path in parsed.tree)
    root = "" if imports_root and not is_doubled else root
    return {path.removeprefix(root): notes for path, notes in parsed.tree.items()}


def _admitted(job: Job, tree: Tree) -> Tree:
    rules, admitted = PathRules(), {}
    for path in job.tree:
        rules.admit(path)
    for path, notes in tree.items():
        if path in PACKAGING_FILES or NOT_WRITTEN.fullmatch(path) or job.project.exists(path):
            continue
        if reason := rules.admit(path) or job.project.workspace.refusal(path):
            job.emit(Notice(f"Left out of the tree: {reason}."))
        else:
            admitted[path] = notes
    return admitted
