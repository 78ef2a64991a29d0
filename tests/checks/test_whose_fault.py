"""A right program must not fail an example, and a wrong one must not be excused."""

import subprocess
import sys

import pytest

from building import write
from reposketch.verify.export import examples_as_tests
from reposketch.verify.report import Trial
from reposketch_shared.readme.blocks import fenced
from reposketch_shared.requirements import read_requirements

PASSED, FAILED, NOT_RUN = "passed", "failed", "not run"
CODE_OF = "import secrets\ndef code():\n    return secrets.token_hex(8)"
STAMP = "import datetime\ndef stamp(day=None):\n    return f'{} {{datetime.date.today()}}'"
READS = "import os, sys\nif not os.path.exists(sys.argv[-1]):\n    sys.exit(f'No such file: {sys.argv[-1]}')"
PARSES = "import argparse\ndef main(words=None):\n    (p := argparse.ArgumentParser()).add_argument('item')\n"
PARSES += "    p.parse_args(words)"
FAILS = "def check():\n    raise ValueError('no tea\\nTry coffee.')"
NAMED = "class Tea(int):\n    def __repr__(self):\n        return \"Tea(name='green')\""
LOGS = "import logging\ndef sell():\n    logging.warning('sold tea')"
ORDERED = "from collections import OrderedDict\ndef get():\n    return OrderedDict(a=1, b=2)"


def session(*lines):
    return fenced("\n".join([">>> import shop", *lines]))


@pytest.mark.parametrize(
    ("readme", "code", "outcome"),
    [
        ("Codes are random.\n" + session(">>> shop.code()", "'ab12'"), CODE_OF, NOT_RUN),
        ("Codes are fixed.\n" + session(">>> shop.code()", "'ab12'"), CODE_OF, FAILED),
        ("Codes are random.\n" + session(">>> shop.code()[:0]", "'ab12'"), CODE_OF, FAILED),
        (
            "It shows today.\n" + session(">>> shop.stamp()", "'sold 2001-02-03'"),
            STAMP.format("sold"),
            NOT_RUN,
        ),
        (
            "It shows today.\n" + session(">>> shop.stamp()", "'sold 2001-02-03'"),
            STAMP.format("lost"),
            FAILED,
        ),
        (
            "Or today.\n" + session(">>> shop.stamp('2001-02-03')", "'a 2001-02-03'"),
            STAMP.format("a"),
            FAILED,
        ),
        ("Codes are random.\n" + session(">>> len(shop.code())", "4"), CODE_OF, FAILED),
        ("Codes are random.\n" + session(">>> print('Sold', shop.code() + 'x')", "Sold 1"), CODE_OF, FAILED),
        ("Codes are random.\n" + session(">>> print('Lost', shop.code())", "Sold ab12"), CODE_OF, FAILED),
        (
            fenced("$ python -m shop --from Europe/Paris"),
            "raise SystemExit('Europe/Paris not found')",
            FAILED,
        ),
        (fenced("$ python -m shop mkdir old/orders"), READS, FAILED),
        (session(">>> shop.show('tea')"), "def show(text):\n    return open(text)", FAILED),
        (
            session(">>> shop.greet()", "Hello"),
            "import sys\ndef greet():\n    sys.stderr.write('Hello')",
            FAILED,
        ),
        (
            "Optionally, `export SHOP_KEY=1`.\n" + session(">>> shop.key()"),
            "import os\ndef key():\n    return os.environ['SHOP_KEY']",
            FAILED,
        ),
        (
            fenced("$ export UNIT=kg\n$ unset UNIT\n$ python -m shop\nNone"),
            "import os\nprint(os.getenv('UNIT'))",
            PASSED,
        ),
        (
            session(">>> shop.A", "1", ">>> shop.name()", "'tea'"),
            "import gettext\ngettext.install('shop')\nA = 1\ndef name():\n    return _('tea')",
            PASSED,
        ),
        (fenced("$ python -m shop -i orders"), READS, NOT_RUN),
        (fenced("$ python -m shop old/orders"), READS, NOT_RUN),
        (fenced("$ python -m shop --add-items items.txt"), READS, NOT_RUN),
        (fenced("$ python -m shop add items.txt"), READS, FAILED),
        (fenced("$ python -m shop sell tea"), READS, FAILED),
        (session(">>> shop.main()"), PARSES + "\n    p.error('more')", NOT_RUN),
        (session(">>> shop.main(['tea', 'milk'])"), PARSES, FAILED),
        (fenced("import shop, sys\nif __name__ == '__main__':\n    sys.exit(shop.A)"), "A = 0", PASSED),
        (fenced("import shop, sys\nif __name__ == '__main__':\n    sys.exit(shop.A)"), "A = 1", FAILED),
        (session(">>> shop.check()", "ValueError: no tea"), FAILS, PASSED),
        (session(">>> shop.check()", "ValueError: no"), FAILS, FAILED),
        (session(">>> shop.get()", "OrderedDict([('a', 1), ('b', 2)])"), ORDERED, PASSED),
        (session(">>> shop.get()", "OrderedDict([('b', 2), ('a', 1)])"), ORDERED, FAILED),
        (session(">>> shop.Tea(1)", "Tea(name=u'green')"), NAMED, PASSED),
        (session(">>> shop.sell()", "WARNING:root:sold tea"), LOGS, PASSED),
        (session(">>> print(shop.sell())", "sold tea", "None"), LOGS, FAILED),
        (session(">>> shop.key()"), "import sys\ndef key():\n    return sys.stdin.fileno()", NOT_RUN),
        (session(">>> shop.A + int(input())"), "A = 1", NOT_RUN),
        (
            session(">>> from shop import shop", ">>> shop.cache_info().hits", "0"),
            "import functools\n@functools.cache\ndef shop():\n    return 1",
            PASSED,
        ),
        (
            session(">>> shop.login()", "True"),
            "import sys\ndef login():\n    sys.stderr.write('True')\n    return False",
            FAILED,
        ),
        (
            "Codes are random.\n"
            + session(">>> {'item': 'tea', 'id': shop.code()}", '{"item": "tea", "id": "a1"}'),
            CODE_OF,
            NOT_RUN,
        ),
        (
            "It is random.\n" + session(">>> shop.draw()", "[1, 2, 3]"),
            "import random\ndef draw():\n    return random.sample(range(4, 10**6), 3)",
            NOT_RUN,
        ),
        (
            "It is the current time.\n" + session(">>> shop.at()", "datetime.datetime(2001, 2, 3, 4, 5)"),
            "import datetime\nat = datetime.datetime.now",
            NOT_RUN,
        ),
        (
            "It shows today.\n" + session(">>> shop.stamp()", "'12 2001-02-03'"),
            STAMP.format("99"),
            FAILED,
        ),
        (session(">>> _ = len", ">>> shop.A", "1", ">>> _('ab')", "2"), "A = 1", PASSED),
        (session(">>> shop.A", "1", ">>> b = shop.A * 5", ">>> _ + shop.A", "2"), "A = 1", PASSED),
        (session(">>> shop.call(lambda: price())"), "def call(f):\n    return f()", NOT_RUN),
        (session(">>> shop.call(lambda: 1)"), "def call(f):\n    return price()", FAILED),
        (fenced("$ export UNIT=kg\n$ python -m shop\nkg"), "import os\nprint(os.getenv('UNIT'))", PASSED),
        (
            fenced("export SHOP_KEY=$(cat key)", "sh") + "\n" + session(">>> shop.key()"),
            "import os\ndef key():\n    return os.environ['SHOP_KEY']",
            NOT_RUN,
        ),
        (
            session(">>> from shop import shop", ">>> shop()", "1", ">>> shop.B", "2", ">>> shop()", "1"),
            "B = 2\ndef shop():\n    return 1",
            PASSED,
        ),
        (
            fenced(
                "import shop\nfrom concurrent.futures import ProcessPoolExecutor\n"
                "def own():\n    return shop.A\nassert ProcessPoolExecutor(1).submit(own).result() == 2"
            ),
            "A = 1",
            NOT_RUN,
        ),
    ],
)
def test_the_last_step(check, readme, code, outcome):
    runs = [run for run in check(readme, code, static=False).runs if run.trial is Trial.EXAMPLE]
    assert runs[-1].outcome == outcome, runs[-1].detail


