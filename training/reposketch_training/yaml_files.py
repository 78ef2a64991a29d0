"""Reads a YAML file of settings, and names the line that is wrong."""

from collections.abc import Mapping
from importlib.resources.abc import Traversable
from pathlib import Path
from typing import Any

import yaml

from reposketch_shared.errors import BadInput


def read_fields(
    name: str, shipped: Traversable | None, example: str
) -> tuple[dict[str, Any], Mapping[str, int]]:
    """The fields, and the line of each. `name` is a file, or one of the recipes in `shipped`."""
    text = _text(name, shipped)
    try:
        root, fields = yaml.compose(text, yaml.SafeLoader), yaml.safe_load(text)
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        raise BadInput(
            f"{name}, line {line}: this is not YAML ({error.problem}). Correct that line."
        ) from None
    except (yaml.YAMLError, ValueError) as error:
        raise BadInput(f"{name} is not YAML ({str(error).splitlines()[0]}): correct that.") from None
    if not root or not isinstance(fields, dict):
        raise BadInput(f"{name} holds no fields: write one a line, as in `{example}`.")
    lines: dict[str, int] = {}
    for key, _ in root.value:
        if key.value in lines:
            raise BadInput(f"{name}, line {key.start_mark.line + 1}: {key.value} is given twice. Remove one.")
        lines[key.value] = key.start_mark.line + 1
    return fields, lines


def _text(name: str, folder: Traversable | None) -> str:
    shipped = {file.name.removesuffix(".yaml"): file for file in (folder.iterdir() if folder else ())}
    if not (file := Path(name) if Path(name).is_file() else shipped.get(name.removesuffix(".yaml"))):
        if not shipped:
            raise BadInput(f"There is no file {name}: check the path.")
        raise BadInput(
            f"There is no recipe {name}: pass a YAML file, or one of {', '.join(sorted(shipped))}."
        )
    try:
        return file.read_text(encoding="utf-8-sig")
    except UnicodeError:
        raise BadInput(f"{name} is not UTF-8 text: save it as UTF-8.") from None
