from contextlib import closing

import pytest

from reposketch.tracker.place import database_file
from reposketch.tracker.store import Store


@pytest.fixture
def store(tmp_path, monkeypatch):
    monkeypatch.setenv("REPOSKETCH_STUDY_FOLDER", str(tmp_path / "records"))
    with closing(Store(database_file())) as opened:
        yield opened
