"""From sources to a data set: extraction in any number of processes, then duplicates, then the files."""

import json
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from pydantic import TypeAdapter

from reposketch_training.datasets.duplicates import without_duplicates
from reposketch_training.datasets.extraction import Extraction, Settings, extract
from reposketch_training.datasets.licences import check_wanted
from reposketch_training.datasets.output import Splitter, check_is_free, write_dataset
from reposketch_training.datasets.sources import Source
from reposketch_training.datasets.summary import Summary
from reposketch_training.datasets.tokens import token_counter
from reposketch_training.shards import Cluster, Shards, state_of, unfinished

EXTRACTION = TypeAdapter(Extraction)


def make_dataset(
    sources: Sequence[Source], settings: Settings, splitter: Splitter, out: Path, cluster: Cluster
) -> Summary:
    check_wanted(settings.licences)
    token_counter(settings.tokenizer)
    check_is_free(out)
    summary = Summary(settings=_described(settings, splitter))
    key = repr((replace(settings, benchmarks=frozenset()), sorted(settings.benchmarks)))
    with unfinished(out) as folder:
        shards = Shards(folder / "repositories", key, map(_shard, sources))
        results = shards.mapped(partial(_extracted, settings), cluster, "repository")
        extractions = (EXTRACTION.validate_python(json.loads(result)) for result in results)
        write_dataset(without_duplicates(extractions), folder, out, splitter, summary)
    return summary


def _shard(source: Source) -> str:
    """With the state of a folder's files, so that a resumed run reads it again if they have changed."""
    return json.dumps(source.model_dump(mode="json") | {"state": state_of(Path(source.source))})


def _extracted(settings: Settings, source: str) -> str:
    """Python's own JSON, unlike pydantic's, takes the name of a file that is not UTF-8."""
    extraction = extract(Source.model_validate(json.loads(source)), settings)
    return json.dumps(EXTRACTION.dump_python(extraction), default=sorted)


def _described(settings: Settings, splitter: Splitter) -> dict[str, str]:
    tokenizer = settings.tokenizer or "none: counts are estimates"
    return {
        "Profile": settings.profile.value,
        "Window, in tokens": f"{settings.context_tokens:,}",
        "Tokenizer": Path(tokenizer).resolve().name if Path(tokenizer).is_dir() else tokenizer,
        "Licences": ", ".join(settings.licences),
        "Fewest stars": f"{settings.min_stars:,}",
        "Created before": str(settings.created_before or "any date"),
        "Benchmark functions and READMEs excluded": f"{len(settings.benchmarks):,}",
        "Validation share": f"{splitter.validation_share:g}",
        "Seed": str(splitter.seed),
    }
