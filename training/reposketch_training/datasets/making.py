"""From sources to a data set: extraction in any number of processes, then duplicates, then the files."""

import signal
from collections.abc import Iterator, Sequence
from concurrent.futures.process import BrokenProcessPool, ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context
from pathlib import Path

from tqdm import tqdm

from reposketch_shared.errors import RepoSketchError
from reposketch_training.datasets.duplicates import without_duplicates
from reposketch_training.datasets.extraction import Extraction, Settings, extract
from reposketch_training.datasets.licences import check_wanted
from reposketch_training.datasets.output import Splitter, write_dataset
from reposketch_training.datasets.sources import Source
from reposketch_training.datasets.summary import Summary
from reposketch_training.datasets.tokens import token_counter


def make_dataset(
    sources: Sequence[Source], settings: Settings, splitter: Splitter, out: Path, jobs: int = 1
) -> Summary:
    check_wanted(settings.licences)
    token_counter(settings.tokenizer)
    summary = Summary(settings=_described(settings, splitter))
    extractions = tqdm(
        _extracted(sources, settings, jobs), total=len(sources), unit="repository", disable=None
    )
    write_dataset(without_duplicates(extractions), out, splitter, summary)
    return summary


def _extracted(sources: Sequence[Source], settings: Settings, jobs: int) -> Iterator[Extraction]:
    """In the order of the sources, so that the result is the same for any number of jobs."""
    work = partial(extract, settings=settings)
    if jobs == 1:
        yield from map(work, sources)
        return
    ends_quietly = (signal.SIGINT, signal.SIG_DFL)  # Ctrl-C is for the parent to report.
    try:
        with ProcessPoolExecutor(jobs, get_context("spawn"), signal.signal, ends_quietly) as pool:
            yield from pool.map(work, sources)
    except BrokenProcessPool:
        raise RepoSketchError("A worker was killed, perhaps for lack of memory: lower --jobs.") from None


def _described(settings: Settings, splitter: Splitter) -> dict[str, str]:
    tokenizer = settings.tokenizer or "none: counts are estimates"
    return {
        "Profile": settings.profile.value,
        "Window, in tokens": f"{settings.context_tokens:,}",
        "Tokenizer": Path(tokenizer).resolve().name if Path(tokenizer).is_dir() else tokenizer,
        "Licences": ", ".join(settings.licences),
        "Fewest stars, where known": f"{settings.min_stars:,}",
        "Created before, where known": str(settings.created_before or "any date"),
        "Benchmark functions and READMEs excluded": f"{len(settings.benchmarks):,}",
        "Validation share": f"{splitter.validation_share:g}",
        "Seed": str(splitter.seed),
    }
