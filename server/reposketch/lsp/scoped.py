"""Features that are for one kind of file. Offered for all, a formatter would compete with every other."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from lsprotocol import types

from reposketch.lsp.server import Server

SKETCHES, READMES, PYTHON = "**/repo.sketch", "**/[Rr][Ee][Aa][Dd][Mm][Ee]*", "**/*.py"
CAPABILITIES = {
    types.TEXT_DOCUMENT_COMPLETION: "completion",
    types.TEXT_DOCUMENT_DEFINITION: "definition",
    types.TEXT_DOCUMENT_DOCUMENT_LINK: "document_link",
    types.TEXT_DOCUMENT_FOLDING_RANGE: "folding_range",
    types.TEXT_DOCUMENT_FORMATTING: "formatting",
}


@dataclass(frozen=True)
class Feature:
    method: str
    files: str
    handler: Callable[[Any], object]
    options: types.CompletionOptions | None = None


def declare(server: Server, features: list[Feature]) -> None:
    """While initializing: those that this editor can only have for all its files."""
    for feature in features:
        if not _can_be_scoped(server, feature):
            server.feature(feature.method, feature.options)(feature.handler)


def register(server: Server, features: list[Feature]) -> None:
    """Once initialized: the others."""
    registrations = []
    for feature in (feature for feature in features if _can_be_scoped(server, feature)):
        server.feature(feature.method)(feature.handler)
        options: dict[str, object] = {"documentSelector": [{"scheme": "file", "pattern": feature.files}]}
        options |= {"triggerCharacters": feature.options.trigger_characters} if feature.options else {}
        registrations.append(types.Registration(feature.method, feature.method, options))
    if registrations:
        server.client_register_capability(types.RegistrationParams(registrations))


def _can_be_scoped(server: Server, feature: Feature) -> bool:
    ability = getattr(server.client_capabilities.text_document, CAPABILITIES[feature.method], None)
    return bool(ability and ability.dynamic_registration)
