"""Reads a README's sentences in order, and gives each to the function or class that it describes."""

from reposketch_shared.readme.blocks import Block, Kind
from reposketch_shared.readme.document import Readme, is_minor
from reposketch_shared.readme.scope import Scope
from reposketch_shared.readme.sentences import Sentence, sentences, signature
from reposketch_shared.readme.symbols import Symbol


class SymbolReader:
    """Reads as a person does: a sentence is about the name last introduced."""

    def __init__(self, scope: Scope) -> None:
        self.unclaimed: list[Sentence] = []
        self._scope = scope
        self._previous: Symbol | None = None
        """The subject of the block before, which a block that names none goes on about."""
        self._subject: Symbol | None = None
        self._heading_subject: Symbol | None = None

    def read(self, readme: Readme) -> None:
        headings: list[str] = []
        for block in readme.blocks:
            self._enter(block)
            headings = block.text.split(" | ") if block.kind is Kind.TABLE_HEAD else headings
            for sentence in sentences(block, headings):
                self._read_sentence(sentence)
            if block.kind is Kind.HEADING:
                self._heading_subject = self._subject

    def _enter(self, block: Block) -> None:
        self._scope.enter(block)
        self._previous = self._subject or self._previous
        if block.kind is Kind.HEADING:
            self._heading_subject = self._previous = None
        # An answer in a FAQ may go on about the subject of the one before.
        if not (is_minor(block) and block.kind is Kind.PARAGRAPH):
            self._subject = self._heading_subject
        if block.kind is Kind.CODE or (self._scope.owner and block.kind is Kind.PARAGRAPH):
            self._previous = None

    def _read_sentence(self, sentence: Sentence) -> None:
        scope = self._scope
        modules = scope.modules_in(sentence)
        named = [
            (span, found)
            for span in dict.fromkeys(sentence.spans)
            if (found := scope.symbol_in(span, sentence, modules, has_subject=bool(self._subject)))
        ]
        if subject := self._subject_among(named, sentence):
            self._subject = subject
            scope.turn_to(subject, sentence)
        elif sentence.is_label and scope.owner and "".join(sentence.spans).isidentifier():
            scope.owner.attributes += sentence.spans
            scope.owner.sentences.append(sentence)
            self._subject = scope.owner
        if modules and not self._subject:
            self._previous = None
        about = self._subject or self._previous or (scope.owner if not modules else None)
        if not sentence.is_label:
            (about.sentences if about else self.unclaimed).append(sentence)

    def _subject_among(self, named: list[tuple[str, Symbol]], sentence: Sentence) -> Symbol | None:
        for span, symbol in named:
            is_first = sentence.opens_with(span)
            if not symbol.base and (
                is_first or (signature(span) and not (self._subject and symbol.sentences))
            ):
                return symbol
        introduced = (symbol for _, symbol in named if not symbol.base)
        is_detail = (
            self._previous and sentence.block.kind is Kind.ITEM and not any(signature(s) for s, _ in named)
        )
        return None if self._subject or is_detail else next(introduced, None)
