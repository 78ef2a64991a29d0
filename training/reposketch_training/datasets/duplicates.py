"""The one step that looks across repositories. Of two copies, the first is kept."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from reposketch_training.datasets.extraction import Extraction
from reposketch_training.datasets.fingerprints import share_known
from reposketch_training.datasets.samples import Dropped

COPIED_SHARE = 0.7
"""Of the functions of a file or a repository."""


def without_duplicates(extractions: Iterable[Extraction]) -> Iterator[Extraction]:
    seen: set[str] = set()
    for extraction in extractions:
        name, everything = extraction.name, frozenset().union(*extraction.prints.values())
        if not extraction.samples:
            yield extraction
        elif extraction.readme_print in seen or share_known(everything, seen) >= COPIED_SHARE:
            yield Extraction(name, [Dropped("repository", "duplicate", name)])
        else:
            seen.add(extraction.readme_print)
            copies = []
            for path, prints in extraction.prints.items():
                if share_known(prints, seen) >= COPIED_SHARE:
                    copies.append(path)
                seen |= prints
            yield replace(
                extraction,
                samples=[sample for sample in extraction.samples if sample.path not in copies],
                dropped=[*extraction.dropped, *(Dropped("file", "duplicate", name, path) for path in copies)],
            )
