"""Through the real language server, with the replay model."""

import asyncio
from contextlib import asynccontextmanager

import pytest
from lsprotocol import types
from pygls.exceptions import JsonRpcException

from building import SHOP, SHOP_README, reposketch, write
from editing import editor_for, eventually
from reposketch.tracker.export import summary
from reposketch.tracker.rules import Rules
from reposketch.tracker.tokens import TOKEN
from reposketch.tracker.trial import trials

STUDY = """name = "Pilot"
projects = ["Shop"]
conditions.tuned = {{ model = "replay:{reference}", sampling = {{ temperature = 0.2 }} }}
conditions.remote = {{ model = "tuned", endpoint = "http://127.0.0.1:1/v1" }}
conditions.control = {{ generation = false }}
"""
TRACEBACK = (
    "Traceback (most recent call last):\r\n  File 'a.py'\r\nModuleNotFoundError: No module named 'a'\r\n"
)
PRICES = "shop/prices.py"


@pytest.fixture
def folder(tmp_path, store):
    (tmp_path / "study.toml").write_text(
        STUDY.format(reference=write(tmp_path / "reference", SHOP).as_posix())
    )
    return write(tmp_path / "project", {"README.md": SHOP_README})


@asynccontextmanager
async def window(folder, *others, model="replay:absent", reopens=True):
    async with editor_for(folder, *others, model=model, runChecks=False) as editor:
        editor.states = []
        editor.answer("reposketch/study/state", editor.states.append)
        if reopens:
            await ask(editor, "reopen")
        yield editor


def ask(editor, name, **params):
    return editor.request(f"reposketch/study/{name}", params)


def start(editor, condition, **more):
    file = editor.root.parent / "study.toml"
    usual = {"root": str(editor.root), "participant": "<b>", "project": "Shop", "consents": True}
    return ask(editor, "start", studyFile=str(file), condition=condition, **usual | more)


def changed_on_disk(editor, path):
    change = types.FileEvent(editor.uri(path), types.FileChangeType.Changed)
    editor.client.workspace_did_change_watched_files(types.DidChangeWatchedFilesParams([change]))


def measured(store):
    [trial] = trials(map(store.log, store.recordings()), Rules())
    return trial


def tokens_in(folder):
    return sum(len(TOKEN.findall(file.read_text())) for file in (folder / "shop").glob("*.py"))


async def test_requests_and_authorship_through_the_layers(folder, store):
    async with window(folder) as editor:
        await start(editor, "tuned")
        await editor.run("tree")
        await editor.run("sketch")
        editor.open(PRICES)
        typing = [lambda: editor.replace(PRICES, "def with_tax", "# mine\ndef with_tax")]
        editor.before_edit = lambda: typing and typing.pop()()  # Our first edit is refused.
        await editor.run("build")
        editor.replace(PRICES, "/ 100", "/ 1000")
        for decision in ("reject", "accept"):
            proposal = (await editor.run("regenerate", path=PRICES, name="with_tax")).proposal
            await editor.run(decision, name=proposal)
        (folder / PRICES).write_text(editor.texts[PRICES])
        (folder / "shop/cart.py").rename(folder / "shop/basket.py")
        changed_on_disk(editor, "shop/basket.py")
        page = (await ask(editor, "dashboard"))["html"]
        assert "&lt;b&gt;" in page and "<h1>Recording</h1>" in page
        await ask(editor, "end", completed=True, survey=5)
    trial = measured(store)
    assert [(r.asked.layer, r.outcome, r.was_edited) for r in trial.requests] == [
        ("tree", "accepted", False),
        ("sketches", "accepted", True),
        ("bodies", "accepted", True),
        ("bodies", "rejected", False),
        ("bodies", "accepted", False),
    ]
    assert {(r.asked.model, r.asked.sampling.temperature) for r in trial.requests} == {("reference", 0.2)}
    assert trial.last.tokens.model_dump() == {"generated": tokens_in(folder) - 2, "written": 2, "earlier": 0}
    assert (trial.survey, trial.last.statistics.files) == (5, 3)
    assert not (folder / ".reposketch/recording").exists()


