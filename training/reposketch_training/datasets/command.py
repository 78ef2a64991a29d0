"""The `reposketch dataset` command."""

import json
from collections import Counter
from datetime import datetime
from pathlib import Path
from typing import Annotated, Literal

import typer
from typer import Argument, Option

from reposketch.cli.options import AsJson
from reposketch.cli.reporting import ANY_ORDER, reporting
from reposketch_shared.errors import BadInput
from reposketch_training.extras import needs_extra
from reposketch_training.reports.runs import TO_RESUME

DEFAULT_LICENCES = ("permissive", "unstated")

Jobs = Annotated[
    int | None, Option(min=1, metavar="N", help="Workers at once. [default: 1, or all that a cluster gives]")
]
Executor = Annotated[
    Path | None, Option(metavar="FILE", help="YAML settings for running on Slurm or Ray, through datatrove.")
]

app = typer.Typer(add_completion=False, rich_markup_mode=None)


@app.callback(invoke_without_command=True, context_settings=ANY_ORDER, subcommand_metavar="")
def dataset(
    sources: Annotated[
        list[str],
        Argument(
            metavar="SOURCE...",
            help="A repository's folder, a folder of them, a git URL, dist:NAME, or a .jsonl list of these.",
        ),
    ],
    out: Annotated[Path, Option(metavar="DIR", file_okay=False, help="For the samples and the data card.")],
    profile: Annotated[Literal["default", "paper"], Option(help="Whose prompts to use.")] = "default",
    context_tokens: Annotated[
        int, Option(min=1024, metavar="N", help="The window to fit samples to.")
    ] = 8192,
    tokenizer: Annotated[
        str | None,
        Option(metavar="MODEL", help="Count tokens as this hub id or folder does, not by estimate."),
    ] = None,
    licence: Annotated[
        list[str] | None,
        Option(
            "--licence",
            "--license",
            metavar="NAME",
            help="Keep this SPDX identifier or family, or any; repeatable. [default: permissive, unstated]",
        ),
    ] = None,
    min_stars: Annotated[int, Option(min=0, metavar="N", help="By the `stars` of a list of sources.")] = 0,
    created_before: Annotated[
        datetime | None,
        Option(formats=["%Y-%m-%d"], metavar="YYYY-MM-DD", help="By the `created` of a list of sources."),
    ] = None,
    exclude: Annotated[
        list[Path] | None,
        Option(
            metavar="PATH", help="A benchmark to keep out: repositories, or tasks as JSON Lines; repeatable."
        ),
    ] = None,
    validation_share: Annotated[
        float, Option(min=0, max=1, metavar="SHARE", help="Of the repositories, to hold out.")
    ] = 0.1,
    seed: Annotated[int, Option(metavar="N", help="For the split.")] = 0,
    jobs: Jobs = None,
    executor: Executor = None,
    as_json: AsJson = False,
) -> None:
    """Turn repositories into training data. None of their code is run. An interrupted run resumes."""
    with reporting(as_json, TO_RESUME), needs_extra("train"):
        from reposketch.pipeline.options import Profile
        from reposketch_training.datasets.card import overview
        from reposketch_training.datasets.extraction import Settings
        from reposketch_training.datasets.fingerprints import benchmark_prints
        from reposketch_training.datasets.making import make_dataset
        from reposketch_training.datasets.output import Splitter
        from reposketch_training.datasets.sources import find_sources
        from reposketch_training.reports.tables import print_table
        from reposketch_training.shards import read_cluster

        found = find_sources(sources)
        settings = Settings(
            Profile(profile),
            context_tokens,
            tokenizer,
            tuple(name.lower() for name in licence or DEFAULT_LICENCES),
            min_stars,
            created_before.date() if created_before else None,
            benchmark_prints(exclude or ()),
        )
        summary = make_dataset(
            found, settings, Splitter(validation_share, seed), out, read_cluster(executor, jobs)
        )
        if not summary.repositories:
            reasons = summary.dropped.get("repository") or summary.dropped.get("sample", Counter())
            causes = "; ".join(f"{reason}: {count}" for reason, count in reasons.items())
            raise BadInput(f"No sample is left ({causes}): pass other sources, or change the filters.")
    if as_json:
        typer.echo(json.dumps({"ok": True, **summary.model_dump(mode="json")}))
        return
    for table in overview(summary):
        print_table(table)
    typer.echo(f"The samples and their data card are in {out}.")
