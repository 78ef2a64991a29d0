"""A whole build of 40 files on a simulated endpoint: at the default concurrency, and one call at a time."""

import argparse
import json
import re
from functools import partial
from pathlib import Path

from support import projects
from support.slow_server import Latency, SlowServer
from support.timing import print_head, print_row, run, scratch_folder

from reposketch.engines.replay import reference_sketch
from reposketch_shared.code.modules import is_python, module_name
from reposketch_shared.readme.blocks import fenced
from reposketch_shared.tree import format_tree, project_imports

FILES, FILES_A_LEVEL, FUNCTIONS_A_FILE = 40, 8, 4
TEST = "def test_{name}():\n    from {module} import {name}\n\n    assert {name}([]) == {{}}\n"


def layered() -> projects.Files:
    """Five levels, so that imports run four deep."""
    below = [number - FILES_A_LEVEL if number >= FILES_A_LEVEL else None for number in range(FILES)]
    return projects.ledger([projects.module(n, other, FUNCTIONS_A_FILE) for n, other in enumerate(below)])


def answer(code: projects.Files, prompt: str) -> str:
    """By the prompt's last paragraph."""
    wish = prompt.rpartition("\n\n")[2]
    if wish.startswith("List the files"):
        return fenced(format_tree({path: project_imports(code, path) for path in code}))
    if paths := [path for path in re.findall(r"[\w/]+\.py", wish) if path in code]:
        return fenced(reference_sketch(code[paths[0]]) if "sketch" in wish else code[paths[0]], "python")
    tests = (
        TEST.format(name=name, module=module_name(projects.module_path(int(number))))
        for name, number in re.findall(r"(sum_(\d+)_\d+)", wish)
    )
    return fenced("\n\n".join(tests), "python")


def build(folder: Path, files: projects.Files, server: SlowServer, concurrency: int) -> tuple[float, int]:
    """The seconds and the requests."""
    projects.write(folder, {"README.md": files["README.md"]})
    given = ["--concurrency", str(concurrency)] if concurrency else []
    timed = run("build", folder, "--json", "--endpoint", server.url, *given)
    if not (result := json.loads(timed.output))["ok"]:
        raise SystemExit(f"The build failed: {result['failures'] or result['not_run']}")
    return timed.wall, result["model_calls"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--first-token-seconds", type=float, default=0.5)
    parser.add_argument("--tokens-a-second", type=float, default=60)
    parser.add_argument("--slots", type=int, default=16)
    parser.add_argument("--concurrency", type=int, nargs="+", default=[1, 4, 0], help="0 is the default")
    options = parser.parse_args()
    files = layered()
    code = {path: text for path, text in files.items() if is_python(path)}
    latency = Latency(options.first_token_seconds, options.tokens_a_second)
    print_head("Requests at once", "Requests", "Seconds", "Times faster")
    with scratch_folder() as scratch, SlowServer(partial(answer, code), latency, options.slots) as server:
        first = 0.0
        for concurrency in options.concurrency:
            seconds, requests = build(scratch / str(concurrency), files, server, concurrency)
            first = first or seconds
            print_row(concurrency or "The default", requests, f"{seconds:.1f}", f"{first / seconds:.1f}")
        server.shutdown()


if __name__ == "__main__":
    main()
