"""Which of the names that a README imports, installs and runs is the project's own."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import takewhile

from reposketch_shared.readme.blocks import Kind
from reposketch_shared.readme.document import Readme
from reposketch_shared.readme.installing import (
    LIBRARIES,
    OTHER_PEOPLES,
    SYSTEM_PROGRAMS,
    TOOLS,
    cloned_repositories,
    installed_packages,
    is_distribution_of,
    offered_package,
    squeezed,
    starts_a_script,
)

STAND_IN = re.compile(r"(?i)(some|my|your)[-_]?(package|project|library|module|app)")
INTRODUCTION = re.compile(r"\W*(\w+)`? is (?:an?|the) ")
VERSION = re.compile(r" v(?:ersion)? ?\d[\d.]*$")
ANNOUNCED = re.compile(
    r"(?im)^ *usage: +([\w-]+) |^([\w-]+) \[-h\]"
    r"|\b(?:provides|installs|includes|comes with) (?:the|an?) `([\w-]+)` (?:command|utility|executable)\b"
)
ANSWERED = re.compile(r"(?m)^\$ ([\w-]+) .*\n[^$\n]")
SHORTEST_PART = 4


@dataclass(frozen=True)
class Names:
    module: str
    """What the project is imported as. It may be a title that nothing imports."""
    commands: tuple[str, ...]
    """What it may be started as, once installed, with `_` for `-`."""
    is_imported: bool
    is_published: bool
    """Whether the README installs and uses it by name. Its readers then get its packages and no more."""


def find_names(readme: Readme, imported: Iterable[str], started: set[str]) -> Names:
    """`imported` are the examples' top-level modules, and `started` the first words of commands."""
    title, subject = _title(readme), _subject(readme)
    published = [squeezed(name) for name in installed_packages(readme)]
    roots = list(dict.fromkeys(imported))
    same = [root for root in roots if squeezed(root) == squeezed(title)]
    akin = [root for root in roots if root not in OTHER_PEOPLES and _is_part_of(root, title)]
    # "Events for Starlette" is the `sse_starlette` that it installs.
    akin += [
        root for root in roots if [squeezed(root)] == published[:1] and any(name in root for name in akin)
    ]
    akin = sorted(akin, key=len, reverse=True) or [root for root in roots if root.lower() == subject]
    # Under a title that is a slogan, it is what is published and then run, or both imported and run.
    akin = akin or [subject] * (subject in started and subject in published)
    akin = akin or [root for root in roots if root in started - OTHER_PEOPLES]
    offered = squeezed(offered_package(readme))
    akin = akin or [root for root in roots if squeezed(root) == offered]
    module = next(iter(same or akin), title)
    commands = [name for name in (title, module) if name in started]
    # "Docker helper" does not make `docker` its own, so a shortened name needs a published package.
    short = (name for name in sorted(started - OTHER_PEOPLES) if _is_part_of(name, title))
    commands = commands or [name for name in short if {squeezed(name), squeezed(title)} & {*published}]
    commands = commands or _unlike_the_title(readme, started, is_library=bool(roots))
    module = module if same or akin or not commands else commands[0]
    is_installed = any(is_distribution_of(name, module) for name in installed_packages(readme))
    return Names(module, tuple(commands), module in roots, is_installed and bool(module in roots or commands))


def needed_packages(readme: Readme, programs: Iterable[str]) -> list[str]:
    """What it says to install, apart from tools and from the project itself under any of its names."""
    subject = {_subject(readme)} - {*LIBRARIES}
    own = set(map(squeezed, [_title(readme), *programs, *subject, *cloned_repositories(readme)]))
    installed = [name for name in installed_packages(readme) if not STAND_IN.fullmatch(name)]
    if own.isdisjoint(map(squeezed, installed)) and not starts_a_script(readme):
        own.add(squeezed(offered_package(readme)))
        installed = [name for name in installed if not any(is_distribution_of(name, each) for each in own)]
    return [name for name in installed if name.lower() not in TOOLS and squeezed(name) not in own]


def _unlike_the_title(readme: Readme, started: set[str], *, is_library: bool) -> list[str]:
    """A command that the README presents as one, or else the only one whose answers it shows."""
    texts, unknown = [block.text for block in readme.blocks], started - OTHER_PEOPLES - SYSTEM_PROGRAMS
    if starts_a_script(readme) and not is_library:
        return []
    announced = ["".join(found) for text in texts for found in ANNOUNCED.findall(text)]
    answered = Counter(word for text in texts for word in ANSWERED.findall(text) if not is_library)
    words = [
        *announced,
        offered_package(readme),
        *(word for word, count in answered.most_common() if count > 1),
    ]
    return [name for word in words if (name := word.replace("-", "_")) in unknown][:1]


def _title(readme: Readme) -> str:
    name = VERSION.sub("", re.split(r":| [-–—] ", re.sub(r"^README\W+", "", readme.title))[0])
    return re.sub(r"\W+", "_", name.lower()).strip("_")


def _subject(readme: Readme) -> str:
    """Where the title is a logo or a slogan, the opening says "Shop is a ..."."""
    opening = takewhile(lambda block: block.kind is not Kind.CODE, readme.blocks)
    return next((said[1].lower() for block in opening if (said := INTRODUCTION.match(block.text))), "")


def _is_part_of(name: str, title: str) -> bool:
    """As `kanban` is of "kanban-python", and `records` of "The Records project"."""
    name = name.lower()
    is_start = squeezed(title).startswith(squeezed(name))
    is_word = f"_{name}_" in f"_{title}_"
    return len(name) >= SHORTEST_PART - is_word and (is_start or is_word)
