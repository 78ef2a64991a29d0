"""A grammar followed from outside the server."""

import pytest

from reposketch.engines.guiding import END, Guide, Piece

TYPE = 'root ::= " " ("int" | "str") ", b:" " int"? "."'


async def guided(grammar, script, max_tokens=20, temperature=0.0, seed=None):
    """The script gives a model's pieces for each reply so far. The result ends in "$" if it is whole."""
    asked = []

    async def go_on(written, limit):
        asked.append(written)
        for piece in script[written][:limit]:
            yield Piece(piece) if isinstance(piece, str) else Piece(next(iter(piece)), piece)

    texts = [text async for text in Guide(grammar, temperature, seed).reply(go_on, max_tokens)]
    assert asked == list(script)[: len(asked)]
    return "".join(text or "$" for text in texts)


@pytest.mark.parametrize(
    ("script", "reply"),
    [
        ({"": [" int", ", b:", ".", " and more"]}, " int, b:.$"),
        ({"": [{" Any": -1, " int": -3, " str": -2}], " str": [", b:", "."]}, " str, b:.$"),
        ({"": [" int", {")": -1, "]": -2}], " int, b:": ["."]}, " int, b:.$"),
        ({"": [" int", END], " int, b:": ["."]}, " int, b:.$"),
        ({"": [" int", ", b:", END]}, " int, b:"),
        ({"": [" int"]}, " int"),
    ],
    ids=["it fits", "a rival fits", "text is forced", "it ends early", "nothing is known", "it is cut off"],
)
async def test_a_reply_keeps_to_the_grammar_or_is_not_whole(script, reply):
    assert await guided(TYPE, script) == reply


async def test_a_special_token_ends_the_reply_and_is_never_text():
    rivals = {"#": -1, "\N{REPLACEMENT CHARACTER}": -2, "<|im_end|>": -3, "b": -4}
    assert await guided("root ::= [^#]+", {"": ["a", rivals]}) == "a$"
    assert await guided('root ::= [^#]+ "#"', {"": [rivals], "b": ["#"]}) == "b#$"


async def test_replaced_tokens_count_toward_the_limit():
    script = {"a" * count: [{"b": -1, "a": -2}] for count in range(9)}
    assert await guided('root ::= "a"+', script, max_tokens=3) == "aaa"


async def test_a_sampled_reply_draws_among_the_rivals_that_fit():
    script = {"": [{"x": -1, "a": -2, "b": -2.5, "c": -40}]}
    replies = [await guided("root ::= [abc]", script, temperature=0.8, seed=seed) for seed in [*range(20), 0]]
    assert set(replies) == {"a$", "b$"} and replies[0] == replies[-1]
