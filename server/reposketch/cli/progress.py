"""Shows a build's events on standard error: a live line at a terminal, and plain lines elsewhere."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager

from rich.console import Console
from rich.progress import BarColumn, Progress, SpinnerColumn, TextColumn, TimeElapsedColumn
from rich.table import Column

from reposketch.cli.run import printable
from reposketch_shared import events
from reposketch_shared.wording import counted, doing

REFRESHES_A_SECOND = 2
"""The model needs every core."""


@contextmanager
def showing_progress() -> Iterator[events.Emit]:
    view = View()
    try:
        yield view.show
    finally:
        if view.progress.live.is_started:
            view.progress.stop()


class View:
    def __init__(self) -> None:
        self._console = Console(stderr=True, markup=False, emoji=False, highlight=False, soft_wrap=True)
        self.progress = Progress(
            SpinnerColumn(),
            TextColumn("{task.description}", markup=False, table_column=Column(no_wrap=True, max_width=50)),
            BarColumn(bar_width=12),
            TextColumn("{task.fields[tokens]:,} tokens"),
            TimeElapsedColumn(),
            TextColumn("{task.fields[left]}"),
            console=self._console,
            transient=True,
            refresh_per_second=REFRESHES_A_SECOND,
        )
        self._task = self.progress.add_task("", total=None, start=False, tokens=0, left="")
        self._tokens = 0

    def show(self, event: events.Event) -> None:
        match event:
            case events.Asking(task, path, names):
                self.progress.start_task(self._task)
                self.progress.update(self._task, description=printable(doing(task, path, names)))
                if self._console.is_terminal:  # Not before, as a download draws a bar of its own.
                    self.progress.start()
            case events.TextArrived():
                self._tokens += 1
                self.progress.update(self._task, tokens=self._tokens)
            case events.Advanced(done, total):
                seconds = (self.progress.tasks[0].elapsed or 0) * (total - done) / done
                left = f"about {seconds / 60:.0f} min left" if seconds > 90 else f"about {seconds:.0f} s left"
                self.progress.update(self._task, completed=done, total=total + 1, left=left * (done < total))
            case _:
                print(printable(_sentence(event)), file=sys.stderr)  # The live line makes room for it.


def _sentence(event: events.Event) -> str:
    match event:
        case events.ReadmeRead(path, left_out, examples):
            omitted = ", ".join(f"{part.reason} (line {part.line})" for part in left_out)
            read = f"Read {path}, with {counted(examples, 'example')}."
            return f"{read} Left out: {omitted}." if omitted else read
        case events.TreeReady(drawing, tokens):
            estimate = f"About {tokens:,} tokens to write, before repairs."
            return drawing + estimate if tokens else drawing.rstrip()
        case events.Written(_, path, names):
            return f"Filled {path}: {', '.join(names)}" if names else f"Wrote {path}"
        case events.Repaired(path, how):
            return f"Repaired {path}: {how}"
        case events.Notice(message):
            return message
    return ""
