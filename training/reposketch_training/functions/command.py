"""The `reposketch eval functions` command."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from reposketch.cli.options import (
    AsJson,
    ContextTokens,
    Endpoint,
    Engine,
    EngineArgs,
    Model,
    ModelOptions,
    Steer,
    Unconfined,
)
from reposketch.cli.reporting import reporting, say
from reposketch_shared.errors import BadInput
from reposketch_training.extras import needs_extra
from reposketch_training.reports.runs import TO_RESUME, Setup


def functions(
    data: Annotated[
        list[str],
        Argument(
            metavar="DATA...",
            help="A file, folder or hub name of HumanEval, HumanEval+, MBPP, MBPP+, CoNaLa or ODEX.",
        ),
    ],
    out: Annotated[Path, Option(metavar="DIR", help="For the results and the report.")] = Path(
        "function-results"
    ),
    model: Model = None,
    endpoint: Endpoint = None,
    engine: Engine = None,
    engine_args: EngineArgs = None,
    completions: Annotated[
        list[Path] | None, Option(metavar="FILE", help="Score answers made elsewhere; one for each DATA.")
    ] = None,
    solutions: Annotated[
        bool, Option("--solutions", help="Score the sets' own solutions, to check the harness.")
    ] = False,
    limit: Annotated[int | None, Option(min=1, metavar="N", help="Only each set's first problems.")] = None,
    temperature: Annotated[float, Option(min=0, max=2, metavar="T", help="0 is greedy.")] = 0,
    seed: Annotated[int, Option(min=0, metavar="N", help="For sampling and the intervals.")] = 0,
    max_tokens: Annotated[
        int | None, Option(min=1, metavar="N", help="For a reply. [default: 768, or 128 for a snippet]")
    ] = None,
    seconds: Annotated[float, Option(min=0.1, max=3600, metavar="N", help="For one answer's tests.")] = 10,
    context_tokens: ContextTokens = None,
    steer: Steer = None,
    concurrency: Annotated[int | None, Option(min=1, metavar="N", help="Requests at once.")] = None,
    allow_unconfined: Unconfined = False,
    as_json: AsJson = False,
) -> None:
    """Score a model on single functions (pass@1) and snippets (BLEU). A second run resumes."""
    with reporting(as_json, TO_RESUME), needs_extra("eval"):
        if [bool(model), bool(completions), solutions].count(True) != 1:
            raise BadInput("Say what to score with exactly one of --model, --completions and --solutions.")
        if completions and len(completions) != len(data):
            raise BadInput("Give --completions once for each data set, in the same order.")
        from reposketch.cli.session import announce, opener
        from reposketch_shared.conversation import Sampling
        from reposketch_training.evaluation.sandboxing import required_sandbox
        from reposketch_training.functions.completions import read_completions
        from reposketch_training.functions.evaluation import Asked, Given, evaluate
        from reposketch_training.functions.sets import load_set
        from reposketch_training.functions.summary import report
        from reposketch_training.reports.report import end_run

        sets = [load_set(source, say) for source in data]
        setup = Setup(model=model, seed=seed, settings={"seconds": seconds})
        source: Asked | Given
        if model:
            choice = ModelOptions(
                model, endpoint, context_tokens, steer, concurrency, engine=engine, engine_args=engine_args
            )
            sampling = Sampling(temperature, seed=seed if temperature else None)
            source = Asked(opener(choice, announce), sampling, max_tokens)
            setup.settings |= {"endpoint": endpoint, "temperature": temperature, "max_tokens": max_tokens}
            setup.settings |= {"context_tokens": context_tokens, "steer": steer}
            setup.settings |= {"engine": engine.value} if engine else {}
        elif completions:
            files = zip(sets, completions, strict=True)
            source = {problems.name: read_completions(file, problems, say) for problems, file in files}
            setup.settings["completions"] = [str(file) for file in completions]
        else:
            source = {problems.name: problems.solutions() for problems in sets}
            setup.settings["solutions"] = True
        is_run = any(problems.problems[0].is_run for problems in sets)
        sandbox = required_sandbox(allow_unconfined) if is_run else None
        chosen = [problems.first(limit) for problems in sets]
        rows = evaluate(chosen, source, setup, out, sandbox, say, seconds)
        text, tables = report(out, rows, seed)
    end_run(out, rows, text, tables, as_json)
