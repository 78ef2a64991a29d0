"""Names a repository's licence by its SPDX identifier, and says whether it is wanted."""

import re
import tomllib
from collections.abc import Collection, Iterable, Mapping
from contextlib import suppress
from importlib.metadata import Distribution

from packaging.licenses import InvalidLicenseExpression, canonicalize_license_expression

from reposketch_shared.errors import BadInput

ANY, PERMISSIVE, UNSTATED, OTHER = "any", "permissive", "unstated", "other"
LICENCE_FILE = re.compile(r"(?i)(un)?licen[cs]e([-.][\w.-]+)?|copying(\.\w+)?")
PERMISSIVE_FAMILIES = ("MIT", "BSD", "0BSD", "Apache", "ISC", "Unlicense", "CC0", "Zlib", "PSF", "BSL")

# The words of a licence's text, or of its trove classifier. The earliest wins, as one may name another.
WORDINGS = {
    "AGPL": r"gnu affero general public",
    "LGPL": r"gnu (lesser|library)( or lesser)? general public",
    "GPL": r"gnu general public",
    "MPL": r"mozilla public license",
    "Apache": r"apache (software )?license",
    "MIT": r"mit license|permission is hereby granted, free of charge, to any person obtaining",
    "BSD": r"bsd license|redistribution and use in source and binary forms",
    "ISC": r"isc license|permission to use, copy, modify, and(/or)? distribute this software for any",
    "Unlicense": r"the unlicense|free and unencumbered software",
    "CC0": r"cc0 1\.0",
    "PSF": r"python software foundation license",
}


def licence_of_files(texts: Mapping[str, str]) -> str:
    """From pyproject.toml and the licence files, by path."""
    stated: list[str] = []
    with suppress(tomllib.TOMLDecodeError, AttributeError, TypeError):
        project = tomllib.loads(texts.get("pyproject.toml", "")).get("project", {})
        licence = project.get("license", "")
        stated = [licence if isinstance(licence, str) else str(licence.get("text", ""))]
        stated += _licence_classifiers(project.get("classifiers", []))
    return named([*stated, *(text for path, text in texts.items() if LICENCE_FILE.fullmatch(path))])


def licence_of_distribution(distribution: Distribution) -> str:
    metadata = distribution.metadata
    stated = [*metadata.get_all("License-Expression", []), *metadata.get_all("License", [])]
    return named([*stated, *_licence_classifiers(metadata.get_all("Classifier", []))])


def named(statements: Iterable[str]) -> str:
    """The first that is recognised. A statement is an SPDX expression, a licence's name, or its text."""
    texts = [" ".join(text.split()) for text in statements if text.strip()]
    for text in texts:
        with suppress(InvalidLicenseExpression):
            return canonicalize_license_expression(text)
        places = {name: re.search(f"^{name}\\b|{words}", text, re.I) for name, words in WORDINGS.items()}
        if found := [(place.start(), name) for name, place in places.items() if place]:
            return min(found)[1]
    return OTHER if texts else UNSTATED


def check_wanted(wanted: Iterable[str]) -> None:
    families = {name.lower() for name in (ANY, PERMISSIVE, UNSTATED, OTHER, *WORDINGS, *PERMISSIVE_FAMILIES)}
    for name in wanted:
        if name.lower() not in families and named([name]).lower() != name.lower():
            raise BadInput(
                f"{name} is not a licence that can be asked for: pass an SPDX identifier, "
                f"a family such as BSD, or one of {PERMISSIVE}, {UNSTATED}, {OTHER} and {ANY}."
            )


def is_wanted(licence: str, wanted: Collection[str]) -> bool:
    """`wanted` holds identifiers and families. Of several licences, one must do only if all are choices."""
    names = [name.lower() for name in (*wanted, *(PERMISSIVE_FAMILIES if PERMISSIVE in wanted else ()))]
    parts = re.split(r" AND | OR ", re.sub(r"[()]| WITH \S+", "", licence))
    fits = [any(f"{part.lower()}-".startswith(f"{name}-") for name in names) for part in parts]
    return ANY in names or (all(fits) if " AND " in licence else any(fits))


def _licence_classifiers(classifiers: Iterable[str]) -> list[str]:
    return [text.rpartition(":: ")[2] for text in classifiers if text.startswith("License ::")]
