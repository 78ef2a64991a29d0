"""A GPU has its own code for the loss, for mixed precision and for random numbers."""

import pytest
import torch

from reposketch_training.tuning.progress import Progress
from tuning.commands import printed, run

pytestmark = pytest.mark.skipif(not torch.cuda.is_available(), reason="There is no NVIDIA GPU.")


def trained(recipe):
    return printed("train", recipe, "--processes", 1)["runs"][0]


@pytest.mark.parametrize(("precision", "rounding"), [("fp32", 0.01), ("bf16", 0.1), ("fp16", 0.1)])
def test_it_trains_as_the_cpu_does(recipe_in, tmp_path, precision, rounding):
    on_cpu = trained(recipe_in(tmp_path / "cpu", accumulation=2))
    on_gpu = trained(recipe_in(tmp_path / "gpu", accumulation=2, device="auto", precision=precision))
    for measure in ("losses", "held_out_before", "held_out_after"):
        assert on_gpu[measure] == pytest.approx(on_cpu[measure], abs=rounding)


def test_a_run_that_fills_the_memory_says_so_and_resumes(recipe_in, tmp_path, monkeypatch):
    def filling(self, args, state, control, **_):
        if state.global_step == 6:
            torch.empty(2**50, device="cuda")

    changes = {"device": "auto", "precision": "auto", "method": "lora", "lora_dropout": 0.2, "max_steps": 10}
    recipe = recipe_in(tmp_path / "stopped", save_steps=4, **changes)
    with monkeypatch.context() as patch:
        patch.setattr(Progress, "on_step_end", filling)
        assert "The GPU's memory is full" in run("train", recipe, "--processes", 1).stderr
    resumed = run("train", recipe, "--processes", 1)
    assert "Going on from checkpoint-4." in resumed.stderr
    assert "GiB in use on a GPU" in resumed.stderr
    whole = trained(recipe_in(tmp_path / "whole", **changes))
    assert trained(recipe)["losses"] == pytest.approx(whole["losses"], abs=1e-3)
