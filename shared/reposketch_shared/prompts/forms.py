"""GBNF grammars that fix only the form of a tree or a sketch, for a model that can design them itself.

No rule is recursive, so that engines with a greedy lexer, such as llguidance, read a sketch as one token.
"""

from reposketch_shared.prompts.grammars import literal, not_starting

MOST_INDENTS = MOST_BRACKETS = 12

TREE = r"""
root ::= "```\n.\n" entry+ "```"
entry ::= ("│   " | "    ")* ("├── " | "└── ") [^\n`]+ "\n"
"""

# A statement runs over several lines only inside its brackets and strings.
_PYTHON = r"""
statement ::= (opening | [a-z]* closed) part* comment? "\n"
part ::= plain | closed
plain ::= [^\n#'"()\[\]{}\\] | "\\\n"
comment ::= "#" [^\n]*
escape ::= "\\" ([^\n] | "\n")
string ::= "\"" ([^\n"\\] | escape)* "\"" | "'" ([^\n'\\] | escape)* "'" | long | long-single
long ::= "\"\"\"" ("\""{0,2} ([^"\\] | escape))* "\"\"\""
long-single ::= "'''" ("'"{0,2} ([^'\\] | escape))* "'''"
header ::= "async "? "def " part+ ":"
docstring ::= [ru]? string " "* comment? "\n"
stub ::= ("raise NotImplementedError" part* | "pass" | "...") " "* comment? "\n"
gap ::= ("\n" | " "* comment "\n")*
fence ::= "```" "`"*
"""


def _brackets(depth: int) -> str:
    inner = f"closed-{depth - 1}" if depth else "string"
    return rf'closed-{depth} ::= string | [(\[{{] (plain | comment? "\n" | {inner})* [)\]}}]'


def _functions(indents: int) -> str:
    """What follows a function is indented no further than it is, so its body can only be a stub."""
    indent, inside = literal("    " * indents) if indents else "", "gap " + literal("    " * (indents + 1))
    body = f'" " stub | " "* comment? "\\n" {inside} (stub | docstring ({inside} stub)?)'
    outer_run, outer_end = (f"| run-{indents - 1}", f"end-{indents - 1}") if indents else ("", "fence")
    return f"""
functions-{indents} ::= ({indent} header ({body}) gap)*
run-{indents} ::= functions-{indents} ({indent} statement {outer_run})
end-{indents} ::= functions-{indents} {outer_end}"""


SKETCH = "\n".join(
    [
        "root ::= sketch",
        f'sketch ::= fence "python\\n" (gap run-{MOST_INDENTS})* gap end-{MOST_INDENTS}',
        f"opening ::= {not_starting(['def ', 'async def '], ' #`')}",
        f"closed ::= closed-{MOST_BRACKETS}",
        *map(_brackets, range(MOST_BRACKETS + 1)),
        *map(_functions, range(MOST_INDENTS + 1)),
        _PYTHON,
    ]
)
