"""What a first build costs when the model answers at once and nothing is checked."""

import argparse
import json
import os
import shutil
from pathlib import Path

from support import projects
from support.timing import Timed, print_head, print_row, run_python, scratch_folder

from reposketch.engines.replay import reference_sketch
from reposketch_shared.code.functions import functions
from reposketch_shared.code.lines import lines_of
from reposketch_shared.code.modules import is_python
from reposketch_shared.tree import format_tree, tree_of

PROJECTS = ("50", "500", "jinja2", "rich")
NO_CEILING = ("--max-requests", "1000000")


def write_replies(files: projects.Files, file: Path) -> Path:
    code = {path: text for path, text in files.items() if is_python(path)}
    replies = {
        path: {"sketch": reference_sketch(text), "whole": f"# {path}\n{text}", "bodies": bodies_in(text)}
        for path, text in code.items()
    }
    tree = format_tree(tree_of(code))
    file.write_text(json.dumps({"tree": tree, "files": replies}), "utf-8")
    return file


def bodies_in(text: str) -> dict[str, str]:
    lines, bodies = lines_of(text), {}
    for name, function in functions(text).items():
        if not function.is_stub:
            first = function.statements[0]
            start = min(node.lineno for node in (first, *getattr(first, "decorator_list", ())))
            bodies[name] = "\n".join(lines[start - 1 : function.last_line])
    return bodies


def build(replies: Path, folder: Path, *options: str, steered: bool = False) -> Timed:
    steering = ["--steered"] * steered
    command = ("build", str(folder), "--no-run", "--json", *NO_CEILING, *options)
    return run_python("-m", "support.instant", replies, *steering, *command)


def report(name: str, way: str, files: projects.Files, *runs: Timed) -> None:
    written = sum(len(bodies_in(text)) for path, text in files.items() if is_python(path))
    unfilled = sum(unit["state"] == "to do" for unit in json.loads(runs[-1].output)["functions"])
    count = f"{written:,}" + f" ({unfilled} left unfilled)" * bool(unfilled)
    wall, cpu = sum(run.wall for run in runs), sum(run.cpu for run in runs)
    each = (f"{1000 * seconds / written:.1f} ms" for seconds in (cpu, wall))
    peak = max(run.megabytes for run in runs)
    print_row(projects.title(name), sum(map(is_python, files)), count, way, *each, f"{peak:.0f} MB")


def benchmark(name: str, scratch: Path, ways: list[str]) -> None:
    files = projects.named(name)
    replies = write_replies(files, scratch / "replies.json")
    for way in ways:
        folder = projects.write(scratch / way, {"README.md": files["README.md"]})
        if way == "file":
            runs = [build(replies, folder)]
        else:  # A small model's own sketches are held to a size, so these come from the chat model.
            runs = [build(replies, folder, "--until", "sketches"), build(replies, folder, steered=True)]
        report(name, f"a {way}", files, *runs)
        shutil.rmtree(folder)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    projects.add_option(parser, PROJECTS)
    parser.add_argument("--each", nargs="+", choices=("file", "function"), default=["file", "function"])
    options = parser.parse_args()
    os.chdir(Path(__file__).parent)
    print_head("Project", "Files", "Functions", "One reply", "CPU a function", "Wall a function", "Memory")
    for name in options.projects:
        with scratch_folder() as scratch:
            benchmark(name, scratch, options.each)


if __name__ == "__main__":
    main()
