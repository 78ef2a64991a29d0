"""Whether a result is the one that a README shows: lenient about notation, strict about the value."""

import ast
import math
import re

PRINTING = re.compile(r"print|show|display|dump|report|main|run|echo|write|log|say")


def same_text(expected: str, got: str) -> bool:
    """Ignores trailing whitespace, float noise and addresses. `...` stands for any text."""
    pattern = re.escape(_tidy(expected)).replace(re.escape("\n...\n"), r"\n(?:.*\n)?")
    return bool(re.fullmatch(pattern.replace(re.escape("..."), ".*"), _tidy(got), re.DOTALL))


def same_result(expected: str, source: str, printed: str, value: str | None, value_text: str) -> bool:
    """`value` is the repr of the statement's result, or None; `value_text` is its str."""
    literal = _literal(expected)
    if value is not None:
        is_string = value == repr(value_text)
        if _same_notation(expected, value) or (printed and same_text(expected, printed + value)):
            return True
        # The string '90' is not the number 90.
        if not (is_string and literal) and same_text(expected, value_text):
            return True
    elif expected == "None" and not printed:
        return True
    # Printing a value is no substitute for returning it.
    if not printed or (literal and not PRINTING.search(source)):
        return False
    match literal:
        case ast.Constant(str(text)) if same_text(text, printed):
            return True
        case ast.List() | ast.Tuple() | ast.Set() | ast.Dict():
            return _same_notation(expected, printed)
    return (_same_notation if re.search(r"\w\(\{", expected) else same_text)(expected, printed)


def same_log(expected: str, source: str, stdout: str, stderr: str) -> bool:
    """A session also shows what is logged, which goes to standard error."""
    is_logged = re.search(r"(?i)log|warn|debug|info|trace", source + expected) and "print(" not in source
    is_possible = stderr and is_logged and not _literal(expected)
    return bool(is_possible) and same_output(expected, stdout, stderr, may_be_error=True)


def same_output(expected: str, stdout: str, stderr: str, may_be_error: bool) -> bool:
    """A terminal shows both streams, in an order that is not known here."""
    both = [stdout + stderr, stderr + stdout] if stdout or may_be_error else []
    return any(same_text(expected, shown) for shown in [stdout, *both])


def same_error(expected: str, classes: list[str], message: str) -> bool:
    """`expected` is `KeyError` or `shop.OutOfStock: no tea`; `classes` includes the bases."""
    name, _, text = expected.partition(": ")
    is_same = not text or same_text(text, message) or same_text(text, message.partition("\n")[0])
    return name.rpartition(".")[2] in classes and is_same


def _same_notation(expected: str, got: str) -> bool:
    try:
        trees = [ast.parse(_tidy(text).strip(), mode="eval").body for text in (expected, got)]
        for node in ast.walk(trees[0]):
            vars(node).update(kind=None)  # the `u` of Python 2's strings
        return _same_node(*trees) or same_text(*map(ast.unparse, trees)) or same_text(expected, got)
    except SyntaxError, ValueError, RecursionError, MemoryError:
        return same_text(expected, got)


def _same_node(expected: ast.AST, got: ast.AST) -> bool:
    match expected, got:
        case ast.Constant(float(number)), ast.Constant(other):
            is_close = isinstance(other, float) and math.isclose(number, other, rel_tol=1e-15)
            return is_close or (type(other) is int and number == other)
        case (ast.List(ours), ast.List(theirs)) | (ast.Tuple(ours), ast.Tuple(theirs)):
            return len(ours) == len(theirs) and all(map(_same_node, ours, theirs, strict=True))
        case ast.Set(ours), ast.Set(theirs):
            return sorted(map(ast.unparse, ours)) == sorted(map(ast.unparse, theirs))
        case ast.Call(ast.Name("OrderedDict"), [our]), ast.Call(ast.Name("OrderedDict"), [their]):
            return _same_node(_pairs(our), _pairs(their))
        case ast.Call(maker, [our], []), ast.Call(other, [their], []) if not isinstance(our, ast.Constant):
            return _same_node(maker, other) and _same_node(our, their)
        case ast.Dict(), ast.Dict():
            wanted, found = _entries(expected), _entries(got)
            return wanted.keys() == found.keys() and all(_same_node(wanted[k], found[k]) for k in wanted)
        case ast.UnaryOp(ast.USub(), our), ast.UnaryOp(ast.USub(), their):
            return _same_node(our, their)
    return ast.unparse(expected) == ast.unparse(got)


def _pairs(node: ast.expr) -> ast.expr:
    """As Python showed an OrderedDict before 3.12."""
    if not isinstance(node, ast.Dict):
        return node
    return ast.List(
        [ast.Tuple([key, value]) for key, value in zip(node.keys, node.values, strict=True) if key]
    )


def _entries(node: ast.Dict) -> dict[str, ast.expr]:
    return {ast.unparse(key): value for key, value in zip(node.keys, node.values, strict=True) if key}


def _literal(text: str) -> ast.expr | None:
    try:
        node = ast.parse(text.strip(), mode="eval").body
        ast.literal_eval(node)
    except SyntaxError, ValueError, TypeError, RecursionError, MemoryError:
        return None
    return node


def _tidy(text: str) -> str:
    text = re.sub(r"\d+\.\d*(?:0{8}|9{8})\d+", lambda noisy: repr(float(f"{float(noisy[0]):.12g}")), text)
    text = re.sub(r" at 0x[\dA-Fa-f]+", " at 0x", text)
    return "\n".join(line.expandtabs().rstrip() for line in text.splitlines()).strip("\n")
