"""Takes the model's place in a build: it notes each prompt as it would be sent, with the right reply."""

from contextlib import nullcontext
from dataclasses import dataclass
from typing import cast

from reposketch.engines.model import Abilities, Listener, Reply, Usage
from reposketch.engines.tuning_note import TrainedProfile
from reposketch.pipeline.asking import Asker, DoesNotFit, OpenModel, Question
from reposketch.pipeline.options import Options
from reposketch_shared.code.functions import functions
from reposketch_shared.conversation import Message, Request, Task
from reposketch_shared.prompts.sections import joined
from reposketch_training.datasets.answers import answer
from reposketch_training.datasets.samples import Dropped, Sample
from reposketch_training.datasets.tokens import Count


@dataclass
class Recorder:
    """A model that says nothing, and keeps the last request."""

    abilities: Abilities
    count: Count
    name: str = "recorder"
    request: Request | None = None

    async def count_tokens(self, text: str) -> int:
        return self.count(text)

    async def complete(self, request: Request, listener: Listener | None = None) -> Reply:
        self.request = request
        return Reply("", complete=True, usage=Usage())


class Teacher(Asker):
    def __init__(self, name: str, files: dict[str, str], recorder: Recorder, options: Options) -> None:
        self.open_model: OpenModel = lambda: nullcontext(recorder)
        super().__init__(self.open_model, options, lambda event: None)
        self.samples: list[Sample] = []
        self.dropped: list[Dropped] = []
        self._name = name
        self._files = files
        self._recorder = recorder
        self._profile = cast(TrainedProfile, options.profile.value)

    async def ask(self, question: Question) -> Reply:
        """Several functions that do not fit are asked for again in halves, as they are in a build."""
        text = answer(self._files, question.task, question.path, question.names)
        if not question.attempt and (reason := await self._record(question, text)):
            if len(question.names) > 1:
                return Reply("", complete=False, usage=Usage())
            detail = " ".join([question.task, *question.names])
            self.dropped.append(Dropped("sample", reason, self._name, question.path, detail))
        # Splicing bodies in is slow, and would only give the file that is already known.
        return Reply("" if question.task is Task.BODIES else text, complete=True, usage=Usage())

    async def _record(self, question: Question, text: str) -> str | None:
        """The reason why it is no sample, or None."""
        if any(functions(self._files[question.path])[name].is_stub for name in question.names):
            return "function that the repository itself leaves to do"
        try:
            await super().ask(question)
        except DoesNotFit:
            return "prompt too long"
        request, count = self._recorder.request, self._recorder.count
        assert request
        if count(text) >= request.max_tokens:
            return "reply too long"
        self.samples.append(
            Sample(
                messages=(*request.messages, Message("assistant", text)),
                repository=self._name,
                task=question.task.value,
                path=question.path,
                names=question.names,
                profile=self._profile,
                context_tokens=self._recorder.abilities.context_tokens,
                fitted=request.messages[-1].content != joined(question.sections),
                prompt_tokens=sum(count(message.content) for message in request.messages),
                reply_tokens=count(text),
            )
        )
        return None
