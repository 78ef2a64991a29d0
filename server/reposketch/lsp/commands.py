"""The commands behind lenses and code actions. Any editor but the extension hears the result as a message."""

from pathlib import Path
from typing import Any

from lsprotocol import types
from pygls.uris import from_fs_path

from reposketch.lsp.places import location
from reposketch.lsp.projects import Project, Projects
from reposketch.lsp.runner import Runner
from reposketch.lsp.server import Server, read
from reposketch_shared.diffs import diff_of_files
from reposketch_shared.protocol import work as w
from reposketch_shared.protocol.work import Action, Ending, Offer, Outcome, Place, Work

MESSAGE_TYPES = {Ending.ERROR: types.MessageType.Error, Ending.WANTING: types.MessageType.Warning}
DIFFS = "diffs"


def register(server: Server, projects: Projects, runner: Runner) -> None:
    server.on_request(w.RUN, runner.run)
    server.on_notification(w.CANCEL, lambda _: runner.cancel())

    @server.command(w.RUN_COMMAND)
    async def run(argument: Any) -> Any:
        work: Work | None = read(Work, argument)
        while work:
            outcome = await runner.run(work)
            work = await _follow_up(server, projects.by_root.get(Path(work.root)), outcome)
        return outcome.model_dump(mode="json")

    @server.command(w.SHOW_COMMAND)
    async def show(argument: Any) -> None:
        place = read(Place, argument)
        if project := projects.by_root.get(Path(place.root)):
            found = location(server, project, place.path, place.name, place.line)
            await _show(server, found.uri, found.range)


async def _follow_up(server: Server, project: Project | None, outcome: Outcome) -> Work | None:
    offers = [outcome.next] if outcome.next else []
    if project and outcome.show:
        await _show(server, project.uri(outcome.show))
    if project and outcome.proposal:
        await _show(server, _diff_file(project, outcome.proposal))
        offers = [
            Offer(
                title=action.title(), work=Work(root=str(project.root), action=action, name=outcome.proposal)
            )
            for action in (Action.ACCEPT, Action.REJECT)
        ]
    kind = MESSAGE_TYPES.get(outcome.ending, types.MessageType.Info)
    if not offers:
        server.window_show_message(types.ShowMessageParams(kind, outcome.message))
        return None
    choices = [types.MessageActionItem(offer.title) for offer in offers]
    asking = types.ShowMessageRequestParams(kind, outcome.message, choices)
    chosen = await server.window_show_message_request_async(asking)
    return next((offer.work for offer in offers if chosen and offer.title == chosen.title), None)


def _diff_file(project: Project, kind: str) -> str:
    from reposketch.project.cache import cache_file, keep

    changes = [change for each in project.view.proposals if each.kind == kind for change in each.changes]
    moves = {change.old_path: change.path for change in changes if change.old_path != change.path}
    keep(DIFFS, project.root, diff_of_files(moves, {c.path: (c.old, c.new) for c in changes}))
    return from_fs_path(str(cache_file(DIFFS, project.root))) or ""


async def _show(server: Server, uri: str, selection: types.Range | None = None) -> None:
    window = server.client_capabilities.window
    if window and window.show_document and window.show_document.support:
        await server.window_show_document_async(
            types.ShowDocumentParams(uri, take_focus=True, selection=selection)
        )
