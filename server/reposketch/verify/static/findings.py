"""All the static checks together."""

import warnings
from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache

from reposketch.verify.environment import Environment
from reposketch.verify.report import Finding, Problem
from reposketch.verify.snapshot import Snapshot
from reposketch.verify.static.hard_coded import hard_coded_answers
from reposketch.verify.static.names import unresolved_names
from reposketch.verify.static.resources import missing_resources
from reposketch.verify.static.templates import missing_templates
from reposketch_shared.code.functions import CACHED_FILES, parse
from reposketch_shared.code.modules import is_python
from reposketch_shared.readme.document import Readme
from reposketch_shared.readme.example import Example


def static_findings(
    snapshot: Snapshot, readme: Readme, examples: Sequence[Example], environment: Environment
) -> list[Finding]:
    findings = {
        *filter(
            None, (_syntax_error(path, text) for path, text in snapshot.files.items() if is_python(path))
        ),
        *unresolved_names(snapshot, environment),
        *missing_resources(snapshot, readme),
        *missing_templates(snapshot),
        *hard_coded_answers(snapshot, examples),
    }
    ordered = sorted(findings, key=lambda finding: (finding.path, finding.line, finding.message))
    return [_with_function(finding, snapshot) for finding in ordered]


@lru_cache(maxsize=CACHED_FILES)
def _syntax_error(path: str, source: str) -> Finding | None:
    # Compiling also finds what parses but cannot run, such as `break` outside a loop.
    source = source.removeprefix("\ufeff")
    try:
        parse(source)  # It holds the limit on nesting.
        with warnings.catch_warnings(action="ignore"):
            compile(source, path, "exec", dont_inherit=True)
    except SyntaxError as error:
        return Finding(Problem.SYNTAX, path, error.lineno or 1, error.msg)
    except (ValueError, RecursionError, MemoryError) as error:
        return Finding(Problem.SYNTAX, path, 1, str(error) or "too deeply nested")
    return None


def _with_function(finding: Finding, snapshot: Snapshot) -> Finding:
    function = snapshot.function_at(finding.path, finding.line)
    return replace(finding, function=function.name) if function else finding
