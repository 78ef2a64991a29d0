"""What can be measured. Light to import, for the command's help."""

from enum import StrEnum


class Measure(StrEnum):
    WHOLE = "whole"
    """All three layers, from the README alone."""
    TREE = "tree"
    SKETCHES = "sketches"
    """Each file, given the reference's tree and its other sketches."""
    BODIES = "bodies"
    """Each function, given the reference's tree and sketches."""
