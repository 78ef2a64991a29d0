"""One encoder for intents and code, and a logistic function of the cosine between the two."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path

import torch
from torch import Tensor
from transformers import AutoModel, AutoTokenizer
from transformers.utils.logging import disable_progress_bar

from reposketch_shared.errors import ModelUnusable
from reposketch_training.curation.correlation.examples import Example
from reposketch_training.curation.correlation.note import ClassifierNote, read_note
from reposketch_training.tuning.checkpoints import loading

MOST_TOKENS = 256
"""Of an intent, and of its code. The rest is not read."""
TEXTS_A_PASS = 16


class Classifier(torch.nn.Module):
    def __init__(self, encoder: str, note: ClassifierNote) -> None:
        super().__init__()
        disable_progress_bar()  # type: ignore[no-untyped-call]
        with loading(encoder):
            self.tokenizer = AutoTokenizer.from_pretrained(encoder, trust_remote_code=False)
            self.encoder = AutoModel.from_pretrained(
                encoder, dtype=torch.float32, trust_remote_code=False, use_kernels=False
            )
        if not self.tokenizer.pad_token or self.encoder.config.is_encoder_decoder:
            raise ModelUnusable(f"{encoder} is not a text encoder: choose one of the BERT family.")
        self.note = note
        self.scale = torch.nn.Parameter(torch.tensor(float(note.scale)))
        self.threshold = torch.nn.Parameter(torch.tensor(note.threshold))
        self.to(torch.accelerator.current_accelerator(check_available=True) or "cpu").eval()

    def embed(self, texts: Sequence[str]) -> Tensor:
        """Unit vectors. Texts of like length go together, since padding costs as much as text."""
        order = sorted(range(len(texts)), key=lambda index: len(texts[index]))
        passes = (order[start : start + TEXTS_A_PASS] for start in range(0, len(order), TEXTS_A_PASS))
        vectors = torch.cat([self._pooled([texts[index] for index in indices]) for indices in passes])
        return vectors[torch.tensor(order).argsort()]

    def logits(self, cosines: Tensor) -> Tensor:
        return self.scale * (cosines - self.threshold)

    @torch.inference_mode()
    def scores(self, examples: Sequence[Example]) -> list[float]:
        """From 0 to 100: how likely each is to be a true pair, were half of all pairs random."""
        if not examples:
            return []
        places = {text: None for example in examples for text in (example.intent, example.code)}
        vectors = dict(zip(places, self.embed(list(places)), strict=True))
        cosines = torch.stack([vectors[example.intent] @ vectors[example.code] for example in examples])
        return (100 * self.logits(cosines).cpu().double().sigmoid()).tolist()

    def save(self, folder: Path) -> None:
        self.encoder.save_pretrained(folder)
        self.tokenizer.save_pretrained(folder)
        head = {"scale": self.scale.item(), "threshold": self.threshold.item()}
        self.note.model_copy(update=head).save(folder)

    def _pooled(self, texts: list[str]) -> Tensor:
        tokens = self.tokenizer(
            texts, padding=True, truncation=True, max_length=MOST_TOKENS, return_tensors="pt"
        ).to(self.scale.device)
        states = self.encoder(**tokens).last_hidden_state
        return torch.nn.functional.normalize((states * tokens["attention_mask"][..., None]).sum(1), dim=-1)


@cache
def load_classifier(folder: Path) -> Classifier:
    return Classifier(str(folder), read_note(folder))
