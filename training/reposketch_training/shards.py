"""Runs one function over many shards with datatrove's executors. A second run does only what is left."""

import hashlib
import inspect
import os
import shutil
import signal
import subprocess
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures.process import BrokenProcessPool, ProcessPoolExecutor
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from importlib.metadata import version
from importlib.util import find_spec
from multiprocessing import get_context
from pathlib import Path
from typing import Any

from datatrove.executor import LocalPipelineExecutor, RayPipelineExecutor, SlurmPipelineExecutor
from datatrove.executor.base import PipelineExecutor
from datatrove.pipeline.base import PipelineStep
from datatrove.utils.logging import logger
from filelock import FileLock, Timeout
from tqdm import tqdm

from reposketch_shared.errors import BadInput, RepoSketchError
from reposketch_training.yaml_files import read_fields

UNFINISHED = ".unfinished"
REMOTE = {"slurm": SlurmPipelineExecutor, "ray": RayPipelineExecutor}
SET_HERE = {"pipeline": [], "tasks": 1, "logging_dir": ""}

Work = Callable[[str], str]
"""From a shard's text to its result's. It is pickled."""


@dataclass(frozen=True)
class Cluster:
    jobs: int | None = None
    kind: str = "local"
    settings: dict[str, Any] = field(default_factory=dict)


def read_cluster(file: Path | None, jobs: int | None) -> Cluster:
    """The file holds `kind`, and arguments for datatrove's executor of that kind."""
    if not file:
        return Cluster(jobs)
    settings, _ = read_fields(str(file), None, "kind: slurm")
    kind = str(settings.pop("kind", ""))
    if kind not in REMOTE:
        raise BadInput(f"{file} names no known executor: add `kind: slurm` or `kind: ray`.")
    try:
        inspect.signature(REMOTE[kind].__init__).bind(None, **SET_HERE, **settings)
    except TypeError as error:
        cause = str(error).rpartition("bind() ")[2]
        raise BadInput(f"{file} does not suit the {kind} executor ({cause}): correct that field.") from None
    if kind == "slurm" and not shutil.which("sbatch"):
        raise BadInput("Slurm's sbatch is not on the PATH: run this on the cluster's login node.")
    if kind == "slurm" and not isinstance(settings["time"], str):  # YAML reads 1:00:00 as 3600.
        raise BadInput(f'{file} has a time that is not text: put it in quotes, as in time: "1:00:00".')
    if kind == "ray" and not find_spec("ray"):
        raise BadInput('Ray is not installed: run `pip install "datatrove[ray]"`.')
    return Cluster(jobs, kind, settings)


@contextmanager
def unfinished(out: Path) -> Iterator[Path]:
    """A folder for work in progress. It is kept for the next run unless this one ends well."""
    folder = out.resolve() / UNFINISHED
    folder.mkdir(parents=True, exist_ok=True)
    try:
        with FileLock(folder / "lock", timeout=0):
            yield folder
    except Timeout:
        raise BadInput(f"Another run is writing to {out}: wait for it, or pass another --out.") from None
    shutil.rmtree(folder)


def publish(names: Iterable[str], folder: Path, out: Path) -> None:
    for name in names:
        (out / name).parent.mkdir(exist_ok=True)
        (folder / name).replace(out / name)


def state_of(path: Path) -> str:
    """It changes when the file does, or one in the folder. Hidden folders, such as .git, do not count."""
    files = [path] if path.is_file() else []
    for parent, folders, names in os.walk(path):
        folders[:] = [name for name in folders if not name.startswith(".")]
        files += (Path(parent, name) for name in names)
    states = []
    for file in sorted(files):
        with suppress(OSError):
            states.append((str(file), (found := file.stat()).st_size, found.st_mtime_ns))
    return _hashed(states) if states else ""


def _hashed(value: object) -> str:
    return hashlib.sha256(repr(value).encode()).hexdigest()[:16]


class Shards:
    def __init__(self, folder: Path, key: str, texts: Iterable[str]) -> None:
        """An earlier result counts only if its text and the `key`, which describes the work, are the same."""
        self._results = folder / _hashed((version("reposketch"), key))
        self._inputs = self._results / "inputs"
        self._inputs.mkdir(parents=True, exist_ok=True)
        self._count = 0
        for text in texts:
            file = _file(self._inputs, self._count)
            if not file.is_file() or file.read_bytes() != text.encode():
                (self._results / "completions" / file.stem).unlink(missing_ok=True)  # datatrove's mark
                file.write_bytes(text.encode())
            self._count += 1

    def mapped(self, work: Work, cluster: Cluster, unit: str) -> Iterator[str]:
        """In the order of the shards, so that the result is the same for any number of workers."""
        executor = self._executor(Task(work, self._inputs, self._results), cluster, unit)
        with suppress(subprocess.CalledProcessError):  # sbatch ends as its jobs do, which is told below.
            if executor.get_incomplete_ranks():
                executor.run()
        if left := executor.get_incomplete_ranks():
            raise RepoSketchError(
                f"{len(left):,} of {self._count:,} tasks did not finish: "
                f"see the logs in {self._results}, and run the same command to resume."
            )
        return (_file(self._results, rank).read_bytes().decode() for rank in range(self._count))

    def _executor(self, task: Task, cluster: Cluster, unit: str) -> PipelineExecutor:
        common = {"pipeline": [task], "tasks": self._count, "logging_dir": str(self._results)}
        if cluster.kind == "local":
            return Local(unit, workers=cluster.jobs or 1, **common)
        settings: dict[str, Any] = cluster.settings | ({"workers": cluster.jobs} if cluster.jobs else {})
        if cluster.kind == "slurm":  # The results are put together here, once the jobs have ended.
            settings["sbatch_args"] = {**(settings.get("sbatch_args") or {}), "wait": ""}
        return REMOTE[cluster.kind](**common, **settings)


class Task(PipelineStep):  # type: ignore[misc]
    name, type = "shard", "RepoSketch"

    def __init__(self, work: Work, inputs: Path, results: Path) -> None:
        super().__init__()
        self.work, self.inputs, self.results = work, inputs, results

    def run(self, data: None, rank: int = 0, world_size: int = 1) -> None:
        result = self.work(_file(self.inputs, rank).read_bytes().decode())
        _file(self.results, rank).write_bytes(result.encode())


class Local(LocalPipelineExecutor):  # type: ignore[misc]
    """With the standard library's pool, since datatrove's waits for ever for a worker that was killed."""

    def __init__(self, unit: str, **settings: Any) -> None:
        super().__init__(**settings)
        self.unit = unit

    def run(self) -> None:
        ranks = self.get_incomplete_ranks()
        with tqdm(total=self.tasks, initial=self.tasks - len(ranks), unit=self.unit, disable=None) as bar:
            for _ in self._finished(ranks):
                bar.update()

    def _finished(self, ranks: list[int]) -> Iterator[None]:
        if self.workers == 1:
            yield from map(self._run_quietly, ranks)
            return
        ends_quietly = (signal.SIGINT, signal.SIG_DFL)  # Ctrl-C is for the parent to report.
        try:
            with ProcessPoolExecutor(self.workers, get_context("spawn"), signal.signal, ends_quietly) as pool:
                yield from pool.map(self._run_quietly, ranks)
        except BrokenProcessPool:
            raise RepoSketchError("A worker was killed, perhaps for lack of memory: lower --jobs.") from None

    def _run_quietly(self, rank: int) -> None:
        logger.disable("datatrove")
        self._run_for_rank(rank)


def _file(folder: Path, rank: int) -> Path:
    return folder / f"{rank:05}.json"
