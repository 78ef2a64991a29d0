"""A README as sentences: the smallest text that is quoted to a model as a requirement."""

import ast
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from itertools import groupby, pairwise
from keyword import iskeyword

from reposketch_shared import limits
from reposketch_shared.code.functions import parse, parses
from reposketch_shared.code.names import variables_in
from reposketch_shared.code.syntax import copied
from reposketch_shared.readme.blocks import Block, Kind

SPAN = re.compile(r"`([^`]+)`")
TYPE_PARAMETERS = r"(?P<generic>\[\**[A-Z](?:[^\[\]]|\[[^\[\]]*\])*\])?"
CALL = re.compile(
    rf"(?P<waits>async |await )?(?:def |class )?(?P<name>[^\W\d][\w.]*){TYPE_PARAMETERS}\((?P<inside>.*)\)"
    r"(?:\s*->\s*(?P<returns>.+?))?:?"
)
OPTIONAL = re.compile(r"(?<=\w)(?:, \[| ?\[,)[\w, \[\]]{,200}\]$")
"""As in `f(a[, b])` and `f(a, [b], [c])`."""
SENTENCE_END = re.compile(r"(?<!\be\.g\.)(?<!\bi\.e\.)(?<=[.!?])\s+(?=[^a-z])|(?<=[。！？])")
PLAIN_TYPE = re.compile(r"(?:\b(?:int|float|str|bool|bytes|list|dict|set|tuple|None)\b|[\[\], |])+")
CLAUSE_END = re.compile(r"[,;] (\w{1,3} )?$")
CLASS_AND_COMMA = re.compile(r"`[A-Z]\w*[a-z]`, ")
REPR = re.compile(r"[A-Z]\w*\( ?\w+=.*\)")
VERB_HEADING = re.compile(r"(?i)returns|raises|gives|throws|takes")
HEADING_FRAME = re.compile(r"^\d+(?:\.\d+)*[.)]? |(?<=\))(?: [-–—]|:) [^()]*$")


@dataclass(frozen=True)
class Signature:
    name: str
    parameters: str
    returns: str = ""
    is_async: bool = False
    is_method: bool = False
    """Whether it was written with `self` or `cls`, which `parameters` leaves out."""
    required: tuple[str, ...] = ()
    optional: tuple[str, ...] = ()


@dataclass(frozen=True)
class Sentence:
    text: str
    block: Block
    is_aside: bool = field(default=False, compare=False, repr=False)
    """Whether it was cut from a longer one that starts with something else than a name."""

    @cached_property
    def spans(self) -> list[str]:
        return SPAN.findall(self.text)

    def opens_with(self, span: str) -> bool:
        return self.text.startswith(f"`{span}`")

    @property
    def is_label(self) -> bool:
        """Whether it only names something, as a heading or a table's first cell does."""
        return self.block.kind is Kind.HEADING or bool(SPAN.fullmatch(self.text))


@lru_cache(maxsize=limits.README_NAMES)
def signature(span: str) -> Signature | None:
    """`f(a, b=1)` states a signature, and `f(2)` is only a call."""
    call = CALL.fullmatch(span.strip())
    if not call or not (listed := _parameters(call["inside"], call["generic"] or "")):
        return None
    text, required, optional = listed
    parameters, is_method = re.subn(r"^(self|cls)\b(: \S+)?(, /)?,? ?", "", text)
    returns = call["returns"] or ""
    returns = returns if PLAIN_TYPE.fullmatch(returns) and parses(returns) else ""
    return Signature(
        call["name"],
        parameters,
        returns,
        bool(call["waits"]),
        bool(is_method),
        required[is_method:],
        optional,
    )


def _parameters(inside: str, generic: str) -> tuple[str, tuple[str, ...], tuple[str, ...]] | None:
    """As Python writes them, and the names of those without and with a default."""
    names = tuple(inside.split(", "))
    if all(name.isidentifier() and not iskeyword(name) for name in names):
        return inside, names, ()  # Most are plain names, which spares the parser.
    if not parses(header := f"def f{generic}({OPTIONAL.sub(_with_defaults, inside)}): pass"):
        return None
    function = parse(header).body[0]
    assert isinstance(function, ast.FunctionDef)
    arguments = _without_type_parameters(function)
    names = tuple(parameter.arg for parameter in [*function.args.posonlyargs, *function.args.args])
    count = len(names) - len(function.args.defaults)
    return ast.unparse(arguments), names[:count], names[count:]


