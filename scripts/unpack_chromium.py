"""Unpacks Debian's Chromium and the libraries that this machine lacks, with no need for root.

unpack_chromium.py FOLDER FOLDER_FOR_THE_LAUNCHER
"""

import shlex
import subprocess
import sys
import sysconfig
import tempfile
from pathlib import Path

PACKAGES = ("chromium", "fonts-dejavu-core")


def unpack(folder: Path) -> None:
    with tempfile.TemporaryDirectory() as name:
        for part in ("lists/partial", "archives/partial"):
            Path(name, part).mkdir(parents=True)
        settings = (f"Dir::State::Lists={name}/lists", f"Dir::Cache={name}", "Debug::NoLocking=true")
        apt = ["apt-get", "-qq", *(f"--option={setting}" for setting in settings)]
        subprocess.run([*apt, "update"], check=True)
        only_download = ("install", "--download-only", "--reinstall", "--no-install-recommends")
        subprocess.run([*apt, *only_download, *PACKAGES], check=True)
        for archive in Path(name).glob("archives/*.deb"):
            subprocess.run(["dpkg-deb", "--extract", archive, folder], check=True)


def write_launcher(folder: Path, launcher: Path) -> None:
    fonts = folder / "fonts.conf"
    fonts.write_text('<fontconfig><dir prefix="relative">usr/share/fonts</dir></fontconfig>\n')
    libraries = folder / "usr/lib" / sysconfig.get_config_var("MULTIARCH")
    searched = (libraries, libraries / "pulseaudio", folder / "lib" / libraries.name)
    variables = [f"LD_LIBRARY_PATH={':'.join(map(str, searched))}", f"FONTCONFIG_FILE={fonts}"]
    command = shlex.join(["env", *variables, str(folder / "usr/lib/chromium/chromium")])
    launcher.parent.mkdir(exist_ok=True)
    launcher.write_text(f'#!/bin/sh\nexec {command} "$@"\n')
    launcher.chmod(0o755)


if __name__ == "__main__":
    target = Path(sys.argv[1])
    target.mkdir(parents=True, exist_ok=True)
    unpack(target)
    write_launcher(target, Path(sys.argv[2], "chromium"))
