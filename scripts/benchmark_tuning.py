"""What models make of held-out prompts, unsteered: valid trees, tree BLEU and valid sketches.

    python scripts/benchmark_tuning.py DATA/validation.jsonl REPLIES MODEL...

Each repository is asked for its tree, and for the sketch of its shortest sample that has a function.
Replies are kept in the folder REPLIES, so a second run asks nothing again.
"""

import asyncio
import json
import sys
from functools import partial
from pathlib import Path

from reposketch.engines.launch import ModelChoice, open_model
from reposketch.pipeline.repo_sketcher import drawing_in
from reposketch_shared.code.functions import PLACEHOLDER, functions
from reposketch_shared.code.modules import is_python
from reposketch_shared.code.units import digest
from reposketch_shared.conversation import Request, Task
from reposketch_shared.replies import python_blocks
from reposketch_shared.tree import Tree, parse_tree
from reposketch_training.datasets.json_lines import read_rows
from reposketch_training.datasets.samples import Sample
from reposketch_training.reports.intervals import mean_estimate
from reposketch_training.reports.tables import Table, print_table
from reposketch_training.sketcheval.likeness import tree_bleu

REPLY_TOKENS = 400


def chosen(samples: list[Sample]) -> list[Sample]:
    shortest: dict[tuple[str, str], Sample] = {}
    for sample in sorted(samples, key=lambda sample: sample.prompt_tokens + sample.reply_tokens):
        is_short_sketch = PLACEHOLDER in sample.messages[-1].content and sample.reply_tokens < REPLY_TOKENS
        if sample.task == Task.TREE or (sample.task == Task.SKETCH and is_short_sketch):
            shortest.setdefault((sample.repository, sample.task), sample)
    return [shortest[key] for key in sorted(shortest)]  # A repository's prompts share their start.


async def replies_of(name: str, samples: list[Sample], folder: Path) -> list[str]:
    """A reply that was cut off counts as none, as it does in a build."""
    files = [folder / f"{digest(name, sample.messages[0].content)}.json" for sample in samples]
    if missing := [(sample, file) for sample, file in zip(samples, files, strict=True) if not file.exists()]:
        async with open_model(ModelChoice(name, steer=False), partial(print, file=sys.stderr)) as model:
            for sample, file in missing:
                reply = await model.complete(Request(Task(sample.task), sample.messages[:-1], REPLY_TOKENS))
                file.write_text(json.dumps({"model": name, "text": reply.text, "complete": reply.complete}))
    kept = (json.loads(file.read_text()) for file in files)
    return [reply["text"] if reply["complete"] else "" for reply in kept]


def tree_in(reply: str) -> Tree:
    return parse_tree(drawing_in(reply), loose=True).tree


def figures(samples: list[Sample], replies: list[str]) -> dict[str, str]:
    pairs = list(zip(samples, replies, strict=True))
    trees = [(tree_in(s.messages[-1].content), tree_in(reply)) for s, reply in pairs if s.task == Task.TREE]
    codes = [max(python_blocks(reply), key=len, default="") for s, reply in pairs if s.task == Task.SKETCH]
    defined = [functions(code).values() for code in codes]
    return {
        "Trees with a Python file": _count([any(map(is_python, tree)) for _, tree in trees]),
        "Tree BLEU": mean_estimate([tree_bleu(*pair) for pair in trees]).shown(),
        "Sketches that parse": _count([bool(code.strip()) for code in codes]),
        "... and have a function": _count([bool(found) for found in defined]),
        "... and only placeholders for bodies": _count(
            [any(f.is_placeholder for f in found) and all(f.is_stub for f in found) for found in defined]
        ),
    }


def _count(verdicts: list[bool]) -> str:
    return f"{sum(verdicts)} of {len(verdicts)}"


def main(data: str, replies: str, *models: str) -> None:
    samples = chosen(list(read_rows(Path(data), Sample)))
    Path(replies).mkdir(parents=True, exist_ok=True)
    columns = [figures(samples, asyncio.run(replies_of(model, samples, Path(replies)))) for model in models]
    rows = [[name, *(column[name] for column in columns)] for name in columns[0]]
    note = f"Greedy, at most {REPLY_TOKENS} tokens. Brackets hold a 95% interval."
    print_table(Table("Unsteered replies", ["", *models], rows, note))


if __name__ == "__main__":
    if len(sys.argv) < 4:
        sys.exit(__doc__)
    main(*sys.argv[1:])
