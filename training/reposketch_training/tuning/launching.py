"""Starts a run in this process, or in several through accelerate."""

import os
import socket
import subprocess
import sys
from contextlib import nullcontext
from pathlib import Path
from tempfile import TemporaryDirectory

from reposketch_shared.errors import RepoSketchError
from reposketch_training.tuning.data import read_data
from reposketch_training.tuning.recipe import Recipe
from reposketch_training.tuning.run_folder import (
    Result,
    check_resumable,
    finished,
    model_in,
    running_in,
    started_with,
)

LOOPBACK = "127.0.0.1"


def is_first_process() -> bool:
    return os.environ.get("RANK", "0") == "0"


def run(recipe: Recipe, processes: int | None = None) -> Result:
    """With no number of processes, there is one for each GPU. A finished run gives its result again."""
    recipe, data = recipe.model_copy(update={"model": model_in(recipe.model)}), read_data(recipe)
    # Bad input is refused by now: torch takes seconds to import.
    import torch

    from reposketch_training.tuning.arguments import check_machine, is_on_cpu

    check_machine(recipe)
    launched = int(os.environ.get("WORLD_SIZE", "0"))
    processes = launched or processes or (1 if is_on_cpu(recipe) else torch.accelerator.device_count())
    started = started_with(recipe, data.digest, processes)
    check_resumable(recipe.out, started)
    if result := finished(recipe.out):
        return result
    if not launched and (processes > 1 or recipe.sharding):
        return _launch(recipe, processes)
    from accelerate.utils import release_memory  # type: ignore[import-untyped]

    from reposketch_training.tuning.fine_tuning import fine_tune

    with running_in(recipe.out, started) if is_first_process() else nullcontext():
        result = fine_tune(recipe, data)
    release_memory()  # Another run, or an engine, may follow in this process.
    return result


def _launch(recipe: Recipe, processes: int) -> Result:
    with socket.create_server((LOOPBACK, 0)) as free:
        port = str(free.getsockname()[1])
    # accelerate starts a lone process without the group that sharding needs, so it is described here.
    group = {"RANK": "0", "LOCAL_RANK": "0", "WORLD_SIZE": "1", "MASTER_ADDR": LOOPBACK, "MASTER_PORT": port}
    accelerate = [
        *("-m", "accelerate.commands.launch"),
        "--multi_gpu",  # Its one way to several local processes, on CPUs too.
        *("--num_processes", str(processes), "--num_machines", "1", "--main_process_port", port),
        *("--mixed_precision", "no", "--dynamo_backend", "no"),  # The recipe decides these.
    ]
    with TemporaryDirectory() as scratch:
        file = Path(scratch, "recipe.yaml")
        file.write_text(recipe.model_dump_json(), encoding="utf-8")
        command = [
            sys.executable,
            *(accelerate if processes > 1 else ()),
            "-m",
            "reposketch",
            "train",
            str(file),
        ]
        environment = os.environ | {"PYTHONSAFEPATH": "1"} | (group if processes == 1 else {})
        with subprocess.Popen(command, env=environment, stdout=subprocess.DEVNULL) as launcher:
            try:
                launcher.wait()
            finally:
                launcher.terminate()  # It ends its workers, which a kill would leave running.
    if result := finished(recipe.out):
        return result
    raise RepoSketchError(
        "Training stopped, for the reason above: fix that, and give the same command again."
    )
