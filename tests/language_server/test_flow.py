from lsprotocol import types

from building import CART, PRICES, SHOP, SHOP_README, read, write
from editing import editor_for, eventually
from reposketch_shared.tree import TREE_PATH

TODO = 'raise NotImplementedError("TODO")'


def states(editor):
    return {function.name: function.state for file in editor.view.files for function in file.functions}


async def titles(editor, path):
    return [lens.command.title for lens in await editor.lenses(path)]


async def test_the_flow_pauses_after_each_layer_and_names_the_next(folder, replay):
    async with editor_for(folder, model=replay) as editor:
        editor.open("README.md")
        await eventually(lambda: editor.view.readme)
        assert await titles(editor, "README.md") == ["Sketch Repository", "Build All"]

        outcome = await editor.run("tree")
        assert (outcome.show, outcome.next.title) == (TREE_PATH, "Sketch Files")
        assert [file.path for file in editor.view.files if "init" not in file.path] == [
            "shop/prices.py",
            "shop/cart.py",
        ]
        assert not (folder / "shop").exists()

        outcome = await editor.run("sketch", path="shop/prices.py")
        assert [file.path for file in editor.view.files if file.exists] == ["shop/prices.py"]
        outcome = await editor.run("sketch")
        assert outcome.next.title == "Fill Bodies"

        await editor.run("fill", path="shop/prices.py", name="with_tax")
        assert set(states(editor).values()) == {"verified", "to do"}
        assert read(folder)["shop/cart.py"].count(TODO) == 3

        outcome = await editor.run("build")
        assert (outcome.ending, outcome.next) == ("done", None)
        assert set(states(editor).values()) == {"verified"}
        assert [example.trial for example in editor.view.examples] == ["passed"] * 7
        assert "math.floor" in "".join(piece["text"] for piece in editor.heard["reposketch/writing"])
        assert editor.heard["reposketch/activity"][-1]["outputTokens"] > 0

        await editor.run("undo")
        assert read(folder)["shop/cart.py"].count(TODO) == 3


async def test_any_editor_gets_through_the_layers_with_standard_messages(folder, replay):
    async with editor_for(folder, is_extension=False, model=replay) as editor:
        editor.open("README.md")
        editor.buttons = {"Sketch Files", "Fill Bodies", "Accept"}
        while not await editor.lenses("README.md"):
            pass
        await editor.click("README.md", "Sketch Repository")

        assert read(folder)["shop/prices.py"] == PRICES
        assert editor.client.shown_documents[0].uri == editor.uri(TREE_PATH)
        assert all(
            isinstance(r[-1], types.WorkDoneProgressEnd) for r in editor.client.progress_reports.values()
        )
        assert len(editor.client.progress_reports) == 3
        assert not editor.views

        editor.open("shop/prices.py")
        editor.replace("shop/prices.py", "(100 + rate)", "(rate + 100)")
        assert not [title for title in await titles(editor, "shop/prices.py") if title.endswith("…")]
        await editor.click("shop/prices.py", "Regenerate")
        assert editor.texts["shop/prices.py"] == PRICES


async def test_a_failing_example_is_a_problem_until_it_is_repaired(sketched, tmp_path):
    reference = write(tmp_path / "reference", SHOP | {"shop/prices.py": PRICES.replace("math.floor", "str")})
    async with editor_for(sketched, model=f"replay:{reference}") as editor:
        editor.open("README.md")
        outcome = await editor.run("build")
        assert (outcome.ending, outcome.next.title) == ("wanting", "Repair")
        line = SHOP_README.splitlines().index(">>> with_tax(250)")
        problem = editor.problems("README.md")[0]
        assert (problem.range.start.line, "300" in problem.message) == (line, True)

        editor.replace("README.md", "# shop\n", "# shop\n\n\n")
        await eventually(lambda: editor.problems("README.md")[0].range.start.line == line + 2)

        good = write(tmp_path / "good", SHOP)
        editor.client.protocol.notify("reposketch/configure", {"model": f"replay:{good}"})
        assert (await editor.run("repair")).ending == "done"
        assert editor.problems("README.md") == []


