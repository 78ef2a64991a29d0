"""The steps of a console block: commands that call the project, and the files shown around them."""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field, replace
from itertools import dropwhile

from reposketch_shared.readme.blocks import SHELL_LANGUAGES, Block
from reposketch_shared.readme.commands import Command, Operator, echoed, parse_command, shell_words
from reposketch_shared.readme.example import Example, ExampleKind
from reposketch_shared.readme.results import MARKER, stated_result
from reposketch_shared.readme.vocabulary import STATUS, STDERR

PROMPT = re.compile(r"(?:\(\S+\) )?(?:\w+@\S+)?\$(?: +|$)")
OTHER_PROMPT = re.compile(r"[%>❯➜] +|(?:PS )?[A-Z]:\\[^>]*> ?")
HEREDOC = re.compile(r"""<<-? ?['"]?(\w+)['"]?""")
PLACEHOLDER_ARGUMENT = re.compile(r"\[[-\w .|]*[A-Za-z].*|\{[\w,|-]+\}|\S*\.\.\.|.*path/to/.*|[A-Z_]{3,}")
ERROR_PREFIX = re.compile(r"(?i)(?:[\w.-]+: )?(?:error|fatal|fehler|erreur|错误)\b")
ERROR_WORDS = re.compile(
    r"(?i)\b(?:no|not|usage|unknown|invalid|missing|cannot|can't|must|fail\w*|bad|already)\b"
)
OPTION_LIST = re.compile(r"(?im)^(?:usage:|options:$|(?:optional|positional) arguments:$)")
ABOUT_THE_LAST = re.compile(r"(?i)\bthe last (one|command|call|line|example)")


@dataclass
class Entry:
    """A command line with the lines shown under it."""

    text: str
    line: int
    output: list[str] = field(default_factory=list)


def console_steps(block: Block, programs: Collection[str], prose: list[str]) -> list[Example]:
    """`prose` is the README's paragraphs, which say how errors are reported."""
    if block.language not in SHELL_LANGUAGES:
        return []
    steps: list[Example] = []
    entries = list(_entries(block))
    for index, entry in enumerate(entries):
        shown = "\n".join(entry.output).rstrip()
        step = Example(ExampleKind.COMMAND, entry.text, shown or None, block.id, entry.line)
        command = parse_command(entry.text)
        if (
            entry.text == "echo $?"
            and shown.isdecimal()
            and steps
            and steps[-1].line == entries[index - 1].line
        ):
            steps[-1] = replace(steps[-1], exit_status=int(shown))
        elif command and _calls(command, programs):
            is_synopsis = any(map(PLACEHOLDER_ARGUMENT.fullmatch, command.arguments))
            if not is_synopsis or any(other.output for other in entries):
                steps.append(with_error_rules(step, prose, is_last=0 < index == len(entries) - 1))
        elif file := _shown_file(entry.text, shown):
            later = " ".join(other.text for other in entries[index + 1 :])
            kind = _file_kind(file[0], steps, later) if entry.text == f"cat {file[0]}" else ExampleKind.FILE
            steps.append(replace(step, kind=kind, source=file[0], expected=file[1]))
    return steps


def with_error_rules(step: Example, prose: list[str], *, is_last: bool = False) -> Example:
    """Add the stream and the exit status that the README gives to the error that the step shows."""
    shown = step.expected or ""
    rules = [text for text in prose if STDERR.search(text) or STATUS.search(text)]
    quoting = [
        text for text in rules if _quotes_message(text, shown) or (is_last and ABOUT_THE_LAST.search(text))
    ]
    if not quoting and not ERROR_PREFIX.match(shown):
        may_be_error = ERROR_WORDS.search(shown.partition("\n")[0])
        return replace(step, exit_status=None) if may_be_error else step
    rule = " ".join(quoting or rules)
    statuses = set(STATUS.findall(rule))
    status = int(statuses.pop()) if len(statuses) == 1 else None
    return replace(step, exit_status=status, on_stderr=bool(STDERR.search(rule)))


