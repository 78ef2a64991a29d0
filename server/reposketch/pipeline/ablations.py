"""Single changes to a profile, for experiments. The first eight are those of the CodeS paper's Table V."""

from collections.abc import Collection
from enum import StrEnum


class Ablation(StrEnum):
    WITH_CONTENTS = "with-contents"
    WITH_CHANGE_LOG = "with-change-log"
    WITH_DEPENDENCIES = "with-dependencies"
    WITH_FAQ = "with-faq"
    NO_IMPORTS = "no-imports"
    NO_TREE_FORMAT = "no-tree-format"
    NO_TODO = "no-todo"
    NO_RELEVANT_SKETCHES = "no-relevant-sketches"
    ORDERED = "ordered"
    UNORDERED = "unordered"
    NO_STEERING = "no-steering"
    NO_SCAFFOLD = "no-scaffold"
    REPAIR = "repair"
    NO_REPAIR = "no-repair"


README_PARTS = {
    Ablation.WITH_CONTENTS: "table of contents",
    Ablation.WITH_CHANGE_LOG: "change log",
    Ablation.WITH_DEPENDENCIES: "dependency list",
    Ablation.WITH_FAQ: "FAQ",
}
_OF_SKETCHES = (Ablation.NO_IMPORTS, Ablation.NO_TREE_FORMAT, Ablation.NO_TODO, Ablation.NO_RELEVANT_SKETCHES)
_OF_ALL = (Ablation.WITH_CONTENTS, Ablation.WITH_CHANGE_LOG)
_OF_OURS = (Ablation.UNORDERED, Ablation.NO_STEERING, Ablation.NO_SCAFFOLD, Ablation.NO_REPAIR)
BY_PROFILE = {
    "default": (*_OF_ALL, *_OF_SKETCHES, *_OF_OURS),
    "paper": (*README_PARTS, *_OF_SKETCHES, Ablation.ORDERED, Ablation.REPAIR),
    "vanilla": (*_OF_ALL, Ablation.REPAIR),
}
"""Any other would change nothing."""


def restored_parts(ablations: Collection[Ablation]) -> list[str]:
    return [part for ablation, part in README_PARTS.items() if ablation in ablations]
