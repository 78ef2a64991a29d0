"""What models make of held-out prompts, unsteered: valid trees, tree BLEU and valid sketches.

    python scripts/tuning_figures.py DATA/validation.jsonl REPLIES MODEL...

Each repository is asked for its tree, and for the sketch of its shortest sample that has a function.
Replies are kept in the folder REPLIES, so a second run asks nothing again.
"""

import asyncio
import json
import sys
from functools import partial
from pathlib import Path

from reposketch.engines.launch import ModelChoice, open_model
from reposketch.engines.model import Reply, Usage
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


async def replies_of(name: str, samples: list[Sample], folder: Path) -> list[Reply]:
    files = [folder / f"{digest(name, sample.messages[0].content)}.json" for sample in samples]
    if missing := [(sample, file) for sample, file in zip(samples, files, strict=True) if not file.exists()]:
        async with open_model(ModelChoice(name, steer=False), partial(print, file=sys.stderr)) as model:
            for sample, file in missing:
                reply = await model.complete(Request(Task(sample.task), sample.messages[:-1], REPLY_TOKENS))
                file.write_text(json.dumps({"model": name, "text": reply.text, "complete": reply.complete}))
    kept = (json.loads(file.read_text()) for file in files)
    return [Reply(reply["text"], reply["complete"], Usage()) for reply in kept]


def tree_in(reply: str) -> Tree:
    return parse_tree(drawing_in(reply), loose=True).tree


def tree_figures(pairs: list[tuple[Sample, Reply]]) -> dict[str, str]:
    ended, begun = [], []
    for sample, reply in pairs:
        reference = tree_in(sample.messages[-1].content)
        tree = tree_in(reply.text if reply.complete else reply.text.rpartition("\n")[0])
        ended.append((reference, tree if reply.complete else {}))
        begun.append((reference, tree))
    return {
        "Trees that end, with a Python file": _count([any(map(is_python, tree)) for _, tree in ended]),
        "Tree BLEU": mean_estimate([tree_bleu(*pair) for pair in ended]).shown(),
        "Tree BLEU, reading cut-off replies too": mean_estimate([tree_bleu(*pair) for pair in begun]).shown(),
    }


def sketch_figures(replies: list[Reply]) -> dict[str, str]:
    codes = [
        max(python_blocks(reply.text if reply.complete else ""), key=len, default="") for reply in replies
    ]
    defined = [functions(code).values() for code in codes]
    return {
        "Sketches that end": _count([reply.complete for reply in replies]),
        "... parse, and have a function": _count([bool(found) for found in defined]),
        "... and have placeholders for bodies": _count(
            [any(f.is_placeholder for f in found) and all(f.is_stub for f in found) for found in defined]
        ),
    }


def figures(samples: list[Sample], replies: list[Reply]) -> dict[str, str]:
    pairs = list(zip(samples, replies, strict=True))
    trees = tree_figures([(sample, reply) for sample, reply in pairs if sample.task == Task.TREE])
    return trees | sketch_figures([reply for sample, reply in pairs if sample.task == Task.SKETCH])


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
