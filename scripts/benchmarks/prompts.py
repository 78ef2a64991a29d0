"""Counts the prompt tokens that no prefix cache serves, when real repositories are replayed."""

import argparse
import asyncio
import bisect
import sys
from collections import Counter
from collections.abc import Iterable, Sequence
from contextlib import nullcontext
from pathlib import Path
from tempfile import TemporaryDirectory

from support.timing import print_head, print_row
from support.watching import Exchange, Watched

from reposketch.engines.replay import CHARACTERS_PER_TOKEN, ReplayModel, as_read
from reposketch.pipeline.ablations import Ablation
from reposketch.pipeline.options import Options, Profile
from reposketch_shared.diffs import shared_start
from reposketch_training.sketcheval.generating import Generation
from reposketch_training.sketcheval.likeness import differing_files
from reposketch_training.sketcheval.measures import Measure
from reposketch_training.sketcheval.repositories import (
    PYTHON,
    Reference,
    find_folders,
    listed_paths,
    read_reference,
    read_texts,
    sources,
)
from reposketch_training.sketcheval.steered_replay import SteeredReplay

BLOCK_TOKENS = 16
"""vLLM's default on a GPU. It reuses whole blocks only."""
TITLES = {"paper": "`paper`", "chat": "`default`, in chat", "steered": "`default`, steered, bodies only"}
COLUMNS = ("Profile", "Window", "Requests", "Sent", "Read, one slot", "Read, a tree", "Files the same")


def replay(reference: Reference, way: str, window: int) -> Counter[str]:
    """No real sketch fits the grammar for sketches, so a steered model is given them."""
    model = Watched((SteeredReplay if way == "steered" else ReplayModel)(reference.folder, window))
    options = Options(
        profile=Profile.PAPER if way == "paper" else Profile.DEFAULT,
        ablations=frozenset([] if way == "paper" else [Ablation.NO_REPAIR]),
        run=False,
        max_tokens=sys.maxsize,
        max_requests=sys.maxsize,
    )
    code = sources(reference.files, PYTHON)
    with TemporaryDirectory() as scratch:
        folder, generation = (
            Path(scratch, "built"),
            Generation(reference, options, lambda: nullcontext(model)),
        )
        asyncio.run(generation.run(Measure.BODIES if way == "steered" else Measure.WHOLE, folder))
        differing = differing_files(code, read_texts(folder, listed_paths(folder)))
    usage = model.usage
    return Counter(
        requests=usage.model_calls,
        sent=usage.prompt_tokens,
        slot=usage.prompt_tokens - usage.cached_prompt_tokens,
        tree=usage.prompt_tokens - served_by_a_tree(model.exchanges),
        code=sum(map(len, code.values())) // CHARACTERS_PER_TOKEN,
        files=len(code),
        same=len(code) - len(differing),
    )


def served_by_a_tree(exchanges: Iterable[Exchange]) -> int:
    """The tokens that a cache of every earlier prompt and reply would serve, if it never ran out of room."""
    held, blocks = list[str](), 0
    for exchange in exchanges:
        prompt = as_read(exchange.request)
        place = bisect.bisect(held, prompt)
        nearest = held[max(place - 1, 0) : place + 1]
        shared = max((shared_start(prompt, other) for other in nearest), default=0)
        blocks += shared // (BLOCK_TOKENS * CHARACTERS_PER_TOKEN)
        bisect.insort(held, prompt + exchange.reply.text)
    return blocks * BLOCK_TOKENS


def report(title: str, window: int, counts: Counter[str]) -> None:
    tokens = (f"{counts[key]:,} ({counts[key] / counts['code']:.2f})" for key in ("sent", "slot", "tree"))
    print_row(
        title, f"{window:,}", f"{counts['requests']:,}", *tokens, f"{counts['same']} of {counts['files']}"
    )


def benchmark(references: Sequence[Reference], ways: Sequence[str], window: int, each: bool) -> None:
    print_head(*COLUMNS)
    totals = {way: Counter[str]() for way in ways}
    for way, total in totals.items():
        for reference in references:
            total += (counts := replay(reference, way, window))
            if each:
                report(f"{way}, {reference.name}", window, counts)
        report(TITLES[way], window, total)
    print(f"\nIn brackets is the ratio to the code's {total['code']:,} tokens.")
    if totals.keys() >= {"paper", "chat"}:
        ratio = totals["paper"]["sent"] / totals["chat"]["slot"]
        print(f"`paper` sends {ratio:.1f} times what `default` reads in chat.")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, help="a folder of repositories, as for `eval sketcheval`")
    parser.add_argument("--only", action="append", default=[], metavar="GLOB")
    parser.add_argument("--ways", nargs="+", choices=TITLES, default=list(TITLES))
    parser.add_argument("--context-tokens", type=int, default=8192)
    parser.add_argument("--each", action="store_true", help="also a row for each repository")
    given = parser.parse_args()
    if given.data:
        found = [read_reference(folder) for folder in find_folders(given.data, given.only)]
        benchmark(found, given.ways, given.context_tokens, given.each)
    else:
        print("Not run: it needs --data, a folder of repositories such as SketchEval's 19.")
