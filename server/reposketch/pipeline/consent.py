"""What a user must agree to before code is run. It is asked once, up front."""

from collections.abc import Awaitable, Callable
from dataclasses import replace

from reposketch.pipeline.options import Options
from reposketch.project.project import Project
from reposketch.verify.environment import Environment
from reposketch.verify.sandbox import find_sandbox
from reposketch_shared.code.distributions import canonical
from reposketch_shared.layers import Layer
from reposketch_shared.promises import declared_packages

UNCONFINED = "This machine has no sandbox. Run generated code anyway, in a scratch copy and with limits?"


async def with_consent(
    project: Project, options: Options, agrees: Callable[[str], Awaitable[bool]]
) -> Options:
    if not options.run or options.until is not Layer.BODIES:
        return options
    if not find_sandbox(options.allow_unconfined) and await agrees(UNCONFINED):
        options = replace(options, allow_unconfined=True)
    have = {*Environment(project.workspace.root).installed(), *map(canonical, options.install)}
    declared = declared_packages(project.requirements())
    wanted = [name for name in declared if canonical(name) not in have]
    if wanted and await agrees(f"The README names {', '.join(wanted)}. Install for this project's checks?"):
        options = replace(options, install=(*options.install, *wanted))
    return options
