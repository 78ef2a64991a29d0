"""A run's folder: what it was started with, its checkpoints, and what it ends in."""

import json
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout
from pydantic import BaseModel

from reposketch_shared.errors import BadInput
from reposketch_training.tuning.recipe import Recipe

MODEL, CHECKPOINTS, STARTED, RESULT, LOSS_PLOT = (
    "model",
    "checkpoints",
    "started.json",
    "result.json",
    "loss.svg",
)
WHOLE = "whole"
"""A file that is put into a checkpoint last. A run may be killed while it saves one."""
FREE_TO_CHANGE = {"data", "out", "evaluation_steps"}


class Result(BaseModel):
    steps: int
    kept_step: int | None = None
    """That of the saved model, and of `held_out_after`."""
    repositories: int
    samples: int
    tokens: int
    reply_tokens: int
    """These three are of one epoch."""
    left_out: dict[str, int]
    held_out_before: dict[str, float]
    held_out_after: dict[str, float]
    """The loss for a token of the replies, by task and for `all`."""
    losses: list[float]


def started_with(recipe: Recipe, digest: str, processes: int) -> dict[str, object]:
    return recipe.model_dump(mode="json", exclude=FREE_TO_CHANGE) | {"data": digest, "processes": processes}


def check_resumable(out: Path, now: dict[str, object]) -> None:
    """A run that has saved nothing yet may start again with other settings."""
    if not (out / STARTED).is_file():
        if any((out / name).exists() for name in (MODEL, CHECKPOINTS, RESULT, LOSS_PLOT)):
            raise BadInput(f"{out} holds files that a run would replace: pass another --out.")
    elif last_checkpoint(out) or (out / RESULT).exists():
        then = json.loads((out / STARTED).read_bytes())
        if changed := [field for field in now if now[field] != then.get(field)]:
            raise BadInput(
                f"{out} has a run that differs in {', '.join(changed)}: undo that, or pass another --out."
            )


@contextmanager
def running_in(out: Path, started: dict[str, object]) -> Iterator[None]:
    out.mkdir(parents=True, exist_ok=True)
    try:
        with FileLock(out / ".lock", timeout=0):
            write_whole(out / STARTED, json.dumps(started, indent=2))
            yield
    except Timeout:
        raise BadInput(f"Another run is using {out}: wait for it, or pass another --out.") from None


def last_checkpoint(out: Path) -> Path | None:
    whole = (mark.parent for mark in out.glob(f"{CHECKPOINTS}/checkpoint-*/{WHOLE}"))
    return max(whole, key=lambda folder: int(folder.name.rpartition("-")[2]), default=None)


def finished(out: Path) -> Result | None:
    return Result.model_validate_json((out / RESULT).read_bytes()) if (out / RESULT).is_file() else None


def finish(out: Path, result: Result) -> None:
    """Checkpoints are several times the model's size, and there is nothing left to resume."""
    write_whole(out / RESULT, result.model_dump_json(indent=2))
    shutil.rmtree(out / CHECKPOINTS, ignore_errors=True)


def model_in(name: str) -> str:
    """A run's folder stands for its model. A folder's path is made absolute, since an adapter records it."""
    folder = Path(name).expanduser()
    if not (folder / STARTED).is_file():
        return str(folder.resolve()) if folder.is_dir() else name
    if not finished(folder):
        raise BadInput(f"The run in {name} has not finished: give the same `reposketch train` command again.")
    return str((folder / MODEL).resolve())


def write_whole(file: Path, text: str) -> None:
    unfinished = file.with_suffix(".part")
    unfinished.write_text(f"{text}\n", encoding="utf-8")
    unfinished.replace(file)
