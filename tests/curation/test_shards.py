import os
import signal
import sys
from pathlib import Path

import pytest

from building import write
from reposketch_shared.errors import BadInput, RepoSketchError
from reposketch_training.shards import Cluster, Shards, read_cluster, unfinished

# It stands in for Slurm: it runs each task of the array from the script that it is given.
SBATCH = """#!/bin/bash
script="${@: -1}"
grep -q -- '#SBATCH --wait' "$script" || exit 1
last=$(grep -q launch_pickled "$script" && sed -n 's/^#SBATCH --array=0-//p' "$script")
for ((task = 0; task <= ${last:--1}; task++)); do
  SLURM_ARRAY_TASK_ID=$task SLURM_NODELIST= bash "$script" >&2 || exit 1
done
echo Submitted batch job 1
"""
SLURM = 'kind: slurm\npartition: cpu\ntime: "1:00:00"\nwith_srun: false\ntasks_per_job: 2\n'


def test_earlier_results_count_only_for_the_same_work_and_texts(tmp_path):
    def mapped(key, texts, work):
        return list(Shards(tmp_path, key, texts).mapped(work, Cluster(), "shard"))

    assert mapped("upper", "ab", str.upper) == mapped("upper", "ab", str.lower) == ["A", "B"]
    assert mapped("lower", "ab", str.lower) == ["a", "b"]
    assert mapped("upper", "ac", str.lower) == ["A", "c"]


def test_a_killed_worker_ends_the_run(tmp_path):
    shards = Shards(tmp_path, "", [f"import os; os.kill(os.getpid(), {signal.SIGKILL.value})"])
    with pytest.raises(RepoSketchError, match="worker was killed"):
        shards.mapped(exec, Cluster(jobs=2), "shard")


def test_a_second_run_in_the_same_folder_is_refused(tmp_path):
    with unfinished(tmp_path), pytest.raises(BadInput, match="Another run"), unfinished(tmp_path):
        pass


def test_slurm_runs_the_shards_and_its_settings_are_checked(tmp_path, monkeypatch):
    write(tmp_path, {"sbatch": SBATCH, "scontrol": "#!/bin/sh", "slurm.yaml": SLURM})
    for program in ("sbatch", "scontrol"):
        (tmp_path / program).chmod(0o755)
    monkeypatch.setenv(
        "PATH", os.pathsep.join([str(tmp_path), str(Path(sys.executable).parent), os.environ["PATH"]])
    )
    cluster = read_cluster(tmp_path / "slurm.yaml", None)
    assert list(Shards(tmp_path / "work", "", "ab").mapped(str.upper, cluster, "shard")) == ["A", "B"]

    (tmp_path / "sbatch").write_text("#!/bin/sh\nexit 1")
    with pytest.raises(RepoSketchError, match="2 of 2 tasks did not finish"):
        Shards(tmp_path / "work", "", "cd").mapped(str.upper, cluster, "shard")
    for text, cause in [
        ("kind: spark", "no known executor"),
        ("kind: slurm", "missing a required argument: 'time'"),
        ("kind: ray\ncores: 2", "unexpected keyword argument 'cores'"),
        (SLURM.replace('"', ""), "put it in quotes"),
    ]:
        with pytest.raises(BadInput, match=cause):
            read_cluster(write(tmp_path, {"bad.yaml": text}) / "bad.yaml", None)
