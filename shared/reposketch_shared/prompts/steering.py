"""The ways to start a body. Each leads a small model to another answer, from the same cached prompt."""

import ast
import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass

from reposketch_shared.code.functions import Function
from reposketch_shared.code.names import parameter_names
from reposketch_shared.code.sketches import CONSTRUCTORS
from reposketch_shared.prompts import grammars
from reposketch_shared.prompts.outputs import output_templates
from reposketch_shared.readme.vocabulary import PATH_NAMES
from reposketch_shared.repair.wiring import action_start, is_action
from reposketch_shared.repair.wording import MISSING_FILE, Wording, wording_of

MOST_CALLS = 3
ABOUT_PATTERNS = r"\b(runs?|sequences?) of\b|characters? (other than|that (is|are) not)|regular expression"
# Words that call for one way of starting.
FIRST_LINES = {
    ABOUT_PATTERNS: "import re",
    r"\bJSON\b": "import json",
    r"\bCSV\b": "import csv",
}


@dataclass(frozen=True)
class Steering:
    lead: str
    """The body's first lines, already written."""
    grammar: str


def steerings(
    function: Function, helpers: Sequence[Function], indent: str, inputs: Collection[str]
) -> list[Steering]:
    """The likeliest first. `inputs` are words that the README's examples pass in."""
    wording = wording_of(function.docstring)
    # A small model guards everything, and so refuses input that the README allows.
    never = ["assert ", "if not isinstance", "raise", "class "]
    never += (
        ["return"] if is_action(function) else [] if wording.says("print|show|display|output") else ["print("]
    )
    is_plain = not wording.has_cases and not is_action(function)

    def steering(start: str = "", lines: Sequence[str] = ()) -> Steering:
        not_first = ["if ", "if(", "try:"] if is_plain else []
        lead = "".join(f"\n{indent}{line}" for line in lines)
        return Steering(
            lead,
            grammars.body(indent, start=start, never=never, not_first=not_first, errors=wording.exceptions),
        )

    if is_action(function):
        lines = action_start(function, helpers)
        stated = " ".join(text for helper in helpers for text in wording_of(helper.docstring).strings)
        templates = output_templates(wording.examples, " ".join([stated, *inputs]))
        starts = [grammars.printing(templates, with_steps=steps) for steps in (False, True) if templates]
        return [steering(start, lines) for start in [*starts, ""]]
    imports = [line for words, line in FIRST_LINES.items() if wording.says(words)][:1]
    paths = [name for name in parameter_names(function.node) if re.search(PATH_NAMES, name)]
    if paths and wording.says(MISSING_FILE):
        ending = "    raise " if wording.exceptions else "    return "
        return [steering(grammars.starting_with(ending), [*imports, f"if not os.path.exists({paths[0]}):"])]
    found = [steering(lines=imports)]
    kept = [ast.unparse(statement) for statement in function.statements]
    if function.node.name in CONSTRUCTORS:
        return found
    plain = [helper for helper in helpers if not helper.parent]
    spoken = [h for h in plain if wording.says(rf"\b{h.name}(s|ed)?\b") or _is_about(h, wording)]
    if wording.says(ABOUT_PATTERNS):
        found.insert(0, steering(grammars.calling(["re.sub"]), imports))
    if spoken and not function.parent:
        # What is described last tends to be needed first, as later functions take their input apart.
        found.append(steering(grammars.calling([helper.name for helper in spoken[:MOST_CALLS]][::-1])))
    if not wording.exceptions and not re.search(PATH_NAMES, function.docstring):
        found.append(steering(grammars.starting_with("return "), imports))
    if wording.has_condition and not function.is_stub and "if " not in "\n".join(kept):
        # The best body so far lacks a case. It is kept up to where the case may belong.
        start = "\n".join(kept[:-1]).splitlines()
        found += [
            steering(grammars.starting_with("if "), lines) for lines in ([start, []] if start else [[]])
        ]
    return found


def _is_about(helper: Function, wording: Wording) -> bool:
    """Whether a part of the helper's name starts a word of the prose, as `ext` does "extension"."""
    return any(wording.says(rf"\b{part}") for part in helper.name.split("_")[1:] if len(part) > 2)
