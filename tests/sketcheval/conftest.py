import pytest

from rebuilding import without_pylint


@pytest.fixture(autouse=True)
def quick(tmp_path_factory, monkeypatch):
    cache = tmp_path_factory.getbasetemp() / "cache"
    monkeypatch.setattr("platformdirs.user_cache_path", lambda name: cache)
    with without_pylint():
        yield
