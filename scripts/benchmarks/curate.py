"""Times `reposketch curate` against a process for each tool and pair, and at ten times the rows."""

import argparse
import json
import random
import re
import sys
from collections.abc import Iterator
from pathlib import Path

from support.timing import Timed, print_head, print_row, run, run_python, scratch_folder

from reposketch_training.curation.refactoring import tools as in_process

WORDS = "order price item total count name score weight level stock limit width rate code rank size"
STEPS = (
    "for {a} in {b}:\n\t\t{c}+={a}*{n}",
    "if len({b})>{n} : {c}={c}-{n}",
    "{b}=[{a} for {a} in {b} if {a}%{n}!=0]",
    'while {c}>{n} and not {c} in {b}:\n\t\t{c}//=2 #"halve"',
    "{c}=max({c},math.floor(sum({b})/{n}))",
)
TOOLS = (
    ("autopep8", "-i"),
    ("black", "-q"),
    ("yapf", "-i"),
    ("autoflake", "-i"),
    ("docformatter", "-i"),
)
# docformatter and pylint end with a status that says what they found.
WHATEVER_ITS_STATUS = """
import contextlib, runpy, sys
with contextlib.suppress(SystemExit):
    runpy.run_module(sys.argv.pop(1), run_name="__main__", alter_sys=True)
"""


def made_up_pairs(count: int) -> Iterator[dict[str, str]]:
    """Untidy functions of about MBPP's size, each different."""
    draw = random.Random(0)
    for number in range(count):
        a, b, c = draw.sample(WORDS.split(), 3)
        steps = [draw.choice(STEPS).format(a=a, b=b, c=c, n=draw.randrange(2, 999)) for _ in range(4)]
        body = "\n\t".join([f"{c}=0", *steps, f"return {c}"])
        intent = f"Write a function to find the {c} of each {a} in a {b}, by rule {number}."
        yield {"intent": intent, "code": f"import math,os\ndef {c}_of_{a}({b}):\n\t{body}"}


def curated(folder: Path, count: int, recipe: str) -> tuple[Timed, Path]:
    data, out = folder / f"{count}.jsonl", folder / f"{recipe}-{count}"
    data.write_text("".join(json.dumps(pair) + "\n" for pair in made_up_pairs(count)))
    return run("curate", data, "--out", out, "--recipe", recipe), out


def by_processes(folder: Path, code: str) -> tuple[list[Timed], str, float]:
    """Scores, refactors and scores again. Returns also the code and its last score. `unify` is no program."""
    file, settings = folder / "sample.py", folder / "pylintrc"
    file.write_text(code)
    settings.touch()
    pylint = ("pylint", f"--rcfile={settings}", "--persistent=n")
    runs = [run_python("-c", WHATEVER_ITS_STATUS, *command, file) for command in (pylint, *TOOLS, pylint)]
    return (
        runs,
        in_process.TOOLS["unify"](file.read_text()),
        10 * float(re.findall(r"rated at ([\d.]+)", runs[-1].output)[0]),
    )


def against_processes(folder: Path, compared: int, rows: int) -> None:
    _, out = curated(folder, compared, "code")  # It also fills the caches of byte code and grammars.
    ours = [json.loads(line) for line in (out / "train.jsonl").read_text().splitlines()]
    runs: list[Timed] = []
    for pair, row in zip(made_up_pairs(compared), ours, strict=True):
        timed, code, score = by_processes(folder, pair["code"])
        runs += timed
        if code != row["code"] or abs(score - row["scores"]["pylint"]) > 0.1:
            sys.exit(f"The two ways differ:\n{code}\n{score}\n{row['code']}\n{row['scores']}")
    wall, cpu = (sum(getattr(timed, clock) for timed in runs) / compared for clock in ("wall", "cpu"))
    print_head(
        "Refactoring and scoring", "Pairs", "Wall, ms a pair", "CPU, ms a pair", "Times faster, by CPU"
    )
    print_row("A process for each tool and pair", compared, f"{1000 * wall:,.0f}", f"{1000 * cpu:,.0f}", 1)
    for count in (compared, rows):
        whole, _ = curated(folder, count, "code")
        each = (f"{1000 * seconds / count:,.0f}" for seconds in (whole.wall, whole.cpu))
        print_row(
            "`curate --recipe code`, with its start", f"{count:,}", *each, f"{cpu * count / whole.cpu:.0f}"
        )


def at_ten_times(folder: Path, rows: int) -> None:
    print_head("`curate`, default recipe", "Wall, s", "CPU, s", "Peak memory, MB")
    for count in (rows, 10 * rows):
        timed, _ = curated(folder, count, "default")
        print_row(f"{count:,} pairs", f"{timed.wall:.1f}", f"{timed.cpu:.1f}", f"{timed.megabytes:.0f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=600, help="for the smaller run")
    parser.add_argument("--compared", type=int, default=20, help="pairs that are also done by processes")
    options = parser.parse_args()
    with scratch_folder() as folder:
        against_processes(folder, options.compared, options.rows)
        print()
        at_ten_times(folder, options.rows)


if __name__ == "__main__":
    main()
