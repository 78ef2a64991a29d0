"""The files that sandboxed code may reach. Everything else is closed."""

import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

# Not all of /usr or /opt: projects and home folders live there too (/usr/src/app, /usr/home).
SYSTEM_PATHS = [
    *(
        Path(prefix, name)
        for prefix in ("/", "/usr", "/usr/local", "/opt/homebrew", "/home/linuxbrew/.linuxbrew")
        for name in ("bin", "lib", "lib64", "libexec", "share", "Cellar")
    ),
    *(Path("/etc", name) for name in ("alternatives", "ld.so.cache", "localtime", "mime.types", "ssl/certs")),
    Path("/nix/store"),
]

# Not the whole installation either: its prefix can be the home folder or the project.
INSTALLATION_PARTS = (
    *("pyvenv.cfg", "lib", "lib64", "share/zoneinfo", "share/terminfo"),
    *("Python", "Python3", "Resources"),
)


@dataclass(frozen=True)
class Access:
    folder: Path  # the scratch copy
    private: Path  # holds this run's HOME and TMPDIR, and is deleted afterwards
    readable: list[Path]


def readable_paths(python: Path, extra: Iterable[Path]) -> list[Path]:
    """The system's libraries, the interpreter and `extra`; parents come before their children."""
    paths = {*SYSTEM_PATHS, *_interpreter_paths(python), *(path.absolute() for path in extra)}
    return sorted(path for path in paths if path.exists())


def _interpreter_paths(python: Path) -> list[Path]:
    executables = [python, python.resolve()]
    prefixes = [executable.parent.parent for executable in executables]
    venv_settings = prefixes[0] / "pyvenv.cfg"
    if venv_settings.is_file():
        for line in venv_settings.read_text(encoding="utf-8").splitlines():
            key, _, value = line.partition("=")
            if key.strip() == "home":
                prefixes.append(Path(value.strip()).parent)
    parts = (prefix / part for prefix in prefixes for part in INSTALLATION_PARTS)
    return [*executables, *_links_after(python), *parts]


def _links_after(link: Path) -> Iterator[Path]:
    """pyenv and uv reach an installation through a linked folder, and every step has to be there."""
    while link.is_symlink() and link.exists():
        link = Path(os.path.normpath(link.parent / link.readlink()))
        yield link
