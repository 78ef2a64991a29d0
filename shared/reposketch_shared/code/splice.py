"""Edits to a Python file that leave every other byte as it was. The file must parse."""

import ast
from collections.abc import Collection, Mapping, Sequence

from reposketch_shared.code.formatting import formatted
from reposketch_shared.code.functions import Function, FunctionNode, functions
from reposketch_shared.code.layout import Edit, Layout, has_docstring
from reposketch_shared.code.lines import (
    INDENT,
    LINE_END,
    comments_at,
    end_with_comments,
    is_comment,
    shifted,
    start_with_comments,
    whole_lines,
)
from reposketch_shared.code.modules import blocks_in


def function_sources(source: str, only: Collection[str] | None = None) -> dict[str, str]:
    """Each function as it would stand at the top of a file."""
    file = Layout(source)
    return {
        name: shifted(
            file.text(file.start(function.node), file.end(function.node)), file.margin(function.node), ""
        )
        for name, function in functions(source).items()
        if only is None or name in only
    }


def replace_bodies(source: str, donors: Mapping[str, str], *, reformat: bool = True) -> str:
    """Give each named function the body of its donor. Its signature and docstring stand."""
    if not donors:
        return source
    file, targets = _with_blocks(source, donors)
    texts = {name: donors[name] for name in targets}
    if reformat:
        texts = {name: formatted(text, name.count(".")) for name, text in texts.items()}
    return file.edited(_with_body(file, targets[name], text) for name, text in texts.items())


def replace_header(source: str, name: str, donor: str) -> str:
    """Give the function its donor's decorators, signature and docstring. Its body stands."""
    file, targets = _with_blocks(source, [name])
    if name not in targets:
        return source
    own, (other, new) = targets[name].node, formatted_at(donor, name.count("."))
    first, last = file.start(own), file.header_end(own)
    remark = comments_at(file.text(first, last)).get(last - first + 1)
    header = other.text(other.start(new), other.header_end(new))
    header = header.rstrip().removesuffix(comments_at(header).get(header.count("\n"), "")).rstrip()
    header += f"  {remark}\n" if remark else "\n"
    header = file.placed(
        header + INDENT * (name.count(".") + 1) + "pass", file.margin(own), other.margin(new)
    )
    edits = [Edit(first, last, header[: header.rindex("\n") + 1])]
    if has_docstring(new):
        docstring = other.text(other.header_end(new) + 1, other.body_start(new) - 1)
        docstring = shifted(docstring, other.margin(new.body[0]), file.margin(own.body[0]))
        edits.append(Edit(last + 1, file.body_start(own) - 1, docstring))
    return file.edited(edits)


def remove_functions(source: str, names: Collection[str]) -> str:
    """Each with the comments above it. A block that is left empty gets `pass`."""
    file, edits = Layout(source), []
    gone = {function.node for name, function in functions(source).items() if name in names}
    for block in blocks_in(file.module):
        is_emptied = block is not file.module.body and gone.issuperset(block)
        for index, node in ((index, node) for index, node in enumerate(block) if node in gone):
            first = file.start(node)
            if index or block is not file.module.body:  # Comments at the very top may head the whole file.
                first = start_with_comments(file.lines, first, file.end(block[index - 1]) if index else 0)
            filler = f"{file.margin(node)}pass\n" if is_emptied and not index else ""
            edits.append(Edit(first, file.end(node), filler))
    return file.edited(edits)


def under_header(header: str, body: str) -> str:
    """A function from its two parts. Unlike indenting the text, this leaves long strings as they are."""
    return f"{header}\n" + shifted(LINE_END.sub("\n", body).rstrip("\n") + "\n", "", INDENT)


def with_first_statements(function: str, statements: Sequence[str]) -> str:
    """Its docstring is dropped."""
    if not statements:
        return function
    file, node = _only_function(function)
    text = "".join(f"{file.margin(node.body[0])}{statement}\n" for statement in statements)
    return file.edited([Edit(file.header_end(node) + 1, file.body_start(node) - 1, text)])


def replace_statement(source: str, statement: ast.stmt, text: str) -> str:
    """`text` takes the statement's lines and its indent. Empty text removes them."""
    lines = source.split("\n")
    if _shares_a_line(statement, lines):
        return replace_nodes(source, [(statement, "; ".join(text.splitlines()) or "pass")])
    first = lines[statement.lineno - 1]
    indent, ending = first[: len(first) - len(first.lstrip())], "\r" * first.endswith("\r")
    lines[statement.lineno - 1 : statement.end_lineno] = [
        indent + line + ending for line in text.splitlines()
    ]
    return "\n".join(lines)


def replace_nodes(source: str, replacements: Collection[tuple[ast.expr | ast.stmt, str]]) -> str:
    """The nodes are from `parse(source)`, and do not overlap."""
    if not replacements:
        return source
    text = source.encode()
    starts = [0]
    for line in text.splitlines(keepends=True):
        starts.append(starts[-1] + len(line))
    for node, new in sorted(replacements, key=lambda pair: (-pair[0].lineno, -pair[0].col_offset)):
        end = starts[(node.end_lineno or 0) - 1] + (node.end_col_offset or 0)
        text = text[: starts[node.lineno - 1] + node.col_offset] + new.encode() + text[end:]
    return text.decode()


def _shares_a_line(statement: ast.stmt, lines: list[str]) -> bool:
    before = lines[statement.lineno - 1].encode()[: statement.col_offset]
    after = lines[(statement.end_lineno or 0) - 1].encode()[statement.end_col_offset :]
    return bool(before.strip()) or after.lstrip().startswith(b";")


def _with_blocks(source: str, names: Collection[str]) -> tuple[Layout, dict[str, Function]]:
    file = Layout(source).spread(f.node for name, f in functions(source).items() if name in names)
    return file, {name: function for name, function in functions(file.source).items() if name in names}


def _only_function(code: str) -> tuple[Layout, FunctionNode]:
    file, found = _with_blocks(code, functions(code))
    return file, next(iter(found.values())).node


def formatted_at(function: str, depth: int) -> tuple[Layout, FunctionNode]:
    """Inside as many classes, so that the lines of its docstring are indented too."""
    for _ in range(depth):
        function = under_header("class Holder:", function)
    return _only_function(formatted(function))


def _with_body(file: Layout, function: Function, donor: str) -> Edit:
    (other, new), node = _only_function(donor), function.node
    start, margin, was_at = other.body_start(new), file.margin(node.body[0]), other.margin(new.body[0])
    end = end_with_comments(other.lines, new.end_lineno or 0, len(was_at))
    body = file.placed(other.text(start, end), margin, was_at)
    first = file.body_start(node)
    if not function.is_placeholder:
        return Edit(first, file.end(node), body)
    # Comments around a placeholder may be a person's.
    raising = function.statements[0].lineno
    above = comments_at(file.text(first, raising - 1)).values()
    beside = comments_at(file.text(raising, function.last_line)).values()
    lines, opening = whole_lines(body), other.start(new.body[has_docstring(new)]) - start
    fresh = [
        line for line in lines[:opening] if not is_comment(line) or line.strip() not in (*above, *beside)
    ]
    kept = [f"{margin}{comment}\n" for comment in beside]
    return Edit(raising if above else first, function.last_line, "".join([*kept, *fresh, *lines[opening:]]))
