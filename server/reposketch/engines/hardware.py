"""What this machine offers to a local model."""

import os
import platform
import subprocess
import sys
from dataclasses import dataclass
from functools import cache

import psutil

# Threads that spin for long starve each other as soon as anything else wants a core.
THREAD_SETTINGS = {"GOMP_SPINCOUNT": "1000"}


@dataclass(frozen=True)
class Hardware:
    memory_gib: float
    cores: int
    has_gpu: bool
    """One that the embedded engine uses as installed, which means Apple's."""


@dataclass(frozen=True)
class Gpu:
    name: str
    memory_gib: float


@cache
def nvidia_gpus() -> tuple[Gpu, ...]:
    """Asks the driver, which takes a moment, where torch would take seconds."""
    question = ["nvidia-smi", "--query-gpu=name,memory.total", "--format=csv,noheader,nounits"]
    try:
        answer = subprocess.run(question, capture_output=True, text=True, timeout=5, check=True).stdout
    except OSError, subprocess.SubprocessError:
        return ()
    rows = [line.rpartition(", ") for line in answer.splitlines()]
    return tuple(Gpu(name, int(mib) / 1024 if mib.isdigit() else 0) for name, _, mib in rows)


def this_machine() -> Hardware:
    # Hyper-threads slow llama.cpp down, and so do more threads than the process may run.
    cores = psutil.cpu_count(logical=False) or os.cpu_count() or 1
    if sys.platform == "linux":
        cores = min(cores, len(os.sched_getaffinity(0)))
    has_gpu = platform.system() == "Darwin" and platform.machine() == "arm64"
    return Hardware(psutil.virtual_memory().total / 2**30, cores, has_gpu)
