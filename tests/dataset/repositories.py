from building import write

README = "# store\n\nKeeps a shop's stock, and prints a receipt.\n\n## FAQ\n\nPrices are in cents.\n"
STORE = {
    "README.md": README,
    "store/__init__.py": "",
    "store/latest.py": '''\
import abc, sys

class Stock :
    """What is on the shelves."""
    def __init__(self, password:str='', *, limit = 3):
        self.items = {}  # by name

    @property
    def size(self): return len(self.items)

    @size.setter
    def size(self, value):
        """Only ever shrinks."""

        # The newest go first.
        while len(self.items) > value: self.items.popitem()

    class Shelf:
        def __init__(self):
            self.height = 2

    def on_change(self): pass

    async def fetch(self, name):
        def known(key):
            return key in self.items
        return await self.items[name] if known(name) else None

class Supplier(abc.ABC):
    def __init__(self):
        self.name = "nobody"

    @abc.abstractmethod
    def deliver(self): ...

if sys.platform == "win32":
    def banner():
        return """Welcome
        to the shop"""
else:
    def banner():
        return "```"
''',
    "store/receipt.py": """\
from pathlib import Path
from .latest import Stock

def render(stock: Stock):
    return Path("store/receipt.html").read_text().format(stock.size)
""",
    "store/receipt.html": "<p>{} items</p>\n",
    "store/unused.html": "<p>Nothing reads this.</p>\n",
    "tests/test_store.py": "def test_it():\n    assert True\n",
    "setup.py": "raise SystemExit('A repository was run.')\n",
}


def function(word):
    """Long enough to be recognised again."""
    return (
        f"def {word}(rows):\n"
        f"    found = [row for row in rows if row.get('{word}') and not row.get('hidden')]\n"
        f"    return sorted(found, key=lambda row: (row['{word}'], row['name']))\n"
    )


def small(folder, **others):
    files = {"README.md": f"# {folder.name}\n\nFinds {folder.name}.\n", "main.py": function(folder.name)}
    write(folder, files | {name.replace("_py", ".py"): text for name, text in others.items()})
    return folder
