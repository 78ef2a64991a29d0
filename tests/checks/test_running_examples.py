"""The verdict on each README example, for right code and for wrong code."""

import pytest

from reposketch.verify.sandbox.choice import candidates, confines

CODE = """
    import sys
    from pathlib import Path

    def total(net):
        if net < 0:
            raise ValueError("negative")
        return net * 6 // 5

    def unused():
        return total(1)

    class Cart:
        def __init__(self):
            self.prices = []
        def add(self, net):
            self.prices.append(net)
        def due(self):
            return total(sum(self.prices))

    def main():
        match sys.argv[1:]:
            case ["sum"]:
                print(total(sum(map(int, sys.stdin))))
            case ["sum", name]:
                print(total(sum(map(int, Path(name).read_text().split()))))
            case ["save", name, net]:
                Path(name).write_text(f"{total(int(net))}\\n")
            case _:
                print("error: unknown command", file=sys.stderr)
                sys.exit(2)

    if __name__ == "__main__":
        main()
"""


def block(text, language="python"):
    return f"```{language}\n{text}\n```\n\n"


def console(text):
    return block(text, "console")


def outcomes(report, trial="example"):
    return [run.outcome for run in report.runs if run.trial == trial]


def verified(report):
    return {function.name for function in report.verified}


FORMS = {
    "session": block(">>> from shop import total\n>>> total(10)\n12"),
    "script": block("import shop\nprint(shop.total(10))  # 12"),
    "assert without imports": block("assert total(Decimal(10)) == 12"),
    "test function": block("def test_total():\n    assert total(10) == pytest.approx(12)"),
    "state across blocks": block("cart = Cart()\ncart.add(10)") + "Later:\n\n" + block("cart.due()  # 12"),
    "sentence": "`total(10)` gives `12`, and `total(-1)` raises `ValueError`.",
    "table": "| Call | Result |\n|-|-|\n| `total(10)` | `12` |",
    "input file": console("$ cat a.txt\n4\n6\n$ python -m shop sum a.txt\n12"),
    "installed command and a pipe": console("$ echo 10 | shop sum\n12"),
    "here-document": console("$ cat > a.txt <<EOF\n10\nEOF\n$ python shop.py sum < a.txt\n12"),
    "written file": console("$ shop save a.txt 10\n$ cat a.txt\n12"),
}


@pytest.mark.parametrize("readme", FORMS.values(), ids=FORMS)
def test_form_tells_right_code_from_wrong(check, readme):
    right, wrong = (
        check(readme, code, static=False, imports=False) for code in (CODE, CODE.replace("6 //", "7 //"))
    )
    assert set(outcomes(right)) == {"passed"}
    assert "total" in verified(right)
    assert outcomes(wrong).count("failed") == 1


@pytest.mark.parametrize(
    ("shown", "body", "detail"),
    [
        ("0.3", "return 0.1 + 0.2", ""),
        ('{"a": 1, "b": 2}', "return dict(b=2, a=1)", ""),
        ("12", "return 13", "expected 12, got 13"),
        ("12", "return '12'", "expected 12, got '12'"),
        ("True", "return 1", "expected True, got 1"),
        ("12", "print(12)", "expected it to return 12, but it prints that and returns None"),
        ("12", "return {}[net]", "expected 12, but it raises KeyError: 10"),
        ("12", "return input()", "expected 12, but it waits for input from the keyboard"),
        ("12", "__import__('os')._exit(0)", "expected 12, but it ended the Python process"),
        ("raises ValueError", "return 1", "expected it to raise ValueError, but got 1"),
    ],
)
def test_comparison(check, shown, body, detail):
    code = f"def total(net):\n    {body}\n"
    (run,) = check(block(f"total(10)  # {shown}"), code, static=False, imports=False).runs
    assert (run.outcome, run.detail) == ("failed" if detail else "passed", detail)


@pytest.mark.parametrize(
    ("old", "new", "outcome"),
    [("", "", "passed"), ("exit(2)", "exit(0)", "failed"), (", file=sys.stderr", "", "failed")],
)
def test_error_goes_where_the_readme_says(check, old, new, outcome):
    readme = console("$ shop fly\nerror: unknown command") + "Errors go to stderr, with exit status 2."
    assert outcomes(check(readme, CODE.replace(old, new))) == [outcome]


def test_documented_command_that_the_code_lacks_fails(check):
    assert outcomes(check(console("$ shop restock tea"), CODE)) == ["failed"]


def test_only_what_a_passing_example_executed_is_verified(check):
    readme = block("cart = Cart()\ncart.add(10)\ncart.due()  # 99") + "`unused()` is there too."
    assert verified(check(readme, CODE)) == {"Cart.__init__", "Cart.add"}


def test_literal_answer_passes_and_is_not_verified(check):
    report = check("`total(10)` gives `12`.", "def total(net):\n    return 12\n")
    assert (outcomes(report), verified(report)) == (["passed"], set())


