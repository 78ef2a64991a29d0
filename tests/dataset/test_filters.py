import json
import subprocess

import pytest

from building import reposketch, write
from dataset.repositories import function, small
from reposketch_shared.errors import BadInput
from reposketch_training.datasets import making
from reposketch_training.datasets.credentials import secret_line
from reposketch_training.datasets.licences import is_wanted, licence_of_files
from reposketch_training.datasets.sources import find_sources

# In pieces, so that scanners do not take this file for a leak.
KEY = "ghp_" + "a1B2c3D4e5F6" * 3


def test_a_repository_is_on_one_side_whatever_the_others_and_the_jobs(dataset, tmp_path):
    for name in "abcdefgh":
        small(tmp_path / "all" / name)
    made = dataset(tmp_path / "all", share=0.4)
    held_out = {sample["repository"] for sample in made.rows("validation.jsonl")}
    assert held_out and made.names and sorted([*made.names, *held_out]) == [*"abcdefgh"]

    prompt, reply = (message["content"] for message in made.samples[0]["messages"])
    assert made.rows("llama-factory/train.jsonl")[0] == {"instruction": prompt, "input": "", "output": reply}
    registry = json.loads((tmp_path / "out/llama-factory/dataset_info.json").read_text())
    assert registry["reposketch_train"] == {"file_name": "train.jsonl"}
    assert f"| unstated | {len(made.names)} | {len(held_out)} |" in (tmp_path / "out/README.md").read_text()

    sources = [tmp_path / "all" / name for name in "bcdefgh"]
    reposketch("dataset", "--jobs", "2", *sources, "--out", tmp_path / "out", "--validation-share", "0.4")
    assert made.rows("train.jsonl") == [sample for sample in made.samples if sample["repository"] != "a"]


def test_an_interrupted_run_resumes(dataset, tmp_path, monkeypatch):
    sources, seen, extract = [small(tmp_path / name) for name in "ab"], [], making.extract

    def interrupted_once(source, settings):
        seen.append(source.name)
        if len(seen) == 2:
            raise KeyboardInterrupt
        return extract(source, settings)

    monkeypatch.setattr(making, "extract", interrupted_once)
    stopped, resumed = dataset(*sources), dataset(*sources)
    assert (stopped.status, stopped.names, resumed.names, seen) == (130, set(), {"a", "b"}, ["a", "b", "b"])


def test_a_readme_in_rest_is_read_as_a_build_reads_it(dataset, tmp_path):
    readme = "shop\n====\n\nKeeps stock.\n\nUse\n---\n\n.. code-block:: python\n\n   import main\n"
    (small(tmp_path / "a", **{"README.rst": readme}) / "README.md").unlink()
    assert "```python\nimport main\n```" in dataset(tmp_path / "a").samples[0]["messages"][0]["content"]


def test_git_urls_and_distributions_are_read_and_a_failed_clone_is_counted(dataset, tmp_path, monkeypatch):
    origin = small(tmp_path / "origin", LICENSE="MIT License\n\nCopyright")
    for arguments in (
        ["init"],
        ["add", "."],
        ["-c", "user.name=t", "-c", "user.email=t@t", "commit", "-m", "x"],
    ):
        subprocess.run(["git", *arguments], cwd=origin, check=True, capture_output=True)
    metadata = (
        "Metadata-Version: 2.4\nName: tally\nLicense-Expression: Apache-2.0\n\n# tally\n\nCounts votes.\n"
    )
    installed = {
        "tally/__init__.py": f"raise SystemExit('It was imported.')\n{function('tally')}",
        "tally-1.dist-info/METADATA": metadata,
        "tally-1.dist-info/RECORD": "tally/__init__.py,,\ntally-1.dist-info/METADATA,,\n",
    }
    monkeypatch.syspath_prepend(write(tmp_path / "site", installed))

    made = dataset(origin.as_uri(), "dist:tally", (tmp_path / "gone.git").as_uri(), "--licence", "permissive")
    assert made.names == {"origin", "tally"}
    assert made.dropped == {("gone", "", "clone that failed")}
    assert "Counts votes." in made.samples[-1]["messages"][0]["content"]


def test_licence_stars_and_date_filter_and_no_repository_passes_for_want_of_a_figure(dataset, tmp_path):
    listed = {
        "kept": {"stars": 100, "created": "2023-07-31T23:00:00Z"},
        "undated": {"stars": 100},
        "uncounted": {"created": "2020-01-01"},
        "obscure": {"stars": 99},
        "recent": {"created": "2023-08-01"},
        "copyleft": {"license": "GPL-3.0-only", "stars": 100, "created": "2020-01-01"},
    }
    lines = (json.dumps({"source": small(tmp_path / name).name, **facts}) for name, facts in listed.items())
    (tmp_path / "list.jsonl").write_text("\n".join(lines), "utf-8-sig")
    made = dataset(tmp_path / "list.jsonl", "--min-stars", 100, "--created-before", "2023-08-01")
    assert made.names == {"kept"}
    assert {reason for _, _, reason in made.dropped} == {
        "no date in a list of sources",
        "no stars in a list of sources",
        "too few stars",
        "created too late",
        "licence that was not asked for",
    }
    assert dataset(tmp_path / "list.jsonl", "--licence", "GPL").names == {"copyleft"}


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "lists no source"),
        ('{"source": ".", "created": "01/02/2023"}', "line 1: created: 01/02/2023 is not"),
    ],
)
def test_a_list_that_is_empty_or_has_an_unclear_date_is_refused(tmp_path, text, cause):
    (tmp_path / "list.jsonl").write_text(text)
    with pytest.raises(BadInput, match=cause):
        find_sources([str(tmp_path / "list.jsonl")])


