"""Modules that are written for another operating system, and so cannot work on this one."""

import re
import sys

SYSTEMS = {
    "win32": ("Windows", r"nt|win(?:32|dows|console|api|reg)\w*"),
    "darwin": ("macOS", r"darwin|macos|osx"),
    "linux": ("Linux", r"linux"),
    "freebsd": ("BSD", r"(?:free|net|open)?bsd"),
    "sunos": ("Solaris", r"sunos|solaris"),
    "aix": ("AIX", r"aix"),
}


def other_system(module: str) -> str:
    """The system that a module is named after, unless it is this one. A private name may have a prefix."""
    name = module.rpartition(".")[2]
    for platform, (system, names) in SYSTEMS.items():
        is_named = re.fullmatch(rf"_*(?:{names})|_\w*(?=\w{{3}})(?:{names})", name)
        if is_named and not sys.platform.startswith(platform):
            return system
    return ""
