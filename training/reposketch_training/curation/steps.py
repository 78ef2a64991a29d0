"""What every step of a recipe is."""

from abc import abstractmethod
from collections.abc import Sequence
from typing import ClassVar

from pydantic import BaseModel

from reposketch_training.curation.pairs import Pair
from reposketch_training.curation.workshop import Workshop


class Step(BaseModel, frozen=True, extra="forbid", allow_inf_nan=False):
    """Its fields are its settings in a recipe. It is sent to other processes, so it holds nothing else."""

    name: ClassVar[str]

    def check(self, workshop: Workshop) -> None:
        """Raises, before any work is done, if the step cannot be run."""

    @abstractmethod
    def apply(self, pairs: Sequence[Pair], workshop: Workshop) -> list[Pair]:
        """One result for each pair of a batch, in order. A pair that was dropped earlier is never given."""