async def test_a_build_in_a_terminal_is_generated_and_stays_so_after_a_crash(folder, store):
    async with window(folder) as editor:
        await start(editor, "tuned")
        arguments = "build", folder, "--no-run", "--model", f"replay:{folder.parent / 'reference'}"
        await asyncio.to_thread(reposketch, *arguments)
        changed_on_disk(editor, "shop")
        await eventually(lambda: measured(store).last.tokens.total == tokens_in(folder))
        async with window(folder, reopens=False) as second:
            editor.client.capabilities = None  # So that the client does not try to shut it down.
            editor.client._server.kill()
            await editor.client._server.wait()
            await ask(second, "reopen")
            assert second.states[-1]["phase"] == "recording"
            await ask(second, "pause", isPaused=True)
    assert measured(store).generated_share == 1


async def test_decisions_reach_their_request_after_a_reload(folder, store):
    async with window(folder) as editor:
        await start(editor, "tuned")
        await editor.run("build")
        (folder / PRICES).write_text((folder / PRICES).read_text().replace("/ 100", "/ 1000"))
        proposal = (await editor.run("regenerate", path=PRICES, name="with_tax")).proposal
        await ask(editor, "pause", isPaused=True)
    async with window(folder) as editor:

        async def outcomes_after(action, **more):
            await editor.run(action, **more)
            await ask(editor, "export", code="<b>", folder=str(folder.parent / "out"))
            return [request.outcome for request in measured(store).requests]

        assert await outcomes_after("accept", name=proposal) == ["accepted", "accepted"]
        assert await outcomes_after("undo") == ["accepted", "rejected"]
        assert await outcomes_after("undo") == ["rejected", "rejected"]


async def test_another_folder_of_the_window_is_left_out_of_the_study(folder, store):
    private = write(folder.parent / "private", {"README.md": SHOP_README})
    async with window(folder, private, model=f"replay:{folder.parent / 'reference'}") as editor:
        await start(editor, "control")
        assert (await editor.run("tree", root=str(private))).ending == "done"
        await ask(editor, "end", completed=False)
        await start(editor, "tuned")
        await editor.run("tree")
        await editor.run("undo", root=str(private))
        await editor.run("tree", root=str(private))
        out = str(folder.parent / "out")
        assert (await ask(editor, "export", code="<b>", folder=out))["path"] == out
    events = store.log(store.recordings()[-1]).events
    assert [event.kind for event in events if hasattr(event, "request")] == ["asked", "answered"]
    async with window(folder, private, model="") as editor:
        assert "run Choose Model" in (await editor.run("tree", root=str(private))).message


async def test_a_control_group_is_tracked_and_gets_nothing_generated(folder, store):
    async with window(folder) as editor:
        assert not editor.states and not store.recordings()
        for condition, more, refusal in [
            ("control", {"consents": False}, "without your consent"),
            ("remote", {}, "not one that you confirmed"),
            ("absent", {}, "no project Shop with a condition absent"),
            ("control", {"participant": " "}, "participant: must have"),
        ]:
            with pytest.raises(JsonRpcException, match=refusal):
                await start(editor, condition, **more)
        await start(editor, "control")
        assert "Generation is switched off" in (await editor.run("build")).message
        await eventually(lambda: measured(store).seconds() > 0.5)
        outputs = [
            {"run": "1", "place": "terminal", "command": "python a.py", "text": TRACEBACK[:50]},
            {"run": "2", "place": "terminal", "command": "cat old.log", "text": TRACEBACK},
            {
                "run": "1",
                "place": "terminal",
                "command": "python a.py",
                "text": TRACEBACK[50:],
                "isOver": True,
            },
            {"run": "3", "place": "debug", "stoppedAt": "ModuleNotFoundError", "text": "No module named 'a'"},
            {"run": "3", "place": "debug", "isOver": True},
            {"run": "4", "place": "terminal", "command": "python -m debugpy a.py", "text": TRACEBACK},
            {"run": "5", "place": "task", "command": "reposketch check", "text": TRACEBACK},
        ]
        signals = [{"kind": "edit", "ageMs": age} for age in (400, 100)]
        editor.client.protocol.notify("reposketch/study/observed", {"signals": signals, "outputs": outputs})
        file = (await ask(editor, "export", code="<b>", folder=str(folder.parent / "out")))["path"]
        trial = measured(store)
        assert [event.source for event in trial.raised] == ["terminal", "debug", "check"]
        assert summary(trial)["writing_seconds"] == pytest.approx(0.3, abs=0.002)
        assert (trial.requests, trial.generated_share, file[-6:]) == ([], None, ".jsonl")

        store.delete("<b>")
        await eventually(lambda: editor.states[-1]["phase"] == "off")
        await eventually(lambda: any("has been deleted" in shown.message for shown in editor.client.messages))
