"""Which model the user asked for, and the memory of it."""

import shlex
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from tempfile import NamedTemporaryFile
from urllib.parse import urlsplit

import tomlkit
from platformdirs import user_config_path
from pydantic import TypeAdapter, ValidationError

from reposketch_shared.engine_names import EngineName
from reposketch_shared.errors import BadInput
from reposketch_shared.validation import explained


@dataclass(frozen=True)
class ModelChoice:
    """Whatever is None is decided from the hardware, the model list or the server."""

    model: str | None = None
    endpoint: str | None = None
    context_tokens: int | None = None
    steer: bool | None = None
    concurrency: int | None = None
    engine: EngineName | None = None
    engine_args: str | None = None
    """For the engine's own command line, quoted as in a shell."""

    def __post_init__(self) -> None:
        if any(number is not None and number < 1 for number in (self.context_tokens, self.concurrency)):
            raise BadInput("The context size or the concurrency is below 1: give a positive number.")
        if self.endpoint is not None and not _is_plain_url(self.endpoint):
            # Not repeated in the message, since it may hold a password.
            raise BadInput(
                "The endpoint is not a plain URL such as http://localhost:11434/v1: "
                "give one without a password or a query, and put any key in REPOSKETCH_API_KEY."
            )
        if self.endpoint and (self.engine or self.engine_args):
            raise BadInput("An endpoint's server is already running: leave out the engine and its arguments.")

    def arguments(self) -> list[str]:
        try:
            return shlex.split(self.engine_args or "")
        except ValueError as error:
            raise BadInput(f"The engine's arguments cannot be read ({error}): check their quotes.") from None


def with_remembered(choice: ModelChoice) -> ModelChoice:
    """A choice that names neither a model nor an endpoint takes the remembered one."""
    if choice.model or choice.endpoint:
        return choice
    kept = remembered()
    if kept.endpoint and choice.engine:
        return choice
    if choice.engine not in (None, kept.engine):
        kept = replace(kept, engine_args=None)
    return replace(kept, **{name: value for name, value in vars(choice).items() if value is not None})


def origin_of(chosen: ModelChoice, given: ModelChoice) -> str:
    """A sentence for a choice that owes something to the remembered one, or else nothing."""
    return f"The choice of model is remembered in {_file()}." if chosen != given else ""


def remember(choice: ModelChoice) -> None:
    """Keeps a choice that names a model, endpoint or engine, so that the default stays free to improve."""
    if not (choice.model or choice.endpoint or choice.engine):
        return
    if choice.endpoint is None and choice.model and Path(choice.model).exists():
        choice = replace(choice, model=str(Path(choice.model).absolute()))
    file = _file()
    try:
        file.parent.mkdir(parents=True, exist_ok=True)
        with NamedTemporaryFile("w", encoding="utf-8", dir=file.parent, delete=False) as unfinished:
            tomlkit.dump(
                {name: value for name, value in asdict(choice).items() if value is not None}, unfinished
            )
        Path(unfinished.name).replace(file)
    except OSError as error:
        raise BadInput(
            f"The model cannot be remembered ({error.strerror}): make {file.parent} writable."
        ) from error


def remembered() -> ModelChoice:
    """The empty choice if nothing was remembered."""
    try:
        stated = tomlkit.parse(_file().read_text("utf-8-sig")).unwrap()
        if unknown := stated.keys() - vars(ModelChoice()):
            raise ValueError(f"there is no setting {min(unknown)}")
        return TypeAdapter(ModelChoice).validate_python(stated)
    except FileNotFoundError:
        return ModelChoice()
    except UnicodeError:
        cause = "it is not UTF-8 text"
    except ValidationError as error:
        cause = explained(error)
    except (OSError, ValueError, BadInput) as error:
        cause = str(error).rstrip(".")
    raise BadInput(f"{_file()} does not hold a valid choice of model ({cause}): correct or delete it.")


def _file() -> Path:
    return user_config_path("reposketch") / "model.toml"


def _is_plain_url(text: str) -> bool:
    try:
        url = urlsplit(text)
        has_address = bool(url.hostname) and url.port != 0
    except ValueError:
        return False
    has_extras = "@" in url.netloc or url.query or url.fragment or " " in text or not text.isprintable()
    return url.scheme in ("http", "https") and has_address and not has_extras
