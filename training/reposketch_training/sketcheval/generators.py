"""What is compared: a profile with its ablations, or the folders that another generator wrote."""

import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from reposketch.pipeline.ablations import BY_PROFILE, Ablation
from reposketch.pipeline.options import Options, Profile
from reposketch_shared.errors import BadInput


def profiles(names: Sequence[str], base: Options, *, with_ablations: bool) -> dict[str, Options]:
    """A name is a profile and any ablations, as in `paper+no-todo`."""
    chosen = {name: _options(name, base) for name in names}
    for name, options in list(chosen.items()) if with_ablations else ():
        for ablation in BY_PROFILE[options.profile]:
            if ablation not in options.ablations:
                chosen[f"{name}+{ablation}"] = _options(f"{name}+{ablation}", base)
    return chosen


def outside_folders(given: Sequence[str]) -> dict[str, Path]:
    found: dict[str, Path] = {}
    for item in given:
        name, _, folder = item.partition("=")
        if not re.fullmatch(r"\w[\w.-]*", name) or not folder or name in (*Profile, *found):
            raise BadInput(f"--outputs {item} is not NAME=DIR with a name of its own, as in agent=results.")
        found[name] = Path(folder).expanduser()
        if not found[name].is_dir():
            raise BadInput(f"{folder} is not a folder: give one with a sub-folder for each repository.")
    return found


def _options(name: str, base: Options) -> Options:
    profile, *ablations = name.split("+")
    try:
        options = replace(base, profile=Profile(profile), ablations=frozenset(map(Ablation, ablations)))
    except ValueError:
        raise BadInput(
            f"There is no profile {name}: give one of {', '.join(Profile)}, "
            f"and after a + any of {', '.join(Ablation)}."
        ) from None
    options.check()
    return options
