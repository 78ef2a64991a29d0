"""Builds one task from its README alone, by running the command that a user would."""

import shutil
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path

from pydantic import BaseModel, JsonValue, ValidationError

from reposketch.cli.ending import INTERRUPTED
from reposketch_training.evaluation.tasks import README, Task

STATUSES_WITH_A_RESULT = (0, 1, 4)


@dataclass(frozen=True)
class BuildOptions:
    model: str | None = None
    """`{task}` stands for the task's folder."""
    endpoint: str | None = None
    arguments: tuple[str, ...] = ()

    @property
    def settings(self) -> dict[str, JsonValue]:
        settings: dict[str, JsonValue] = {"endpoint": self.endpoint, "arguments": list(self.arguments)}
        return {name: value for name, value in settings.items() if value}


class Usage(BaseModel):
    model_calls: int = 0
    prompt_tokens: int = 0
    cached_prompt_tokens: int = 0
    output_tokens: int = 0
    seconds: float = 0


class Printed(Usage):
    error: str | None = None


class Build(Usage):
    status: int
    error: str | None = None
    """Why there is no result. Such a build is tried again by the next run."""


def build(task: Task, profile: str, options: BuildOptions, folder: Path, log: Path) -> Build:
    if folder.exists():
        shutil.rmtree(folder)
    folder.mkdir(parents=True)
    shutil.copyfile(task.readme, folder / README)
    # With -P, a reposketch.py in the working directory is not run instead.
    command = [sys.executable, "-P", "-m", "reposketch", "build", str(folder), "--json", "--profile", profile]
    if options.model:
        command += ["--model", options.model.replace("{task}", str(task.folder))]
    if options.endpoint:
        command += ["--endpoint", options.endpoint]
    started = time.monotonic()
    with log.open("wb") as progress:
        child = subprocess.run(
            [*command, *options.arguments], stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=progress
        )
    if child.returncode == INTERRUPTED:
        raise KeyboardInterrupt
    no_result = f"The build ended with status {child.returncode} and no result; see {log}."
    try:
        printed = Printed.model_validate_json(child.stdout)
    except ValidationError:
        return Build(status=child.returncode, error=no_result, seconds=time.monotonic() - started)
    error = None if child.returncode in STATUSES_WITH_A_RESULT else printed.error or no_result
    return Build(status=child.returncode, error=error, **printed.model_dump(exclude={"error"}))
