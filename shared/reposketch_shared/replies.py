"""Finding the code in a model's reply."""

import re
import textwrap
from bisect import bisect
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from markdown_it import MarkdownIt

from reposketch_shared.code.functions import parses

MARKDOWN = MarkdownIt("commonmark").disable("inline")
MOST_TRIES = 60
"""To find where a reply's code ends. Each try parses it again."""
LONGEST_LABEL = 300
FENCE = re.compile(r"^[ \t]*(?P<mark>`{3,}|~{3,})[ \t]*(?P<language>[^\s`]*)[^`\n]*$", re.MULTILINE)
FENCE_AFTER_TEXT = re.compile(r"(?<=[^\s`]) ?(?=```\w*$)", re.MULTILINE)
PYTHON_LANGUAGES = ("", "py", "python", "python3")
MARKDOWN_LANGUAGES = ("md", "markdown")
FILE_NAME = re.compile(r"[\w./\[\]-]*[\w\]]\.[a-z]{1,5}\b(?![(.]\w)")
REMARK = re.compile(r"\s\(.*\)")
END_OF_THINKING = re.compile(r"(?<![\"'`])</think>|</think>(?=\s)")
END_OF_LINE = re.compile(r"[ \t]*(\n|```)")
CODE_START = re.compile(r"(from \S+ import|import|def|async def|class) |[@#]|\"\"\"|\s+\S|[\w.]+ = ")
DEFINITION = re.compile(r"\s*(def|async def|class) \w+[(:]")
SENTENCE = re.compile(r"[*\d. -]*[A-Z][a-z']*[ :,!*](?!=)")


class Stretch(NamedTuple):
    code: str
    start: int
    end: int


def answer(reply: str) -> str:
    """The reply without the reasoning before it. Some chat templates write the opening tag themselves."""
    reply = reply.replace("\r\n", "\n")
    tags = END_OF_THINKING.finditer(reply)
    if reply.lstrip().startswith("<think>"):
        return next((reply[tag.end() :] for tag in tags), "")
    return next((reply[end:] for end in _ends_of_thinking(reply, tags)), reply)


def python_blocks(reply: str) -> list[str]:
    """The reply's stretches of Python that parse. A fence inside a string does not end one."""
    text = answer(reply)
    if (code := _as_python(text)) is not None:
        return [] if code.strip().isidentifier() else [code]  # One word, such as "Sorry", parses too.
    for version in (text, FENCE_AFTER_TEXT.sub("\n", text)):
        if blocks := [stretch.code for stretch in _fenced_python(version)]:
            return blocks
    return [] if FENCE.search(text) else _between_prose(text)


def fenced_texts(reply: str) -> list[str]:
    """What each fence holds, or else the whole answer."""
    text = answer(reply)
    return [token.content for token in MARKDOWN.parse(text) if token.type == "fence"] or [text]


def file_text(reply: str, path: str = "") -> str:
    """A whole file in any language. With no path, it may be Markdown, which holds fences of its own."""
    text = answer(reply)
    opening = FENCE.search(text)
    if opening is None:
        return text.strip("\n") + "\n"
    content = text[opening.end() + 1 :]
    may_be_markdown = not path or path.endswith(".md")
    is_wrapped = opening["language"] in MARKDOWN_LANGUAGES
    if may_be_markdown and not is_wrapped and text.lstrip().startswith("# "):
        return text.strip("\n") + "\n"
    fences = [f for f in FENCE.finditer(text, opening.end()) if f["mark"].startswith(opening["mark"])]
    if is_wrapped or (may_be_markdown and not opening["language"] and content.startswith("# ")):
        closing = fences[-1] if fences else None
    else:
        closing = _closing(fences)
    return text[opening.end() + 1 : closing.start() if closing else None].strip("\n") + "\n"


def named_files(reply: str, *, complete: bool = True) -> dict[str, str]:
    """Fenced blocks by the path that stands just above each, or in a comment on its first line."""
    text = answer(reply)
    tokens = MARKDOWN.parse(text)
    if not complete and tokens and text.rstrip().endswith(tokens[-1].content.rstrip()):
        tokens.pop()  # The reply was cut off inside its last block.
    files = {}
    for index, token in enumerate(tokens):
        if token.type != "fence":
            continue
        above = [t.content.rpartition("\n")[2] for t in tokens[max(index - 2, 0) : index]]
        for line in [*above, *re.findall(r"\A#.*", token.content)]:
            if paths := FILE_NAME.findall(REMARK.sub("", line[-LONGEST_LABEL:])):
                files[paths[-1].removeprefix("./")] = token.content
                break
    return files


def _ends_of_thinking(reply: str, tags: Iterator[re.Match[str]]) -> Iterator[int]:
    """With no opening tag to go by, it must end its line and stand outside all code."""
    ending = [tag for tag in islice(tags, MOST_TRIES) if END_OF_LINE.match(reply, tag.end())]
    if not ending or parses(reply):
        return
    stretches = list(_fenced_python(reply))
    for tag in ending:
        in_open_fence = len(FENCE.findall(reply, 0, tag.start())) % 2 == 1
        if not in_open_fence and not any(s.start < tag.start() < s.end for s in stretches):
            yield tag.end()


def _as_python(text: str) -> str | None:
    """Dedenting also changes blank lines in strings, so it is done only where it is needed."""
    return next(filter(parses, (text, textwrap.dedent(text))), None)


def _fenced_python(text: str) -> Iterator[Stretch]:
    fences, position, tries = list(FENCE.finditer(text)), 0, MOST_TRIES
    bare = [fence.span() for fence in fences if not fence["language"]]
    for opening in fences:
        if opening.start() < position:
            continue
        first = bisect(bare, opening.span())
        closings = bare[first : first + 1 + max(tries, 0)] or [(len(text), len(text))]
        position = closings[0][1]
        if opening["language"].lower() not in PYTHON_LANGUAGES:
            continue
        for start, end in closings:
            source = text[opening.end() + 1 : start]
            if (code := _as_python(source)) is not None:
                position = end
                if code.strip():
                    yield Stretch(code, opening.start(), end)
                break
            if '"""' not in source and "'''" not in source:
                break  # Only a string can hold a fence.
            tries -= 1


def _closing(fences: list[re.Match[str]]) -> re.Match[str] | None:
    depth = 1
    for fence in fences:
        depth += 1 if fence["language"] else -1
        if depth == 0:
            return fence
    return None


def _between_prose(text: str) -> list[str]:
    """Only prose is dropped: cutting code until it parses would lose work unseen."""
    lines = text.splitlines(keepends=True)
    start = next((index for index, line in enumerate(lines) if CODE_START.match(line)), len(lines))
    last = max((index for index, line in enumerate(lines) if DEFINITION.match(line)), default=start)
    ends = (
        end
        for end in range(len(lines), max(start, last), -1)
        if end == len(lines) or SENTENCE.match(lines[end])
    )
    codes = (_as_python("".join(lines[start:end])) for end in islice(ends, MOST_TRIES))
    return list(islice(filter(None, codes), 1))
