"""What counts as a name that the README promises and the code lacks."""

import pytest

from reposketch_shared.promises import broken_promises
from reposketch_shared.requirements import read_requirements

README = "# shop\n\n`shop.cart.Cart()` starts empty. `Cart.clear()` empties it.\n"


@pytest.mark.parametrize(
    ("code", "missing"),
    [
        ("class Cart: pass", ["Cart.clear"]),
        ("from abc import ABC\nclass Cart(ABC): pass", ["Cart.clear"]),
        ("class Cart:\n    def clear(self): pass", []),
        ("class Cart(list): pass", []),
        ("from collections import UserList\nclass Cart(UserList): pass", []),
        ("from shop._native import Cart", []),
    ],
)
def test_a_method_is_missing_only_if_it_can_come_from_nowhere(code, missing):
    found = broken_promises(read_requirements(README), {"shop/cart.py": code})
    assert [promise.name for promise in found] == missing


def test_a_framework_is_promised_also_among_quoted_names():
    requirements = read_requirements("# blog\n\nIt is implemented using `Python` and `Flask`.\n")
    assert [promise.name for promise in broken_promises(requirements, {"app.py": "x = 1\n"})] == ["flask"]
