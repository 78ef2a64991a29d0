"""The exported pytest file, run as its user would run it."""

import subprocess
import sys

import pytest

from reposketch.verify.export import examples_as_tests
from reposketch_shared.readme.document import parse_readme
from reposketch_shared.readme.examples import find_examples

README = """
`total(-1)` raises `ValueError`.

```python
price = total(10)  # 12
```

```python
print(price + total(5))  # 18
total(my_price)  # 3
```

```console
$ cat a.txt
10
$ shop a.txt
12
```

```console
$ shop
error: no file
```

Errors go to standard error.
"""
CODE = """
import sys

def total(net):
    if net < 0:
        raise ValueError
    return net * 6 // 5

def main():
    if len(sys.argv) < 2:
        sys.exit("error: no file")
    print(total(int(open(sys.argv[1]).read())))

if __name__ == "__main__":
    main()
"""


@pytest.mark.parametrize(
    ("old", "new", "summary"),
    [
        ("", "", "5 passed"),
        ("6 //", "7 //", "3 failed, 2 passed"),
        ("ValueError", "KeyError", "1 failed, 4 passed"),
        (
            'sys.exit("error: no file")',
            'return print("error: no file", file=sys.stderr)',
            "1 failed, 4 passed",
        ),
    ],
)
def test_exported_file_tells_right_code_from_wrong(check, tmp_path, old, new, summary):
    examples = find_examples(parse_readme("# shop\n\nA shop.\n\n" + README), {"shop"})
    exported = examples_as_tests(examples, {"shop.py": CODE}, check(README, CODE, static=False).runs)
    (tmp_path / "tests").mkdir()
    (tmp_path / "tests/test_readme.py").write_text(exported, encoding="utf-8")
    (tmp_path / "shop.py").write_text(CODE.replace(old, new), encoding="utf-8")
    command = [sys.executable, "-m", "pytest", "-q", "--disable-plugin-autoload"]
    output = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True).stdout
    assert output.splitlines()[-1].startswith(summary), output
    assert "reposketch" not in exported


def test_no_examples_give_no_file():
    assert examples_as_tests([], {"shop.py": CODE}) == ""


def test_exported_file_can_compare_floats():
    readme = parse_readme("# shop\n\nA shop.\n\n`half(1)` gives `0.5`.")
    exported = examples_as_tests(find_examples(readme, {"shop"}), {"shop.py": "def half(x): return x / 2"})
    names = {"__file__": "test_readme.py"}
    exec(exported, names)
    assert names["same_result"]("0.50", "half(1)", "", "0.5", "0.5")
