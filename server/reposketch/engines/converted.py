"""The cache of converted checkpoints."""

import asyncio
import hashlib
from collections.abc import Callable
from pathlib import Path

from filelock import AsyncFileLock
from platformdirs import user_cache_path
from tqdm import tqdm

from reposketch.engines.formats import ADAPTER_CONFIG
from reposketch_shared.errors import ModelUnusable

USE_GGUF = "pass a GGUF model to --model, or run it as it is with --engine transformers"
# Raise this when the converter's output changes, so that older files are not used.
FORMAT_VERSION = 1


async def converted(folder: Path, name: str, announce: Callable[[str], None]) -> Path:
    """The GGUF file for a checkpoint, made on first use."""
    refuse_an_adapter(folder, name)
    target = user_cache_path("reposketch") / "models" / f"{Path(name).name}-{_fingerprint(folder)}-Q8_0.gguf"
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        async with AsyncFileLock(target.with_suffix(".lock")):
            if not target.exists():
                announce(f"Converting {name} to GGUF (Q8_0), which is done only once.")
                await write_gguf(folder, name, target)
    except OSError as error:
        raise ModelUnusable(
            f"{name} cannot be converted ({error.strerror}): make {target.parent} writable, with room for it."
        ) from error
    return target


def check_convertible(config_file: Path, name: str, next_step: str = USE_GGUF) -> None:
    from reposketch.engines.checkpoint import Unconvertible, read_json
    from reposketch.engines.convert import check_supported

    try:
        check_supported(read_json(config_file))
    except (Unconvertible, ValueError) as error:
        raise _cannot_convert(name, error, next_step) from error


def refuse_an_adapter(folder: Path, name: str) -> None:
    if (folder / ADAPTER_CONFIG).exists():
        next_step = "merge it with `reposketch export`, or use --engine transformers"
        raise _cannot_convert(name, "it is an adapter", next_step)


def _cannot_convert(name: str, reason: object, next_step: str) -> ModelUnusable:
    return ModelUnusable(f"{name} cannot be converted because {reason}: {next_step}.")


async def write_gguf(folder: Path, name: str, target: Path, next_step: str = USE_GGUF) -> None:
    # numpy and gguf are slow to import, and a cached model needs neither.
    from reposketch.engines.checkpoint import Unconvertible
    from reposketch.engines.convert import convert

    unfinished = target.with_suffix(".part")
    try:
        with tqdm(total=1.0, bar_format="Converting {percentage:3.0f}%|{bar}|", disable=None) as bar:
            for share in convert(folder, unfinished):
                bar.update(share - bar.n)
                await asyncio.sleep(0)  # lets a cancellation in
        unfinished.replace(target)
    except Unconvertible as error:
        raise _cannot_convert(name, error, next_step) from error
    except (ValueError, LookupError) as error:
        raise _cannot_convert(name, f"its files are damaged or incomplete ({error})", next_step) from error
    finally:
        unfinished.unlink(missing_ok=True)


def _fingerprint(folder: Path) -> str:
    """Changes when the checkpoint does, without reading gigabytes."""
    files = sorted(file for file in folder.iterdir() if file.suffix in (".safetensors", ".json", ".jinja"))
    inputs = [
        file for file in files if file.name.startswith(("model", "config", "tokenizer", "chat_template"))
    ]
    stamps = [(file.name, file.stat().st_size, file.stat().st_mtime_ns) for file in inputs]
    return hashlib.sha256(repr((FORMAT_VERSION, stamps)).encode()).hexdigest()[:12]
