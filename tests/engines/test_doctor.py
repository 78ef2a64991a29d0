import json

import pytest

from reposketch.cli import doctor_report
from reposketch.cli.doctor import doctor
from reposketch.engines import choice, diagnosis
from reposketch.engines.hardware import Gpu
from reposketch_shared.engine_names import EngineName
from scripted_server import ScriptedServer, in_turn


@pytest.fixture
def examine(capsys, tmp_path, monkeypatch):
    monkeypatch.setattr(choice, "user_config_path", lambda name: tmp_path)

    def run(**options):
        with pytest.raises(SystemExit) as ended:
            doctor(**options, as_json=True)
        printed = json.loads(capsys.readouterr().out)
        assert printed["ok"] == (ended.value.code == 0)
        return printed["ok"], {finding["topic"]: finding for finding in printed["findings"]}

    return run


def test_a_working_set_up(examine, small_checkpoint):
    ok, findings = examine(model="smollm2-135m")
    assert ok and list(findings) == ["system", "hardware", "engine", "model", "sandbox", "extras"]
    assert "already downloaded" in findings["model"]["found"]
    assert "transformers" in findings["extras"]["found"]


def test_every_fault_is_listed_with_its_fix(examine, monkeypatch):
    monkeypatch.setenv("REPOSKETCH_VLLM_PYTHON", "no-such-python")
    monkeypatch.setattr(doctor_report, "find_sandbox", lambda: None)
    ok, findings = examine(model="missing.gguf", engine=EngineName.VLLM)
    faults = {topic for topic, finding in findings.items() if not finding["ok"] and finding["advice"]}
    assert (ok, faults) == (False, {"engine", "model", "sandbox"})


def test_an_unused_gpu_is_pointed_out(examine, monkeypatch):
    monkeypatch.setattr(diagnosis, "nvidia_gpus", lambda: (Gpu("NVIDIA L4", 22.5),))
    monkeypatch.setattr(diagnosis, "EMBEDDED_DEVICES", "print([])")
    ok, findings = examine(model="nobody/nothing")
    assert (
        ok
        and "NVIDIA L4" in findings["hardware"]["found"]
        and "--engine vllm" in findings["engine"]["advice"]
    )
    assert "first build downloads" in findings["model"]["found"]


def test_an_endpoint_is_asked_what_it_has_and_its_model_is_not_run(examine, tmp_path):
    with ScriptedServer(in_turn("x"), models=[{"id": "coder", "max_model_len": 9000}]) as server:
        (tmp_path / "model.toml").write_text(f'endpoint = "{server.url}"\nsteer = true')
        ok, findings = examine()
    assert ok and "coder" in findings["model"]["found"] and "9,000" in findings["model"]["found"]
    assert not server.requests
