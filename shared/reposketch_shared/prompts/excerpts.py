"""The README in a prompt: whole, or if that cannot be, the parts that the request needs."""

import math
import re
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from functools import lru_cache

from reposketch_shared.code.modules import Import, imported_path, is_python, module_paths
from reposketch_shared.prompts.readme_parts import Part, Scores, homes, parts_of, scores
from reposketch_shared.prompts.sections import Rank, Section, or_else, paragraph
from reposketch_shared.readme.document import Readme, is_minor, render
from reposketch_shared.requirements import Requirements
from reposketch_shared.tree import Tree

CHARACTERS_A_TOKEN_OF_WINDOW = 1.3
"""For a file's own parts: about two fifths of the window. A third is for the reply, and the rest for code."""
OPENING_CHARACTERS = 160
MODULE_FILE = re.compile(r"\w\.py\b")
MODULES_IN_A_LAYOUT, FIRST_PARTS = 3, 3

Excerpt = Callable[[int], Sequence[Section]]
"""From the size of the window."""


class TooManyAtOnce(Exception):
    """The parts that several functions need do not fit one request."""


def readme_section(readme: Readme, excerpt: Excerpt, language: str = "Python") -> Section:
    text = f"\n\nHere is the README of a {language} project.\n\n<readme>\n\n{_rendered(readme)}\n\n</readme>"
    return Section(text, Rank.BACKGROUND, lambda window: framed(excerpt(window), language))


def framed(parts: Sequence[Section], language: str = "Python") -> list[Section]:
    opening = paragraph(f"Here are parts of the README of a {language} project.\n\n<readme>")
    return [opening, *parts, paragraph("</readme>")]


def overview(readme: Readme, topics: Sequence[str] = ()) -> list[Section]:
    """For a request about the whole project: what lists files or is on topic, and how the rest starts."""
    scored, sections = _scores(readme, (("", " ".join(topics)),)), list[Section]()
    for index, (part, score) in enumerate(scored.items()):
        weight = sum(score.values()) if topics else len(MODULE_FILE.findall(part.text)) // MODULES_IN_A_LAYOUT
        if index < FIRST_PARTS or weight:
            sections.append(
                Section(part.text, Rank.USEFUL, weight=math.inf if index < FIRST_PARTS else weight)
            )
        elif is_minor(part.blocks[0]) or not part.opens_section:
            sections.append(Section(part.text, Rank.MINOR))
        else:
            sections.append(_with_summary(part))
    return sections


def _with_summary(part: Part) -> Section:
    """The deepest headings are the first to go."""
    height = -len(part.blocks[0].section)
    start = part.text[len(part.title) :].partition("```")[0][:OPENING_CHARACTERS].rstrip()
    title = Section(part.title, Rank.USEFUL, weight=height)
    summary = or_else(Section(f"{part.title}{start} ...", Rank.BACKGROUND, weight=height), lambda: title)
    return or_else(Section(part.text, Rank.MINOR, weight=1), lambda: summary)


class Excerpts:
    """Gives each part to the file that it is most about, and within that to a function."""

    def __init__(
        self, requirements: Requirements, tree: Tree, signatures: Mapping[str, Mapping[str, str]]
    ) -> None:
        """`signatures` has those of each sketched file, by name."""
        self._requirements = requirements
        self._signatures = signatures
        subjects = self._subjects(tree)
        self._scores = _scores(requirements.readme, tuple(subjects.items()))
        self.homes = homes(self._scores, next(iter(subjects), ""))

    def own(self, path: str) -> list[Part]:
        """Also those that describe its functions by name, wherever else they belong."""
        named = set(self._requirements.blocks_for(path))
        return [
            part for part, home in self.homes.items() if home == path or named & {b.id for b in part.blocks}
        ]

    def of_file(
        self, path: str, names: Collection[str], window: int, seen: Collection[Part] = ()
    ) -> list[Section]:
        """While its own parts fit, every request for a file gets the same text, which stays cached."""
        room = CHARACTERS_A_TOKEN_OF_WINDOW * window
        own = [part for part in self.own(path) if part not in seen]
        needed = self._needed(own, path, names) if _size(own) > room else {}
        if len(names) > 1 and len(needed) > 1 and _size(needed) > room:
            raise TooManyAtOnce
        first = next(iter(self._scores))  # It says what the project is.
        worth = {
            part: (Rank.MINOR if is_minor(part.blocks[0]) else Rank.BACKGROUND, totals.get(path, 0))
            for part, totals in self._scores.items()
            if part not in seen
        }
        worth |= {part: (Rank.USEFUL, worth[part][1]) for part in own} | {first: (Rank.USEFUL, math.inf)}
        worth |= {part: (Rank.NEEDED, score) for part, score in needed.items()}
        best = sorted(worth, key=worth.__getitem__, reverse=True)
        chosen = _filled([first], (part for part in best if worth[part][0] > Rank.BACKGROUND), room)
        chosen = _filled(chosen, best, room / 2)
        return [Section(p.text, worth[p][0], weight=1 + worth[p][1]) for p in self._scores if p in chosen]

    def _needed(self, own: Sequence[Part], path: str, names: Collection[str]) -> dict[Part, float]:
        """The parts that are most about these functions, and at least the likeliest for each, with scores."""
        signatures = self._signatures.get(path, {})
        scored = scores(own, {name: f"{name} {signature}" for name, signature in signatures.items()})
        found = [part for part, home in homes(scored, next(iter(signatures), "")).items() if home in names]
        found += [max(own, key=lambda part: scored[part].get(name, 0)) for name in names]
        return {part: max(scored[part].get(name, 0) for name in names) for part in found}

    def _subjects(self, tree: Tree) -> dict[str, str]:
        """What is known of each file, in words."""
        modules, names = module_paths(tree), {path: [*self._signatures.get(path, ())] for path in tree}
        promised = (Import(symbol.module, symbol.name) for symbol in self._requirements.facts.symbols)
        for imported in [*promised, *(imported for notes in tree.values() for imported in notes)]:
            # A sketch that defines no function, such as one of re-exports, is asked nothing more.
            if (path := imported_path(imported, modules)) and self._signatures.get(path) != {}:
                names[path].append(imported.name)
        paths = [p for p in tree if any(names[p]) or not p.endswith(("__init__.py", ".md", ".rst"))]
        code_first = sorted(paths or tree, key=lambda path: not is_python(path))
        return {path: " ".join([path.rpartition(".")[0], *sorted({*names[path]})]) for path in code_first}


def _filled(chosen: Iterable[Part], more: Iterable[Part], room: float) -> set[Part]:
    filled = set(chosen)
    room -= _size(filled)
    for part in more:
        if part not in filled and len(part.text) <= room:
            filled.add(part)
            room -= len(part.text)
    return filled


def _size(parts: Iterable[Part]) -> int:
    return sum(len(part.text) for part in parts)


@lru_cache(maxsize=2)
def _rendered(readme: Readme) -> str:
    return render(readme.blocks)


@lru_cache(maxsize=2)
def _parts(readme: Readme) -> list[Part]:
    return parts_of(readme.blocks)


@lru_cache(maxsize=2)
def _scores(readme: Readme, subjects: tuple[tuple[str, str], ...]) -> Scores:
    return scores(_parts(readme), dict(subjects))