def test_secrets_copies_and_benchmarks_reach_no_sample(dataset, tmp_path):
    own = "\n".join(function(f"own{number}") for number in range(6))
    solution = function("asked").partition("\n")
    task = {"prompt": solution[0] + "\n", "canonical_solution": solution[2]}
    (tmp_path / "tasks.jsonl").write_text(json.dumps(task))
    small(tmp_path / "benchmark/measured")
    small(tmp_path / "all/a", keys_py=f"TOKEN = '{KEY}'\n", old_py="print 'hello'\n")
    small(
        tmp_path / "all/b",
        main_py=own,
        copied_py="# Moved here.\n" + function("a"),
        leaked_py=function("asked"),
    )
    small(tmp_path / "all/fork", main_py=own.replace("def own", "def renamed"))
    small(tmp_path / "all/later_version", main_py=function("measured") + function("added"))
    (tmp_path / "outside.py").write_text(function("outside"))
    (tmp_path / "all/a/link.py").symlink_to(tmp_path / "outside.py")

    made = dataset(
        tmp_path / "all", "--exclude", tmp_path / "benchmark", "--exclude", tmp_path / "tasks.jsonl"
    )
    assert made.dropped == {
        ("a", "keys.py", "secret"),
        ("a", "old.py", "not Python 3"),
        ("b", "copied.py", "duplicate"),
        ("b", "leaked.py", "in a benchmark"),
        ("fork", "", "duplicate"),
        ("later_version", "", "in a benchmark"),
    }
    assert {sample["path"] for sample in made.samples} == {"", "main.py"}
    written = "".join(file.read_text() for file in (tmp_path / "out").rglob("*.*"))
    assert not any(text in written for text in (KEY, "def asked", "def outside", str(tmp_path)))


def test_bad_input_is_named_and_loses_nothing(dataset, tmp_path):
    good = small(tmp_path / "good")
    earlier = dataset(good).samples
    (tmp_path / "list.jsonl").write_text('{"source": "good"}\n{"source": "good", "stars": "many"}')
    for arguments, cause in [
        ([good, tmp_path / "gone"], "gone is not a folder"),
        (["dist:no-such-thing"], "No distribution"),
        ([tmp_path / "list.jsonl"], "line 2: stars"),
        ([good, "--licence", "MTI"], "mti is not a licence"),
        ([good, "--tokenizer", good], "no tokenizer.json"),
        ([write(tmp_path / "bare", {"main.py": ""})], "No sample is left (no README: 1)"),
        ([good, "--out", good], "already holds a README.md"),
    ]:
        made = dataset(*arguments)
        assert (made.status, made.samples) == (2, earlier)
        assert cause in made.said


@pytest.mark.parametrize(
    ("text", "is_secret"),
    [
        ('SECRET_KEY = "k8#vq2m!x9zp' + '4w7rt5"', True),
        ('{"password": "Tr0ub4dor' + '&3horse"}', True),
        ("postgres://app:" + "s3cr3tPa55word@db/app", True),
        ("-----BEGIN RSA " + "PRIVATE KEY-----\n" + "MIIEow" * 8, True),
        ('if line == "-----BEGIN RSA ' + 'PRIVATE KEY-----":', False),
        ('api_key = "your-api-key-here-1"', False),
        ('token = os.environ["SERVICE_TOKEN_2"]', False),
        ('token = "access_token_name"', False),
        ("https://user:password@host", False),
    ],
)
def test_secrets_are_told_from_stand_ins(text, is_secret):
    assert secret_line(f"import os\n{text}") == (2 if is_secret else None)


@pytest.mark.parametrize(
    ("files", "licence", "is_permissive"),
    [
        ({"LICENSE": "Redistribution and use in source\nand binary forms, with"}, "BSD", True),
        ({"COPYING": "GNU GENERAL PUBLIC LICENSE ... the GNU Lesser General Public License"}, "GPL", False),
        ({"LICENSE.md": "All rights reserved."}, "other", False),
        ({"pyproject.toml": "[project]\nlicense = 'mit or gpl-2.0-only'"}, "MIT OR GPL-2.0-only", True),
        ({"pyproject.toml": "[project]\nlicense = 'MIT AND GPL-2.0-only'"}, "MIT AND GPL-2.0-only", False),
        ({"pyproject.toml": "not TOML"}, "unstated", False),
    ],
)
def test_licences_are_named(files, licence, is_permissive):
    assert licence_of_files(files) == licence
    assert is_wanted(licence, ["permissive"]) == is_permissive
