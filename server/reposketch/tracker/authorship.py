"""Who put each token of the project there: the person, a request to the assistant, or nobody we saw."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from itertools import groupby

from reposketch.tracker.recording import Tokens
from reposketch.tracker.statistics import is_code
from reposketch.tracker.tokens import Line, aligned, tokenised

OTHER_BUILD, EARLIER, PERSON = -2, -1, 0
"""Any other origin is the number of a request. Another build is one run in a terminal, for instance."""
UNDO_DEPTH = 300
SHORTEST_PASTE = 5
"""Fewer tokens at once may have been typed, however familiar they look."""

Marks = list[tuple[str, list[int | None]]]
"""A file's origins without its text."""
Hunk = tuple[list[Line], list[Line]]


class Authorship:
    def __init__(self) -> None:
        self._files: dict[str, list[Line]] = {}
        self._versions: dict[str, dict[int, list[Line]]] = defaultdict(dict)
        self._seen: dict[str, list[int | None]] = {}
        """Every line there has been, by its mark."""
        self._found: dict[tuple[int, str], list[Line]] = {}
        """Each file as each request found it."""

    @classmethod
    def restored(cls, files: Mapping[str, str], marks: Mapping[str, Marks]) -> Authorship:
        """What changed while nothing was recording is the person's."""
        authorship = cls()
        authorship._seen = {mark: origins for lines in marks.values() for mark, origins in lines}
        for path, text in files.items():
            in_order = defaultdict(list)
            for mark, origins in reversed(marks.get(path, [])):
                in_order[mark].append(origins)
            lines = tokenised(text)
            for line in lines:
                own = in_order[line.mark]
                line.origins = own.pop() if own else authorship._seen.get(line.mark, line.origins)
            authorship._keep(path, lines, PERSON)
        return authorship

    def marks(self, path: str) -> Marks:
        return [(line.mark, line.origins) for line in self._files.get(path, [])]

    def tokens(self) -> Tokens:
        counts = Counter(self._origins(filter(is_code, self._files)))
        written, earlier = counts.pop(PERSON, 0), counts.pop(EARLIER, 0)
        return Tokens(generated=counts.total(), written=written, earlier=earlier)

    def change(self, texts: Mapping[str, str | None], author: int) -> set[int]:
        """Takes the new texts of files that changed together. Gives the requests whose text was altered."""
        before, runs_before = Counter(self._origins(texts)), self._runs(texts)
        files = {path: tokenised(text or "") for path, text in texts.items()}
        hunks = [
            hunk
            for path, new in files.items()
            for hunk in _changed_lines(self._basis(path, new, author), new)
        ]
        hunks = _without_moved_lines(hunks)
        renamed = _keep_surviving_tokens(hunks)
        if author == PERSON:
            for _, new in hunks:
                self._recognise_pasted(new)
        for path, lines in files.items():
            self._keep(path, lines, author)
            if texts[path] is None:
                del self._files[path]
        shortened = before - Counter(self._origins(texts))
        split = (self._runs(texts) - runs_before).keys() & before.keys()
        return {origin for origin in {*renamed, *shortened, *split} if origin and origin > PERSON}

    def _basis(self, path: str, new: list[Line], author: int) -> list[Line]:
        """A person's undo brings back any version. A request that repeats an earlier one has written anew."""
        current = self._files.get(path, [])
        if author <= PERSON:
            return self._versions[path].get(_version(new), current)
        found = self._found.setdefault((author, path), current)
        return found if _version(found) == _version(new) else current

    def _recognise_pasted(self, lines: list[Line]) -> None:
        def is_familiar(line: Line) -> bool:
            return line.mark in self._seen and 2 * line.origins.count(None) > len(line.origins)

        for run in (list(run) for familiar, run in groupby(lines, is_familiar) if familiar):
            if sum(line.origins.count(None) for line in run) >= SHORTEST_PASTE:
                for line in run:
                    line.origins = self._seen[line.mark]

    def _keep(self, path: str, lines: list[Line], author: int) -> None:
        for line in lines:
            if None in line.origins:
                line.origins = [author if origin is None else origin for origin in line.origins]
            self._seen[line.mark] = line.origins
        self._files[path], versions = lines, self._versions[path]
        versions.pop(version := _version(lines), None)
        versions[version] = lines
        if len(versions) > UNDO_DEPTH:
            del versions[next(iter(versions))]

    def _origins(self, paths: Iterable[str]) -> list[int | None]:
        return [origin for path in paths for line in self._files.get(path, []) for origin in line.origins]

    def _runs(self, paths: Iterable[str]) -> Counter[int | None]:
        return Counter(origin for path in paths for origin, _ in groupby(self._origins([path])))


def _version(lines: list[Line]) -> int:
    return hash(tuple(line.tokens for line in lines))


def _changed_lines(old: list[Line], new: list[Line]) -> list[Hunk]:
    """Takes over the other lines."""
    hunks = []
    for is_same, was, now in aligned([line.tokens for line in old], [line.tokens for line in new]):
        if is_same:
            new[now.start : now.stop] = old[was.start : was.stop]
        else:
            hunks.append((old[was.start : was.stop], new[now.start : now.stop]))
    return hunks


def _without_moved_lines(hunks: list[Hunk]) -> list[Hunk]:
    """A line that leaves one place and appears in another takes its origins along."""
    left = defaultdict(list)
    for line in reversed([line for old, _ in hunks for line in old]):
        left[line.tokens].append(line)
    moved = set()
    for line in (line for _, new in hunks for line in new if left[line.tokens]):
        source = left[line.tokens].pop()
        line.origins = source.origins
        moved |= {id(source), id(line)}
    return [
        ([line for line in old if id(line) not in moved], [line for line in new if id(line) not in moved])
        for old, new in hunks
    ]


def _keep_surviving_tokens(hunks: list[Hunk]) -> set[int | None]:
    """A name that becomes the same other name in several places survives too. Gives those names' origins."""
    replaced = defaultdict(list)
    for old, new in hunks:
        old_tokens, new_tokens = ([token for line in side for token in line.tokens] for side in (old, new))
        origins = [origin for line in old for origin in line.origins]
        places = [(line, index) for line in new for index in range(len(line.tokens))]
        for is_same, was, now in aligned(old_tokens, new_tokens):
            for source, target in zip(was, now, strict=True) if len(was) == len(now) else ():
                line, index = places[target]
                if is_same:
                    line.origins[index] = origins[source]
                elif old_tokens[source].isidentifier() and new_tokens[target].isidentifier():
                    replaced[old_tokens[source], new_tokens[target]].append((line, index, origins[source]))
    renamed = [use for uses in replaced.values() if len(uses) > 1 for use in uses]
    for line, index, origin in renamed:
        line.origins[index] = origin
    return {origin for _, _, origin in renamed}
