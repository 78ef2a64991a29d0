"""The engines that RepoSketch can start, as users name them."""

from enum import StrEnum


class EngineName(StrEnum):
    EMBEDDED = "embedded"
    TRANSFORMERS = "transformers"
    VLLM = "vllm"
