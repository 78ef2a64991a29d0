import pytest

from reposketch.engines import choice
from reposketch.engines.launch import ModelChoice, remember, remembered
from reposketch_shared.engine_names import EngineName
from reposketch_shared.errors import BadInput


@pytest.fixture(autouse=True)
def config(tmp_path, monkeypatch):
    monkeypatch.setattr(choice, "user_config_path", lambda name: tmp_path / name)
    return tmp_path / "reposketch" / "model.toml"


def test_a_choice_is_remembered_without_the_key(monkeypatch, config):
    monkeypatch.setenv("REPOSKETCH_API_KEY", "private")
    chosen = ModelChoice("coder", "http://localhost:11434/v1", context_tokens=9000, steer=False)
    remember(chosen)
    assert remembered() == chosen
    assert "private" not in config.read_text()


def test_the_default_is_not_remembered():
    remember(ModelChoice(context_tokens=9000))
    assert remembered() == ModelChoice()


def test_a_file_is_remembered_from_any_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "mine.gguf").touch()
    remember(ModelChoice("mine.gguf"))
    assert remembered().model == str(tmp_path / "mine.gguf")


@pytest.mark.parametrize("text", ["model = ", "context_tokens = 'many'", "endpoint = 'nowhere'"])
def test_a_damaged_file_is_named(config, text):
    config.parent.mkdir()
    config.write_text(text)
    with pytest.raises(BadInput, match=r"model\.toml"):
        remembered()


@pytest.mark.parametrize(
    "endpoint",
    [
        "localhost:8080/v1",
        "http://localhost:port/v1",
        "http://me:private@localhost/v1",
        "http://localhost?k=private",
    ],
)
def test_an_endpoint_is_a_plain_url(endpoint):
    with pytest.raises(BadInput, match="plain URL") as raised:
        ModelChoice(endpoint=endpoint)
    assert "private" not in str(raised.value)


def test_an_engine_is_remembered_and_its_arguments_go_to_no_other():
    chosen = ModelChoice("coder", engine=EngineName.VLLM, engine_args="--tensor-parallel-size 2")
    remember(chosen)
    assert choice.with_remembered(ModelChoice()) == chosen
    other = ModelChoice(engine=EngineName.TRANSFORMERS)
    assert choice.with_remembered(other) == ModelChoice("coder", engine=EngineName.TRANSFORMERS)

    remember(ModelChoice("coder", "http://localhost:11434/v1"))
    assert choice.with_remembered(other) == other


def test_an_endpoint_takes_no_engine():
    with pytest.raises(BadInput, match="already running"):
        ModelChoice(endpoint="http://localhost:8000/v1", engine=EngineName.VLLM)
