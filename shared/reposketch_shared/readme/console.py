"""The steps of a console block: commands that call the project, and the files shown around them."""

import re
import textwrap
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, field, replace
from itertools import dropwhile

from reposketch_shared.readme.blocks import SHELL_LANGUAGES, Block
from reposketch_shared.readme.commands import RUNNERS, Command, Operator, echoed, parse_command, shell_words
from reposketch_shared.readme.error_rules import ErrorRules
from reposketch_shared.readme.example import Example, ExampleKind
from reposketch_shared.readme.results import MARKER, stated_result

PROMPT = re.compile(r"(?:\(\S+\) )?(?:\w+@\S+|\[\w+@[^\]]+\])?\$>?(?: +|$|(?=[a-z][\w-]+ [^=]))")
OTHER_PROMPT = re.compile(r"[%>❯➜] +|(?:PS )?[A-Z]:\\[^>]*> ?")
HEREDOC = re.compile(r"""<<-? ?['"]?(\w+)['"]?""")
PLACEHOLDER_ARGUMENT = re.compile(r"\[[-\w .|]*[A-Za-z].*|\{[\w,|-]+\}|\S*\.\.\.|.*path/to/.*|[A-Z_]{3,}")
NEVER_TYPED = re.compile(r"-\w,|\[(?:--?[a-z][\w-]*|PATHS?|FILES?|DIR|OPTIONS|ARGS)\](?:\.\.\.)?")
"""From a list of options, or a synopsis, even if it shows output."""
EXPORT = re.compile(r"""export (?P<assignment>(?P<name>[A-Z][A-Z\d_]*)=(?:[\w,:@+-]+|"[\w ,-]*"))""")
"""It holds to the end of its block. A file's name is passed over, as later blocks would miss that file."""
NEARBY = 50
"""The commands before and after a file that are searched for its name."""
TRANSCRIPT_LANGUAGES = ("console", "terminal", "shell-session", "shellsession")
MAY_BE_TYPED = re.compile(r"[a-z./~][\w./~-]*(?: |$)|[A-Z_]+=|#")
OPTION_LIST = re.compile(r"(?im)^(?:usage:|options:$|(?:optional|positional) arguments:$)")


@dataclass
class Entry:
    """A command line with the lines shown under it."""

    text: str
    line: int
    output: list[str] = field(default_factory=list)
    is_call: bool = False
    """Whether it runs the project."""


def console_steps(block: Block, programs: Collection[str], rules: ErrorRules) -> list[Example]:
    if block.language not in SHELL_LANGUAGES:
        return []
    steps: list[Example] = []
    entries = list(_entries(block))
    shows_output, has_run = any(entry.output for entry in entries), False
    exported: dict[str, str] = {}
    for index, entry in enumerate(entries):
        shown = "\n".join(entry.output).rstrip()
        step = Example(ExampleKind.COMMAND, entry.text, shown or None, block.id, entry.line)
        command = parse_command(entry.text)
        if (
            entry.text == "echo $?"
            and re.fullmatch(r"\d{1,10}", shown)
            and steps
            and steps[-1].line == entries[index - 1].line
        ):
            steps[-1] = replace(steps[-1], exit_status=int(shown))
        elif command and _calls(command, programs):
            is_synopsis = any(map(PLACEHOLDER_ARGUMENT.fullmatch, command.arguments))
            if (not is_synopsis or shows_output) and not any(map(NEVER_TYPED.fullmatch, command.arguments)):
                step = replace(step, source=_with_variables(step.source, exported.values()))
                steps.append(rules.applied(step, is_last=0 < index == len(entries) - 1))
                entry.is_call = has_run = True
        elif setting := EXPORT.fullmatch(entry.text):
            exported[setting["name"]] = setting["assignment"]
        elif entry.text.startswith("unset "):
            exported.pop(entry.text.removeprefix("unset "), None)
        elif file := _shown_file(entry.text, shown):
            is_written = entry.text == f"cat {file[0]}" and _is_written(file[0], entries, index, has_run)
            kind = ExampleKind.WRITTEN_FILE if is_written else ExampleKind.FILE
            steps.append(replace(step, kind=kind, source=file[0], expected=file[1]))
    return steps


def is_inside(name: str) -> bool:
    """Whether a file name stays in the folder where the examples run."""
    return bool(re.fullmatch(r"\w[\w .-]*(/\w[\w .-]*)*|\.\w[\w.-]*", name.removeprefix("./")))


def _with_variables(line: str, assignments: Iterable[str]) -> str:
    """As it is if they cannot stand before it, as with a pipe."""
    whole = " ".join([*assignments, line])
    return whole if parse_command(whole) and not RUNNERS.match(line) else line


def _calls(command: Command, programs: Collection[str]) -> bool:
    if command.style == "installed":
        return command.program in programs and command.arguments[:1] not in (("=",), ("-",))
    package = re.split(r"[./]", command.program.removeprefix("src/"))[0]
    return command.program in programs or package in programs


def _entries(block: Block) -> Iterator[Entry]:
    lines = textwrap.dedent(block.text).split("\n")
    prompt = next((p for p in (PROMPT, OTHER_PROMPT) if any(map(p.match, lines))), None)
    if not prompt and OPTION_LIST.search(block.text):
        return  # A help screen, whose lines may start with the program's name.
    if not prompt and block.language in TRANSCRIPT_LANGUAGES and _is_one_command(lines):
        prompt, lines[0] = PROMPT, f"$ {lines[0]}"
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
        # A bare name in a plain block is as likely to be the top of a drawn tree, or a row of a table.
        if prompt or re.match(r"\S+ +[^\s(]", entry.text) or block.language not in ("", "text"):
            yield entry


def _is_one_command(lines: list[str]) -> bool:
    """Whether all that follows the first line is its output, as none of it reads like a command."""
    goes_on = lines[0].endswith("\\") or HEREDOC.search(lines[0])
    return len(lines) > 1 and not goes_on and not any(map(MAY_BE_TYPED.match, lines[1:]))


def _without_remarks(output: list[str]) -> list[str]:
    """Drop the comments after a blank line that introduce the output or the next command."""
    text = re.sub(r"(?m)(?<=^\n)(?:// .*\n?)+", "", "\n".join(output) + "\n")
    kept = re.sub(r"(?m)(?:(?<=^\n)(?:#\s.*\n)+|^# [A-Z].*:\n)\s*\Z", "", text).split("\n")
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


def _is_written(name: str, entries: list[Entry], index: int, has_run: bool) -> bool:
    """Whether a file that is shown between commands is their output, and not the input of later ones."""
    earlier, later = entries[max(index - NEARBY, 0) : index], entries[index + 1 : index + NEARBY]
    was_named = any(name in entry.text for entry in earlier if entry.is_call)
    return was_named or (has_run and not any(name in entry.text for entry in later))
