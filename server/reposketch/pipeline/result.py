"""What a build or a check comes to. Light to import, since an unchanged project needs nothing else."""

from importlib import metadata

from pydantic import BaseModel, Field, ValidationError

from reposketch.pipeline.options import Options
from reposketch.project.cache import keep, recall
from reposketch.project.project import Project
from reposketch.verify.environment import Environment
from reposketch.verify.report import Obstacle
from reposketch_shared.code.units import digest
from reposketch_shared.states import State

FAILED, NOT_RUN = 1, 4
RESULTS = "results"


class Verdict(BaseModel):
    path: str
    name: str
    state: State
    reason: str = ""
    is_users: bool = False
    lines: list[int] = []
    """Of the README blocks that it serves."""


class Result(BaseModel):
    exit_status: int = 0
    functions: list[Verdict] = []
    failures: list[str] = []
    not_run: list[str] = []
    obstacles: set[Obstacle] = Field(default=set(), exclude=True)
    needs: list[str] = []
    examples_passed: int = 0
    examples: int = 0
    lint_score: float | None = None
    proposals: list[str] = []


def remember_result(project: Project, options: Options, result: Result) -> None:
    """Only one that another build would repeat."""
    is_final = not any(verdict.state is State.TO_DO for verdict in result.functions)
    if is_final and _would_not_run_again(result) and not project.was_saved_meanwhile:
        keep(RESULTS, project.workspace.root, f"{_fingerprint(project, options)}\n{result.model_dump_json()}")


def remembered_result(project: Project, options: Options) -> Result | None:
    fingerprint, _, stored = recall(RESULTS, project.workspace.root).partition("\n")
    try:
        return (
            Result.model_validate_json(stored)
            if stored and fingerprint == _fingerprint(project, options)
            else None
        )
    except ValidationError:
        return None


def _would_not_run_again(result: Result) -> bool:
    """The fingerprint covers the README and the packages, but not what else the machine may gain."""
    return result.obstacles <= {Obstacle.README, Obstacle.PACKAGE}


def _fingerprint(project: Project, options: Options) -> str:
    stats = {path: file.stat() for path, file in project.assets.items()}
    assets = [f"{path} {stat.st_size} {stat.st_mtime_ns}" for path, stat in sorted(stats.items())]
    installed = sorted(Environment(project.workspace.root).installed().items())
    settings = [metadata.version("reposketch"), options.until, options.profile, options.run, installed]
    texts = (part for item in sorted(project.files.items()) for part in item)
    return digest(repr(settings), project.stored_lock.version, project.sketch or "", *assets, *texts)
