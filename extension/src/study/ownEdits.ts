// The times when a change to a document is RepoSketch's, or that of a formatter which its saving has run.
const LONGEST_SAVE_MS = 10_000;

interface Document {
  readonly isDirty: boolean;
}

export class OwnEdits {
  private readonly until = new WeakMap<Document, number>();
  private readonly willBeSaved = new WeakMap<Document, boolean>();

  began(document: Document): void {
    this.willBeSaved.set(document, !document.isDirty);
    this.until.set(document, Number.POSITIVE_INFINITY);
  }

  ended(document: Document, time: number): void {
    this.until.set(document, this.willBeSaved.get(document) ? time + LONGEST_SAVE_MS : 0);
  }

  saved(document: Document): void {
    if (Number.isFinite(this.until.get(document))) this.until.delete(document);
  }

  cover(document: Document, time: number): boolean {
    return time < (this.until.get(document) ?? 0);
  }
}
