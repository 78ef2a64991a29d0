"""The limits on input, which docs/limits.md states. Each is well above real use."""

README_CHARACTERS = 1_000_000
RST_CHARACTERS = 300_000
README_LINES = 50_000
README_BLOCKS = 10_000
PARAGRAPH_CHARACTERS = 10_000
"""Also of one line of a code block."""
CODE_BLOCK_LINES = 5_000
EXAMPLE_STEPS = 10_000
RST_FAULTS = 1_000
RST_WORD_CHARACTERS = 1_000
README_NAMES = 2_000
"""Functions, classes and methods."""
README_PROGRAMS = 200
MARKUP_DEPTH = 50
"""A list in a list takes two levels."""

TREE_FILES = 5_000
TREE_DEPTH = 30
TREE_LINES = 20_000
TREE_CHARACTERS = 5_000_000

REPLY_CHARACTERS = 1_000_000
PYTHON_DEPTH = 150
"""Of the syntax tree. Python reads deeper code than its own `ast.unparse` can write."""