def test_failure_names_the_functions_to_blame(check):
    run = check(FORMS["state across blocks"], CODE.replace("6 // 5", "6 // 0")).runs[-1]
    assert (run.error, run.error_at) == ("ZeroDivisionError", ("shop.py", 8))
    assert [function.name for function in run.executed] == ["Cart.due", "total"]
    assert [function.name for function in run.prepared_by] == ["Cart.__init__", "Cart.add"]


def test_placeholder_holds_up_only_the_steps_that_build_on_it(check):
    readme = block("cart = Cart()\ncart.add(10)\ncart.due()  # 12\ncart = Cart()\ncart.due()  # 0")
    code = CODE.replace("self.prices.append(net)", 'raise NotImplementedError("TODO")')
    assert outcomes(check(readme, code)) == ["passed", "pending", "pending", "passed", "passed"]


def test_endless_loop_fails_and_the_round_goes_on(check):
    code = "def total(net):\n    while net:\n        pass\n    return net\n"
    report = check("`total(1)` gives `1`, `total(2)` gives `2`, `total(0)` gives `0`.", code, static=False)
    assert outcomes(report) == ["failed", "failed", "passed"]


def test_a_step_that_waits_after_an_endless_loop_is_not_taken_for_one(check):
    code = "import time\ndef spin(n):\n    while n: pass\ndef rest(n):\n    time.sleep(n)\n    return 1\n"
    report = check("`spin(1)` gives `1`, and `rest(60)` gives `1`.", code, static=False)
    assert outcomes(report) == ["failed", "not run"]


def test_a_library_that_is_slow_to_import_is_no_endless_loop(check):
    code = """
        import pathlib, sys, tempfile

        def total(net):
            sys.path.append(folder := tempfile.mkdtemp())
            busy = "import time\\nend = time.process_time() + 1.7\\nwhile time.process_time() < end: pass"
            pathlib.Path(folder, "heavy.py").write_text(busy)
            __import__("heavy")
            return net
    """
    assert outcomes(check("`total(1)` gives `1`.", code, static=False)) == ["passed"]


BROKEN = {
    "undefined variable": (block("import shop\nshop.total(my_price) + 1"), "the example uses `my_price`"),
    "input not shown": (console("$ shop sum prices.txt\n12"), "the example reads prices.txt"),
    "gap": (block("import shop\nassert shop.total([...])"), "the example leaves `[...]`"),
    "library of the example": (block("import shop\nimport tea_rates"), "needs tea-rates"),
}


@pytest.mark.parametrize(("readme", "reason"), BROKEN.values(), ids=BROKEN)
def test_broken_example_is_not_blamed_on_the_code(check, readme, reason):
    run = check(readme, CODE, static=False).runs[-1]
    assert run.outcome == "not run"
    assert run.detail.startswith(reason)


def test_function_that_the_readme_describes_and_the_code_lacks_fails(check):
    assert outcomes(check("`refund(net)` undoes a sale.\n\n" + block("refund(10)  # 12"), CODE)) == ["failed"]


def test_reading_a_functions_annotations_does_not_count_as_running_it(check):
    code = """
        import inspect

        def unused(net: int) -> int:
            return 1 / 0

        def total(net):
            return net + len(inspect.signature(unused).parameters)
    """
    run = check("`total(1)` gives `2`.", code, static=False).runs[-1]
    assert (run.outcome, [function.name for function in run.executed]) == ("passed", ["total"])


POOL = """
    import multiprocessing
    import sys

    RATES = {}

    def total(net):
        return net * RATES["tax"]

    if __name__ == "__main__":
        if sys.argv[1:]:
            multiprocessing.set_start_method(sys.argv[1])
        RATES["tax"] = 2
        with multiprocessing.Pool(1) as pool:
            print(pool.apply(total, [5]))
"""


@pytest.mark.parametrize(("method", "outcome"), [("", "failed"), ("fork", "passed")])
def test_processes_start_as_they_do_outside_the_sandbox(check, sandbox, method, outcome):
    if sandbox.name != "bubblewrap":
        pytest.skip("the other sandboxes allow no pool")
    run = check(console(f"$ python shop.py {method}\n10"), POOL, static=False).runs[-1]
    assert (run.outcome, "KeyError" in run.detail) == (outcome, outcome == "failed")


PROCESS = """
    import multiprocessing

    RATES = {}

    def show():
        print(RATES.get("tax"))

    if __name__ == "__main__":
        RATES["tax"] = 2
        multiprocessing.Process(target=show).start()
        multiprocessing.active_children()[0].join()
"""


@pytest.mark.parametrize("sandbox", [s for s in candidates() if s.name == "landlock"], ids=lambda s: s.name)
@pytest.mark.parametrize(
    ("code", "shown", "outcome"),
    [(PROCESS, "None", "passed"), (PROCESS, "2", "failed"), (POOL, "10", "not run")],
)
def test_landlock_neither_hides_a_fault_with_processes_nor_invents_one(check, sandbox, code, shown, outcome):
    if not confines(sandbox):
        pytest.skip("this kernel has no Landlock")
    run = check(console(f"$ python shop.py\n{shown}"), code, static=False).runs[-1]
    assert run.outcome == outcome, run.detail
