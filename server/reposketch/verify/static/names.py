"""Names, imports, arguments and attributes, as ty resolves them across files."""

import re
from collections.abc import Iterator

from reposketch.verify.report import Finding, Problem
from reposketch.verify.snapshot import Snapshot
from reposketch.verify.static.certainty import is_certain
from reposketch.verify.static.ty_run import Diagnostics

RULES = {
    "unresolved-reference": Problem.UNDEFINED_NAME,
    "import-not-found": Problem.MISSING_MODULE,
    "missing-module-member": Problem.MISSING_IMPORTED_NAME,
    "missing-attribute": Problem.MISSING_ATTRIBUTE,
    "missing-argument": Problem.ARGUMENTS,
    "too-many-positional-arguments": Problem.ARGUMENTS,
    "unknown-argument": Problem.ARGUMENTS,
    "parameter-already-assigned": Problem.ARGUMENTS,
}


def unresolved_names(snapshot: Snapshot, diagnostics: Diagnostics) -> Iterator[Finding]:
    for path, found in diagnostics.items():
        for line, rule, message in found:
            if rule in RULES and path in snapshot.trees:
                # The last name quoted is the one missing, or for a wrong call the function.
                subject = ["", *re.findall(r"`([^`]+)`", message)][-1]
                wording = re.sub(r"Object of type `Self@\w+`", "`self`", message)
                finding = Finding(RULES[rule], path, line, wording, subject)
                if is_certain(finding, snapshot):
                    yield finding
