"""Shows the work in hand: as `Activity` and `Writing` to the extension, and as LSP progress elsewhere."""

import asyncio
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from dataclasses import dataclass
from pathlib import Path
from uuid import uuid4

from lsprotocol import types

from reposketch.lsp.messages import ReplyBegan, ReplyEnded, ReplyGrew
from reposketch.lsp.server import Server
from reposketch_shared import events
from reposketch_shared.protocol.work import ACTIVITY, WRITING, Action, Activity, Place, Work, Writing
from reposketch_shared.wording import doing

REPORT_SECONDS = 0.1
TITLES = {
    Action.TREE: "Sketching the repository",
    Action.SKETCH: "Sketching",
    Action.FILL: "Filling",
    Action.BUILD: "Building",
    Action.RESKETCH: "Sketching again",
    Action.REGENERATE: "Regenerating",
    Action.REPAIR: "Repairing",
    Action.FIX: "Fixing",
    Action.CHECK: "Checking",
    Action.ACCEPT: "Accepting",
    Action.REJECT: "Rejecting",
    Action.UNDO: "Undoing",
    Action.ADOPT: "Adopting",
}


@dataclass
class Reply:
    unsent: Writing
    names: tuple[str, ...]
    text: str = ""
    pieces: int = 0

    @property
    def latest_name(self) -> str:
        """Of the function that is being written."""
        starts = {name: self.text.rfind(f"def {name.rpartition('.')[2]}(") for name in self.names}
        return max(starts, key=starts.__getitem__, default="")


class Progress:
    def __init__(self, server: Server) -> None:
        self._server = server
        self._activity = Activity()
        self._root = ""
        self._token = ""
        self._replies: dict[int, Reply] = {}
        self._report_due: asyncio.TimerHandle | None = None

    @asynccontextmanager
    async def showing(self, work: Work, cancel: Callable[[], None]) -> AsyncIterator[None]:
        activity, bar = self._activity, self._server.work_done_progress
        activity.is_busy, activity.title, activity.step, activity.percent = (
            True,
            TITLES[work.action],
            "",
            None,
        )
        self._root, self._token = work.root, ""
        window = self._server.client_capabilities.window
        if not self._server.is_extension and window and window.work_done_progress:
            await bar.create_async(token := str(uuid4()))
            bar.begin(token, types.WorkDoneProgressBegin(activity.title, cancellable=True))
            bar.tokens[token].add_done_callback(lambda _: cancel())
            self._token = token
        self._report()
        try:
            yield
        finally:
            activity.is_busy = False
            self.end_replies()
            if self._token:
                bar.end(self._token, types.WorkDoneProgressEnd())

    def hear(self, message: object) -> None:
        activity = self._activity
        match message:
            case ReplyBegan(number, model, task, path, names, prefix):
                activity.model, activity.step = model, doing(task, path, names)
                place = Place(root=self._root, path=path)
                self._replies[number] = Reply(Writing(place=place, heading=activity.step, text=prefix), names)
            case ReplyGrew(number, text) if number in self._replies:
                self._replies[number].unsent.text += text
                self._replies[number].text += text
                self._replies[number].pieces += 1
                activity.output_tokens += 1
            case ReplyEnded(number, usage) if number in self._replies:
                self._replies[number].unsent.is_over = True
                activity.step = ""
                activity.prompt_tokens += usage.prompt_tokens
                if usage.model_calls:
                    activity.output_tokens += usage.output_tokens - self._replies[number].pieces
            case events.Advanced(done, total):
                activity.percent = 100 * done // (total + 1)
            case events.Notice(text):
                activity.step = text
                self._log(text)
            case events.Repaired(path, how):
                self._log(f"Repaired {path}: {how}")
            case events.TreeReady(_, tokens) if tokens:
                self._log(f"About {tokens:,} tokens to write, before repairs.")
        loop = asyncio.get_running_loop()
        self._report_due = self._report_due or loop.call_later(REPORT_SECONDS, self._report)

    def warn(self, message: str) -> None:
        self._server.window_show_message(types.ShowMessageParams(types.MessageType.Warning, message))

    def end_replies(self) -> None:
        for reply in self._replies.values():
            reply.unsent.is_over = True
        self._report()

    def _place(self, path: str, name: str) -> Place:
        """With the function's last line if its file is open, and otherwise with line 0."""
        buffer = self._server.buffers.get(Path(self._root, path))
        function = buffer.functions.get(name) if buffer and name else None
        return Place(root=self._root, path=path, name=name, line=function.last_line if function else 0)

    def _log(self, message: str) -> None:
        self._server.window_log_message(types.LogMessageParams(types.MessageType.Info, message))

    def _report(self) -> None:
        if self._report_due:
            self._report_due.cancel()
        self._report_due, activity = None, self._activity
        self._send_replies()
        self._server.tell(ACTIVITY, activity)
        if self._token and activity.is_busy:
            report = types.WorkDoneProgressReport(message=activity.step, percentage=activity.percent)
            self._server.work_done_progress.report(self._token, report)

    def _send_replies(self) -> None:
        for number, reply in list(self._replies.items()):
            piece, reply.unsent = reply.unsent, Writing(place=reply.unsent.place)
            if piece.heading or piece.text or piece.is_over:
                piece.place = self._place(piece.place.path, reply.latest_name)
                self._server.tell(WRITING, piece)
            if not piece.is_over:
                return
            del self._replies[number]
