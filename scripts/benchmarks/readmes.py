"""Holds what is read from each installed package's README against the package, which is a right program."""

import argparse
import inspect
import pkgutil
import re
import sys
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from importlib import metadata
from importlib.util import find_spec
from pathlib import Path

from support.timing import print_head, print_row

from reposketch.verify.checker import Checker
from reposketch.verify.environment import Environment
from reposketch.verify.report import Outcome, Run, Trial
from reposketch.verify.sandbox import find_sandbox
from reposketch_shared.code.distributions import canonical
from reposketch_shared.code.modules import module_name
from reposketch_shared.readme.sentences import signature
from reposketch_shared.readme.symbols import Symbol
from reposketch_shared.requirements import Requirements, read_requirements

SLOW = {"accelerate", "datasets", "datatrove", "kernels", "peft", "torch", "transformers", "trl"}
NOT_RUN = {"httpcore2", "httpx2", "huggingface-hub", "openai", "psutil", "py-rattler", "requests", "ruff"}
NOT_RUN |= {"sacrebleu", "safetensors", "tokenizers", "truststore", "ty", "urllib3", "uv", "xllamacpp"}
"""Their examples need the network, a model or other programs."""
MOST_FILES = 150
"""A larger package is imported from where it is installed, so imports that examples leave out are lacking."""
AT_ONCE = 3
COLUMNS = ("Names", "Not in the package", "Steps passed", "Steps not run", "Steps failed")


class ThisEnvironment(Environment):
    python, readable = Path(sys.executable), []

    def installed(self) -> dict[str, str]:
        return {}


def has_symbol(symbol: Symbol) -> bool:
    try:
        real = pkgutil.resolve_name(f"{symbol.module}:{symbol.name}")
    except ImportError, AttributeError:
        return False
    stated = signature(f"f({symbol.parameters or ''})")
    with suppress(ValueError, TypeError):  # Compiled code may not tell its parameters.
        taken = inspect.signature(real).parameters
        takes_any = any(each.kind in (each.VAR_KEYWORD, each.VAR_POSITIONAL) for each in taken.values())
        return not stated or takes_any or taken.keys() >= {*stated.required, *stated.optional}
    return True


def has_module(name: str) -> bool:
    with suppress(ImportError):
        return bool(find_spec(name))
    return False


def names(requirements: Requirements, package: metadata.Distribution) -> Iterator[tuple[str, bool]]:
    """Each with whether the package has it. Files beside a package are not installed, so are not judged."""
    facts, scripts = requirements.facts, package.entry_points.names | {f.name for f in package.files or ()}
    for command in (command for command in facts.commands if command.script):
        yield f"command {command.script}", command.script in scripts
    for module in (module_name(path) for path in facts.paths if path.endswith(".py")):
        if module.partition(".")[0] in facts.packages and not module.endswith("__main__"):
            yield f"module {module}", has_module(module)
    for symbol in (symbol for symbol in facts.symbols if symbol.module):
        yield f"{symbol.module}:{symbol.name}({symbol.parameters or ''})", has_symbol(symbol)


def steps(requirements: Requirements, package: metadata.Distribution) -> list[Run]:
    online = {step.block for step in requirements.examples if re.search("://|localhost", step.source)}
    examples = [step for step in requirements.examples if step.block not in online]
    own = [path for path in package.files or () if ".." not in path.parts and path.suffix != ".pyc"]
    own = own if sum(path.suffix == ".py" for path in own) <= MOST_FILES else []
    files = {str(path): path.read_text("utf-8") for path in own if path.suffix == ".py"}
    assets = {str(path): Path(path.locate()) for path in own if str(path) not in files}
    scripts = [f'"{e.name}" = "{e.value}"' for e in package.entry_points.select(group="console_scripts")]
    files["pyproject.toml"] = "\n".join(["[project.scripts]", *scripts])
    checker = Checker(requirements.readme, examples, find_sandbox(), ThisEnvironment(Path()))
    report = checker.check(files, assets, static=False, imports=False, tests=False)
    return [run for run in report.runs if run.trial is Trial.EXAMPLE]


def read(package: metadata.Distribution) -> Requirements:
    is_markdown = "markdown" in package.metadata.json.get("description_content_type", "")
    text = str(package.metadata.json["description"])
    return read_requirements(text, "README.md" if is_markdown else "README.rst")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--faults", action="store_true", help="list each wrong name and failed step")
    lists_faults = parser.parse_args().faults
    found = {canonical(package.name): package for package in metadata.distributions()}
    chosen = sorted(found.keys() - SLOW - {"reposketch"})
    readings = {n: read(found[n]) for n in chosen if len(found[n].metadata.json.get("description", "")) > 200}
    totals, faults = Counter[str](), list[str]()
    print_head("Packages with a fault", *COLUMNS)
    with ThreadPoolExecutor(AT_ONCE) as pool:
        runnable = (name for name in readings if readings[name].examples and name not in NOT_RUN)
        running = {name: pool.submit(steps, readings[name], found[name]) for name in runnable}
        for name, requirements in readings.items():
            judged = dict(names(requirements, found[name]))
            runs = running[name].result() if name in running else []
            wrong = [f"{name}: no {what}" for what, is_there in judged.items() if not is_there]
            failed = [f"{name}: {run.name}: {run.detail}" for run in runs if run.outcome is Outcome.FAILED]
            row = Counter({"Names": len(judged), "Not in the package": len(wrong)})
            row.update(f"Steps {run.outcome}" for run in runs)
            totals.update(row)
            faults += wrong + failed
            if wrong or failed:
                print_row(name, *(row[column] for column in COLUMNS))
    print_row(f"All {len(readings)} packages", *(totals[column] for column in COLUMNS))
    print(*faults if lists_faults else (), sep="\n")


if __name__ == "__main__":
    main()
