"""The embedded models that the editor can offer, and how a chosen one is asked."""

from reposketch.lsp.server import Server
from reposketch_shared.protocol.base import Nothing
from reposketch_shared.protocol.models import PRESETS, Preset, Presets, Settings


def register(server: Server) -> None:
    server.on_request(PRESETS, presets)


def presets(_: Nothing) -> Presets:
    from reposketch.engines.catalogue import defaults_for, entries  # late, for a quick start
    from reposketch.engines.hardware import this_machine

    first = defaults_for(this_machine())[0]
    return Presets(
        presets=[Preset(name=e.name, repository=e.repository, is_default=e == first) for e in entries()]
    )


def profile_for(settings: Settings) -> str:
    """The one that the model was trained for."""
    from reposketch.engines.tuning_note import trained_profile

    return trained_profile(settings.model or None, settings.endpoint or None)
