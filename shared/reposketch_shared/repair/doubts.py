"""Signs that a body overlooks its docstring. Most rules in a README come with no example to catch that.

A doubt is no proof. It ranks a small model's candidates, and never fails a check.
"""

import ast
import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass

from reposketch_shared.code.functions import Function
from reposketch_shared.code.names import parameter_names, used_by
from reposketch_shared.code.syntax import nodes_in
from reposketch_shared.repair.wiring import is_action
from reposketch_shared.repair.wording import MISSING_FILE, NUMBER, Wording, wording_of

# What the words ask for, and any of the ways in which code does it.
CUES = {
    r"round(ed|s|ing)? up": r"ceil\(|-\(-|//",
    r"round(ed|s|ing)? down": r"floor\(|int\(|//",
    r"nearest": r"round\(",
    r"(as|is) an `int`|whole number": r"int\(|ceil\(|floor\(|//|round\(|len\(",
    r"never (be )?(below|less|negative|under)|minimum of|no less than": r"max\(|[<>]",
    r"never (be )?(above|more|over)|capped|maximum of|no more than": r"min\(|[<>]",
    r"sorted|alphabetical|sorts": r"sort",
    r"lower-?\s?case": r"lower\(|casefold\(",
    r"upper-?\s?case|capitals": r"upper\(",
    r"\bstrips?\b|stripped|trimmed|surrounding (white)?space": r"strip\(|split\(\)",
    r"is removed|\bremoves\b|\bdrops\b": r"\bdel |pop\(|remove\(|discard\(|\bif\b.*\]|replace\(|sub\(",
    MISSING_FILE: r"exists\(|FileNotFoundError|is_?file\(|not in|\.get\(|KeyError",
    r"percent|per cent": r"100|0\.\d",
    r"(numbered|counted|count(s|ing)?|start(s|ing)?) (from|at) 1\b|1-based": r"[-+] 1|1\)|len\(",
    r"\bnegatives?\b.*\braise|\braise.*\bnegatives?\b": r"[<>]=? [01]\b|\b[01] [<>]|range\(1|isdigit",
}
# A value in one unit and a rate in another need converting.
UNITS = {("minute", "hour"): "60", ("second", "hour"): "60", ("second", "minute"): "60"}
# What the words rule out.
COUNTER_CUES = {
    r"nearest (whole|integer|`int`)": r"round\(.*, \d\)",
    r"round(ed|s|ing)? up": r"round\(|\+ 0\.5|\) \+ 1$",
    r"same keys": r"\bif\b",
}
CONDITIONAL = r"\bif\b|\bor\b|except|\.get\(|%|max\(|min\(|partition\("
EVERYDAY_NUMBERS = {0, 1, 2, 7, 10, 12, 24, 60, 100, 1000, 1024, 1440, 3600}
SERIOUS, LIKELY, SLIGHT = 3, 2, 1


@dataclass(frozen=True)
class Doubt:
    weight: int
    about: str
    """Words of the docstring, or a remark on the code."""


def weight(function: Function, others: Collection[Function], inputs: Collection[str]) -> int:
    """Of all its doubts. `inputs` are words that the README's examples pass in."""
    return 2 * SERIOUS if recites(function, inputs) else sum(d.weight for d in doubts(function, others))


def doubts(function: Function, others: Collection[Function]) -> list[Doubt]:
    """`others` are the functions that it could call."""
    wording = wording_of(function.docstring)
    if function.is_stub or not wording.prose:
        return []
    body = function.body
    used = used_by(body)
    callees = [other for other in others if other.node.name in used and other.name != function.name]
    further = [statement for other in callees for statement in other.statements]
    whole = ast.Module([*function.statements, *further], []) if further else body
    own = ast.unparse(body)
    code = ast.unparse(whole) if further else own
    return [
        *_about_shape(function, own, wording),
        *_about_errors(body, whole, wording),
        *_about_calls(function, used, others, wording),
        *_about_values(function, code, wording),
        *(Doubt(LIKELY, f"{limit:g}") for _, _, limit in misplaced_limits(body, wording)),
        *_about_cues(own, code, wording),
    ]


