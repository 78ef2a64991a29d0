"""The real command with no checks and a stand-in model whose replies were all worked out beforehand.

The replay model would parse the same texts as the pipeline, and so fill its caches.

python -m support.instant REPLIES [--steered] ARGUMENTS...
"""

import json
import sys
from contextlib import nullcontext
from pathlib import Path
from typing import Any
from unittest.mock import patch

from reposketch.cli.main import main
from reposketch.engines.model import Abilities, Listener, Reply, Usage
from reposketch.verify.report import Report
from reposketch_shared.conversation import Request, Task
from reposketch_shared.readme.blocks import fenced

CHARACTERS_PER_TOKEN = 4
CONTEXT_TOKENS = 200_000


class InstantModel:
    name = "instant"

    def __init__(self, replies: dict[str, Any], steered: bool) -> None:
        self.abilities = Abilities(CONTEXT_TOKENS, steered=steered)
        self._replies = replies

    async def count_tokens(self, text: str) -> int:
        return len(text) // CHARACTERS_PER_TOKEN

    async def complete(self, request: Request, listener: Listener | None = None) -> Reply:
        text = self._answer(request)
        if listener:
            listener(text)
        return Reply(text, complete=True, usage=Usage(model_calls=1))

    def _answer(self, request: Request) -> str:
        if request.task is Task.TREE:
            return fenced(self._replies["tree"])
        file = self._replies["files"].get(request.path, {"sketch": "", "whole": "", "bodies": {}})
        if request.prefix and request.names:
            return f"\n{file['bodies'][request.names[0]]}\n```"
        return fenced(file["sketch" if request.task is Task.SKETCH else "whole"], "python")


if __name__ == "__main__":
    is_steered = sys.argv[2] == "--steered"
    model = InstantModel(json.loads(Path(sys.argv[1]).read_text("utf-8")), is_steered)
    with (
        patch("reposketch.cli.session.opener", lambda *_: lambda: nullcontext(model)),
        patch("reposketch.pipeline.inspection.Inspector._check", lambda *_: Report()),
        patch("reposketch.pipeline.build.pylint_score", lambda files: None),
        patch.object(sys, "argv", ["reposketch", *sys.argv[2 + is_steered :]]),
    ):
        main()
