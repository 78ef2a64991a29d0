"""What status, apply, undo and adopt do."""

import sys
from dataclasses import asdict

from reposketch.cli import reports
from reposketch.cli.options import ModelOptions
from reposketch.cli.run import Output, Run, printable
from reposketch.pipeline.options import Options
from reposketch.project import undo as history
from reposketch.project.proposals import Proposal, accept, fits, waiting, withdraw
from reposketch.project.readme_file import is_readme
from reposketch_shared.errors import BadInput
from reposketch_shared.states import State
from reposketch_shared.wording import counted


async def status(run: Run, everything: bool) -> Output:
    from reposketch.pipeline.status import status as survey

    found = await survey(run.project)
    if not run.project.stored_lock.is_whole:
        print(
            "The lock file is behind a build: let that end, or build again, before you commit.",
            file=sys.stderr,
        )
    return Output(reports.status(found, everything), found.model_dump(mode="json"))


async def dry_run(run: Run, what: str = "") -> Output:
    from reposketch.pipeline.status import status as survey
    from reposketch.pipeline.targets import find_target

    target = find_target(run.project, what) if what else None
    found = await survey(run.project)
    units = found.units
    asked = [u for u in units if target and u.path == target.path and target.name in ("", u.name)]
    due = [u.model_copy(update={"state": State.TO_DO, "reason": "you asked for it"}) for u in asked]
    due += [u for u in units if u not in asked and u.state in (State.TO_DO, State.STALE, State.DROPPED)]
    new = [passage for passage in found.unserved if passage.is_new]
    lines = [*map(reports.line, due), *map(reports.passage, new)]
    text = "\n".join(["This would be done:", *lines]) if lines else "There is nothing to do."
    planned = found.model_copy(update={"units": due, "unserved": new})
    return Output(text, planned.model_dump(mode="json"))


async def apply(run: Run, only: int | None, show: bool, discard: bool) -> Output:
    proposals = await waiting(run.project)
    if only and only > len(proposals):
        raise BadInput(f"There is no proposal {only}: see `reposketch apply --show`.")
    chosen = {number: p for number, p in enumerate(proposals, start=1) if only in (None, number)}
    outcomes = {n: "waiting" if show else await _decide(run, p, discard) for n, p in chosen.items()}
    if show:
        lines = [f"{number}. {proposal.title}\n{proposal.diff()}" for number, proposal in chosen.items()]
    else:
        lines = [f"{outcomes[number].capitalize()}: {proposal.title}" for number, proposal in chosen.items()]
    listed = [{"title": p.title, "diff": p.diff(), "outcome": outcomes[n]} for n, p in chosen.items()]
    return Output("\n".join(lines) or "No proposal is waiting.", {"proposals": listed})


async def _decide(run: Run, proposal: Proposal, discard: bool) -> str:
    if discard:
        await withdraw(run.project, [proposal.kind])
        return "discarded"
    if not fits(run.project, proposal):
        return "overtaken"  # by the one before it
    await accept(run.project, proposal)
    return "applied"


async def undo(run: Run) -> Output:
    undone = await history.undo(run.project)
    lines = [f"Took back the last build in {counted(len(undone.restored), 'file')}."]
    lines += [f"{path} has changed since, and those changes are kept." for path in undone.kept]
    return Output("\n".join(lines), asdict(undone))


async def adopt(run: Run, draft_readme: bool, choice: ModelOptions) -> Output:
    from reposketch.cli.progress import showing_progress
    from reposketch.cli.session import opener
    from reposketch.pipeline import adopt as pipeline
    from reposketch.pipeline.asking import Asker

    count = await pipeline.adopt(run.project)
    output = Output(f"Adopted {counted(count, 'file')}. All of it is yours.", {"files": count})
    if any(is_readme(path) for path in run.project.files):
        return output
    if not (draft_readme or run.agrees("There is no README. Draft one from the code, with a model?")):
        return Output(f"{output.text}\nThere is no README: write one, or add --draft-readme.", output.fields)
    with showing_progress() as emit:
        asker = Asker(opener(choice, emit), Options(), emit)
        run.usage = lambda: asker.usage
        proposal = await pipeline.draft_readme(run.project, asker)
    return await proposed(run, proposal, output)


async def proposed(run: Run, proposal: Proposal | None, output: Output) -> Output:
    """Adds a proposal to a command's output. At a terminal it can be accepted at once."""
    if not proposal:
        return output
    shown = f"{proposal.title}\n{proposal.diff()}"
    if run.is_interactive:
        print(printable(shown), file=sys.stderr)
        shown = ""
    if is_accepted := run.agrees("Apply this?"):
        await accept(run.project, proposal)
    ending = "Applied." if is_accepted else "Nothing is written yet: `reposketch apply` accepts this."
    text = "\n".join(filter(None, [shown, output.text, ending]))
    return Output(text, output.fields | {"diff": proposal.diff(), "applied": is_accepted}, output.exit_status)
