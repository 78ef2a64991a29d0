import asyncio

import psutil
import pytest
from pygls.exceptions import JsonRpcException

from building import CART, PRICES, python, read, write
from editing import editor_for, eventually
from scripted_server import Answer, ScriptedServer, in_turn

STALL = Answer("```python\ndef with", fault="stall")
FILL = {"path": "shop/prices.py", "name": "with_tax"}


def engines(editor):
    return [process for process in editor.processes if "llama_child" in process.cmdline()[-1]]


async def test_a_wrong_key_has_its_remedy_and_the_right_one_is_written_nowhere(sketched):
    with ScriptedServer(lambda request: python(PRICES), key="sk-right") as server:
        meant_for_another = {"REPOSKETCH_API_KEY": "sk-right"}
        async with editor_for(sketched, endpoint=server.url, environment=meant_for_another) as editor:
            outcome = await editor.run("fill", **FILL)
            assert (outcome.remedy, outcome.message.endswith("refused the API key (HTTP 401).")) == (
                "set key",
                True,
            )

            editor.key = "sk-right"
            assert (await editor.run("fill", **FILL)).ending == "done"
    assert "sk-right" not in repr([read(sketched), editor.client.log_messages, editor.heard])


async def test_a_missing_model_has_its_remedy(folder):
    async with editor_for(folder, model="./nothing.gguf") as editor:
        outcome = await editor.run("tree")
        assert (outcome.remedy, "--" in outcome.message) == ("choose model", False)


async def test_the_engine_setting_reaches_the_worker(folder):
    missing = {"REPOSKETCH_VLLM_PYTHON": "no-such-python"}
    async with editor_for(folder, model="smollm2-135m", engine="vllm", environment=missing) as editor:
        assert "REPOSKETCH_VLLM_PYTHON names no program" in (await editor.run("tree")).message


async def test_cancel_hangs_up_and_the_next_work_goes_on(sketched):
    with ScriptedServer(in_turn(STALL, python(PRICES))) as server:
        async with editor_for(sketched, endpoint=server.url) as editor:
            filling = asyncio.create_task(editor.run("fill", **FILL))
            await eventually(
                lambda: any("def with" in piece["text"] for piece in editor.heard["reposketch/writing"])
            )
            assert "still working" in (await editor.run("check")).message

            editor.client.protocol.notify("reposketch/cancel", {})
            assert (await filling).ending == "cancelled"
            await eventually(server.hung_up.is_set)
            await editor.run("fill", **FILL)
            assert read(sketched)["shop/prices.py"] == PRICES


async def test_crashed_children_are_started_again(sketched):
    with ScriptedServer(in_turn(STALL, python(PRICES))) as server:
        async with editor_for(sketched, endpoint=server.url) as editor:
            filling = asyncio.create_task(editor.run("fill", **FILL))
            await eventually(server.stalling.is_set)
            for process in editor.processes:
                process.kill()

            assert (await filling).ending == "done"
            assert "is started again" in editor.client.messages[0].message
            assert "verified" in [file.state for file in editor.view.files]


async def test_a_real_engine_is_started_again_stopped_by_cancel_and_outlived_by_nothing(sketched):
    async with editor_for(sketched, model="smollm2-135m") as editor:
        building = asyncio.create_task(editor.run("build"))
        await eventually(lambda: editor.heard["reposketch/writing"])
        (first,) = engines(editor)
        first.kill()
        (second,) = await eventually(lambda: editor.client.messages and engines(editor))
        assert "The embedded engine has stopped, and is started again" in editor.client.messages[0].message

        editor.client.protocol.notify("reposketch/cancel", {})
        assert (await building).ending == "cancelled"
        await eventually(lambda: not second.is_running())
        left = editor.processes
    await eventually(lambda: all(not p.is_running() or p.status() == psutil.STATUS_ZOMBIE for p in left))


async def test_the_editors_model_is_asked_again_after_a_reply_that_was_cut_off(sketched):
    reply = in_turn("```python\n" + CART.replace("with_tax(sum(self.prices))\n", "with_tax"), python(CART))

    def chat(params):
        editor.client.protocol.notify("reposketch/chatText", {"id": params["id"], "text": reply(params)})
        return {"wasCutOff": False}

    async with editor_for(sketched, model="editor:vendor/id", runChecks=False) as editor:
        editor.answer("reposketch/describeModel", lambda params: {"name": "Theirs", "contextTokens": 8000})
        editor.answer("reposketch/chat", chat)
        await editor.run("fill", path="shop/cart.py")
        assert read(sketched)["shop/cart.py"] == CART
        assert editor.heard["reposketch/activity"][-1]["model"] == "Theirs"


async def test_nothing_is_installed_unasked_and_a_projects_files_are_not_imported(sketched, replay):
    readme = (sketched / "README.md").read_text() + "\n```console\n$ pip install flask\n```\n"
    write(sketched, {"README.md": readme, "filelock.py": "raise SystemExit\n"})
    async with editor_for(sketched, model=replay, environment={"PYTHONPATH": "."}) as editor:
        editor.buttons = {"No"}
        for _ in range(2):
            assert (await editor.run("check")).ending != "error"
        assert [question.message.split(".")[0] for question in editor.questions] == ["The README names flask"]


async def test_a_bad_option_is_named(folder):
    with pytest.raises(JsonRpcException, match=r"settings\.contextTokens"):
        async with editor_for(folder, contextTokens=-1):
            pass
