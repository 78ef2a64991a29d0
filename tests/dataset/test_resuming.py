from dataset.repositories import small
from reposketch_training.datasets import making


def test_a_resumed_run_reads_again_only_what_was_edited_or_left(dataset, tmp_path, monkeypatch):
    sources, seen, extract = [small(tmp_path / name) for name in "abc"], [], making.extract

    def interrupted_once(source, settings):
        seen.append(source.name)
        if len(seen) == 3:
            raise KeyboardInterrupt
        return extract(source, settings)

    monkeypatch.setattr(making, "extract", interrupted_once)
    assert dataset(*sources).status == 130
    file = next(sources[0].rglob("*.py"))
    file.write_text(file.read_text() + "\n\ndef added_later():\n    return 1\n")
    assert "added_later" in str(dataset(*sources).samples)
    assert seen == [*"abc", *"ac"]
