"""Writes a reply in short steps: a batch of the prompt, or one token."""

from dataclasses import asdict, dataclass
from functools import cached_property

import torch
from llguidance import LLTokenizer
from llguidance.hf import from_tokenizer
from transformers import PreTrainedModel, PreTrainedTokenizerBase

from reposketch.engines.model import Usage
from reposketch.engines.pytorch.choosing import Grammar, Sampler
from reposketch.engines.pytorch.loading import cause_of, devices_of
from reposketch.engines.pytorch.reader import Reader
from reposketch_shared.conversation import Request
from reposketch_shared.errors import ModelUnusable

LEAD_TOKENS = 8


@dataclass
class Draft:
    tokens: list[int]
    """The prompt's, and then the reply's."""
    prompt_tokens: int
    cached_tokens: int
    limit: int
    sampler: Sampler
    grammar: Grammar | None
    lead: range
    """The last tokens that are text already. New ones are decoded behind them, or they might lose a space."""
    text: str = ""
    has_ended: bool = False

    @property
    def ran_out(self) -> bool:
        return len(self.tokens) >= self.limit

    @property
    def usage(self) -> Usage:
        return Usage(1, self.prompt_tokens, self.cached_tokens, len(self.tokens) - self.prompt_tokens)


class Writer:
    def __init__(self, model: PreTrainedModel, tokenizer: PreTrainedTokenizerBase) -> None:
        self.tokenizer = tokenizer
        self.placement = f"{' and '.join(devices_of(model))} in {str(model.dtype).removeprefix('torch.')}"
        self._config = model.config.get_text_config()
        self.longest_window: int | None = getattr(self._config, "max_position_embeddings", None)
        self._reader = Reader(model)
        stated = model.generation_config.eos_token_id
        ends = [tokenizer.eos_token_id, *(stated if isinstance(stated, list) else [stated])]
        self._ends = [token for token in dict.fromkeys(ends) if token is not None]

    def encode(self, text: str, *, with_start: bool = False) -> list[int]:
        return list(
            self.tokenizer.encode(text.encode(errors="replace").decode(), add_special_tokens=with_start)
        )

    @torch.inference_mode()
    def begin(self, request: Request, window: int) -> Draft | None:
        """None if the prompt leaves no room for a reply."""
        prompt = self._prompt(request)
        if len(prompt) >= window:
            return None
        limit = min(len(prompt) + request.max_tokens, window)
        grammar = Grammar(request.grammar, self._vocabulary) if request.grammar else None
        cached = self._reader.go_to(prompt)
        lead = range(max(len(prompt) - LEAD_TOKENS, 0), len(prompt))
        return Draft(prompt, len(prompt), cached, limit, Sampler(request.sampling), grammar, lead)

    @torch.inference_mode()
    def advance(self, draft: Draft) -> str:
        """Gives the text that the step added, if any."""
        try:
            logits = self._reader.read_on(draft.tokens)
        except torch.OutOfMemoryError:
            raise ModelUnusable(
                "The GPU's memory is full: end other programs that use it, "
                "lower --context-tokens or choose a smaller model."
            ) from None
        except RuntimeError as error:
            raise ModelUnusable(
                f"transformers has failed ({cause_of(error)}): "
                "if memory ran out, lower --context-tokens or choose a smaller model."
            ) from None
        if logits is None:
            return ""
        token = draft.sampler.choose(draft.grammar.constrain(logits) if draft.grammar else logits)
        draft.tokens.append(token)
        if token in self._ends:
            draft.has_ended = True
            return ""
        if draft.grammar:
            draft.grammar.take(token)
            draft.has_ended = draft.grammar.is_finished
        piece = self._new_text(draft)
        if piece:
            draft.text += piece
            draft.lead = range(draft.lead.stop, len(draft.tokens))
        return piece

    def _prompt(self, request: Request) -> list[int]:
        if not self.tokenizer.chat_template:
            said = "".join(f"{message.content}\n\n" for message in request.messages)
            return self.encode(said + request.prefix, with_start=True)
        messages = [asdict(message) for message in request.messages]
        # A chat template may trim a message, so the prefix is added to the finished prompt.
        chat = self.tokenizer.apply_chat_template(
            messages, tokenize=False, add_generation_prompt=True, enable_thinking=False
        )
        return self.encode(f"{chat}{request.prefix}")

    def _new_text(self, draft: Draft) -> str:
        lead, whole = self.tokenizer.batch_decode(
            [draft.tokens[draft.lead.start : draft.lead.stop], draft.tokens[draft.lead.start :]],
            skip_special_tokens=True,
            clean_up_tokenization_spaces=False,
        )
        # The rest of a character comes with the next token.
        return "" if whole.endswith("\ufffd") else whole[len(lead) :]

    @cached_property
    def _vocabulary(self) -> LLTokenizer:
        size = max(self._config.vocab_size, len(self.tokenizer))
        try:
            return from_tokenizer(self.tokenizer, size, self._ends)  # type: ignore[arg-type]
        except ValueError as error:
            raise ModelUnusable(
                f"Grammars cannot use this model's tokenizer ({error}): pass --no-steer."
            ) from None
