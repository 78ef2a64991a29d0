"""Whether an engine is installed, found out without importing it."""

import os
import shutil
import sys
from importlib.util import find_spec

from reposketch.engines.choice import ModelChoice
from reposketch_shared.engine_names import EngineName
from reposketch_shared.errors import BadInput, ModelUnusable

VLLM_PYTHON = "REPOSKETCH_VLLM_PYTHON"
"""vLLM pins its own torch, so it often has an environment to itself."""
WITH_OWN_PYTHON = f" on Python 3.14, or set {VLLM_PYTHON} to a Python that has it"
PACKAGES = {
    EngineName.EMBEDDED: ("xllamacpp",),
    EngineName.TRANSFORMERS: ("torch", "transformers", "accelerate", "peft"),
    EngineName.VLLM: ("vllm",),
}


def vllm_python() -> str:
    return shutil.which(os.environ.get(VLLM_PYTHON) or sys.executable) or sys.executable


def require(choice: ModelChoice) -> None:
    engine = choice.engine or EngineName.EMBEDDED
    if engine is EngineName.EMBEDDED and choice.engine_args:
        raise BadInput("The embedded engine takes no arguments: leave them out, or name another --engine.")
    if engine is EngineName.VLLM and (python := os.environ.get(VLLM_PYTHON)):
        if not shutil.which(python):
            raise BadInput(f"{VLLM_PYTHON} names no program: set it to the Python of vLLM's environment.")
    elif missing := [package for package in PACKAGES[engine] if find_spec(package) is None]:
        extra = "" if engine is EngineName.EMBEDDED else f"[{engine}]"
        other_way = WITH_OWN_PYTHON if engine is EngineName.VLLM else ""
        raise ModelUnusable(
            f"The {engine} engine needs {missing[0]}, which is not installed: "
            f'run `pip install ".{extra}"` in a clone of RepoSketch{other_way}.'
        )