def recites(function: Function, inputs: Collection[str]) -> bool:
    """Whether it prints or returns a word that is only an input of the README's examples."""
    nodes = nodes_in(function.body)
    texts = [part for node in nodes if isinstance(node, ast.JoinedStr) for part in node.values]
    texts += [node.value for node in nodes if isinstance(node, ast.Return) and node.value]
    texts += [
        part
        for node in nodes
        if isinstance(node, ast.Call) and ast.unparse(node.func) == "print"
        for part in node.args
    ]
    words = (re.findall(r"\w+", str(text.value)) for text in texts if isinstance(text, ast.Constant))
    return any(word in inputs for found in words for word in found)


def misplaced_limits(body: ast.AST, wording: Wording) -> Iterator[tuple[ast.Compare, int, float]]:
    """Each comparison, by its operator's index, that puts a stated limit on the wrong side."""
    limits = {limit / 100: limit for limit in wording.limits if limit < 100}  # A percentage, as a fraction.
    limits |= {limit: limit for limit in wording.limits}
    for compare in (node for node in nodes_in(body) if isinstance(node, ast.Compare)):
        sides = [compare.left, *compare.comparators]
        for index, operator in enumerate(compare.ops):
            for side, goes_up in ((sides[index + 1], ast.Lt | ast.GtE), (sides[index], ast.Gt | ast.LtE)):
                is_limit = isinstance(side, ast.Constant) and isinstance(side.value, int | float)
                is_order = isinstance(operator, ast.Lt | ast.LtE | ast.Gt | ast.GtE)
                limit = limits.get(ast.literal_eval(side)) if is_limit and is_order else None
                if limit is not None and isinstance(operator, goes_up) != wording.limits[limit]:
                    yield compare, index, limit


def _about_shape(function: Function, code: str, wording: Wording) -> Iterator[Doubt]:
    body = function.body
    read = {
        node.id for node in nodes_in(body) if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Load)
    }
    yield from (Doubt(SERIOUS, f"`{name}`") for name in parameter_names(function.node) if name not in read)
    assigned = [node.targets[0] for node in nodes_in(body) if isinstance(node, ast.Assign)]
    unread = {name.id for name in assigned if isinstance(name, ast.Name)} - read - {"result"}
    yield from (Doubt(SLIGHT, f"it never reads {name}") for name in sorted(unread))
    said_with_names = f"{wording.rules} {ast.unparse(function.node.args)}".lower()
    for (small, large), factor in UNITS.items():
        has_both = small in said_with_names and re.search(
            rf"{large}ly|per.{large}|an? {large}", said_with_names
        )
        if has_both and factor not in code and not re.search(r"\w\(", code.replace("round(", "")):
            yield Doubt(LIKELY, f"it mixes {small}s and {large}s")
    if re.search(r"return [\w.]+\.(append|sort|extend|update|remove)\(", code):
        yield Doubt(SERIOUS, "it returns what a list's or a dict's method does not give")
    gives = any(isinstance(node, ast.Return | ast.Yield) and node.value for node in nodes_in(body))
    if not gives and (said := wording.says(r"\breturn(s|ed)\b")):
        yield Doubt(SERIOUS, said[0])
    calls = {ast.unparse(node.func) for node in nodes_in(body) if isinstance(node, ast.Call)}
    if not calls.isdisjoint({function.node.name, f"self.{function.node.name}"}) and not wording.says(
        "recurs"
    ):
        yield Doubt(SERIOUS, "it calls itself")
    if "input" in calls and not wording.says("ask|prompt|input|enter"):
        yield Doubt(SERIOUS, "it waits for input")


def _about_errors(body: ast.AST, whole: ast.AST, wording: Wording) -> Iterator[Doubt]:
    raised = " ".join(ast.unparse(node) for node in nodes_in(whole) if isinstance(node, ast.Raise))
    yield from (
        Doubt(SERIOUS, name) for name in wording.exceptions if name not in raised and name != "KeyError"
    )
    yield from (Doubt(SERIOUS, "it catches its own error") for _ in swallowing(body, wording))
    if wording.message and wording.message not in raised:
        yield Doubt(SLIGHT, wording.message)
    for node in nodes_in(body):
        if isinstance(node, ast.Raise) and node.exc and is_unrequested(node, wording):
            yield Doubt(SLIGHT, "it raises an error that nobody asked for")