def test_an_examples_own_class_and_a_log_work_in_the_exported_tests_too(check, tmp_path):
    readme = session(
        ">>> class Tea: price = 1",
        ">>> shop.copy(Tea()).price",
        "1",
        ">>> shop.sell()",
        "WARNING:root:sold tea",
    )
    files = {
        "shop.py": f"{LOGS}\nimport pickle\ndef copy(item):\n    return pickle.loads(pickle.dumps(item))"
    }
    assert {run.outcome for run in check(readme, files).runs} == {PASSED}
    exported = examples_as_tests(read_requirements(f"# shop\n\n{readme}").examples, files)
    folder = write(tmp_path / "shop", {**files, "tests/test_readme.py": exported})
    done = subprocess.run([sys.executable, "-m", "pytest", "-q"], cwd=folder, capture_output=True, text=True)
    assert "1 passed" in done.stdout


def test_an_example_that_has_waited_gets_little_time_until_its_code_changes(checker):
    code = (
        "import time, conf\ndef brew():\n    time.sleep(1)\n    print('a second on')\n    time.sleep(conf.S)"
    )
    checking = checker(session(">>> shop.brew()"))

    def last_step(seconds, other):
        files = {"shop.py": code, "conf.py": "from base import S", "base.py": f"S = {seconds}"}
        files["other.py"] = f"def unused():\n    return {other}"
        run = checking.check(files, static=False, imports=False).runs[-1]
        return run.outcome, run.got

    assert last_step(60, 1) == (NOT_RUN, "a second on")
    assert last_step(60, 2) == (NOT_RUN, "None")
    assert last_step(0, 2) == (PASSED, "a second on")
