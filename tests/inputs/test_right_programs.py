"""Steps and names that a right program would fail, each in a small README of our own."""

import pytest

from reposketch_shared.readme.blocks import fenced
from reposketch_shared.requirements import read_requirements

SCRIPT = "import shop\nif __name__ == '__main__':\n    shop.open({})"


def read(*parts):
    return read_requirements("\n\n".join(["# shop", "A shop.", *parts]))


def steps(*parts):
    return [(example.source, example.expected) for example in read(*parts).examples]


@pytest.mark.parametrize(
    ("command", "shown", "is_compared"),
    [
        ("shop add --help", "usage: shop add [-h]", False),
        ("shop du -h", "12K", True),
        ("shop log", "[2031-02-03 09:15:07.123456] sold tea", False),
        ("shop log --at '2031-02-03 09:15:07.123'", "2031-02-03 09:15:07.123 sold tea", True),
        ("shop next", "2031-02-03 09:15:00", True),
        ("shop where", "/usr/lib/python3/site-packages/shop/prices.csv", False),
    ],
)
def test_output_that_depends_on_the_machine_or_the_moment_is_not_compared(command, shown, is_compared):
    assert steps(fenced(f"$ {command}\n{shown}")) == [(command, shown if is_compared else None)]


def test_a_script_is_started_only_by_its_command_and_in_its_latest_version():
    first, second = SCRIPT.format(1), SCRIPT.format(2)
    run = fenced("$ python main.py")
    found = steps("Create a file `main.py`:", fenced(first), run, "Change it.", fenced(second), run)
    assert [text for source, text in found if source == "main.py"] == [f"{first}\n", f"{second}\n"]
    assert not any(source.startswith("if ") for source, _ in found)


@pytest.mark.parametrize("line", ["shop.total(sys.argv[1])", "print >>sys.stderr, shop.total(1)"])
def test_a_line_that_needs_arguments_or_python_2_is_left_out(line):
    assert steps(fenced(f"import shop\n{line}")) == [("import shop", None)]


def test_a_repr_after_print_is_the_value():
    code = "print(shop.price(2))  # Money(2)\nprint(shop.name())  # Tea"
    assert steps(fenced(code)) == [("shop.price(2)", "Money(2)"), ("print(shop.name())", "Tea")]


@pytest.mark.parametrize(
    ("lines", "is_required"),
    [
        ("cd shop/demos\npython till.py", False),
        ("watcher run -- python till.py", False),
        ("cd ~/code/shop\npython till.py", True),
        ("cd shop\npython till.py", True),
    ],
)
def test_a_script_elsewhere_is_not_the_projects(lines, is_required):
    assert ("till.py" in read(fenced(lines, "sh")).facts.paths) is is_required


def test_an_object_in_the_package_is_no_module():
    facts = read(fenced("import shop\nlen(shop.items)\nshop.items.get(1)\nshop.tax.add(1)")).facts
    assert facts.paths == ("shop/__init__.py", "shop/tax.py")
    assert facts.objects == ("shop.items",)


def test_a_django_app_is_a_package():
    facts = read(fenced("pip install shop"), fenced('INSTALLED_APPS = ["shop"]')).facts
    assert facts.paths == ("shop/__init__.py",)


def test_a_function_listed_as_inner_is_not_required():
    inner = fenced("# Nested function in total\ndef add_one(net): ...")
    outer = fenced("def add_tax(net): ...")
    facts = read("## add_one", inner, "- add_tax (from `prices`): Adds tax.", outer).facts
    assert [symbol.name for symbol in facts.symbols] == ["add_tax"]


def test_words_in_brackets_after_a_printed_number_are_optional():
    assert steps(fenced("print(shop.total(10))  # 12 (taxed)")) == [("print(shop.total(10))", "12...")]


def test_a_fragment_that_returns_is_left_out():
    code = "import shop\ntry:\n    return shop.total(1)\nexcept KeyError:\n    pass"
    assert steps(fenced(code)) == [("import shop", None)]


def test_a_tight_prompt_and_a_remark_before_a_command_are_no_output():
    found = steps(fenced("$ shop add 1\n1\n$shop add 2\n3\n# Or take away:\n$ shop take 1\n2"))
    assert found == [("shop add 1", "1"), ("shop add 2", "3"), ("shop take 1", "2")]


def test_a_script_that_a_library_feeds_is_its_readers():
    facts = read(fenced("import shop"), fenced("$ gunzip -c sales.gz | python report.py")).facts
    assert facts.paths == ("shop/__init__.py",)


def test_a_class_that_will_raise_is_no_exception():
    facts = read(fenced("from shop import Cart"), "`Cart` will raise `ValueError` when full.").facts
    assert [(symbol.name, symbol.base) for symbol in facts.symbols] == [("Cart", "")]


def test_a_builtin_applied_to_an_instance_is_no_method():
    facts = read(
        fenced("from shop import Cart"), "## Cart", "- `len(cart)` counts.\n- `sum(rate)` adds."
    ).facts
    assert [symbol.name for symbol in facts.symbols] == ["Cart", "Cart.sum"]


def test_what_is_only_called_on_an_object_is_no_function():
    code = "import shop\ntill = shop.till()\ntill.ring(1)\n'a b'.split()"
    facts = read(fenced(code), "`ring(net)` sells.", "`split(bill)` shares.").facts
    assert [symbol.name for symbol in facts.symbols] == ["till", "split"]


