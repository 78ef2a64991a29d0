import asyncio

from hypothesis import given
from hypothesis import strategies as st
from lsprotocol import types

from building import read
from editing import edited, editor_for, position_of
from reposketch.lsp.buffer import Buffer
from reposketch.project.editor import EditorWorkspace, OpenBuffers
from reposketch_shared.tree import TREE_PATH

CART = "shop/cart.py"
texts = st.lists(st.sampled_from(["a", "é", "😋", "\n", "\r\n", "\f", "\u2028", " "]), max_size=12).map(
    "".join
)


@given(texts, texts)
def test_edits_lead_to_the_new_text(old, new):
    assert edited(old, list(Buffer("file:///a", old).edits_to(new))) == new


@given(texts, texts, texts, texts)
def test_a_buffer_follows_the_editor(before, removed, after, typed):
    text = before + removed + after
    buffer = Buffer("file:///a", text)
    span = types.Range(position_of(text, len(before)), position_of(text, len(before + removed)))
    buffer.apply_change(types.TextDocumentContentChangePartial(span, typed))
    assert buffer.source == before + typed + after


async def test_unsaved_text_is_the_truth_and_typing_during_an_edit_is_kept(sketched, replay):
    file = sketched / CART
    file.write_bytes(file.read_bytes().replace(b"\n", b"\r\n"))
    on_disk, typed = file.read_bytes(), ["# first 😋\r\n", "# second\r\n"]
    async with editor_for(sketched, model=replay) as editor:
        editor.open(CART)
        editor.replace(CART, "cents: int", "cents: int, label: str = '😋'")
        editor.before_edit = lambda: typed and editor.replace(CART, "class Cart", typed.pop(0) + "class Cart")

        assert (await editor.run("build")).ending == "done"

        text = editor.texts[CART]
        assert "# first 😋\r\n# second\r\nclass Cart" in text
        assert "label: str = '😋') -> None:\r\n        self.prices.append(cents)" in text
        assert file.read_bytes() == on_disk


async def test_a_file_with_unsaved_text_is_not_moved(built, replay):
    async with editor_for(built, model=replay) as editor:
        for path in (CART, TREE_PATH):
            editor.open(path)
        editor.replace(CART, "class Cart", "# mine\nclass Cart")
        editor.replace(TREE_PATH, "cart.py", "basket.py")
        outcome = await editor.run("build")
        assert "has unsaved changes" in outcome.message
        assert CART in read(built)


async def test_a_document_that_was_opened_just_before_a_write_is_waited_for(folder):
    buffers, file = OpenBuffers(), folder / "a.py"
    workspace = EditorWorkspace(folder, buffers, edit=None)
    await workspace.apply("a.py", "new = 1\n", None)
    buffers.update(file, "old = 1\n")
    asyncio.get_running_loop().call_soon(buffers.update, file, "new = 1\n")
    assert (await workspace.read("a.py")).text == "new = 1\n"
