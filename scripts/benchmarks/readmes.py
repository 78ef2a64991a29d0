"""Holds what is read from each installed package's README against the package, which is a right program."""

import argparse
import pkgutil
import re
import site
import sys
import sysconfig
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
from reposketch_shared.readme.naming import needed_packages
from reposketch_shared.readme.programs import first_words
from reposketch_shared.readme.symbols import Symbol
from reposketch_shared.readme.usage import find_usage
from reposketch_shared.requirements import Requirements, read_requirements

SLOW = {"accelerate", "datasets", "datatrove", "kernels", "peft", "torch", "transformers", "trl"}
NOT_RUN = {"httpcore2", "httpx2", "huggingface-hub", "openai", "psutil", "py-rattler", "requests", "ruff"}
NOT_RUN |= {"sacrebleu", "safetensors", "tokenizers", "truststore", "ty", "urllib3", "uv", "xllamacpp"}
"""Their examples need the network, a model or other programs."""
MOST_FILES = 150
"""A larger package is imported from where it is installed, so imports that examples leave out are lacking."""
BESIDE_THE_PACKAGE = re.compile(r"\bpython[\d.]* +\w+/\S+\.py")
"""A script that the repository has, and that is not installed."""
AT_ONCE = 2
COLUMNS = ("Names", "Wrong or missed", "Steps passed", "Steps not run", "Steps failed")


class GivenEnvironment(Environment):
    def __init__(self, folder: Path) -> None:
        super().__init__(folder)
        paths = sysconfig.get_paths("venv", vars={"base": str(folder), "platbase": str(folder)})
        self._folder, self.packages = folder, Path(paths["purelib"])
        self.python = Path(paths["scripts"], Path(sys.executable).name)

    @property
    def readable(self) -> list[Path]:
        return [self._folder]

    def installed(self) -> dict[str, str]:
        return {}


def has_symbol(symbol: Symbol) -> bool:
    try:
        pkgutil.resolve_name(f"{symbol.module}:{symbol.name}")
    except AttributeError:
        return False
    except Exception as error:  # A module that needs an extra, or an older Python, cannot be judged.
        return not (isinstance(error, ModuleNotFoundError) and symbol.module.startswith(error.name or "?"))
    return True


def has_module(name: str) -> bool:
    with suppress(Exception):
        return bool(find_spec(name))
    return False


def names(requirements: Requirements, package: metadata.Distribution) -> Iterator[tuple[str, bool]]:
    """Each with whether the package agrees. Files beside a package are not installed, so are not judged."""
    facts, blocks, files = requirements.facts, requirements.readme.blocks, package.files or ()
    modules = {file.parts[0].partition(".")[0] for file in files if file.suffix in (".py", ".so")}
    scripts = package.entry_points.select(group="console_scripts").names
    scripts |= {file.name for file in files if file.parts[0] == ".."}
    read = {command.script for command in facts.commands} - {""}
    for name in sorted(read | scripts.intersection(word for block in blocks for word in first_words(block))):
        yield f"command {name}", name in read & scripts
    imported = {each.module.partition(".")[0] for each in find_usage(blocks).imports}
    for name in sorted({*facts.packages} | (modules & imported)):
        yield f"package {name}", name in modules and name in facts.packages
    if canonical(package.name) in map(canonical, needed_packages(requirements.readme, facts.programs)):
        yield f"library {package.name}", False
    for module in (module_name(path) for path in facts.paths if path.endswith(".py")):
        if module.partition(".")[0] in facts.packages and not module.endswith("__main__"):
            yield f"module {module}", has_module(module)
    # A method that an example calls may be made at run time, so its step is the judge.
    for symbol in (s for s in facts.symbols if s.module and not (s.owner and s.calls)):
        yield f"{symbol.module}:{symbol.name}", has_symbol(symbol)


def steps(requirements: Requirements, package: metadata.Distribution, place: Environment) -> list[Run]:
    online = {step.block for step in requirements.examples if re.search("://|localhost", step.source)}
    steps = (step for step in requirements.examples if step.block not in online)
    examples = [step for step in steps if not BESIDE_THE_PACKAGE.search(step.source)]
    own = [path for path in package.files or () if ".." not in path.parts and path.suffix != ".pyc"]
    own = own if sum(path.suffix == ".py" for path in own) <= MOST_FILES else []
    files = {str(path): path.read_text("utf-8") for path in own if path.suffix == ".py"}
    assets = {str(path): Path(path.locate()) for path in own if str(path) not in files}
    scripts = [f'"{e.name}" = "{e.value}"' for e in package.entry_points.select(group="console_scripts")]
    files["pyproject.toml"] = "\n".join(["[project.scripts]", *scripts])
    checker = Checker(requirements.readme, examples, find_sandbox(), place)
    report = checker.check(files, assets, static=False, imports=False, tests=False)
    return [run for run in report.runs if run.trial is Trial.EXAMPLE]


def read(package: metadata.Distribution) -> Requirements:
    is_markdown = "markdown" in package.metadata.json.get("description_content_type", "")
    text = str(package.metadata.json["description"])
    return read_requirements(text, "README.md" if is_markdown else "README.rst")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--faults", action="store_true", help="list each wrong name and failed step")
    parser.add_argument("--data", type=Path, help="another virtual environment of the same Python")
    parser.add_argument("--only", nargs="+", metavar="NAME", help="of the packages that are installed")
    options = parser.parse_args()
    place = GivenEnvironment((options.data or Path(sys.prefix)).absolute())
    site.addsitedir(str(place.packages))
    found = {canonical(each.name): each for each in metadata.distributions(path=[str(place.packages)])}
    found = {name: found[name] for name in map(canonical, options.only or found) if name in found}
    chosen = sorted(found.keys() - SLOW - {"reposketch"})
    described = [name for name in chosen if len(found[name].metadata.json.get("description", "")) > 200]
    readings = {name: read(found[name]) for name in described}
    totals, faults, faulty = Counter[str](), list[str](), list[str]()
    print_head("Packages with a fault", *COLUMNS)
    with ThreadPoolExecutor(AT_ONCE) as pool:
        runnable = (name for name in readings if readings[name].examples and name not in NOT_RUN)
        running = {name: pool.submit(steps, readings[name], found[name], place) for name in runnable}
        for name, requirements in readings.items():
            judged = dict(names(requirements, found[name]))
            runs = running[name].result() if name in running else []
            wrong = [f"{name}: {what}" for what, is_there in judged.items() if not is_there]
            failed = [f"{name}: {run.name}: {run.detail}" for run in runs if run.outcome is Outcome.FAILED]
            row = Counter({"Names": len(judged), "Wrong or missed": len(wrong)})
            row.update(f"Steps {run.outcome}" for run in runs)
            totals.update(row)
            faults += wrong + failed
            if wrong or failed:
                faulty.append(name)
                print_row(name, *(row[column] for column in COLUMNS))
    print_row(f"{len(faulty)} of {len(readings)}", *(totals[column] for column in COLUMNS))
    print(*faults if options.faults else (), sep="\n")


if __name__ == "__main__":
    main()
