import assert from "node:assert/strict";
import { describe, it } from "node:test";
import { OwnEdits } from "../src/study/ownEdits";

describe("whose change it is, after an edit of ours", () => {
  it("a slow formatter's is ours, until the document is saved", () => {
    const [ours, document] = [new OwnEdits(), { isDirty: false }];
    ours.began(document);
    ours.saved(document); // An earlier save, which ends only now.
    assert.ok(ours.cover(document, 0));
    document.isDirty = true;
    ours.ended(document, 0);
    assert.ok(ours.cover(document, 3000));
    ours.saved(document);
    assert.ok(!ours.cover(document, 3001));
  });

  it("in a document that we do not save, the next is the person's", () => {
    const [ours, document] = [new OwnEdits(), { isDirty: true }];
    ours.began(document);
    ours.ended(document, 0);
    assert.ok(!ours.cover(document, 1));
  });
});
