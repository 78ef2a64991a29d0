"""Asks a steered model as if it were a capable one."""

from dataclasses import replace

from reposketch.engines.model import Abilities, Reply, Usage
from reposketch.pipeline.asking import Asker, Question


class PlainAsker(Asker):
    """Shares the other asker's model and ceilings."""

    def __init__(self, asker: Asker) -> None:
        self._asker = asker

    @property
    def usage(self) -> Usage:
        return self._asker.usage

    async def abilities(self) -> Abilities:
        return replace(await self._asker.abilities(), steered=False)

    def has_shown(self, text: str, path: str = "") -> bool:
        return self._asker.has_shown(text, path)

    async def could_hold(self, text: str) -> bool:
        return await self._asker.could_hold(text)

    async def ask(self, question: Question) -> Reply:
        return await self._asker.ask(question)
