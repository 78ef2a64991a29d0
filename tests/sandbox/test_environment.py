"""pip sees only a folder of wheels that the tests make."""

import os
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

from reposketch.verify.environment import Environment
from reposketch.verify.sandbox import find_sandbox
from reposketch_shared.errors import BadInput, RepoSketchError


def write_wheel(folder, name, files):
    info = f"{name}-1.0.dist-info"
    with zipfile.ZipFile(folder / f"{name}-1.0-py3-none-any.whl", "w") as wheel:
        wheel.writestr(f"{info}/METADATA", f"Metadata-Version: 2.1\nName: {name}\nVersion: 1.0\n")
        wheel.writestr(f"{info}/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n")
        wheel.writestr(f"{info}/RECORD", "")
        for path, text in files.items():
            wheel.writestr(path, text)


@pytest.fixture
def index(tmp_path, tmp_path_factory, monkeypatch):
    wheels = tmp_path / "wheels"
    wheels.mkdir()
    write_wheel(wheels, "greeter", {"greeter.py": "WORD = 'hello'"})
    cache = tmp_path_factory.getbasetemp() / "cache"
    monkeypatch.setattr("platformdirs.user_cache_path", lambda name: cache)
    monkeypatch.setenv("PIP_CONFIG_FILE", os.devnull)
    monkeypatch.setenv("PIP_NO_INDEX", "1")
    monkeypatch.setenv("PIP_FIND_LINKS", str(wheels))
    return wheels


@pytest.fixture
def environment(index, folder):
    return Environment(folder)


@pytest.fixture
def python(environment, folder):
    def python(code):
        sandbox = find_sandbox(allow_unconfined=True)
        return sandbox.run(["-c", code], folder, python=environment.python, readable=environment.readable)

    return python


def test_code_sees_pytest_and_none_of_reposketchs_other_packages(python):
    assert python("import pytest").status == 0
    assert "ModuleNotFoundError" in python("import pydantic").stderr


def test_nothing_is_installed_until_it_is_asked_for(environment, python, folder):
    (folder / "requirements.txt").write_text("greeter\n")
    (folder / "pyproject.toml").write_text('[project]\nname = "app"\ndependencies = ["greeter"]\n')
    assert "ModuleNotFoundError" in python("import greeter").stderr
    assert "greeter" not in environment.installed()
    assert len(list(folder.iterdir())) == 2


def test_an_install_serves_one_project_and_survives_a_failed_one(environment, python, tmp_path):
    environment.install(["Greeter"])
    with pytest.raises(RepoSketchError, match="no wheel of invented"):
        environment.install(["invented"])
    assert environment.installed()["greeter"] == "1.0"
    assert python("import greeter, pytest; print(greeter.WORD)").stdout == "hello\n"
    assert "greeter" not in Environment(tmp_path / "another").installed()


def test_installing_runs_no_code_of_a_package(environment, index, tmp_path):
    trace = tmp_path / "ran"
    write_wheel(index, "eager", {"eager.pth": f"import os; open({str(trace)!r}, 'w')"})
    environment.install(["eager"])
    environment.install(["greeter"])
    assert {"eager", "greeter"} <= environment.installed().keys()
    assert not trace.exists()


@pytest.mark.parametrize("name", ["--pre", "./greeter", "greeter==1.0", "greeter @ file:///greeter", ""])
def test_only_a_plain_name_can_be_installed(environment, name):
    with pytest.raises(BadInput, match="not a package name"):
        environment.install([name])


def test_a_python_behind_a_linked_folder_runs(isolating, folder, tmp_path):
    real = Path(sys.executable).resolve()
    (tmp_path / "3").symlink_to(real.parent.parent)
    linked = tmp_path / "3" / real.parent.name / real.name
    subprocess.run([linked, "-m", "venv", "--without-pip", tmp_path / "venv"], check=True)
    finished = isolating.run(["-c", "import json; print(1)"], folder, python=tmp_path / "venv/bin/python")
    assert finished.stdout == "1\n"
