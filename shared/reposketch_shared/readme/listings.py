"""Signatures that a README lists in code blocks, as `def total(items, rate=0) -> int`."""

import re
from collections.abc import Iterable, Iterator

from reposketch_shared.readme.blocks import PYTHON_LANGUAGES, Block, Kind
from reposketch_shared.readme.sentences import Signature, signature

# Listings seldom parse: they leave out the body, and often the colon.
HEADER = re.compile(
    r"^(?P<margin>[ \t]*)(?:class (?P<owner>\w+)|(?P<waits>async )?def (?P<name>\w+)"
    r"\((?P<inside>(?:[^()]|\([^()]*\))*)\)(?P<returns> -> [^:#\n]+)?)",
    re.MULTILINE,
)


def listed_signatures(blocks: Iterable[Block]) -> Iterator[tuple[Block, Signature]]:
    """A method is `Class.method`, or `.method` where the block leaves out its class."""
    for block in blocks:
        if block.kind is not Kind.CODE or block.language not in PYTHON_LANGUAGES:
            continue
        owner = ""
        for header in HEADER.finditer(block.text):
            owner = header["owner"] or (owner if header["margin"] else "")
            if not header["name"]:
                continue
            inside = header["inside"].strip()
            is_method = bool(re.match(r"(self|cls)\b", inside))
            name = f"{owner}.{header['name']}" if is_method or owner else header["name"]
            parameters = " ".join(re.sub(r"^cls\b,?|\s#.*", "", inside).split())
            stated = signature(f"{header['waits'] or ''}f({parameters}){header['returns'] or ''}")
            if stated and (owner or not header["margin"]):
                name = name.removesuffix(".__init__")
                yield block, Signature(name, stated.parameters, stated.returns, stated.is_async)
