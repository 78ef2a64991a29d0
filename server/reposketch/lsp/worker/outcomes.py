"""What to tell a person at the end of a piece of work."""

import re
from collections import Counter

from reposketch.engines.failures import EMBEDDED_ENGINE, KEY_VARIABLE
from reposketch.pipeline.result import Result
from reposketch.project.project import Project
from reposketch.project.proposals import Proposal
from reposketch.project.undo import Undone
from reposketch_shared.code.modules import is_python
from reposketch_shared.errors import CeilingReached, ModelUnusable, file_fault
from reposketch_shared.protocol.work import Action, Ending, Offer, Outcome, Remedy, Work
from reposketch_shared.states import State
from reposketch_shared.tree import TREE_PATH, parse_tree
from reposketch_shared.wording import counted

ACCEPTED = Outcome(ending=Ending.DONE, message="The new sketch is in place.")
REJECTED = Outcome(ending=Ending.DONE, message="The proposal is rejected, and your files are as they were.")
TERMINAL_ADVICE = re.compile(r": [^:]*(\s--[a-z]|REPOSKETCH_)[^:]*$")
"""A next step that names an option of the command. In an editor, a button takes its place."""


def stopped(error: Exception) -> Outcome:
    message = file_fault(error) if isinstance(error, OSError) else str(error)
    if KEY_VARIABLE in message:
        remedy = Remedy.SET_KEY
    elif message.startswith(f"{EMBEDDED_ENGINE} has stopped"):
        remedy = Remedy.RESTART
    elif isinstance(error, CeilingReached):
        remedy = Remedy.RETRY
    elif isinstance(error, ModelUnusable) or re.search(r"(another|stronger) model", message):
        remedy = Remedy.CHOOSE_MODEL
    else:
        remedy = Remedy.NONE
    message = TERMINAL_ADVICE.sub(".", message).replace(KEY_VARIABLE, "The API key")
    return Outcome(ending=Ending.ERROR, message=message, remedy=remedy)


def undone(result: Undone) -> Outcome:
    kept = f" Your later changes to {', '.join(result.kept)} are kept." if result.kept else ""
    message = f"Took back the last build in {counted(len(result.restored), 'file')}.{kept}"
    return Outcome(ending=Ending.DONE, message=message)


def adopted(files: int) -> Outcome:
    message = f"Adopted {counted(files, 'file')}. All of it is yours."
    return Outcome(ending=Ending.DONE, message=message, show=TREE_PATH)


def proposed(proposal: Proposal | None) -> Outcome:
    if not proposal:
        return Outcome(ending=Ending.DONE, message="It came out the same: say what should differ.")
    return Outcome(ending=Ending.DONE, message=f"Proposed: {proposal.title}.", proposal=proposal.kind)


def finished(project: Project, work: Work, result: Result, proposal: Proposal | None) -> Outcome:
    if work.action is Action.TREE:
        message = "The repository sketch is ready for your edits."
        outcome = Outcome(ending=Ending.DONE, message=message, show=TREE_PATH)
    elif work.action is Action.SKETCH:
        outcome = _sketched(project, work)
    else:
        outcome = _checked(work, result)
    outcome.proposal = proposal.kind if proposal else ""
    return outcome


def _sketched(project: Project, work: Work) -> Outcome:
    paths = [work.path] if work.path else [p for p in parse_tree(project.sketch or "").tree if is_python(p)]
    if missing := [path for path in paths if not project.summary(path).is_code]:
        message = f"There is no sketch that parses of {', '.join(missing)}."
        return Outcome(ending=Ending.WANTING, message=message)
    fullest = max(paths, key=lambda path: len(project.summary(path).functions), default="")
    message = f"{work.path} is sketched." if work.path else "The file sketches are ready for your edits."
    return Outcome(ending=Ending.DONE, message=message, show=fullest)


def _checked(work: Work, result: Result) -> Outcome:
    counts = Counter(verdict.state for verdict in result.functions)
    tally = ", ".join(f"{counts[state]} {state}" for state in State if counts[state])
    sentences = [f"{result.examples_passed} of {result.examples} README examples pass."] * bool(
        result.examples
    )
    sentences += [f"{tally}."] * bool(tally)
    is_failing = bool(result.failures) and not counts[State.FAILING]
    sentences += [f"{counted(len(result.failures), 'check')} failed."] * is_failing
    sentences += [f"Not run: {reason}." for reason in result.not_run[:1]]
    is_wanting = result.failures or result.not_run or (work.action is Action.BUILD and result.exit_status)
    outcome = Outcome(
        ending=Ending.WANTING if is_wanting else Ending.DONE,
        message=" ".join(sentences) or "There is nothing to check yet.",
    )
    if result.needs:
        install = Work(root=work.root, action=Action.CHECK, install=result.needs)
        outcome.next = Offer(title=f"Install {', '.join(result.needs)}", work=install)
    return outcome
