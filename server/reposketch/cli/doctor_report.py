"""What `reposketch doctor` finds out about this installation, and how it is printed."""

import json
import platform
from dataclasses import asdict
from importlib.metadata import PackageNotFoundError, distribution, version
from typing import NoReturn

from packaging.requirements import Requirement

from reposketch.cli.ending import Reported
from reposketch.cli.options import ModelOptions
from reposketch.cli.run import FAILED, printable
from reposketch.engines.choice import ModelChoice, origin_of, with_remembered
from reposketch.engines.diagnosis import Finding, diagnose, hardware_finding
from reposketch.verify.sandbox import find_sandbox
from reposketch_shared.errors import RepoSketchError

SANDBOX_FIXES = {
    "Linux": "install bubblewrap, and let it make user namespaces",
    "Darwin": "run RepoSketch outside any other sandbox, so that sandbox-exec can work",
    "Windows": "run RepoSketch in WSL 2",
}


def report(given: ModelOptions, as_json: bool) -> NoReturn:
    system = f"RepoSketch {version('reposketch')}, Python {platform.python_version()}, {platform.platform()}"
    findings = [Finding("system", system), hardware_finding(), *_of_the_model(given), _sandbox(), _extras()]
    status = 0 if all(finding.ok for finding in findings) else FAILED
    if as_json:
        print(json.dumps({"ok": not status, "exit_status": status, "findings": list(map(asdict, findings))}))
    else:
        print(printable(_text(findings)))
    raise Reported(status)


def _text(findings: list[Finding]) -> str:
    lines = []
    for finding in findings:
        lines.append(f"{finding.topic.capitalize():9} {finding.found}")
        if finding.advice:
            lines.append(f"{'':9} {'Tip' if finding.ok else 'To fix'}: {finding.advice}")
    is_well = all(finding.ok for finding in findings)
    return "\n".join([*lines, *(["", "Nothing needs fixing."] if is_well else [])])


def _of_the_model(given: ModelOptions) -> list[Finding]:
    try:
        named = ModelChoice(given.model, given.endpoint, engine=given.engine)
        choice = with_remembered(named)
    except RepoSketchError as error:
        return [Finding.of_error("model", error)]
    origin = origin_of(choice, named)
    return diagnose(choice) + ([Finding("settings", origin)] if origin else [])


def _sandbox() -> Finding:
    if sandbox := find_sandbox():
        return Finding("sandbox", f"{sandbox.name}, tried and working")
    fix = SANDBOX_FIXES.get(platform.system(), "use Linux or macOS")
    advice = f"{fix}. Until then, checks need --no-run or --allow-unconfined."
    return Finding("sandbox", "none works, so generated code is not run", advice, ok=False)


def _extras() -> Finding:
    own = distribution("reposketch")
    needs = [need for need in map(Requirement, own.requires or []) if need.marker]
    states, lacking = [], []
    for extra in own.metadata.get_all("Provides-Extra") or []:
        wanted = [need for need in needs if need.marker and need.marker.evaluate({"extra": extra})]
        unmet = [need.name for need in wanted if not _is_met(need)]
        states.append(f"{extra} (lacks {unmet[0]}{' and more' * (len(unmet) > 1)})" if unmet else extra)
        lacking += [extra] if unmet else []
    advice = f'to add one, run `pip install ".[{lacking[0]}]"` in a clone of RepoSketch.' if lacking else ""
    return Finding("extras", ", ".join(states), advice)


def _is_met(need: Requirement) -> bool:
    try:
        return need.specifier.contains(version(need.name), prereleases=True)
    except PackageNotFoundError:
        return False
