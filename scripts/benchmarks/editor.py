"""Times the real language server on a made-up project, at rest and during a build by the replay model.

.venv/bin/python scripts/benchmark_editor.py [--files 200] [--repeats 100]
"""

import argparse
import asyncio
import itertools
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Awaitable, Callable
from pathlib import Path
from typing import Any

import psutil
from commands import module_path, write_project
from lsprotocol import converters, types
from pygls.lsp.client import LanguageClient

from reposketch_shared.tree import TREE_PATH

STARTS = 5
PAUSE_SECONDS = 0.05
IGNORED = ("reposketch/activity", "reposketch/writing", types.WINDOW_LOG_MESSAGE, types.WINDOW_SHOW_MESSAGE)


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

    async def keystroke(self, document: types.TextDocumentIdentifier) -> None:
        """Types a space at the end of the first line, and waits for that version's diagnostics."""
        version, end = next(self._versions), types.Position(0, 1 if document.uri.endswith("sketch") else 0)
        change = types.TextDocumentContentChangePartial(
            types.Range(end, end), " " if end.character else "#\n"
        )
        versioned = types.VersionedTextDocumentIdentifier(version, document.uri)
        self.client.text_document_did_change(types.DidChangeTextDocumentParams(versioned, [change]))
        while (await self._published.get()).version != version:
            pass


async def seconds(step: Awaitable[object]) -> float:
    start = time.perf_counter()
    await step
    return time.perf_counter() - start


async def report_latencies(title: str, probes: dict[str, Callable[[], Awaitable[Any]]], repeats: int) -> None:
    times: dict[str, list[float]] = {name: [] for name in probes}
    for _, (name, probe) in itertools.product(range(repeats), probes.items()):
        times[name].append(1000 * await seconds(probe()))
        await asyncio.sleep(PAUSE_SECONDS)
    for name, taken in times.items():
        median, high = statistics.median(taken), statistics.quantiles(taken, n=20)[-1]
        print(f"{title}, {name}: median {median:.1f} ms, 95th percentile {high:.1f} ms")


def report_memory(title: str) -> None:
    sizes = [child.memory_info().rss / 1e6 for child in psutil.Process().children(recursive=True)]
    print(f"Memory {title}: {sum(sizes):.0f} MB ({' + '.join(f'{size:.0f}' for size in sizes)})")


async def report_start(root: Path) -> None:
    ready, viewed = [], []
    for _ in range(STARTS):
        session = Session(root)
        ready.append(await seconds(session.start()))
        viewed.append(ready[-1] + await seconds(session.has_view.wait()))
        await session.stop()
    print(f"Ready: {statistics.median(ready):.2f} s; first view: {statistics.median(viewed):.2f} s")


async def measure(root: Path, reference: Path, files: int, repeats: int) -> None:
    await report_start(root)
    session = Session(root)
    await session.start(f"replay:{reference}")
    code, readme, tree = map(session.open, (module_path(0), "README.md", TREE_PATH))
    await session.has_view.wait()
    report_memory("when idle")
    client = session.client
    probes: dict[str, Callable[[], Awaitable[Any]]] = {
        "lenses": lambda: client.text_document_code_lens_async(types.CodeLensParams(code)),
        "README hover": lambda: client.text_document_hover_async(
            types.HoverParams(readme, types.Position(6, 3))
        ),
        "diagnostics of code": lambda: session.keystroke(code),
        "diagnostics of the tree": lambda: session.keystroke(tree),
    }
    await report_latencies("At rest", probes, repeats)
    report_memory("after typing")
    for number in range(1, files):
        (root / module_path(number)).unlink()
    building = client.protocol.send_request_async("reposketch/run", {"root": str(root), "action": "build"})
    await report_latencies("During a build", probes, repeats)
    print("The build had ended: use more files." if building.done() else "The build was still going.")
    client.protocol.notify("reposketch/cancel", {})
    await building
    await session.stop()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--files", type=int, default=200)
    parser.add_argument("--repeats", type=int, default=100)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["XDG_CACHE_HOME"] = f"{scratch}/cache"
        root, reference = (write_project(Path(scratch, name), arguments.files) for name in ("a", "b"))
        subprocess.run([sys.executable, "-m", "reposketch", "adopt", root], check=True)
        asyncio.run(measure(root, reference, arguments.files, arguments.repeats))


if __name__ == "__main__":
    main()
