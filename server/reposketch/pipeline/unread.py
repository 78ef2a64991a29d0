"""What a README that is too long for the window loses is named."""

from collections.abc import Collection, Sequence
from itertools import groupby

from reposketch.pipeline.file_sketcher import is_documented
from reposketch.pipeline.job import Job
from reposketch_shared.events import Notice
from reposketch_shared.prompts.excerpts import framed
from reposketch_shared.prompts.readme_parts import Part
from reposketch_shared.trace import stems


async def name_unread_parts(job: Job, paths: Collection[str]) -> None:
    """Of those that belong to these files, which have just been written."""
    cut = {path for path in paths if not job.has_shown_readme(path)}
    if cut and await job.asker.could_hold(job.readme_section().text):
        # An exercise, or a file that is copied from the README, does without it on purpose.
        cut = {path for path in cut if job.asker.has_shown(framed([])[0].text, path)}
    if not cut:
        return
    quoted = {path for path in cut if await is_documented(job, path)}
    in_docstrings = {block for path in quoted for block in job.requirements.blocks_for(path)}
    words = stems(" ".join(job.project.files.get(path, "") for path in quoted))
    homes = job.excerpts().homes

    def is_unread(part: Part) -> bool:
        is_quoted = all(block.id in in_docstrings and stems(block.text) <= words for block in part.blocks)
        return homes[part] in cut and not is_quoted and not job.asker.has_shown(part.text)

    if runs := [_place(list(parts)) for unread, parts in groupby(homes, key=is_unread) if unread]:
        job.emit(
            Notice(
                "The README is too long for the model's window, and no request for code held these lines: "
                f"{'; '.join(runs)}. Check the code against them, or build with a larger --context-tokens."
            )
        )


def _place(parts: Sequence[Part]) -> str:
    first, last = parts[0].blocks[0], parts[-1].blocks[-1]
    lines = dict.fromkeys([first.line, last.line + last.text.rstrip().count("\n")])
    headings = dict.fromkeys(heading for block in (first, last) for heading in block.section[-1:])
    return "-".join(map(str, lines)) + f" ({' to '.join(headings)})" * bool(headings)
