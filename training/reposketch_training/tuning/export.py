"""From a run to a folder that builds and other engines can use."""

import asyncio
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from reposketch.engines.converted import check_convertible, write_gguf
from reposketch.engines.formats import ADAPTER_CONFIG
from reposketch.engines.tuning_note import TuningNote, note_at
from reposketch_shared.errors import BadInput
from reposketch_training.tuning.run_folder import model_in

GGUF_NAME = "model-Q8_0.gguf"
WITHOUT_GGUF = "pass --no-gguf, and serve the checkpoint or convert it with llama.cpp"
CHECKPOINT_FILES = (
    "model*.safetensors*",
    "config.json",
    "generation_config.json",
    "tokenizer*",
    "chat_template*",
)


def export(name: str, out: Path, *, gguf: bool = True) -> TuningNote:
    """`name` is a run's folder, or a model that `train` or `prune` has saved."""
    model = Path(model_in(name))
    if not (note := note_at(model)) or not model.is_dir():
        raise BadInput(f"{name} holds no model from `reposketch train` or `prune`: pass a run's folder.")
    if gguf:
        check_convertible(model / "config.json", name, WITHOUT_GGUF)
    with new_folder(out) as folder:
        if (model / ADAPTER_CONFIG).exists():
            _merge(str(model), folder)
        else:
            for file in (file for pattern in CHECKPOINT_FILES for file in model.glob(pattern)):
                shutil.copy(file, folder)
        if gguf:
            asyncio.run(write_gguf(folder, name, folder / GGUF_NAME, WITHOUT_GGUF))
        note.save(folder)
    return note


@contextmanager
def new_folder(out: Path) -> Iterator[Path]:
    """A place to work in, which becomes `out` only when it is whole."""
    check_is_empty(out)
    out = out.resolve()
    unfinished = out.with_name(f".{out.name}.unfinished")
    shutil.rmtree(unfinished, ignore_errors=True)
    unfinished.mkdir(parents=True)
    try:
        yield unfinished
        if out.exists():
            out.rmdir()
        unfinished.rename(out)
    finally:
        shutil.rmtree(unfinished, ignore_errors=True)


def check_is_empty(out: Path) -> None:
    if out.exists() and any(out.iterdir()):
        raise BadInput(f"{out} is not empty: remove it, or pass another --out.")


def _merge(adapter: str, folder: Path) -> None:
    # Only an adapter needs torch, which takes seconds to import.
    from reposketch_training.tuning.checkpoints import load_config, load_tokenizer, load_weights

    load_weights(adapter, load_config(adapter), "auto").save_pretrained(folder)
    load_tokenizer(adapter).save_pretrained(folder)
