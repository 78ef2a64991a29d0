"""What a front end can ask of a build."""

from dataclasses import dataclass
from enum import StrEnum

from reposketch.pipeline.ablations import BY_PROFILE, Ablation
from reposketch_shared.conversation import GREEDY, Sampling
from reposketch_shared.errors import BadInput
from reposketch_shared.layers import Layer

DEFAULT_MAX_TOKENS = 2_000_000
DEFAULT_MAX_REQUESTS = 1_000


class Profile(StrEnum):
    DEFAULT = "default"
    PAPER = "paper"
    """The published method, without steering or repair."""
    VANILLA = "vanilla"
    """The whole repository in one reply."""


@dataclass(frozen=True)
class Options:
    until: Layer = Layer.BODIES
    profile: Profile = Profile.DEFAULT
    run: bool = True
    allow_unconfined: bool = False
    """The user's consent to run code where no sandbox works."""
    install: tuple[str, ...] = ()
    """The packages that the user has agreed to."""
    sampling: Sampling = GREEDY
    repair_seconds: float | None = None
    repair_tokens: int | None = None
    """Tokens written by the model. Both budgets grow with the number of functions, unless they are given."""
    max_tokens: int = DEFAULT_MAX_TOKENS
    max_requests: int = DEFAULT_MAX_REQUESTS
    reply_tokens: int | None = None
    """A cap on every reply."""
    lint: bool | None = None
    """Whether the result has pylint's score. None gives it where that takes only seconds."""
    ablations: frozenset[Ablation] = frozenset()
    language: str = "Python"
    """For another, only the `paper` profile's tree can be made."""

    @property
    def is_ordered(self) -> bool:
        """Whether a file is sketched after, and seeing, those that it imports."""
        return self._has(Ablation.ORDERED, Ablation.UNORDERED)

    @property
    def repairs(self) -> bool:
        return self._has(Ablation.REPAIR, Ablation.NO_REPAIR)

    def check(self) -> None:
        """An experiment that changes nothing would pass for a finding."""
        if idle := sorted(self.ablations - {*BY_PROFILE[self.profile]}):
            raise BadInput(
                f"The ablation {idle[0]} changes nothing in the {self.profile} profile: "
                f"choose from {', '.join(BY_PROFILE[self.profile])}."
            )

    def _has(self, on: Ablation, off: Ablation) -> bool:
        return off not in self.ablations if self.profile is Profile.DEFAULT else on in self.ablations
