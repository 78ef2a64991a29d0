"""From a path or a hub name to a set of problems."""

import re
from collections import Counter
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import httpx2
import huggingface_hub

from reposketch.engines.formats import SHARD
from reposketch_shared.errors import BadInput
from reposketch_training.functions.formats import FORMATS, HumanEval, HumanEvalPlus, Mbpp
from reposketch_training.functions.problems import Problem, ProblemSet
from reposketch_training.functions.records import read_records, validated

DATA_ENDINGS = (".json", ".jsonl", ".json.gz", ".jsonl.gz", ".parquet")
HUB_NAME = re.compile(r"\w[\w.-]*/\w[\w.-]*")
ALL_OF_MBPP = {str(number) for number in range(1, 975)}
MBPP_TEST_SPLIT = range(11, 511)
REPEAT = "#"
PLUS_HELPER = "def assertion("
"""On the hub, HumanEval+ has HumanEval's fields, and only its tests tell them apart."""


def load_set(source: str, say: Callable[[str], None]) -> ProblemSet:
    """The format is told from the fields of the first record."""
    files = _files(source)
    records = {place: record for file in files for place, record in read_records(file).items()}
    first = next(iter(records.values()))
    shape = next((shape for shape in FORMATS if isinstance(first, dict) and shape.marks <= set(first)), None)
    if shape is None:
        known = ", ".join(sorted({shape.name for shape in FORMATS}))
        raise BadInput(f"{files[0]} has the fields of no known data set: give one in the format of {known}.")
    problems = [record.problem() for record in validated(records, shape)]
    if shape is Mbpp and {problem.id for problem in problems} == ALL_OF_MBPP:
        problems = [problem for problem in problems if int(problem.id) in MBPP_TEST_SPLIT]
    name = HumanEvalPlus.name if shape is HumanEval and PLUS_HELPER in problems[0].tests else shape.name
    say(f"{name}: {len(problems):,} problems in {', '.join(map(str, files))}")
    if name.endswith("+") and not problems[0].comparison:
        say("This copy's tests are not EvalPlus's own, and a few are wrong: to publish, use EvalPlus's file.")
    return ProblemSet(name, _with_distinct_ids(problems), tuple(files))


def _files(source: str) -> list[Path]:
    path = Path(source).expanduser()
    if path.is_file():
        return [path]
    folder = path if path.is_dir() else _from_hub(source)
    found = sorted(file for file in folder.rglob("*") if file.name.lower().endswith(DATA_ENDINGS))
    tests = [file for file in found if "test" in str(file.relative_to(folder))]
    if not tests and len(found) != 1:
        raise BadInput(f"{source} has no data file with 'test' in its name: give the file itself.")
    first = SHARD.sub("", str((tests or found)[0]))
    return [file for file in found if SHARD.sub("", str(file)) == first]


def _from_hub(name: str) -> Path:
    if not HUB_NAME.fullmatch(name) or name.endswith(DATA_ENDINGS):
        raise BadInput(f"There is no {name}: give a file, a folder or a data set's hub name (OWNER/NAME).")
    wanted = [f"*test*{ending}" for ending in DATA_ENDINGS]
    try:
        return Path(huggingface_hub.snapshot_download(name, repo_type="dataset", allow_patterns=wanted))
    except (OSError, ValueError, httpx2.HTTPError) as error:
        raise BadInput(
            f"{name} is not a path, and the hub did not give it ({type(error).__name__}): "
            "check the name and the network, and set HF_TOKEN if it is gated."
        ) from None


def _with_distinct_ids(problems: list[Problem]) -> list[Problem]:
    """CoNaLa and ODEX give all problems from one forum question the same id."""
    seen: Counter[str] = Counter()
    distinct = []
    for problem in problems:
        seen[problem.id] += 1
        is_repeat = seen[problem.id] > 1
        distinct.append(
            replace(problem, id=f"{problem.id}{REPEAT}{seen[problem.id]}") if is_repeat else problem
        )
    return distinct
