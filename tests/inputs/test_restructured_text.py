"""README.rst"""

import tomllib

import pytest

from building import SHOP, SeededModel, write
from reposketch_shared.readme.document import LeftOut, parse_readme, render
from reposketch_shared.requirements import read_requirements

README = """\
====
shop
====

|badge|

.. |badge| image:: badge.svg
.. |name| replace:: The shop
.. contents::

|name| adds up a cart.

Prices
======

``shop.prices.with_tax(cents, rate=20)`` adds `rate` percent
to a price. See :class:`~shop.cart.Cart`.

>>> from shop.prices import with_tax
>>> with_tax(250)
300

.. code-block:: python
   :caption: More
   :linenos:

   with_tax(100)  # 120

Or::

    with_tax(0)  # 0

================  ======
Call              Result
================  ======
``with_tax(10)``  12
================  ======

.. note::

   * ``with_tax(50)`` gives ``60``.

Licence
=======

MIT
"""


def kept(text):
    return render(parse_readme(f"A shop.\n\n{text}", "README.RST").blocks[1:])


@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
def test_each_example_has_its_line(ending):
    found = read_requirements(README.replace("\n", ending), "README.rst")
    assert [(example.line, example.source, example.expected) for example in found.examples] == [
        (19, "from shop.prices import with_tax", None),
        (20, "with_tax(250)", "300"),
        (27, "with_tax(100)", "120"),
        (31, "with_tax(0)", "0"),
        (36, "with_tax(10)", "12"),
        (41, "with_tax(50)", "60"),
    ]
    assert [(block.line, block.text) for block in found.readme.blocks[:4]] == [
        (2, "shop"),
        (11, "The shop adds up a cart."),
        (13, "Prices"),
        (16, "`shop.prices.with_tax(cents, rate=20)` adds `rate` percent to a price. See `shop.cart.Cart`."),
    ]
    assert found.readme.left_out == (
        LeftOut("badges and images", 5),
        LeftOut("table of contents", 9),
        LeftOut("licence", 43),
    )


@pytest.mark.parametrize(
    ("written", "read"),
    [
        (".. function:: total(net)\n\n   Adds tax.", "`total(net)`\n\nAdds tax."),
        (":net: The price.", "- net: The price."),
        ("--net N  The price.", "- `--net N`: The price."),
        ("net\n   The price.", "- net: The price."),
        (".. seealso:: No tax on tea.", "```rst\n.. seealso:: No tax on tea.\n```"),
        ("It is 2 *x or ``a.", "It is 2 *x or ``a."),
        (".. A remark to myself.", ""),
        (".. |a| replace:: |a| |a|\n\nx |a|", "x a a"),
    ],
)
def test_no_text_is_lost(written, read):
    assert kept(written) == read


@pytest.mark.parametrize(
    "directive", [".. include:: {}", ".. raw:: html\n   :file: {}", ".. csv-table::\n   :file: {}"]
)
def test_no_other_file_is_read(tmp_path, monkeypatch, directive):
    write(tmp_path, {"private.txt": "hunter2", "docutils.conf": "[general]\nfile_insertion_enabled: yes\n"})
    monkeypatch.chdir(tmp_path)
    assert "hunter2" not in kept(directive.format(tmp_path / "private.txt"))


def test_an_include_is_reported():
    left_out = parse_readme("A shop.\n\n.. include:: rules.rst\n", "README.rst").left_out
    assert left_out == (LeftOut("include and raw directives", 3),)


async def test_it_builds(build, folder):
    (folder / "README.md").unlink()
    write(folder, {"README.rst": README})
    built = await build(SeededModel(SHOP))
    assert (built.result.exit_status, built.result.examples_passed) == (0, 6)
    readme = tomllib.loads(built.files["pyproject.toml"])["project"]["readme"]
    assert readme == {"file": "README.rst", "content-type": "text/x-rst"}
