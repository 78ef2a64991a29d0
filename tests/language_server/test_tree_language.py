import pytest
from lsprotocol import types

from editing import edited, editor_for, eventually
from reposketch_shared.tree import TREE_PATH
from reposketch_shared.tree_editing import faults, tidied


@pytest.mark.parametrize(
    ("text", "found"),
    [
        ("a.py\n../b.py\n", [(1, "bad path")]),
        ("a.py\nA.py\njson.py\n", [(1, "bad path"), (2, "bad path")]),
        ("a.py\na.py\n", [(1, "repeated path")]),
        ("a.py  # from b import c; a remark\n", [(0, "unknown import")]),
        ("a.py  # import b;\nb.py  # import a;\nc.py  # import a;\n", [(0, "cycle"), (1, "cycle")]),
        ("setup.py\na.py  # import unlisted;\n", []),
    ],
)
def test_faults(text, found):
    assert sorted((f.line, f.kind) for f in faults(text, "setup.py".__eq__, ["unlisted.py"])) == found


def test_plain_indentation_becomes_a_tree_with_every_comment():
    text = "# mine\nshop\n  z.py # import shop.a; why\n  # about a\n  a.py\nshop/web/b.py\n# end\n"
    tidy = (
        "# mine\n.\n└── shop\n# about a\n    ├── a.py\n    ├── z.py  # import shop.a; why\n"
        "    └── web\n        └── b.py\n# end\n"
    )
    assert (tidied(text), tidied(tidy)) == (tidy, tidy)


@pytest.mark.parametrize("text", ["", "a.py\nempty/\n", "a.py # one\na.py # two\n", "/etc/a\n"])
def test_formatting_loses_nothing(text):
    assert tidied(text) == text


async def test_the_sketch_is_a_language(built):
    async with editor_for(built) as editor:
        client, document = editor.client, editor.document(TREE_PATH)
        editor.open(TREE_PATH)
        await eventually(lambda: editor.view.files)
        scoped = {r.method: r.register_options.get("documentSelector") for r in editor.registrations}
        assert scoped[types.TEXT_DOCUMENT_FORMATTING] == [{"scheme": "file", "pattern": "**/repo.sketch"}]

        editor.replace(
            TREE_PATH, "prices.py\n", "prices.py\nshop/😋.py  # import shop.nothing; from shop.cart import \n"
        )
        (problem,) = await eventually(lambda: editor.problems(TREE_PATH))
        assert problem.range.end == editor.at(TREE_PATH, "shop.nothing")[1]

        async def completed(after):
            items = await client.text_document_completion_async(
                types.CompletionParams(*editor.at(TREE_PATH, after))
            )
            return [item.text_edit.new_text for item in items]

        assert await completed("shop.cart import ") == ["Cart;"]
        assert "from shop.prices import with_tax;" in await completed("nothing; fr")

        links = await client.text_document_document_link_async(types.DocumentLinkParams(document))
        assert editor.uri("shop/cart.py") in [link.target for link in links]
        options = types.FormattingOptions(4, insert_spaces=True)
        edits = await client.text_document_formatting_async(types.DocumentFormattingParams(document, options))
        assert "    └── 😋.py  # import shop.nothing;" in edited(editor.texts[TREE_PATH], edits)
