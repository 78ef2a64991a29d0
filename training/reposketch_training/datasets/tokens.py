"""Counts tokens as the model to be trained does, without torch."""

from collections.abc import Callable
from functools import cache, lru_cache
from pathlib import Path

from reposketch.engines.dialects import estimate_tokens
from reposketch_shared.errors import BadInput

Count = Callable[[str], int]


@cache
def token_counter(model: str | None) -> Count:
    """`model` is a hub id or a folder. With none, the count is an estimate that errs high."""
    if model is None:
        return estimate_tokens
    from huggingface_hub import hf_hub_download
    from tokenizers import Tokenizer

    try:
        file = (
            Path(model, "tokenizer.json")
            if Path(model).is_dir()
            else hf_hub_download(model, "tokenizer.json")
        )
        tokenizer = Tokenizer.from_file(str(file))
    except Exception as error:  # The tokenizers library raises nothing narrower.
        raise BadInput(
            f"{model} has no tokenizer.json that can be had ({type(error).__name__}): "
            "pass a hub id or a model's folder to --tokenizer."
        ) from None
    tokenizer.no_truncation()

    @lru_cache(maxsize=4)
    def count(text: str) -> int:
        return len(tokenizer.encode_batch_fast([text], add_special_tokens=False)[0])

    return count
