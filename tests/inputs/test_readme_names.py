"""Which names, files and packages a README requires, and which it only mentions."""

import pytest

from reposketch_shared.promises import declared_packages
from reposketch_shared.readme.blocks import fenced
from reposketch_shared.requirements import read_requirements


def code(*lines):
    return fenced("\n".join(lines), "python")


def facts(*parts):
    return read_requirements("\n\n".join(["# shop", *parts])).facts


IMPORTED = code("import shop")
CART = code("from shop import Cart", "cart = Cart()")
NAMES = {
    "mention": ([IMPORTED, "Dates look as with `isoformat()`."], ""),
    "mentions in a row": ([IMPORTED, "Threads may share `lost`, `copy()`, and `reset()`."], ""),
    "order to call": ([IMPORTED, "To start again, call `reset()`."], "shop:reset"),
    "mention beside its class": (
        [CART, "## `Cart`", "### Use", "Empty it with `clear()`."],
        "shop:Cart shop:Cart.clear",
    ),
    "callback": ([IMPORTED, "It gets a `done(price)` callback."], ""),
    "method of an argument": ([IMPORTED, "A file must have a `read(size)` method."], ""),
    "parameter": ([IMPORTED, "`keep(test)` keeps those where `test(price)` is true."], "shop:keep"),
    "method of an unknown class": (
        [code("import shop", "shop.till().sum_up()"), "`sum_up()` adds."],
        "shop:till",
    ),
    "method without a class": ([IMPORTED, "- `show(self)` shows it.\n- `__len__()` counts."], ""),
    "another's error": ([IMPORTED, "It skips the bank's `LimitError`."], ""),
    "table of errors": (
        [IMPORTED, "## Errors", "| Code | Class |\n|-|-|\n| 1 | `LimitError` |"],
        "shop:LimitError",
    ),
    "reader's subclass": (
        ["Take a class `Tea`:", code("import shop", "class Tea(shop.Item): pass")],
        "shop:Item",
    ),
    "decorator": ([code("import shop", "@shop.hook", "def sold(): print(1)")], "shop:hook"),
    "object": ([code("from shop import logger", "logger.info('a')")], ""),
    "object with settings": ([code("from shop import till", "till.rate = 1", "till.open()")], ""),
    "object named like its package": ([code("from shop import shop", "shop.open()")], ""),
    "module": ([code("from shop import till", "till.open()")], "shop.till:open"),
    "variable": ([code("from shop import rates", "rates['tea']")], ""),
    "parameter named like a module": (
        [code("from shop.rates import load", "def f(rates): return rates.get('a')")],
        "shop.rates:load",
    ),
    "what `with` gives": ([code("import shop", "with shop.Lock() as file: file.write('a')")], "shop:Lock"),
    "`with` that gives itself": (
        [code("import shop", "with shop.Lock() as lk: lk.renew()")],
        "shop:Lock shop:Lock.renew",
    ),
    "alias like the package": ([code("import shop.quick as shop", "shop.open()")], "shop:open"),
    "import in a sentence": ([IMPORTED, "Write `from shop.tax import add`."], "shop.tax:add"),
    "import above a listing": ([code("from shop.tax import add", "def add(net)")], "shop.tax:add"),
    "import from two levels": (
        [code("from shop.tills import Till"), code("from shop.tills.card import Till")],
        "shop.tills.card:Till",
    ),
    "module to the end of its section": (
        [
            IMPORTED,
            "## Tax",
            "In `shop.tax`:",
            "### A",
            "`add(net)` adds.",
            "## More",
            "`count(items)` counts.",
        ],
        "shop.tax:add shop:count",
    ),
    "listed class": (
        [
            CART,
            code(
                "class Cart:", "  def add(self, a)", "  class Meta:", "    def b(self)", "  def clear(self)"
            ),
        ],
        "shop:Cart shop:Cart.add shop:Cart.clear",
    ),
    "listed methods": (
        [CART, "## Cart", code("def add(self, a): ...", "@property", "def size(self): ...")],
        "shop:Cart shop:Cart.add",
    ),
    "labelled listing": (
        [IMPORTED, "**Function add**", code("def add(net): ...", "def mine(): ...")],
        "shop:add",
    ),
    "inner function": ([IMPORTED, code("def f():", "    def inner(a): ..."), "- `inner(a)` helps."], ""),
    "list of methods": (
        [
            code("from shop import Cart", "Cart().add(1)"),
            "## More methods",
            "`add(a)` adds.",
            "### Rare",
            "`drop(a)` drops.",
        ],
        "shop:Cart shop:Cart.add shop:Cart.drop",
    ),
    "one method in two classes": (
        [code("from shop import Bag, Cart"), "## Cart", "- `add(a)` adds.", "## Bag", "- `add(a)` adds."],
        "shop:Bag shop:Bag.add shop:Cart shop:Cart.add",
    ),
    "callback after a comma": ([CART, "It gets a `Cart`, a `done(price)` callback."], "shop:Cart"),
    "call with keywords": ([IMPORTED, "Prices are written with `dump(mode='json')`."], ""),
    "methods of nothing": ([IMPORTED, "`add()` and `drop()` are its methods."], ""),
    "code switched off": ([code("import shop", "# main()", "# Count the prices now", "shop.a")], ""),
    "constant": ([code("import shop", "shop.RATES.remove(1)")], ""),
    "registered function": ([code("from shop import f", "@f.register(int)", "def g(a): print(a)")], "shop:f"),
    "decorator without an import": ([code("@shop.watch(1)")], "shop:watch"),
    "import above a session": ([code("from shop.tax import add", ">>> add(1)")], "shop.tax:add"),
    "dated release": ([IMPORTED, "## 1.2 (2020-01-31)", "- `old(a)` is gone."], ""),
    "generated release notes": (
        [IMPORTED, "## Change History", "## New Contributors", "## v1.1", "- `old(a)` is new."],
        "",
    ),
}