def swallowing(body: ast.AST, wording: Wording) -> Iterator[ast.Try]:
    """Each `try` that keeps the docstring's error from the caller."""
    for attempt in (node for node in nodes_in(body) if isinstance(node, ast.Try)):
        raises_own = any(isinstance(node, ast.Raise) for part in attempt.body for node in ast.walk(part))
        passes_on = all(isinstance(handler.body[-1], ast.Raise) for handler in attempt.handlers)
        if wording.exceptions and raises_own and not passes_on:
            yield attempt


def is_unrequested(statement: ast.Raise, wording: Wording) -> bool:
    if wording.exceptions:
        return not any(name in ast.unparse(statement) for name in wording.exceptions)
    return not re.search(r"(?i)rais|error|invalid", wording.docstring)


def _about_calls(
    function: Function, used: set[str], others: Collection[Function], wording: Wording
) -> Iterator[Doubt]:
    names = {other.node.name for other in others} - {function.node.name}
    for name in sorted(names - used):
        is_printed = is_action(function) and wording.says(rf"\bprint.* the (\w+ )?{name}\b")
        if is_printed or (wording.names(name) and f"run_{name}" not in names | {function.name}):
            yield Doubt(LIKELY, name)
    if names.isdisjoint(used) and (is_action(function) or wording.says(r"\bchains?\b")):
        yield Doubt(SERIOUS, "it does again what other functions do")
    yield from (Doubt(LIKELY, "its arguments are swapped") for _ in swapped_calls(function.body, others))


def swapped_calls(body: ast.AST, others: Collection[Function]) -> Iterator[ast.Call]:
    """Calls of two arguments, of which one is named like the other's parameter."""
    parameters = {other.name: parameter_names(other.node) for other in others if not other.parent}
    for call in (node for node in nodes_in(body) if isinstance(node, ast.Call) and len(node.args) == 2):
        names = parameters.get(ast.unparse(call.func), [])[:2]
        words = [set(re.findall(r"[a-z]+", ast.unparse(argument))) for argument in call.args]
        in_place, crossed = (
            any(map(set.__contains__, order, names, strict=False)) for order in (words, words[::-1])
        )
        if len(names) == 2 and crossed and not in_place:
            yield call


def _about_values(function: Function, whole: str, wording: Wording) -> Iterator[Doubt]:
    code = f"{whole} {ast.unparse(function.node.args)}"
    written = {float(number) for number in re.findall(NUMBER, code)}
    for number in sorted(wording.numbers - {0, 1}):
        forms = {number, number + 1, number - 1, number / 100, 1 + number / 100, 1 - number / 100, 1 / number}
        if written.isdisjoint({round(form, 9) for form in forms} - {0, 1}):
            yield Doubt(LIKELY, f"{number:g}")
    yield from (Doubt(LIKELY, text) for text in wording.strings if text not in code)
    stated = {float(number) for number in re.findall(NUMBER, wording.rules)}
    plausible = EVERYDAY_NUMBERS | {
        round(f, 9) for n in stated for f in (n, n + 1, n / 100, 1 + n / 100, 1 - n / 100)
    }
    constants = {node.value for node in nodes_in(function.body) if isinstance(node, ast.Constant)}
    # One doubt for all, or a formula that everyone knows would be asked for again and again.
    if unmentioned := sorted(value for value in constants - plausible if isinstance(value, int | float)):
        yield Doubt(SLIGHT, f"nothing mentions {', '.join(map(str, unmentioned))}")


def _about_cues(own: str, code: str, wording: Wording) -> Iterator[Doubt]:
    cues = dict(CUES)
    if (places := wording.decimals) is not None:
        cues[r"\d decimal"] = rf"round\(.*, {places}\)|\.{places}f|0{places}d"
    if (width := wording.digits) is not None:
        cues[r"\d.digit"] = rf"0>?{width}|(zfill|rjust)\({width}|\{{{width}\}}|== {width}|!= {width}"
    if wording.has_condition and not re.search(CONDITIONAL, own):
        yield Doubt(LIKELY, "it has only one case")
    for words, ways in COUNTER_CUES.items():
        if (said := wording.says(words)) and re.search(ways, own, re.MULTILINE):
            yield Doubt(LIKELY, said[0])
    for words, ways in cues.items():
        if (said := wording.says(words)) and not re.search(ways, code):
            yield Doubt(LIKELY, said[0].lstrip("0123456789"))