INSTALL = fenced("pip install 'shop[fast]'", "sh") + "\n\n" + fenced("import shop")


@pytest.mark.parametrize(
    ("parts", "commands"),
    [
        ([INSTALL, fenced("$ python demo.py")], set()),
        ([INSTALL, fenced("$ python -m docbuilder docs")], set()),
        ([INSTALL, fenced("$ python main.py")], {"main.py"}),
        ([INSTALL, fenced("shop/\n└── cart.py\ndemo.py"), fenced("$ python demo.py")], {"demo.py"}),
        ([fenced("$ python demo.py")], {"demo.py"}),
        (["`pip install python-shop`", fenced("$ python demo.py")], {"demo.py"}),
    ],
)
def test_a_script_beside_a_published_package_is_its_readers(parts, commands):
    assert read(*parts).facts.command_paths == commands


def test_a_script_is_saved_with_the_one_that_it_imports():
    found = steps(
        "To begin, create `stock.py` with:",
        fenced("import shop\nTEA = shop.item()"),
        "Create a file `till.py`:",
        fenced("import shop, stock\nfrom stock import TEA\nshop.sell(TEA)"),
        fenced("$ python till.py"),
    )
    assert [source for source, _ in found if source.endswith(".py")] == [
        "stock.py",
        "till.py",
        "python till.py",
    ]


@pytest.mark.parametrize(
    ("parts", "scripts"),
    [
        (["It provides the `till` command.", fenced("till open", "sh")], ["till"]),
        ([fenced("usage: till [-h] item"), fenced("$ till tea")], ["till"]),
        ([fenced("$ till add tea\nAdded.\n$ till list\ntea")], ["till"]),
        (["## Installation", fenced("pipx install till", "sh"), fenced("till open", "sh")], ["till"]),
        ([fenced("$ till add tea\nAdded.")], []),
        (["The `add` command sells.", fenced("add TEXT\nquit")], []),
        (["Use the `grep` command.", fenced("$ grep a b\na\n$ grep c d\nc")], []),
        ([fenced("$ python main.py\n$ till add tea\nAdded.\n$ till list\ntea")], [""]),
        ([fenced("Shop time: 4 s\nshop | 4 s")], []),
    ],
)
def test_a_command_that_is_unlike_the_title(parts, scripts):
    assert [command.script for command in read(*parts).facts.commands] == scripts


@pytest.mark.parametrize("line", ["$ shop sum [PATH]\n12", "$ shop -w, --write\nWrites it."])
def test_a_synopsis_is_not_run_even_with_its_output(line):
    assert steps(fenced(line)) == []


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("shop.at(1)  # returns tuple (1, 2)", "(1, 2)"),
        ("print(shop.ago(1))  # will print just now", "just now"),
        ("shop.key()  # => raises error if not set", "raises Exception"),
        (">>> help(shop.total)\nHelp on total:", None),
    ],
)
def test_results_in_words(line, expected):
    assert steps(fenced(line))[-1][1] == expected


def test_an_error_that_an_example_catches_and_prints_is_output():
    code = ">>> try: shop.sell()\n... except KeyError: print('KeyError: tea')\nKeyError: tea"
    assert steps(fenced(code))[-1][1] == "KeyError: tea"


@pytest.mark.parametrize(
    ("parts", "names"),
    [
        (["Take the class `Tea`.", fenced("from shop import sell\nclass Tea: pass\nsell(Tea())")], ["sell"]),
        (["Take the class `Tea`.", fenced(">>> from shop import sell\n>>> class Tea: pass")], ["sell"]),
        (["Take the class `Tea`.", fenced("import shop as s\nclass Tea(s.Item): pass")], ["Item"]),
        ([fenced("import shop\nshop.tax(1)\nshop.tax.rate()")], ["tax"]),
        ([fenced("from shop import Cart"), "## `Cart(rate=1)`", "### `add(item)`"], ["Cart", "Cart.add"]),
        ([f"## 1.{minor}.0\n\n- `shop.old(a)` is gone." for minor in range(5)], []),
        (
            ["## Revision history", "`shop.old(a)` reads it.", "### 1.0.0", "`shop.new(a)` too."],
            ["old", "new"],
        ),
    ],
)
def test_only_the_projects_names_are_required(parts, names):
    assert [symbol.name for symbol in read(*parts).facts.symbols] == names


def test_a_table_in_html_is_read_row_by_row():
    rows = "".join(f"<tr>\n<td><code>shop.half({2 * n})</code></td><td>{n}</td>\n</tr>\n" for n in range(900))
    found = steps(f"<table>\n<tr><th>Call</th><th>Result</th></tr>\n{rows}</table>")
    assert found == [(f"shop.half({2 * n})", str(n)) for n in range(900)]


def test_a_word_in_brackets_may_be_typed():
    assert steps(fenced("$ shop add [NEW]\nAdded [NEW]")) == [("shop add [NEW]", "Added [NEW]")]


def test_a_library_under_installation_is_not_the_project():
    usage = fenced("from forecast import week\nfrom tabulate import tabulate\ntabulate(week())")
    found = read_requirements(f"# Weather report\n\n## Installation\n\n`pip install tabulate`\n\n{usage}")
    assert found.facts.packages == ("forecast",)
