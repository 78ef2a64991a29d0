"""All the static checks together."""

import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace

from reposketch.verify.environment import Environment
from reposketch.verify.memory import Known
from reposketch.verify.report import Finding, Problem
from reposketch.verify.snapshot import Snapshot
from reposketch.verify.static.hard_coded import hard_coded_answers
from reposketch.verify.static.names import RULES, unresolved_names
from reposketch.verify.static.resources import missing_resources
from reposketch.verify.static.templates import missing_templates
from reposketch.verify.static.ty_run import running_ty
from reposketch_shared.code.functions import parse
from reposketch_shared.code.modules import is_python
from reposketch_shared.readme.document import Readme
from reposketch_shared.readme.example import Example


@contextmanager
def static_checks(
    snapshot: Snapshot, readme: Readme, examples: Sequence[Example], environment: Environment, known: Known
) -> Iterator[Callable[[], list[Finding]]]:
    """Gives a function that waits for the findings. ty works meanwhile."""
    with running_ty(snapshot, environment, known, RULES) as diagnostics:
        snapshot.hold_trees()
        own = {
            *_syntax_errors(snapshot, known),
            *missing_resources(snapshot, readme),
            *missing_templates(snapshot),
            *hard_coded_answers(snapshot, examples),
        }

        def findings() -> list[Finding]:
            found = {*own, *unresolved_names(snapshot, diagnostics())}
            ordered = sorted(found, key=lambda finding: (finding.path, finding.line, finding.message))
            return [_with_function(finding, snapshot) for finding in ordered]

        yield findings


def _syntax_errors(snapshot: Snapshot, known: Known) -> list[Finding]:
    code = {path: digest for path, digest in snapshot.digests.items() if is_python(path)}
    due = [path for path in code if code[path] not in known.compiling]
    errors = list(filter(None, (_syntax_error(path, snapshot.files[path]) for path in due)))
    known.compiling = {*code.values()} - {code[error.path] for error in errors}
    return errors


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
