"""The embedded models that the editor can offer."""

from reposketch.engines.catalogue import defaults_for, entries
from reposketch.engines.hardware import this_machine
from reposketch.lsp.server import Server
from reposketch_shared.protocol.base import Nothing
from reposketch_shared.protocol.models import PRESETS, Preset, Presets


def register(server: Server) -> None:
    server.on_request(PRESETS, presets)


def presets(_: Nothing) -> Presets:
    first = defaults_for(this_machine())[0]
    return Presets(
        presets=[Preset(name=e.name, repository=e.repository, is_default=e == first) for e in entries()]
    )
