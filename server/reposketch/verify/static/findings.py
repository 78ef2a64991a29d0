"""All the static checks together."""

import warnings
from collections.abc import Iterator, Sequence
from dataclasses import replace

from reposketch.verify.environment import Environment
from reposketch.verify.report import Finding, Problem
from reposketch.verify.snapshot import Snapshot
from reposketch.verify.static.hard_coded import hard_coded_answers
from reposketch.verify.static.names import unresolved_names
from reposketch.verify.static.resources import missing_resources
from reposketch.verify.static.templates import missing_templates
from reposketch_shared.code.functions import parse
from reposketch_shared.code.modules import is_python
from reposketch_shared.readme.document import Readme
from reposketch_shared.readme.example import Example


def static_findings(
    snapshot: Snapshot, readme: Readme, examples: Sequence[Example], environment: Environment
) -> list[Finding]:
    findings = {
        *_syntax_errors(snapshot),
        *unresolved_names(snapshot, environment),
        *missing_resources(snapshot, readme),
        *missing_templates(snapshot),
        *hard_coded_answers(snapshot, examples),
    }
    ordered = sorted(findings, key=lambda finding: (finding.path, finding.line, finding.message))
    return [_with_function(finding, snapshot) for finding in ordered]


def _syntax_errors(snapshot: Snapshot) -> Iterator[Finding]:
    for path in filter(is_python, snapshot.files):
        # Compiling also finds what parses but cannot run, such as `break` outside a loop.
        try:
            with warnings.catch_warnings(action="ignore"):
                source = snapshot.files[path].removeprefix("\ufeff")
                parse(source)  # It holds the limit on nesting.
                compile(source, path, "exec", dont_inherit=True)
        except SyntaxError as error:
            yield Finding(Problem.SYNTAX, path, error.lineno or 1, error.msg)
        except (ValueError, RecursionError, MemoryError) as error:
            yield Finding(Problem.SYNTAX, path, 1, str(error) or "too deeply nested")


def _with_function(finding: Finding, snapshot: Snapshot) -> Finding:
    function = snapshot.function_at(finding.path, finding.line)
    return replace(finding, function=function.name) if function else finding
