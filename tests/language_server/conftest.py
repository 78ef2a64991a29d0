import shutil

import pytest

from building import SHOP, SHOP_README, reposketch, write


@pytest.fixture
def folder(tmp_path):
    return write(tmp_path / "my café", {"README.md": SHOP_README})


@pytest.fixture(scope="session")
def replay(tmp_path_factory):
    return f"replay:{write(tmp_path_factory.mktemp('reference'), SHOP)}"


@pytest.fixture(scope="session")
def layers(tmp_path_factory, replay):
    """The shop as the command builds it, up to each layer."""
    folders = {}
    for layer in ("sketches", "bodies"):
        folders[layer] = write(tmp_path_factory.mktemp(layer), {"README.md": SHOP_README})
        assert reposketch("build", folders[layer], "--model", replay, "--until", layer).returncode == 0
    return folders


@pytest.fixture
def sketched(folder, layers):
    return shutil.copytree(layers["sketches"], folder, dirs_exist_ok=True)


@pytest.fixture
def built(folder, layers):
    return shutil.copytree(layers["bodies"], folder, dirs_exist_ok=True)
