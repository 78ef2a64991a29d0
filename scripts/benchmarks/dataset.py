"""Times `reposketch dataset` on real packages, as they are installed."""

import argparse

from support import projects
from support.timing import print_head, print_row, run, scratch_folder

from reposketch_shared.code.modules import is_python

PROJECTS = ("itsdangerous", "flask", "rich")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    projects.add_option(parser, PROJECTS)
    print_head("`dataset`", "Files", "Samples", "Wall", "CPU", "Memory")
    for name in parser.parse_args().projects:
        files = projects.named(name)
        with scratch_folder() as scratch:
            timed = run("dataset", projects.write(scratch / name, files), "--out", scratch / "out")
            parts = (scratch / "out" / f"{part}.jsonl" for part in ("train", "validation"))
            samples = sum(part.read_bytes().count(b"\n") for part in parts if part.exists())
        print_row(projects.title(name), sum(map(is_python, files)), samples, *timed.cells)


if __name__ == "__main__":
    main()