def is_inside(name: str) -> bool:
    """Whether a file name stays in the folder where the examples run."""
    return bool(re.fullmatch(r"\w[\w .-]*(/\w[\w .-]*)*|\.\w[\w.-]*", name.removeprefix("./")))


def _quotes_message(paragraph: str, shown: str) -> bool:
    sentences = [text for text in re.split(r"(?<=\.) ", paragraph) if STDERR.search(text)]
    spans = [span for sentence in sentences for span in re.findall(r"`([^`]+)`", sentence)]
    openings = [re.split(r"<|\b[A-Z]+\b|\.\.\.", span)[0].strip() for span in spans]
    return any(re.search("[ :]", opening) and shown.startswith(opening) for opening in openings)


def _calls(command: Command, programs: Collection[str]) -> bool:
    if command.style == "installed":
        return command.program in programs and command.arguments[:1] not in (("=",), ("-",))
    package = re.split(r"[./]", command.program.removeprefix("src/"))[0]
    return command.program in programs or package in programs


def _entries(block: Block) -> Iterator[Entry]:
    lines = block.text.split("\n")
    prompt = next((p for p in (PROMPT, OTHER_PROMPT) if any(map(p.match, lines))), None)
    if not prompt and OPTION_LIST.search(block.text):
        return  # A help screen, whose lines may start with the program's name.
    entries: list[Entry] = []
    terminator = None
    for number, line in enumerate(lines, block.line):
        found = prompt.match(line) if prompt else None
        if terminator:
            line = line.removeprefix("> ")
            terminator = None if line.strip() == terminator else terminator
            entries[-1].output += [line] if terminator else []
        elif entries and entries[-1].text.endswith("\\"):
            entries[-1].text = f"{entries[-1].text[:-1].rstrip()} {line.removeprefix('> ').strip()}"
        elif found or (not prompt and re.match(r"[^#\s]", line)):
            entries.append(Entry(line[found.end() if found else 0 :].strip(), number))
            terminator = heredoc[1] if (heredoc := HEREDOC.search(line)) else None
        elif entries:
            entries[-1].output.append(line)
    for entry in entries:
        if not HEREDOC.search(entry.text):
            entry.output = _without_remarks(entry.output) if prompt else _commented_output(entry)
        # A bare name in a plain block is as likely to be the top of a drawn tree.
        if prompt or " " in entry.text or block.language not in ("", "text"):
            yield entry


def _without_remarks(output: list[str]) -> list[str]:
    """Drop the comments after a blank line that introduce the next command."""
    end = len(output)
    while end and re.match(r"(#|//)\s", output[end - 1]):
        end -= 1
    kept = output[:end] if end and not output[end - 1] else output
    return list(dropwhile(lambda line: not line, kept))


def _commented_output(entry: Entry) -> list[str]:
    """Without prompts, only a marked comment is output."""
    beside = re.findall(r"\s(# .*)", entry.text)
    comments = [line[2:] for line in "\n".join(beside + entry.output).split("\n\n")[0].split("\n")]
    if not MARKER.match(comments[0]):
        return []
    first = stated_result(comments[0])
    return [first] if first else comments[1:]


def _shown_file(line: str, shown: str) -> tuple[str, str] | None:
    match shell_words(HEREDOC.sub("", line)):
        case ["cat" | "type", name] | ["cat", Operator(">"), name] if shown and is_inside(name):
            return name, shown + "\n"
        case ["echo" | "printf", *_, Operator(">"), name] as words if is_inside(name):
            return name, echoed(words[:-2])
    return None


def _file_kind(name: str, earlier: list[Example], later: str) -> ExampleKind:
    commands = [step.source for step in earlier if step.kind is ExampleKind.COMMAND]
    is_written = any(name in source for source in commands) or (commands and name not in later)
    return ExampleKind.WRITTEN_FILE if is_written else ExampleKind.FILE
