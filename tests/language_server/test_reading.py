from lsprotocol import types
from markdown_it import MarkdownIt

from building import PRICES
from editing import editor_for, eventually
from reposketch.lsp.tracing import as_text

FILE = "shop/prices.py"


async def test_code_and_readme_lead_to_each_other(built):
    async with editor_for(built) as editor:
        client = editor.client
        for path in ("README.md", FILE):
            editor.open(path)
        editor.replace("README.md", "## Carts", "Zebras sleep outdoors.\n\n## Licence\n\nMIT\n\n## Carts")
        await editor.run("check")

        about = await editor.hover(FILE, "def with")
        assert "**Verified**" in about
        assert "Passes `with_tax(250)` → `300`" in about
        assert "adds `rate` percent" in about
        assert await editor.hover(FILE, "math.fl") == ""
        assert "`with_tax` in" in await editor.hover("README.md", "adds `rate`")
        assert "Unserved" in await editor.hover("README.md", "Zebras")
        assert "Left out" in await editor.hover("README.md", "MIT")

        (target,) = await client.text_document_definition_async(
            types.DefinitionParams(*editor.at("README.md", "`Cart.tot"))
        )
        assert (target.uri, target.range.start.line) == (editor.uri("shop/cart.py"), 10)


async def test_lenses_and_actions_follow_the_unsaved_text(built):
    async def titles():
        return [lens.command.title for lens in await editor.lenses(FILE)]

    async with editor_for(built) as editor:
        editor.open(FILE)
        await eventually(lambda: editor.view.files)
        assert await titles() == ["Verified", "Regenerate", "Instruct…"]

        editor.replace(FILE, "math.floor", "int")
        await eventually(lambda: editor.view.next)
        assert await titles() == ["Not checked, yours", "Check", "Regenerate", "Instruct…"]
        document, at = editor.at(FILE, "int(cents")
        params = types.CodeActionParams(document, types.Range(at, at), types.CodeActionContext([]))
        assert [action.title for action in await editor.client.text_document_code_action_async(params)] == [
            "RepoSketch: Check",
            "RepoSketch: Regenerate with_tax",
            "RepoSketch: Regenerate with_tax with Instruction…",
            "RepoSketch: Fix from a Symptom…",
        ]

        editor.replace(FILE, "return int(", "return int((")
        assert await titles() == []


async def test_a_changed_signature_marks_its_callers_and_bodies_fold_below_their_docstring(built):
    async with editor_for(built) as editor:
        for path in (FILE, "shop/cart.py"):
            editor.open(path)
        editor.replace(FILE, "= 20) -> int:", '= 25) -> int:\n    """Adds."""\n    # why')
        (problem,) = await eventually(lambda: editor.problems("shop/cart.py"))
        assert problem.message.startswith("Stale: `with_tax(")

        (fold,) = await editor.client.text_document_folding_range_async(
            types.FoldingRangeParams(editor.document(FILE))
        )
        assert (fold.start_line, fold.end_line) == (PRICES.count("\n") - 1, PRICES.count("\n") + 1)


async def test_only_the_files_that_changed_are_sent_again(built):
    async with editor_for(built) as editor:
        editor.open(FILE)
        before = await eventually(lambda: editor.view.files)
        editor.replace(FILE, "math.floor", "int")
        await eventually(lambda: editor.view.next)
        assert [file.path for file in editor.changes[-1].view.files] == [FILE]
        assert [file.path for file in editor.view.files] == [file.path for file in before]


async def test_a_project_that_cannot_be_read_says_why(built):
    (built / ".reposketch/lock.json").write_text("<<<<<<< ours\n")
    async with editor_for(built) as editor:
        (problem,) = await eventually(lambda: editor.problems("README.md"))
        assert "merge conflict" in problem.message


def test_a_readmes_text_stays_text_in_a_hover():
    html = MarkdownIt().render(as_text("![x](a.png) <b>**y**</b> ``[z](command:w)` `f(x)`\n# title"))
    assert not any(tag in html for tag in ("<img", "<b>", "<strong", "<a ", "<h1"))
