"""What build, check, redo and fix do. The pipeline is imported late: an unchanged project needs none."""

from dataclasses import replace

from reposketch.cli import reports
from reposketch.cli.options import ModelOptions
from reposketch.cli.run import Output, Run
from reposketch.cli.upkeep import proposed
from reposketch.engines.tuning_note import trained_profile
from reposketch.pipeline.options import Options, Profile
from reposketch.pipeline.result import remember_result, remembered_result
from reposketch.project.proposals import waiting
from reposketch_shared.layers import Layer


async def build(
    run: Run, options: Options, choice: ModelOptions, review: bool, names_profile: bool
) -> Output:
    if not names_profile:
        options = replace(options, profile=Profile(trained_profile(choice.model, choice.endpoint)))
    asks_for_more = options.repair_seconds or options.repair_tokens or options.install or choice.remember
    result = None if asks_for_more or options.ablations else remembered_result(run.project, options)
    if result and not (result.not_run and result.needs and run.is_interactive):  # Consent is asked again.
        result.proposals = [proposal.title for proposal in await waiting(run.project)]
        return reports.result(result, options.until, heading="Nothing has changed since the last build.")
    from reposketch.cli.session import working
    from reposketch.pipeline import build as pipeline
    from reposketch.pipeline.requests import build_for_review

    async with working(run, options, choice) as job:
        result, proposal = await build_for_review(job) if review else (await pipeline.build(job), None)
    if not review and not options.ablations and options.until is Layer.BODIES:
        remember_result(run.project, options, result)
    return await proposed(run, proposal, reports.result(result, options.until, run.usage()))


async def check(run: Run, options: Options) -> Output:
    from reposketch.cli.session import working
    from reposketch.pipeline import build as pipeline

    async with working(run, options, ModelOptions()) as job:
        result = await pipeline.check(job)
    return reports.result(result, options.until)


async def redo(
    run: Run, options: Options, choice: ModelOptions, what: str, instruction: str, review: bool
) -> Output:
    from reposketch.cli.session import working
    from reposketch.pipeline import requests

    async with working(run, options, choice) as job:
        result, proposal = await requests.redo(job, what, instruction, review=review)
    return await proposed(run, proposal, reports.result(result, options.until, run.usage()))


async def fix(run: Run, options: Options, choice: ModelOptions, symptom: str) -> Output:
    from reposketch.cli.session import working
    from reposketch.pipeline import fix as pipeline

    async with working(run, options, choice) as job:
        proposal = await pipeline.fix(job, symptom)
    return await proposed(run, proposal, Output("", {}))