async def test_a_regeneration_waits_as_a_proposal(built, tmp_path):
    changed = {
        "shop/prices.py": PRICES.replace("math.floor", "int"),
        "shop/cart.py": CART.replace("[]", "list()"),
    }
    other = write(tmp_path / "other", SHOP | changed)
    before = read(built)
    async with editor_for(built, model=f"replay:{other}") as editor:
        outcome = await editor.run("regenerate", path="shop/prices.py", name="with_tax", text="Use int")
        (change,) = editor.view.proposals[0].changes
        assert (change.old, "int(cents" in change.new) == (PRICES, True)
        await editor.run("reject", name=outcome.proposal)
        assert (editor.view.proposals, read(built)) == ([], before)

        outcome = await editor.run("regenerate", path="shop/prices.py", name="with_tax")
        await editor.run("regenerate", path="shop/cart.py", name="Cart.__init__")
        await editor.run("accept", name=outcome.proposal)
        assert (len(editor.view.proposals), read(built)["shop/cart.py"]) == (1, CART)
        assert "int(cents" in read(built)["shop/prices.py"]
        assert set(states(editor).values()) == {"verified"}


async def test_a_new_sketch_of_a_file_or_the_tree_is_a_proposal(sketched, tmp_path):
    more = {
        "shop/prices.py": f"{PRICES}\n\ndef half(cents):\n    return cents // 2\n",
        "shop/till.py": "x = 1\n",
    }
    before = read(sketched)
    async with editor_for(sketched, model=f"replay:{write(tmp_path / 'other', SHOP | more)}") as editor:
        proposals = [
            (await editor.run("resketch", path=path)).proposal for path in ("shop/prices.py", TREE_PATH)
        ]
        assert read(sketched) == before
        for kind in proposals:
            outcome = await editor.run("accept", name=kind)
        assert states(editor)["half"] == "to do"
        assert outcome.next.title == "Sketch Files"


async def test_each_folder_is_a_project_of_its_own(built, tmp_path, replay):
    second = write(tmp_path / "second", {"readme.md": SHOP_README})
    async with editor_for(second, built, model=replay) as editor:
        await eventually(lambda: len(editor.views) == 2)
        assert (editor.view.next.title, editor.views[str(built)].next) == ("Sketch Repository", None)
        outside = await editor.run("build", root=str(tmp_path))
        assert "is not a folder that is open" in outside.message

        removed = types.WorkspaceFoldersChangeEvent([], [types.WorkspaceFolder(built.as_uri(), "")])
        editor.client.workspace_did_change_workspace_folders(types.DidChangeWorkspaceFoldersParams(removed))
        await eventually(lambda: list(editor.views) == [str(second)])
        added = types.WorkspaceFoldersChangeEvent(removed.removed, [])
        editor.client.workspace_did_change_workspace_folders(types.DidChangeWorkspaceFoldersParams(added))
        await eventually(lambda: len(editor.views) == 2)


async def test_sketching_a_renamed_file_moves_it(built, replay):
    tree = built / TREE_PATH
    tree.write_text(tree.read_text("utf-8").replace("prices.py", "tax.py"), "utf-8")
    async with editor_for(built, model=replay) as editor:
        await editor.run("sketch", path="shop/tax.py")
        assert (read(built)["shop/tax.py"], "shop/prices.py" in read(built)) == (PRICES, False)


async def test_a_small_model_says_when_it_cannot_take_an_instruction(sketched):
    async with editor_for(sketched, model="smollm2-135m") as editor:
        outcome = await editor.run("resketch", path=TREE_PATH, text="Add a module for dates")
        assert (outcome.remedy, editor.view.proposals) == ("choose model", [])


async def test_a_symptom_leads_to_a_proposal_with_its_test(built, replay):
    write(built, {"shop/prices.py": PRICES.replace("(100 + rate)", "120")})
    async with editor_for(built, model=replay) as editor:
        outcome = await editor.run("fix", text="`with_tax(100, 10)` should give `110`")
        assert [change.path[:14] for change in editor.view.proposals[0].changes] == [
            "shop/prices.py",
            "tests/test_fix",
        ]
        await editor.run("accept", name=outcome.proposal)
        assert read(built)["shop/prices.py"] == PRICES
