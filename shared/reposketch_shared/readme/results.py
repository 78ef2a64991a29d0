"""Telling a result from a remark in the comment after a statement."""

import ast
import re
from itertools import islice

from reposketch_shared.code.functions import parse
from reposketch_shared.readme.example import RAISES

EXCEPTION = r"(?:\w+\.)*[A-Z]\w*[a-z]\w*"
RAISING_VERB = r"(?i:raises?|throws?|fails with|lanza|lève|wirft|抛出)"
RAISED = re.compile(rf"(?:(?i:this|will|should) )*{RAISING_VERB}:? (?:an? )?`?({EXCEPTION})")
SHOWN_ERROR = re.compile(r"((?:\w+\.)*[A-Z]\w*(?:Error|Exception)(?:: .+)?)(?:[!.]| \(.*|, .*| - .*)?")
MARKER = re.compile(
    r"(?:[-=]+>|→|⇒|==?(?= )|>+(?= )"
    r"|(?:expected )?(?:outputs?|result|prints|returns|expected|salida|输出)[:：])\s*",
    re.IGNORECASE,
)
VERB = re.compile(
    r"(?:(?:should|will) (?:be|print|return|output)|prints|outputs|returns|gives|now|still) "
    r"(?:(?:an? |the )?(?:tuple|list|dict|set|string) (?=[(\[{'\"]))?",
    re.IGNORECASE,
)
REMARK_OPENER = re.compile(
    r"(?:the|an?|this|these|note|e\.g|for example|should|shows?|prints?|displays?|outputs?|returns?|gets?"
    r"|lists?|checks?|see|same|always|about|approx\w*|something|depends|varies|random|muestra|imprime)[ .,:]",
    re.IGNORECASE,
)
DESCRIPTION = re.compile(
    r"(?:Contains|Generates|Creates|Displays|Describes|Includes|Produces)(?: \S+){3,}"
    r"|[A-Z][a-z-]+(?: [a-z]+)+ (?:string|dictionary|object|instance)"
)
"""Says what the result is like, even after "Output:"."""
FUNCTION_WORDS = re.compile(r"\b(?:the|a|an|of|is|are|as|by|if|when|per|with|from|for|your|its|each|all)\b")
TRAILING_REMARK = re.compile(
    r"\s+(?:#|<-+|←)\s.*|\s+\((?:(?=[^()]*[a-z]{2} [^()])[^()]+|rounded|default|approx\.?|unchanged"
    r"|[\d.]+ [-+*/x×] .*)\)"
    r"|(?:,|;|:|\s+(?:--?|—|–))\s+[a-z]+ .+|\s+(?:because|since)\b.*"
)
MOST_GAPS = 100
"""Between the parts of a value that a remark follows."""


def expression(text: str) -> ast.expr | None:
    try:
        match parse(text.strip()).body:
            case [ast.Expr(value)]:
                return value
    except SyntaxError:
        pass
    return None


def is_value(text: str) -> bool:
    """Whether the text reads like a repr: literals, and constructors called on literals."""
    if re.fullmatch(r"<\w.*>", text):
        return True
    node = expression(text)
    return node is not None and text.strip() != "..." and is_constant(node)


def is_constant(node: ast.AST) -> bool:
    match node:
        case ast.Constant():
            return True
        case ast.UnaryOp(ast.USub(), operand):
            return is_constant(operand)
        case ast.List(parts) | ast.Tuple(parts) | ast.Set(parts):
            return all(map(is_constant, parts))
        case ast.Dict(keys, values):
            return all(part is not None and is_constant(part) for part in [*keys, *values])
        case ast.Call(ast.Name() | ast.Attribute(), arguments, keywords):
            return all(map(is_constant, [*arguments, *(keyword.value for keyword in keywords)]))
    return False


def stated_result(comment: str) -> str | None:
    """The result in a comment that cannot be a remark: an exception, a value, or text after a marker."""
    marker = MARKER.match(comment)
    text = comment[marker.end() :] if marker else comment
    if raised := RAISED.match(text):
        return RAISES + raised[1]
    if shown := SHOWN_ERROR.fullmatch(text):
        return RAISES + shown[1]
    if marker and text.startswith(RAISES):
        return None if text.startswith(f"{RAISES}no") else f"{RAISES}Exception"
    verb = VERB.match(text)
    is_marked = marker and text and not DESCRIPTION.fullmatch(text)
    return _leading_value(text[verb.end() :] if verb else text) or (text if is_marked else None)


def quoted_words(script: str) -> set[str]:
    quoted = " ".join(text for _, text in re.findall(r"""(["'])(.*?)\1""", script))
    return set(re.findall(r"\w+", quoted.lower()))


def printed_result(comment: str, quoted: set[str]) -> str | None:
    """After `print`, any text is the result unless it reads like a sentence about the code."""
    if stated := stated_result(comment):
        return stated
    if said := re.fullmatch(r"will print:? (.+)", comment):
        return None if FUNCTION_WORDS.search(said[1]) else said[1].strip("`")
    is_remark = comment.startswith(("noqa", "type:", "doctest:", "TODO", "~", "≈", "e.g.", "prints "))
    if not comment or is_remark or MARKER.match(comment) or "`" in comment or DESCRIPTION.fullmatch(comment):
        return None
    if noted := re.fullmatch(r"([\d :.-]+) \([^()]*[A-Za-z][^()]*\)", comment):
        return f"{noted[1]}..."  # In `12 (with tax)`, the words may or may not be printed.
    words = re.findall(r"[^\W\d_]+", comment.lower())
    echoes_input = sum(word in quoted for word in words) * 2 > len(words)
    is_sentence = re.fullmatch(r"[A-Za-z][a-z ,'()-]+\.?", comment) and FUNCTION_WORDS.search(comment)
    return comment if echoes_input or not (REMARK_OPENER.match(comment) or is_sentence) else None


def _leading_value(text: str) -> str | None:
    for gap in islice(re.finditer(r"(?<!\s)[\s,;:]", text), MOST_GAPS):
        if TRAILING_REMARK.fullmatch(text, gap.start()) and is_value(text[: gap.start()]):
            return text[: gap.start()]
    return text if is_value(text) else None
