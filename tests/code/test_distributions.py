import pytest

from reposketch_shared.code.distributions import third_party_imports, third_party_modules


@pytest.mark.parametrize(
    ("files", "libraries"),
    [
        ({"examples/flask/demo.py": "from flask import Flask"}, {"flask"}),
        ({"shop/tools/money.py": "", "shop/cart.py": "from tools.money import cents"}, set()),
        ({"shop/tools/money.py": "", "shop/cart.py": "from tools import money"}, set()),
        ({"shop/tools/__init__.py": "", "shop/cart.py": "import tools"}, set()),
    ],
)
def test_a_folder_named_after_a_library_does_not_hide_it(files, libraries):
    assert third_party_modules(files) == libraries


def test_modules_that_left_the_standard_library_are_not_installed_by_their_names():
    assert third_party_imports({"shop.py": "import imghdr, imp, distutils.util"}) == {"standard-imghdr"}
