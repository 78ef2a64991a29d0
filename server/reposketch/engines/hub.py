"""Gets a model's files from the Hugging Face cache, or else from the hub."""

from collections.abc import Callable, Collection
from functools import partial
from pathlib import Path

import httpx2
import huggingface_hub
from huggingface_hub.errors import HfHubHTTPError, HFValidationError, LocalEntryNotFoundError
from rich.filesize import decimal

from reposketch.engines.background import in_background
from reposketch.engines.catalogue import Entry
from reposketch.engines.converted import check_convertible
from reposketch.engines.formats import checkpoint_files, files_to_use
from reposketch_shared.errors import ModelUnusable

LISTING_SECONDS = 20


class NotToBeHad(ModelUnusable):
    def __init__(self, repository: str, cause: str, next_step: str) -> None:
        super().__init__(f"{repository} cannot be had because {cause}: {next_step}.")
        self.cause = cause


async def fetch(entry: Entry, announce: Callable[[str], None]) -> Path:
    """A GGUF file, or the folder of a checkpoint."""
    try:
        if cached := from_cache(entry):
            announce(f"Using {entry.repository}, which is already downloaded.")
            return cached
        return await _download(entry, announce)
    except HFValidationError:
        raise NotToBeHad(entry.repository, "it is not a hub id", "pass --model OWNER/NAME") from None
    except HfHubHTTPError as error:
        cause = f"the hub refused it (HTTP {error.response.status_code})"
        raise NotToBeHad(entry.repository, cause, "check the name, and set HF_TOKEN if it is gated") from None
    except httpx2.HTTPError, ConnectionError, LocalEntryNotFoundError:
        next_step = "go online, or pass a local model to --model"
        raise NotToBeHad(entry.repository, "the hub cannot be reached", next_step) from None
    except (OSError, RuntimeError) as error:
        cause = f"its download failed ({getattr(error, 'strerror', None) or type(error).__name__})"
        raise NotToBeHad(entry.repository, cause, "check the network and the room on the disk") from None


def from_cache(entry: Entry) -> Path | None:
    try:
        folder = Path(
            huggingface_hub.snapshot_download(entry.repository, local_files_only=True, allow_patterns=[])
        )
    except LocalEntryNotFoundError:
        return None
    present = [file.relative_to(folder).as_posix() for file in folder.rglob("*") if file.is_file()]
    names = _wanted(entry, present)
    return _model_path(folder / names[0]) if names else None


async def _download(entry: Entry, announce: Callable[[str], None]) -> Path:
    info = await in_background(partial(huggingface_hub.model_info, entry.repository, timeout=LISTING_SECONDS))
    names = _wanted(entry, [file.rfilename for file in info.siblings or []])
    if not names:
        lacked = f"{entry.quantisation or 'whole'} GGUF model and no checkpoint to make one from"
        cause = f"it holds no {'checkpoint and no adapter' if entry.as_it_is else lacked}"
        raise NotToBeHad(entry.repository, cause, "choose another --model or --engine")
    total = await in_background(partial(_bytes_to_download, entry.repository, names))
    announce(f"Using {entry.repository}, a download of {decimal(total)}.")
    paths = []
    for name in names:
        paths.append(Path(await in_background(partial(_download_file, entry.repository, name))))
        if name == "config.json" and not entry.as_it_is:
            check_convertible(paths[-1], entry.repository)  # before gigabytes are spent on it
    return _model_path(paths[0])


def _wanted(entry: Entry, names: Collection[str]) -> list[str]:
    return checkpoint_files(names) if entry.as_it_is else files_to_use(names, entry.quantisation)


def _bytes_to_download(repository: str, names: list[str]) -> int:
    files = [huggingface_hub.hf_hub_download(repository, name, dry_run=True) for name in names]
    return sum(file.file_size or 0 for file in files if file.will_download)


def _download_file(repository: str, name: str) -> str:
    return huggingface_hub.hf_hub_download(repository, name)


def _model_path(first_file: Path) -> Path:
    return first_file if first_file.suffix == ".gguf" else first_file.parent
