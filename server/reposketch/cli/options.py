"""Options that several commands share."""

from pathlib import Path
from typing import Annotated, NamedTuple

from typer import Argument, Option

from reposketch_shared.engine_names import EngineName

Folder = Annotated[
    Path, Argument(metavar="[DIR]", help="The folder that holds the README.", show_default=False)
]
AsJson = Annotated[bool, Option("--json", help="Print one JSON object. Progress goes to stderr.")]
Model = Annotated[
    str | None, Option(metavar="NAME", help="A preset, hub id, folder or GGUF file; or an endpoint's model.")
]
Endpoint = Annotated[str | None, Option(metavar="URL", help="An OpenAI-compatible base URL, ending in /v1.")]
Engine = Annotated[EngineName | None, Option(help="What runs a local model. [default: embedded]")]
EngineArgs = Annotated[
    str | None, Option(metavar="TEXT", help='For the engine, such as "--tensor-parallel-size 2" for vLLM.')
]
ContextTokens = Annotated[int | None, Option(min=1024, metavar="N", help="The model's window.")]
Steer = Annotated[
    bool | None, Option("--steer/--no-steer", help="Use grammars and reply prefixes.", show_default=False)
]
NoRun = Annotated[bool, Option("--no-run", help="Static checks only.")]
Install = Annotated[
    list[str] | None, Option(metavar="PACKAGE", help="Agree to install this for the checks; repeatable.")
]
Unconfined = Annotated[
    bool, Option("--allow-unconfined", help="Agree to run code even where no sandbox works.")
]
RepairSeconds = Annotated[
    float | None, Option(min=0, metavar="N", help="Time for repairs. [default: 15 a function]")
]
RepairTokens = Annotated[
    int | None, Option(min=0, metavar="N", help="Tokens for repairs. [default: 1,000 a function]")
]
MaxTokens = Annotated[int, Option(min=1, metavar="N", help="Ceiling for a build.")]
MaxRequests = Annotated[int, Option(min=1, metavar="N", help="Ceiling for a build.")]
ReplyTokens = Annotated[int | None, Option(min=16, metavar="N", help="Cap on each reply.")]
Review = Annotated[bool, Option("--review", help="Show the whole diff before anything is written.")]
DryRun = Annotated[bool, Option("--dry-run", help="Show what would be done, with no model.")]

HERE = Path()


class ModelOptions(NamedTuple):
    model: str | None = None
    endpoint: str | None = None
    context_tokens: int | None = None
    steer: bool | None = None
    concurrency: int | None = None
    remember: bool = False
    engine: EngineName | None = None
    engine_args: str | None = None
