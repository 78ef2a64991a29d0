"""The samples, held against what a real build asks and makes of the replies."""

import ast
import json

import pytest

from building import reposketch, write
from dataset.repositories import STORE, function, small
from reposketch.engines.dialects import estimate_tokens
from reposketch_shared.code.formatting import formatted
from scripted_server import ScriptedServer


def reply_to(samples, task, path):
    [sample] = [each for each in samples if (each["task"], each["path"]) == (task, path)]
    return sample["messages"][-1]["content"]


@pytest.mark.parametrize("profile", ["default", "paper"])
def test_a_build_sends_the_training_prompts_and_the_replies_give_the_repository(dataset, tmp_path, profile):
    # The paper's method asks for one function at a time, and cannot tell two of one name and role apart.
    source = (
        STORE["store/latest.py"] if profile == "default" else STORE["store/latest.py"].partition("else:")[0]
    )
    files = STORE | {"store/latest.py": source}
    samples = dataset(write(tmp_path / "store", files), "--profile", profile).samples
    replies = {json.dumps(sample["messages"][:-1]): sample["messages"][-1]["content"] for sample in samples}

    project = write(tmp_path / "built", {"README.md": STORE["README.md"]})
    options = ["--no-run", "--profile", profile, "--context-tokens", "8192", "--concurrency", "1"]
    with ScriptedServer(lambda request: replies.get(json.dumps(request["messages"]), "No.")) as server:
        reposketch("build", project, "--endpoint", server.url, *options)

    assert [request["messages"] for request in server.requests] == [
        sample["messages"][:-1] for sample in samples
    ]
    for path in ("store/latest.py", "store/receipt.py"):
        assert ast.dump(ast.parse((project / path).read_text())) == ast.dump(
            ast.parse(formatted(files[path]))
        )


def test_replies_hold_what_was_asked_for_and_no_more(dataset, tmp_path):
    made = dataset(write(tmp_path / "store", STORE))
    assert reply_to(made.samples, "tree", "").splitlines()[2:-1] == [
        "└── store",
        "    ├── __init__.py",
        "    ├── latest.py",
        "    ├── receipt.html",
        "    └── receipt.py  # from store.latest import Stock;",
    ]
    sketch = reply_to(made.samples, "sketch", "store/latest.py")
    assert 'async def fetch(self, name):\n        raise NotImplementedError("TODO")' in sketch
    assert 'def __init__(self, password: str = "", *, limit=3):' in sketch
    assert "pass  # deliberately empty" in sketch
    assert "known" not in sketch

    bodies = reply_to(made.samples, "bodies", "store/latest.py")
    assert bodies.count("def __init__") == 3
    assert "    def size(self, value):\n        # The newest go first.\n" in bodies
    assert not any(word in bodies for word in ("import", "shrinks", "on_change", "deliver"))
    assert reply_to(made.samples, "resource", "store/receipt.html") == "```html\n<p>{} items</p>\n```"


def test_windows_files_give_the_same_samples(dataset, tmp_path):
    clean = dataset(write(tmp_path / "store", STORE)).samples
    for path, text in STORE.items():
        (tmp_path / "store" / path).write_text(text, "utf-8-sig", newline="\r\n")
    assert dataset(tmp_path / "store").samples == clean


def test_what_is_too_long_is_split_fitted_or_counted(dataset, tmp_path):
    words = [f"field{number}" for number in range(12)]
    endless = "def endless():\n" + "".join(f"    print('line number {n}')\n" for n in range(200))
    folder = small(tmp_path / "long", main_py="\n".join(map(function, words)), endless_py=endless)
    (folder / "README.md").write_text("# long\n\n" + "Finds things, in many ways.\n\n" * 200)
    made = dataset(folder, "--context-tokens", 1024)

    bodies = [sample for sample in made.samples if sample["task"] == "bodies"]
    assert len(bodies) > 1
    assert [name for sample in bodies for name in sample["names"]] == words
    assert made.dropped == {("long", "endless.py", "reply too long")}
    for sample in made.samples:
        assert sample["fitted"]
        assert sum(estimate_tokens(message["content"]) for message in sample["messages"]) < 1024
        assert sample["messages"][-1]["content"].endswith("\n```")
