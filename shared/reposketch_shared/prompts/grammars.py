"""GBNF grammars. Each keeps a small model to the form of an answer, and leaves the content free."""

import json
import sys
from collections.abc import Iterable, Sequence

SPARE_PATHS = 3
VALUE = r"""
root ::= " " (simple | "(" simple (", " simple){1,3} ")" | "[]" | "{}") "\n"
simple ::= "-"? [0-9]{1,9} ("." [0-9]{1,6})? | "\"" [^\n"\\]{0,60} "\"" | "'" [^\n'\\]{0,60} "'" | word
word ::= "True" | "False" | "None"
"""

# Any file of imports, assignments, classes and functions, with one line for each statement and no bodies.
# The counts end the lists that a small model would never end. `pass` is a fifth of a placeholder's tokens.
# A constant may not start as "from" or "import" does, or a list of imports would go on as assignments.
SKETCH_RULES = r"""
end ::= gap ("```" | "if __name__")
gap ::= "\n"{0,2}
names ::= name (", " name){0,7}
constant ::= ([a-eghj-zA-Z_] | "f" ([a-qs-z_] | "r" [a-np-z_]) | "i" ([a-ln-z_] | "m" [a-oq-z_])) name? value
value ::= ("." name)? ("[" [^\n\] ]{1,40} "]")? (" = " | ": ") rest "\n"
function ::= ("@" rest "\n"){0,4} header "\n    " docstring "\n    pass\n"
class ::= ("@" rest "\n"){0,2} "class " [A-Z] [^\n:]{0,80} ":\n" ("    " docstring "\n" | member) member*
member ::= "\n"? ("    " name value | method)
method ::= ("    @" rest "\n"){0,4} "    " header "\n        " docstring "\n        pass\n"
header ::= "async "? "def " name "(" [^\n#]{0,160} ")" (" -> " [^\n:]{1,60})? ":"
docstring ::= "\"\"\"" [A-Z] [^\n"\\]{8,200} "\"\"\""
name ::= [a-zA-Z_] [a-zA-Z0-9_]{0,40}
rest ::= [^\n]{0,160} [^\n(\[{,\\ ]
"""
ANY_SKETCH = rf"""{SKETCH_RULES}
root ::= ("\n"? import){{0,10}} ("\n"? constant){{0,10}} (gap (function | class))* end
import ::= ("import " module (" as " [a-z]+)? | "from " module " import " names) "\n"
"""
FUNCTIONS_SKETCH = f"{SKETCH_RULES}root ::= function (gap function)* end\n"


def literal(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)


def paths(folder: str, count: int) -> str:
    """Modules in one folder, and a few to spare, since some will be repeats or of no use."""
    return rf"""
root ::= path{{{count},{count + SPARE_PATHS}}} "```"
path ::= {literal(folder)} [a-z] [a-z0-9_]{{1,24}} ".py\n"
"""


def sketch(own_modules: Iterable[str], libraries: Iterable[str]) -> str:
    """A small model invents modules, so it may import only these, and the standard library."""
    standard = (name for name in sys.stdlib_module_names if not name.startswith("_"))
    library = " | ".join(map(literal, sorted({*standard, *libraries})))
    own = "".join(f" | {literal(module)}" for module in own_modules)
    return f'{ANY_SKETCH}module ::= ({library}) ("." [a-z_]+){{0,3}}{own}\n'


def body(
    indent: str,
    *,
    start: str = "",
    never: Sequence[str] = (),
    not_first: Sequence[str] = (),
    errors: Sequence[str] = (),
) -> str:
    """Indented lines of code, without a docstring or comments. The reply is cut where it leaves the function.

    `start` is a rule for the first lines. No line starts with one of `never`, but to raise one of `errors`.
    A variable's name may not start with "ret", or a model that wants to return would make one up.
    """
    first = start or "indent " + not_starting([*never, *not_first, '"', "'"]) + " rest"
    openings = " | ".join([not_starting(never), *(literal(f"raise {error}(") for error in errors)])
    return rf"""
root ::= {first} line* end
line ::= "\n"? indent " "* ({openings}) rest
indent ::= "\n" {literal(indent)}
rest ::= (" "? [^\n ] | " "{{2,8}} [^\n #])*
names ::= ([a-qs-z_] | "r" [a-df-z] | "re" [a-su-z]) [a-z_0-9]* (", " [a-z_] [a-z_0-9]*)?
value ::= "{{" [^\n{{}}"]{{1,70}} "}}"
end ::= "\n"+ " "{{0,{len(indent) - 1}}} [^ \n] [^\n]*
"""


def starting_with(text: str) -> str:
    return f"indent {literal(text)} rest"


def calling(names: Sequence[str]) -> str:
    """Lines that call each function in turn. The last may return the result."""
    takers = ['names " = "'] * (len(names) - 1) + ['(names " = " | "return ")']
    return " ".join(
        f"indent {taker} {literal(f'{name}(')} rest" for taker, name in zip(takers, names, strict=True)
    )


def printing(templates: Sequence[Sequence[str]], *, with_steps: bool) -> str:
    """A print of each template, with a value in each gap. Any of them may stand in a loop."""
    prints = ('"print(f\\"" ' + " value ".join(map(literal, parts)) + ' "\\")"' for parts in templates)
    steps = '(indent names " = " rest){1,2}' if with_steps else ""
    inner = '(indent "    " names " = " rest){0,2}'
    return " ".join(
        [steps, *(f'(indent | indent "for " rest {inner} indent "    ") {line}' for line in prints)]
    )


def not_starting(words: Sequence[str], also: str = r" #.") -> str:
    """The first characters of a line that starts with none of the words."""
    firsts = sorted({word[0] for word in words})
    branches = [rf"[^\n{also}{''.join(firsts)}]"]
    for first in firsts:
        rests = [word[1:] for word in words if word[0] == first]
        if all(rests):
            branches.append(f"{literal(first)} {not_starting(rests, '')}")
    return f"({' | '.join(branches)})"


def annotations(parts: Sequence[str], classes: Sequence[str], *, with_none: bool = True) -> str:
    """The given texts, with a type between each two."""
    simple = " | ".join(map(literal, ["int", "float", "str", "bool", *classes]))
    none = ' | "None"' * with_none
    return rf"""
root ::= {" type ".join(map(literal, parts))}
type ::= " " (value{none})
value ::= simple | "list[" value "]" | "dict[" simple ", " value "]" | "tuple[" value (", " value){{1,3}} "]"
simple ::= {simple}
"""