def _without_type_parameters(function: ast.FunctionDef) -> ast.arguments:
    """A sketch does not declare them, so an annotation that uses one is left out."""
    if not function.type_params:
        return function.args
    declared = {getattr(parameter, "name", "") for parameter in function.type_params}
    arguments = copied(function.args)
    for argument in ast.walk(arguments):
        if isinstance(argument, ast.arg) and declared & variables_in(argument):
            argument.annotation = None
    return arguments


def _with_defaults(optional: re.Match[str]) -> str:
    return "".join(f", {name}=None" for name in re.findall(r"\w+", optional[0]))


def heading_name(heading: str) -> str:
    """`total(items)` of "2.1 total(items) - The sum"."""
    return HEADING_FRAME.sub("", heading)


def sentences(block: Block, headings: Sequence[str] = ()) -> Iterator[Sentence]:
    """`headings` are those of the table that the block is a row of."""
    for passage in _passages(block, headings):
        for text in split_prose(passage, SENTENCE_END):
            first, *rest = _clauses(text)
            yield Sentence(first, block)
            yield from (Sentence(clause, block, is_aside=text[0] != "`") for clause in rest)


def _passages(block: Block, headings: Sequence[str]) -> list[str]:
    match block.kind:
        case Kind.CODE:
            return list(_described_in_code(block.text)) if block.is_python else []
        case Kind.ROW:
            return _cells(block.text, headings)
        case Kind.HEADING if "`" not in block.text and signature(name := heading_name(block.text)):
            return [f"`{name}`"]
        case Kind.TABLE_HEAD:
            return []
    return [block.text]


def _cells(row: str, headings: Sequence[str]) -> list[str]:
    """A row about a name is read cell by cell, and any other as one case of a rule."""
    cells = [cell.strip("| ") for cell in split_prose(f" {row} ", re.compile(r"(?<= )\|(?= |$)"))]
    first = SPAN.fullmatch(cells[0]) if cells else None
    if not first or not re.match(r"[^\W\d]|-", first[1]):
        return [": ".join(filter(None, cells))]
    verbs = [heading if VERB_HEADING.fullmatch(heading) else "" for heading in headings] + [""] * len(cells)
    return [f"{verb} {cell}".strip() for verb, cell in zip(verbs, cells, strict=False) if cell.strip("-–—")]


def _described_in_code(code: str) -> Iterator[str]:
    """Comments that start with a signature or stand above a call, and bare signatures."""
    groups = [
        list(lines) for _, lines in groupby(code.splitlines(), key=lambda line: line.lstrip().startswith("#"))
    ]
    for lines, below in zip(groups, [*groups[1:], [""]], strict=False):
        if not lines[0].lstrip().startswith("#"):
            yield from (f"`{line}`" for line in lines if re.fullmatch(r"\w+\(.*\) -> [^#]+", line))
            continue
        # A bare `# main()` is code that was switched off.
        comments = "\n".join(
            line.strip("# ") for line in lines if not re.fullmatch(r"[\s#]+[\w.]+\(\)", line)
        )
        for text in (" ".join(part.split()) for part in re.split(r"\n(?=[\w.]+\(.*\):? )", comments)):
            called = re.match(r"(?:\w+ = )?(?:print\()?([a-z_][\w.]*)\(", below[0])
            head = re.match(r"([\w.]+\(.*?\))\s*[:-]?\s*(.*)", text)
            if head and signature(head[1]) and not REPR.fullmatch(text):
                yield f"`{head[1]}` {head[2]}"
            elif called and called[1] != "print" and len(text.split()) > 3:
                yield f"`{called[1].rpartition('.')[2]}`: {text}"


def split_prose(text: str, boundary: re.Pattern[str]) -> list[str]:
    """Never inside a code span."""
    masked = SPAN.sub(lambda span: "`" * len(span[0]), text)
    cuts = [edge for gap in boundary.finditer(masked) for edge in gap.span()]
    edges = [0, *cuts, len(text)]
    return [part for start, end in zip(edges[::2], edges[1::2], strict=True) if (part := text[start:end])]


def _clauses(text: str) -> list[str]:
    """A sentence that introduces several things, each after a comma, is cut before each."""
    starts = [
        span.start()
        for span in list(SPAN.finditer(text))[1:]
        if CLAUSE_END.search(text, max(span.start() - 6, 0), span.start())
        and (signature(span[1]) or CLASS_AND_COMMA.match(text, span.start()))
    ]
    edges = [0, *starts, len(text)]
    parts = [text[start:end] for start, end in pairwise(edges)]
    return [CLAUSE_END.sub(".", part) for part in parts]
