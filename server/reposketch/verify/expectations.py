"""How what was observed differs from what the README shows, in words for a person and a model."""

from reposketch.verify.comparison import same_error, same_log, same_output, same_result, same_text
from reposketch.verify.harness.messages import Observation
from reposketch_shared.readme.example import RAISES, Example, ExampleKind

MAX_SHOWN = 400
STOPS = {
    "loop": "it never ends (an endless loop?)",
    "crash": "it ended the Python process",
    "idle": "it waits and does not return",
    "stdin": "it waits for input from the keyboard",
    "server": "it starts a server",
    "window": "it opens a window",
}


def what_came(seen: Observation, example: Example | None = None) -> str:
    if seen.errors:
        return shortened(f"{RAISES}{seen.errors[0]}: {seen.message}".removesuffix(": "))
    match example and example.kind:
        case ExampleKind.PYTHON:
            return shortened((seen.stdout + (seen.value or "")).rstrip() or "None")
        case ExampleKind.COMMAND:
            return shortened((seen.stdout + seen.stderr).rstrip())
    return shortened(seen.value_text.rstrip())


def difference(seen: Observation, example: Example | None = None) -> str:
    """Empty when all is as it should be."""
    expected = example.expected if example else None
    if seen.stop:
        return f"expected{_set_off(expected)}but {STOPS[seen.stop]}" if expected else STOPS[seen.stop]
    if example and expected and example.kind is ExampleKind.PYTHON and expected.startswith(RAISES):
        error = expected.removeprefix(RAISES)
        if same_error(error, seen.errors, seen.message):
            return ""
        came = f"it {what_came(seen)}" if seen.errors else f"got {what_came(seen, example)}"
        return f"expected it to raise {error}, but {came}"
    if seen.errors:
        return (
            f"expected{_set_off(expected)}but it {what_came(seen)}" if expected else f"it {what_came(seen)}"
        )
    if example and example.kind is ExampleKind.COMMAND:
        return _command_difference(seen, example)
    if not example or not expected or _shows(seen, example, expected):
        return ""
    if seen.stdout and seen.value is None and same_text(expected, seen.stdout):
        return f"expected it to return {expected}, but it prints that and returns None"
    return _contrast(expected, what_came(seen, example))


def shortened(text: str) -> str:
    printable = text.encode(errors="replace").decode()
    return printable if len(text) <= MAX_SHOWN else printable[:MAX_SHOWN] + " [...]"


def _shows(seen: Observation, example: Example, expected: str) -> bool:
    if example.kind is not ExampleKind.PYTHON:
        return same_text(expected, seen.value_text)
    is_logged = same_log(expected, example.source, seen.stdout, seen.stderr)
    return is_logged or same_result(expected, example.source, seen.stdout, seen.value, seen.value_text)


def _command_difference(seen: Observation, example: Example) -> str:
    expected, status = example.expected, example.exit_status
    if expected is not None and not same_output(expected, seen.stdout, seen.stderr, status != 0):
        if same_text(expected, seen.stderr):
            return "expected the output on standard output, but it went to standard error"
        return _contrast(expected, what_came(seen, example) or "no output")
    if example.on_stderr and not seen.stderr.strip():
        return "expected the message on standard error (sys.stderr), but it went to standard output"
    if example.on_stderr and status is None and not seen.status:
        return "expected a non-zero exit status, got 0"
    if status is not None and seen.status != status:
        said = f": {shortened(seen.stderr.strip())}" if seen.stderr and expected is None else ""
        return f"expected exit status {status}, got {seen.status}{said}"
    return ""


def _contrast(expected: str, got: str) -> str:
    return f"expected{_set_off(expected)}got{_set_off(got)}".removesuffix(", ").rstrip()


def _set_off(text: str) -> str:
    return f":\n{shortened(text)}\n" if "\n" in text else f" {shortened(text)}, "
