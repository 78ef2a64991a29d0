"""Takes on an existing repository: a tree and a lock in which everything is the user's."""

import re
from contextlib import aclosing, suppress

from reposketch.pipeline.asking import Asker, Question
from reposketch.pipeline.listing import settle_listing
from reposketch.pipeline.stored_tree import existing_tree
from reposketch.pipeline.survey import Survey
from reposketch.project.lock import LOCK_PATH, Owner
from reposketch.project.project import Project
from reposketch.project.proposals import Proposal, offer
from reposketch.project.readme_file import NoReadme
from reposketch_shared.code.functions import parses
from reposketch_shared.code.modules import is_python
from reposketch_shared.code.sketches import outline
from reposketch_shared.conversation import Task
from reposketch_shared.errors import BadInput, ModelUnusable
from reposketch_shared.paths import PACKAGING_FILES
from reposketch_shared.prompts import instructions
from reposketch_shared.prompts.sections import Rank, file_section, paragraph, tree_section
from reposketch_shared.replies import file_text
from reposketch_shared.tree import TREE_PATH, format_tree

README_TOKENS = 2048
NOT_IN_THE_CODE = re.compile(
    r"^##+ \W*(licen[cs]e|copyright|authors?|contributors|contact)\W*?\n(?:(?!#).*\n?)*", re.I | re.M
)
"""Sections that a model can only make up."""


async def adopt(project: Project) -> int:
    """The number of files in the tree. Nothing outside .reposketch is written."""
    if not any(map(is_python, project.files)):
        raise BadInput(
            f"There is no Python file in {project.workspace.root}: use `reposketch build` to start one."
        )
    if any(unit.owner is Owner.GENERATED for units in project.lock.files.values() for unit in units.values()):
        raise BadInput(
            f"This project is built already: to make all its code yours, delete {LOCK_PATH} first."
        )
    tree = existing_tree(project)
    with suppress(NoReadme):
        survey = Survey(project, project.requirements())
        survey.settle_new()
        survey.settle_readme()
    for path in PACKAGING_FILES:
        if not project.exists(path):
            project.lock.files[path] = {}  # It counts as deleted, so that no build adds it.
    await project.create(TREE_PATH, format_tree(tree), owner=Owner.USER)
    settle_listing(project)
    await project.save_lock()
    return len(tree)


async def draft_readme(project: Project, asker: Asker) -> Proposal:
    """From the file sketches, as a proposal."""
    code = {path: text for path, text in project.files.items() if is_python(path) and parses(text)}
    sketches = [file_section(path, outline(text, brief=True), Rank.BACKGROUND) for path, text in code.items()]
    sections = [tree_section(existing_tree(project)), *sketches, paragraph(instructions.README)]
    async with aclosing(asker):
        prefix = f"# {project.workspace.root.name}\n\n" if await asker.is_steered() else ""
        reply = await asker.ask(Question(Task.RESOURCE, sections, README_TOKENS, "README.md", prefix=prefix))
    if not reply.complete or not (text := file_text(prefix + reply.text)).strip():
        raise ModelUnusable("The model wrote no whole README: write one yourself, or try another model.")
    text = NOT_IN_THE_CODE.sub("", text).rstrip() + "\n"
    proposal = Proposal(kind="readme", title="Add a README", changes={"README.md": (None, text)})
    await offer(project, proposal)
    return proposal
