"""Imports, the project's own tests, and web pages."""

import pytest

TOTAL = "def total(net):\n    return net * 6 // 5\n"
TRIED = "try:\n    import tea_rates\nexcept ImportError:\n    "
WEB = """
    from flask import Flask

    def create_app():
        app = Flask(__name__)
        app.add_url_rule("/", view_func=home)
        app.add_url_rule("/cart", view_func=cart)
        return app

    def home():
        return '<a href="/cart">Cart</a> <a href="mailto:shop">Write to us</a>'

    def cart():
        return "empty"
"""


def verdicts(report, trial):
    return {run.name: (run.outcome, run.detail) for run in report.runs if run.trial == trial}


@pytest.mark.parametrize(
    ("code", "verdict"),
    [
        (TOTAL, ("passed", "")),
        ("RATE = 1 / 0", ("failed", "it raises ZeroDivisionError: division by zero")),
        ("import tea_rates", ("not run", "needs tea-rates")),
        (TRIED + "raise", ("not run", "needs tea-rates")),
        (TRIED + "raise ImportError('Install it')", ("not run", "needs tea-rates")),
        ("import sys\nif sys.version_info < (4,):\n    import tea_rates", ("not run", "needs tea-rates")),
        ("name = input()", ("passed", "it waits for input from the keyboard")),
        ("if __name__ == '__main__':\n    1 / 0", ("passed", "")),
    ],
)
def test_import(check, code, verdict):
    assert verdicts(check("", code, static=False), "import") == {"import shop": verdict}


def test_import_cycle_fails(check):
    files = {"shop/a.py": "from shop.b import B\nA = 1", "shop/b.py": "from shop.a import A\nB = 1"}
    assert [run.error for run in check("", files, static=False).runs] == ["ImportError"] * 2


def test_module_for_another_system_is_not_run(check):
    files = {f"shop/{system}.py": "assert False" for system in ("linux", "darwin", "windows")}
    assert sorted(run.outcome for run in check("", files, static=False).runs) == ["failed", *["not run"] * 2]


def test_missing_package_keeps_examples_from_running(check):
    report = check("`total(10)` gives `12`.", "import tea_rates\n" + TOTAL)
    assert {(run.outcome, run.detail) for run in report.runs} == {("not run", "needs tea-rates")}
    assert {run.obstacle for run in report.runs} == {"package"}
    assert (report.needs, report.verified) == (("tea-rates",), set())


@pytest.mark.parametrize("sandbox", [None])
def test_nothing_passes_without_a_sandbox(check):
    assert [run.outcome for run in check("`total(10)` gives `12`.", TOTAL).runs] == ["not run"] * 2


def test_own_tests_are_run_one_by_one(check):
    tests = """
        import pytest
        from shop import total
        def test_right():
            assert total(10) == 12
        def test_wrong():
            assert total(10) == 13
        @pytest.mark.skip
        def test_skipped():
            pass
    """
    files = {"shop.py": TOTAL, "tests/test_shop.py": tests, "tests/test_old.py": "from shop import gone"}
    found = verdicts(check("", files, static=False), "test")
    assert {name: outcome for name, (outcome, _) in found.items()} == {
        "tests/test_old.py": "failed",
        "tests/test_shop.py::test_right": "passed",
        "tests/test_shop.py::test_wrong": "failed",
    }
    assert verdicts(check("", files, static=False, tests=False), "test") == {}


def test_links_are_followed(check):
    assert verdicts(check("", WEB), "page") == {"GET /": ("passed", ""), "GET /cart": ("passed", "")}


@pytest.mark.parametrize(
    ("reply", "detail"),
    [("{}['tea']", "it raises KeyError: 'tea'"), ("'', 503", "expected a page, got HTTP status 503")],
)
def test_server_error_fails(check, reply, detail):
    report = check("", WEB.replace('"empty"', reply), static=False)
    assert verdicts(report, "page")["GET /cart"] == ("failed", detail)


def test_address_in_the_readme_must_exist(check):
    report = check("Open http://localhost:5000/till in a browser.", WEB, static=False)
    assert verdicts(report, "page")["GET /till"] == ("failed", "expected a page, got HTTP status 404")


def test_server_is_stopped_once_it_starts(check):
    code = WEB + "\n    if __name__ == '__main__':\n        create_app().run()\n"
    (run,) = [run for run in check("```sh\npython shop.py\n```", code, static=False).runs if run.example]
    assert (run.outcome, run.was_stopped, run.executed) == ("passed", True, ())
