"""The points at which a study watches and directs the assistant. This one does neither."""

from reposketch.lsp.messages import Do
from reposketch_shared.protocol.work import Outcome, Work


class Observer:
    async def starting(self, asked: Do) -> Do:
        """May change the model, the profile and the sampling, or refuse with a RepoSketchError."""
        return asked

    def heard(self, work: Work, message: object) -> None:
        """Gets everything that the working process says: see `messages`, and the pipeline's events."""

    def ended(self, work: Work, outcome: Outcome) -> None:
        pass