@pytest.mark.parametrize(("parts", "names"), NAMES.values(), ids=NAMES)
def test_required_names(parts, names):
    assert sorted(f"{symbol.module}:{symbol.name}" for symbol in facts(*parts).symbols) == names.split()


@pytest.mark.parametrize(
    ("said", "paths"),
    [
        ("`shop.total` takes a rate, and so will `shop.refund`.", ""),
        ("The `shop.tax` module is small.", "shop/tax.py"),
        ("`shop.tax` holds the rates.", "shop/tax.py"),
        ("See `rates.py`, and `setup.py`.", ""),
        ("`rates.py` holds the rates.", "rates.py"),
        ("In `rates.py`, `load(path)` reads them.", "rates.py"),
        ("Import `from shop.tax import add`. In `tax.py`, `drop(net)` undoes it.", "shop/tax.py"),
        (fenced("streamlit run web.py"), "web.py"),
        (fenced("python -m bank.server"), ""),
        (fenced("shop/\n├── tax.py\n└── till.py"), "shop/tax.py shop/till.py"),
        (fenced("shop/\n├── README.md\n└── try.py"), "README.md try.py"),
        (fenced("/work\n└── try.py\n\n$ python try.py"), "try.py"),
        (fenced("my_plugin/\n└── rates.py"), ""),
        ("Create a file `main.py` with:\n" + code("import shop", "def f(): pass"), ""),
    ],
)
def test_required_files_beside_a_package(said, paths):
    assert set(facts(IMPORTED, said).paths) == {"shop/__init__.py", *paths.split()}


def test_a_listing_tells_classes_from_functions_and_gives_an_errors_base():
    listing = code("class till:", "    def open(self): ...", "class Shut(Refusal, ValueError): ...")
    symbols = facts(code("from shop import till, Shut, VAT, RATE", "VAT(RATE)"), listing).symbols
    assert [(s.name, s.base) for s in symbols if s.is_class] == [
        ("till", ""),
        ("Shut", "ValueError"),
        ("VAT", ""),
    ]


def test_a_call_with_keywords_states_no_default():
    [symbol] = facts(code("import shop", "shop.open()"), "At night `open(late=True)` is needed.").symbols
    assert symbol.parameters is None


@pytest.mark.parametrize(
    "parts",
    [
        ["# The best till", "Shop is a till.", fenced("pip install shop\nshop open", "sh")],
        ["# The best till", IMPORTED, fenced("shop open", "sh")],
        ["# README: Shop 2.1", fenced("pip install shop\nshop open", "sh")],
    ],
)
def test_the_command_under_a_title_that_does_not_name_it(parts):
    assert read_requirements("\n\n".join(parts)).facts.command_paths == {"shop/__main__.py"}


@pytest.mark.parametrize(
    ("parts", "needed"),
    [
        (["# shop", "`pip install poetry pyinstaller tabulate`"], ["tabulate"]),
        (["# shop", "`pip install python-shop your-package`"], []),
        (["# shop", "`pip install shop shop-python`"], ["shop-python"]),
        (["# A till", fenced("pip install tea_till\ngit clone host/tea-till")], []),
        (["# Flask till", "Flask is a framework: `pip install flask`."], ["flask"]),
    ],
)
def test_neither_tools_nor_the_project_itself_are_dependencies(parts, needed):
    assert declared_packages(read_requirements("\n\n".join(parts))) == needed


@pytest.mark.parametrize("heading", ["add(net[, rate])", "add(net, [rate])"])
def test_optional_parameters_in_brackets(heading):
    assert [s.parameters for s in facts(IMPORTED, f"## {heading}").symbols] == ["net, rate=None"]


def test_an_error_that_only_code_names_is_an_exception():
    assert [symbol.base for symbol in facts(code("from shop import PriceError")).symbols] == ["Exception"]


@pytest.mark.parametrize(
    ("parts", "package"),
    [
        (["# POS Python SDK", code("import pos"), "See `docs.py`."], "pos"),
        (["# Receipts for Tills", "`pip install tills-pdf`", code("import tills, tills_pdf")], "tills_pdf"),
    ],
)
def test_the_package_under_a_title_that_describes_it(parts, package):
    assert read_requirements("\n\n".join(parts)).facts.packages == (package,)


def test_a_script_that_is_also_called_by_its_name_is_installed():
    [command] = facts(fenced("python till.py a"), fenced("till a")).commands
    assert (command.path, command.script) == ("till.py", "till")


@pytest.mark.parametrize(("name", "is_laid_out"), [("till", True), ("logger", False)])
def test_an_imported_object_is_left_to_the_model_to_design(name, is_laid_out):
    example = code(f"from shop import {name}", f"{name}.open()")
    assert facts("`shop.total(net)` adds tax.", example).lays_out_project is is_laid_out


@pytest.mark.parametrize(
    "stated",
    [
        "`first[T](items: list[T], skip: int = 0) -> T` gives the first.",
        "## Function first\n\n" + code("def first[T: (int, str)](items: list[T], skip: int = 0) -> T: ..."),
    ],
)
def test_a_generic_function_is_read_without_its_type_parameters(stated):
    [symbol] = facts(IMPORTED, stated).symbols
    assert (symbol.name, symbol.parameters, symbol.returns) == ("first", "items, skip: int=0", "")
