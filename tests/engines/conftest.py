import asyncio

import pytest

import real_engines
from reposketch.engines.catalogue import entry_for
from reposketch.engines.converted import converted
from reposketch.engines.hub import fetch


@pytest.fixture(autouse=True)
def no_settings_of_the_user(monkeypatch):
    monkeypatch.delenv("REPOSKETCH_API_KEY", raising=False)
    monkeypatch.delenv("REPOSKETCH_TIMEOUT", raising=False)


@pytest.fixture(scope="session")
def small_checkpoint():
    return asyncio.run(fetch(entry_for("smollm2-135m"), print))


@pytest.fixture(scope="session")
def small_gguf(small_checkpoint):
    return asyncio.run(converted(small_checkpoint, "HuggingFaceTB/SmolLM2-135M-Instruct", print))


@pytest.fixture(scope="session")
def ollama_url(small_gguf, tmp_path_factory):
    with real_engines.ollama(small_gguf, tmp_path_factory.mktemp("ollama")) as url:
        yield url
