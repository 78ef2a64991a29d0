"""Times the real language server on a large project, at rest and during a build by the replay model."""

import argparse
import asyncio
import itertools
import statistics
import sys
import time
from collections.abc import Awaitable, Callable
from pathlib import Path
from typing import Any

import psutil
from lsprotocol import converters, types
from pygls.lsp.client import LanguageClient
from support import projects
from support.timing import print_head, print_row, run, scratch_folder

from reposketch_shared.code.functions import PLACEHOLDER
from reposketch_shared.code.modules import is_python
from reposketch_shared.tree import TREE_PATH

PROJECTS = ("500", "rich")
STARTS = 3
EDITS = 10
PAUSE_SECONDS = 0.05
IGNORED = ("reposketch/activity", "reposketch/writing", types.WINDOW_LOG_MESSAGE, types.WINDOW_SHOW_MESSAGE)

Probes = dict[str, Callable[[], Awaitable[Any]]]
Figures = dict[str, str]


class Session:
    def __init__(self, root: Path) -> None:
        self.root = root
        self.client = LanguageClient("benchmark", "1", converter_factory=converters.get_converter)
        self.has_view = asyncio.Event()
        self._published = asyncio.Queue[types.PublishDiagnosticsParams]()
        self._versions = itertools.count(2)
        self.client.feature("reposketch/project")(lambda view: self.has_view.set())
        self.client.feature(types.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS)(lambda p: self._published.put_nowait(p))
        for method in IGNORED:
            self.client.feature(method)(lambda params: None)

    async def start(self, model: str = "") -> None:
        await self.client.start_io(sys.executable, "-I", "-m", "reposketch", "serve")
        options = {"isExtension": True, "settings": {"model": model}}
        await self.client.initialize_async(
            types.InitializeParams(
                types.ClientCapabilities(), root_uri=self.root.as_uri(), initialization_options=options
            )
        )
        self.client.initialized(types.InitializedParams())

    async def stop(self) -> None:
        await self.client.shutdown_async(None)
        self.client.exit(None)
        await self.client.stop()  # type: ignore[no-untyped-call]

    def open(self, path: str) -> types.TextDocumentIdentifier:
        file = self.root / path
        item = types.TextDocumentItem(file.as_uri(), "text", 1, file.read_text("utf-8"))
        self.client.text_document_did_open(types.DidOpenTextDocumentParams(item))
        return types.TextDocumentIdentifier(item.uri)

    async def new_function(self, document: types.TextDocumentIdentifier) -> None:
        """Types a placeholder, and waits for the view that holds its state."""
        version = next(self._versions)
        self.has_view.clear()
        self._type(document, version, types.Position(0, 0), f"def typed_{version}():\n    {PLACEHOLDER}\n")
        await self.has_view.wait()

    async def keystroke(self, document: types.TextDocumentIdentifier) -> None:
        """Types a space at the end of the first line, and waits for that version's diagnostics."""
        version, end = next(self._versions), types.Position(0, 1 if document.uri.endswith("sketch") else 0)
        self._type(document, version, end, " " if end.character else "#\n")
        while (await self._published.get()).version != version:
            pass

    def _type(
        self, document: types.TextDocumentIdentifier, version: int, at: types.Position, text: str
    ) -> None:
        change = types.TextDocumentContentChangePartial(types.Range(at, at), text)
        versioned = types.VersionedTextDocumentIdentifier(version, document.uri)
        self.client.text_document_did_change(types.DidChangeTextDocumentParams(versioned, [change]))


async def seconds(step: Awaitable[object]) -> float:
    start = time.perf_counter()
    await step
    return time.perf_counter() - start


async def latencies(probes: Probes, repeats: int) -> Figures:
    times: dict[str, list[float]] = {name: [] for name in probes}
    for _, (name, probe) in itertools.product(range(repeats), probes.items()):
        times[name].append(1000 * await seconds(probe()))
        await asyncio.sleep(PAUSE_SECONDS)
    high = {name: statistics.quantiles(taken, n=20, method="inclusive")[-1] for name, taken in times.items()}
    return {name: f"{statistics.median(taken):.0f}, {high[name]:.0f}" for name, taken in times.items()}


async def starts(root: Path) -> Figures:
    ready, viewed = [], []
    for _ in range(STARTS):
        session = Session(root)
        ready.append(await seconds(session.start()))
        viewed.append(ready[-1] + await seconds(session.has_view.wait()))
        await session.stop()
    times = {"The answer to `initialize`": ready, "The first states": viewed}
    return {name: f"{1000 * statistics.median(taken):.0f}" for name, taken in times.items()}


async def measure(files: projects.Files, scratch: Path, repeats: int) -> Figures:
    root, reference = (projects.write(scratch / name, files) for name in ("project", "reference"))
    run("adopt", root)
    figures, session = await starts(root), Session(root)
    await session.start(f"replay:{reference}")
    *others, largest = sorted(filter(is_python, files), key=lambda path: len(files[path]))
    code, readme, tree = map(session.open, (largest, "README.md", TREE_PATH))
    await session.has_view.wait()
    client = session.client
    figures |= await latencies(
        {"From a new function to its state": lambda: session.new_function(code)}, EDITS
    )
    probes: Probes = {
        "Lenses": lambda: client.text_document_code_lens_async(types.CodeLensParams(code)),
        "Hover in the README": lambda: client.text_document_hover_async(
            types.HoverParams(readme, types.Position(6, 3))
        ),
        "From a keystroke in code to its diagnostics": lambda: session.keystroke(code),
        "From a keystroke in `repo.sketch` to its diagnostics": lambda: session.keystroke(tree),
    }
    figures |= await latencies(probes, repeats)
    memory = sum(child.memory_info().rss for child in psutil.Process().children(recursive=True))
    for path in others:
        (root / path).unlink()
    building = client.protocol.send_request_async("reposketch/run", {"root": str(root), "action": "build"})
    busy = await latencies(probes, repeats)
    figures |= {f"{name}, during a build": "it had ended" if building.done() else busy[name] for name in busy}
    client.protocol.notify("reposketch/cancel", {})
    await building
    await session.stop()
    return figures | {"Memory of the server and its viewer": f"{memory / 1e6:.0f} MB"}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    projects.add_option(parser, PROJECTS)
    parser.add_argument("--repeats", type=int, default=20)
    options, columns = parser.parse_args(), []
    for name in options.projects:
        with scratch_folder() as scratch:
            columns.append(asyncio.run(measure(projects.named(name), scratch, options.repeats)))
    print_head("Milliseconds: median, 95th percentile", *map(projects.title, options.projects))
    for figure in columns[0]:
        print_row(figure, *(column[figure] for column in columns))


if __name__ == "__main__":
    main()
