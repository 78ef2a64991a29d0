"""All the work for one repository. It depends on no other, so repositories can be spread over machines."""

import asyncio
from dataclasses import dataclass, field
from datetime import date

from reposketch.engines.model import Abilities
from reposketch.pipeline.options import Profile
from reposketch_shared.code.modules import is_python
from reposketch_shared.errors import BadInput, RepoSketchError
from reposketch_shared.readme.document import parse_readme
from reposketch_training.datasets import licences
from reposketch_training.datasets.credentials import secret_line
from reposketch_training.datasets.fingerprints import Prints, readme_print, share_known
from reposketch_training.datasets.lessons import teach
from reposketch_training.datasets.repository import Repository, open_repository
from reposketch_training.datasets.samples import Dropped, Sample, Unusable
from reposketch_training.datasets.selection import select
from reposketch_training.datasets.sources import Source
from reposketch_training.datasets.teacher import Recorder
from reposketch_training.datasets.tokens import token_counter

BENCHMARK_SHARE = 0.2
"""With this share of its functions in a benchmark, a repository is another version of one in it."""


@dataclass(frozen=True)
class Settings:
    profile: Profile
    context_tokens: int
    tokenizer: str | None = None
    licences: tuple[str, ...] = (licences.ANY,)
    min_stars: int = 0
    created_before: date | None = None
    benchmarks: Prints = frozenset()


@dataclass(frozen=True)
class Extraction:
    name: str
    dropped: list[Dropped]
    samples: list[Sample] = field(default_factory=list)
    licence: str = ""
    readme_print: str = ""
    prints: dict[str, Prints] = field(default_factory=dict)
    """By path, for finding duplicates afterwards."""


def extract(source: Source, settings: Settings) -> Extraction:
    try:
        return asyncio.run(_extract(source, settings))
    except Unusable as error:
        reason, detail = error.reason, error.detail
    except (SyntaxError, RecursionError) as error:
        reason, detail = "code that the pipeline cannot read", type(error).__name__
    return Extraction(source.name, [Dropped("repository", reason, source.name, detail=detail)])


async def _extract(source: Source, settings: Settings) -> Extraction:
    if source.stars is not None and source.stars < settings.min_stars:
        raise Unusable("too few stars", str(source.stars))
    if source.created and settings.created_before and source.created >= settings.created_before:
        raise Unusable("created too late", str(source.created))
    # A date keeps later benchmarks out, so a repository that may be too new must not pass unseen.
    if settings.created_before and not source.created:
        raise Unusable("no date in a list of sources")
    if settings.min_stars and source.stars is None:
        raise Unusable("no stars in a list of sources")
    async with open_repository(source) as repository:
        licence = licences.named([source.licence]) if source.licence else repository.licence
        if not licences.is_wanted(licence, settings.licences):
            raise Unusable("licence that was not asked for", licence)
        _check_readme(repository, settings)
        selection = await select(source.name, repository, settings.benchmarks)
    if share_known(frozenset().union(*selection.prints.values()), settings.benchmarks) >= BENCHMARK_SHARE:
        raise Unusable("in a benchmark")
    if not any(text.strip() for path, text in selection.files.items() if is_python(path)):
        raise Unusable(
            "no usable Python file", ", ".join(sorted({file.reason for file in selection.dropped}))
        )
    recorder = Recorder(Abilities(settings.context_tokens), token_counter(settings.tokenizer))
    try:
        teacher = await teach(source.name, repository, selection.files, settings.profile, recorder)
    except RepoSketchError as error:
        raise Unusable("refused by the pipeline", str(error)) from None
    dropped = [*selection.dropped, *teacher.dropped]
    prints = {path: found for path, found in selection.prints.items() if path in selection.files}
    return Extraction(source.name, dropped, teacher.samples, licence, readme_print(repository.readme), prints)


def _check_readme(repository: Repository, settings: Settings) -> None:
    if readme_print(repository.readme) in settings.benchmarks:
        raise Unusable("in a benchmark")
    if line := secret_line(repository.readme):
        raise Unusable("secret in the README", f"line {line}")
    try:
        parse_readme(
            repository.readme, repository.readme_path, keep_minor=settings.profile is not Profile.PAPER
        )
    except BadInput:
        raise Unusable("README with no text to build from") from None
