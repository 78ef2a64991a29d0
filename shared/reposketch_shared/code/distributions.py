"""Which third-party distributions a project's imports call for."""

import ast
import re
import sys
from collections.abc import Iterator, Mapping
from functools import lru_cache
from itertools import pairwise

from reposketch_shared.code.functions import CACHED_FILES, parse, parses
from reposketch_shared.code.modules import inner_statements, is_python

# Only where the names differ by more than case, or `_` for `-`.
DISTRIBUTIONS = {
    "Bio": "biopython",
    "Crypto": "pycryptodome",
    "MySQLdb": "mysqlclient",
    "OpenGL": "PyOpenGL",
    "OpenSSL": "pyOpenSSL",
    "PIL": "Pillow",
    "attr": "attrs",
    "bs4": "beautifulsoup4",
    "cv2": "opencv-python",
    "dateutil": "python-dateutil",
    "discord": "discord.py",
    "docx": "python-docx",
    "dotenv": "python-dotenv",
    "fitz": "PyMuPDF",
    "git": "GitPython",
    "github": "PyGithub",
    "jose": "python-jose",
    "jwt": "PyJWT",
    "magic": "python-magic",
    "markdown_it": "markdown-it-py",
    "mpl_toolkits": "matplotlib",
    "multipart": "python-multipart",
    "pkg_resources": "setuptools",
    "pptx": "python-pptx",
    "psycopg2": "psycopg2-binary",
    "rest_framework": "djangorestframework",
    "ruamel": "ruamel.yaml",
    "serial": "pyserial",
    "skimage": "scikit-image",
    "sklearn": "scikit-learn",
    "slugify": "python-slugify",
    "socketio": "python-socketio",
    "telegram": "python-telegram-bot",
    "usb": "pyusb",
    "websocket": "websocket-client",
    "win32api": "pywin32",
    "wx": "wxPython",
    "yaml": "PyYAML",
    "zmq": "pyzmq",
    # These have left the standard library, and on PyPI their own names are not theirs.
    "asynchat": "pyasynchat",
    "asyncore": "pyasyncore",
    "audioop": "audioop-lts",
    **{
        name: f"standard-{name}"
        for name in (
            *("aifc", "cgi", "cgitb", "chunk", "crypt", "imghdr", "mailcap", "nntplib"),
            *("pipes", "smtpd", "sndhdr", "sunau", "telnetlib", "uu", "xdrlib"),
        )
    },
}
REMOVED = {
    *("distutils", "imp", "lib2to3", "msilib", "nis", "ossaudiodev", "spwd"),
    *("sre_compile", "sre_constants", "sre_parse"),
} - sys.stdlib_module_names
"""These have left it too, and nothing stands in for them."""
ONLY_SOMETIMES = re.compile(r"TYPE_CHECKING|sys\.platform|os\.name|version_info|hexversion")


def distribution_of(module: str) -> str:
    top_level = module.partition(".")[0]
    return DISTRIBUTIONS.get(top_level, top_level.strip("_").replace("_", "-"))


def canonical(distribution: str) -> str:
    """The form in which two distribution names are compared."""
    return re.sub(r"[-_.]+", "-", distribution).lower()


def third_party_imports(files: Mapping[str, str]) -> set[str]:
    return {distribution_of(module) for module in third_party_modules(files)}


def third_party_modules(files: Mapping[str, str]) -> set[str]:
    """Top-level names, without imports that are optional, or only for some systems or for type checkers."""
    imported = {name for path, source in files.items() if is_python(path) for name in _required_by(source)}
    return imported - own_names(files) - sys.stdlib_module_names - REMOVED - {"__main__", "_typeshed"}


@lru_cache(maxsize=CACHED_FILES)
def _required_by(source: str) -> set[str]:
    modules = _required_imports(parse(source)) if parses(source) else ()
    return {module.partition(".")[0] for module in modules}


def own_names(files: Mapping[str, str]) -> set[str]:
    """At any depth: `import money` beside shop/money.py is a wrong path, not a package to install."""
    paths = (path for path in files if is_python(path) and not _wraps_its_namesake(path, files[path]))
    return {name for path in paths for name in _importable_parts(path, files)}


def _importable_parts(path: str, files: Mapping[str, str]) -> Iterator[str]:
    """Not a plain inner folder that no import goes through: examples/flask is named after a library."""
    parts = path.removesuffix(".py").split("/")
    for depth, (folder, child) in enumerate(pairwise(parts)):
        is_top = depth == 0 or parts[:depth] == ["src"]
        is_package = "/".join([*parts[: depth + 1], "__init__.py"]) in files
        through = rf"\b{re.escape(folder)}(\.| import .*\b){re.escape(child)}\b"
        uses = (re.search(through, text) for text in files.values() if folder in text)
        if is_top or is_package or any(uses):
            yield folder
    yield parts[-1]


def _wraps_its_namesake(path: str, source: str) -> bool:
    """As shop/celery.py does when it imports celery."""
    folder, _, name = path.removeprefix("src/").removesuffix(".py").rpartition("/")
    if not folder or name in folder.split("/") or name not in source:
        return False
    return re.search(rf"^(from|import) {re.escape(name)}\b", source, re.MULTILINE) is not None


def catches(statement: ast.Try, *errors: str) -> bool:
    """Whether a handler names one of `errors`."""
    types = [handler.type for handler in statement.handlers if handler.type]
    return any(
        isinstance(node, ast.Name) and node.id in errors for type_ in types for node in ast.walk(type_)
    )


def _required_imports(node: ast.AST) -> Iterator[str]:
    match node:
        case ast.Import(names):
            yield from (alias.name for alias in names)
        case ast.ImportFrom(str(module), level=0):
            yield module
        case ast.Try() if catches(node, "ImportError", "ModuleNotFoundError"):
            pass
        case ast.With([item]) if re.search(r"suppress\(.*(Import|ModuleNotFound)Error", ast.unparse(item)):
            pass
        case ast.If(test, orelse=otherwise) if ONLY_SOMETIMES.search(ast.unparse(test)):
            if "TYPE_CHECKING" in ast.unparse(test):
                yield from _required_imports(ast.Module(otherwise, []))
        case _:
            for child in inner_statements(node):
                yield from _required_imports(child)
