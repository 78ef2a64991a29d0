"""Which of the README's blocks each function and resource serves."""

import builtins
import heapq
import math
import re
from collections import Counter, defaultdict
from collections.abc import Hashable, Mapping
from functools import cached_property, lru_cache

from cachetools import LRUCache, cached

from reposketch_shared.code.functions import FunctionId
from reposketch_shared.code.modules import is_python
from reposketch_shared.code.summaries import Summarise, summarise
from reposketch_shared.readme.blocks import Block, Kind
from reposketch_shared.readme.sentences import SPAN
from reposketch_shared.requirements import Requirements

STEM_LENGTH = 5
NAME_WEIGHT = 2
NEARLY_AS_GOOD = 0.75
MOST_LINKS = 3
COMMON_WORDS = re.compile(
    r"the|and|for|with|that|this|from|are|was|its|has|not|each|all|can|you|when|return\w*|self"
)

CACHED_TEXTS = 32_768
CACHED_FUNCTIONS = 20_000


class Trace:
    """By name where the README names things, and otherwise by shared words. A resource has no name."""

    def __init__(
        self, requirements: Requirements, files: Mapping[str, str], summarise: Summarise = summarise
    ) -> None:
        self._requirements = requirements
        self._files = {path: text for path, text in files.items() if not path.startswith("tests/")}
        self._functions = {
            FunctionId(path, name): function
            for path, text in self._files.items()
            if is_python(path)
            for name, function in summarise(path, text).functions.items()
        }

    @property
    def size(self) -> int:
        return len(self._functions)

    def blocks(self, target: FunctionId) -> set[str]:
        return self._links.get(target, set())

    def serving(self, block: str) -> list[FunctionId]:
        return sorted(target for target, blocks in self._links.items() if block in blocks)

    def is_named(self, block: str) -> bool:
        """Whether the block names what serves it, and does not just share words with it."""
        return any(block in blocks for blocks in self._named_links.values())

    def unserved(self) -> list[Block]:
        served = {block for blocks in self._links.values() for block in blocks}
        stating = (
            b for b in self._requirements.readme.blocks if b.kind not in (Kind.HEADING, Kind.TABLE_HEAD)
        )
        return [block for block in stating if block.id not in served]

    def likeliest(self, text: str) -> list[FunctionId]:
        """The functions that a text names, or else those that share the most words with it."""
        names = names_in(text) | names_in(text, is_code=True)
        if named := [target for name in sorted(names) for target in self._by_name.get(name, ())]:
            return named
        best = heapq.nsmallest(MOST_LINKS, [(-score, target) for target, score in self._scores(text).items()])
        return [target for score, target in best if score <= NEARLY_AS_GOOD * best[0][0]]

    def likeliest_file(self, text: str) -> str | None:
        """For a requirement that nothing serves yet."""
        if likeliest := self.likeliest(text):
            return likeliest[0].path
        sizes = Counter(target.path for target in self._functions)
        return max(sizes, key=sizes.__getitem__, default=None)

    @cached_property
    def _by_name(self) -> dict[str, list[FunctionId]]:
        found = defaultdict[str, list[FunctionId]](list)
        for target in self._functions:
            found[spoken_name(target)].append(target)
        return found

    @cached_property
    def _links(self) -> dict[FunctionId, set[str]]:
        links = {target: set(blocks) for target, blocks in self._named_links.items()}
        linked = {block for blocks in links.values() for block in blocks}
        for block in self._requirements.readme.blocks:
            is_prose = block.kind in (Kind.PARAGRAPH, Kind.ITEM, Kind.ROW)
            if is_prose and block.id not in linked and not _introduces_function(block.text):
                for target in self.likeliest(block.text):
                    links[target].add(block.id)
        return links

    @cached_property
    def _named_links(self) -> dict[FunctionId, set[str]]:
        requirements, naming = self._requirements, defaultdict[str, set[str]](set)
        for block in requirements.readme.blocks:
            for name in names_in(block.text, is_code=block.kind is Kind.CODE):
                naming[name].add(block.id)
        described = {
            path
            for path in self._files
            if requirements.facts.symbols_in(path) or requirements.facts.command_at(path)
        }
        links = {
            target: naming.get(spoken_name(target), set())
            | {*(requirements.blocks_for(target.path, target.name) if target.path in described else ())}
            for target in self._functions
        }
        for path in (path for path in self._files if not is_python(path)):
            name = path.rpartition("/")[2]
            links[FunctionId(path, "")] = {
                block.id for block in requirements.readme.blocks if name in block.text
            }
        return links

    def _scores(self, text: str) -> dict[FunctionId, float]:
        """Rare words count most. One shared word is chance, unless it is in the function's name."""
        scores, shared = defaultdict[FunctionId, float](float), defaultdict[FunctionId, int](int)
        for holders in filter(None, map(self._index.get, stems(text))):
            rarity = math.log(1 + len(self._functions) / len(holders))
            for target, weight in holders.items():
                scores[target] += weight * rarity
                shared[target] += weight
        return {target: score for target, score in scores.items() if shared[target] >= NAME_WEIGHT}

    @cached_property
    def _index(self) -> dict[str, dict[FunctionId, int]]:
        index = defaultdict[str, dict[FunctionId, int]](dict)
        for target, function in self._functions.items():
            for weight, text in ((1, function.words), (NAME_WEIGHT, spoken_name(target))):
                for stem in stems(text):
                    index[stem][target] = weight
        return index


def _said(requirements: Requirements, files: Mapping[str, str], summarise: Summarise) -> Hashable:
    """A trace holds on to its requirements, so their id stays theirs."""
    found = ((path, summarise(path, text).functions.items()) for path, text in files.items())
    return id(requirements), *((path, *((name, f.words) for name, f in each)) for path, each in found)


@cached(LRUCache(CACHED_FUNCTIONS, lambda trace: trace.size + 1), key=_said)
def trace_of(requirements: Requirements, files: Mapping[str, str], summarise: Summarise) -> Trace:
    """Links follow from names and docstrings, so a trace outlasts any change of a body."""
    return Trace(requirements, files, summarise)


def spoken_name(target: FunctionId) -> str:
    """What a README calls it: a constructor goes by its class."""
    return target.name.partition("#")[0].removesuffix(".__init__").rpartition(".")[2]


@lru_cache(maxsize=CACHED_TEXTS)
def names_in(text: str, *, is_code: bool = False) -> set[str]:
    """What a block calls, or quotes by itself."""
    code = text if is_code else "\n".join(SPAN.findall(text))
    return {
        *re.findall(r"\b(\w+)\(", code),
        *(() if is_code else re.findall(r"^(?:[\w.]+\.)?(\w+)$", code, re.MULTILINE)),
    }


@lru_cache(maxsize=CACHED_TEXTS)
def _introduces_function(text: str) -> bool:
    """Such a block is served by that function alone, even before it is written."""
    called = (re.match(r"(\w+)\(", span) for span in SPAN.findall(text))
    return any(call and not hasattr(builtins, call[1]) for call in called)


@lru_cache(maxsize=CACHED_TEXTS)
def stems(text: str) -> set[str]:
    words = re.findall(r"[^\W\d_]{3,}", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", text).lower())
    return {word.removesuffix("s")[:STEM_LENGTH] for word in words if not COMMON_WORDS.fullmatch(word)}
