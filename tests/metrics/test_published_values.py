"""Public wheels, against what the CodeS authors' scorer gives for them once its sets keep their order."""

import subprocess
import sys
from dataclasses import astuple
from zipfile import ZipFile

import pytest

from reposketch_training.metrics.sketchbleu import read_repository, sketchbleu

# pip takes one version of a package at a time.
DOWNLOADS = [
    ["epubhv==0.6.0", "flameshow==1.1.0", "easier-docker==2.1.0"],
    ["epubhv==0.3.0", "flameshow==0.2.3"],
]
PAIRS = [
    ("epubhv==0.6.0", "epubhv==0.6.0", (0.984848484848, 1.0, 1.0, 1.0, 0.939393939394)),
    (
        "epubhv==0.6.0",
        "epubhv==0.3.0",
        (0.878287369353, 0.983820998279, 0.987382550336, 0.765217391304, 0.776728537495),
    ),
    (
        "epubhv==0.3.0",
        "epubhv==0.6.0",
        (0.678321787192, 0.537723424271, 0.519858657244, 0.944209039548, 0.711496027705),
    ),
    (
        "flameshow==1.1.0",
        "flameshow==0.2.3",
        (0.919179059923, 0.943702290076, 0.953090096798, 0.906246685757, 0.87367716706),
    ),
    (
        "flameshow==1.1.0",
        "easier-docker==2.1.0",
        (0.375875336569, 0.271375755774, 0.293644280819, 0.593912397921, 0.344568911762),
    ),
]


@pytest.fixture(scope="module")
def repositories(tmp_path_factory):
    """Unpacked and not installed, since a `__pycache__` folder would count."""
    folder = tmp_path_factory.mktemp("wheels")
    pip = [sys.executable, "-m", "pip", "download", "--quiet", "--no-deps", "--only-binary", ":all:"]
    for requirements in DOWNLOADS:
        subprocess.run([*pip, "--dest", folder, *requirements], check=True)
    found = {}
    for wheel in folder.glob("*.whl"):
        name, version, *_ = wheel.name.split("-")
        with ZipFile(wheel) as archive:
            archive.extractall(folder / wheel.stem)
        package = folder / wheel.stem / name.replace("_", "")
        found[f"{name.replace('_', '-')}=={version}"] = read_repository(package)
    return found


@pytest.mark.parametrize(("reference", "hypothesis", "published"), PAIRS)
def test_the_total_and_its_parts_match(repositories, reference, hypothesis, published):
    score = sketchbleu(repositories[reference], repositories[hypothesis])
    assert astuple(score) == pytest.approx(published, abs=1e-9)
