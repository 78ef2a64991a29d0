import assert from "node:assert/strict";
import { it } from "node:test";
import type { Box } from "../src/views/graph";
import { around, fitsADrawing, levels, search, sides } from "../webview/graph/selection";

function boxes(imports: Record<string, string[]>): Box[] {
  const look = { exists: true, state: "verified", detail: "" } as const;
  return Object.entries(imports).map(([path, imports], number) => ({ ...look, path, imports, number }));
}

const pathsOf = (files: Box[]) => files.map(({ path }) => path);
const FILES = boxes({ "a.py": ["d.py"], "b.py": ["a.py"], "data.py": [], "d.py": ["a.py", "b.py"] });

it("puts a file below what it imports, even in a cycle", () => {
  assert.deepEqual(levels(FILES).map(pathsOf), [["a.py", "data.py"], ["b.py"], ["d.py"]]);
});

it("finds a whole path alone, and a part in any case", () => {
  assert.deepEqual([...search(FILES, "a.py")], ["a.py"]);
  assert.deepEqual([...search(FILES, "D")], ["data.py", "d.py"]);
});

it("narrows to a file's own imports and importers", () => {
  const near = around(FILES, new Set(["b.py"]));
  assert.deepEqual(
    near.map(({ path, imports }) => [path, ...imports]),
    [["a.py"], ["b.py", "a.py"], ["d.py", "b.py"]],
  );
  const groups = sides(near, near[1] ?? assert.fail()).map(([, files]) => pathsOf(files));
  assert.deepEqual(groups, [["a.py"], ["b.py"], ["d.py"]]);
});

it("draws no arrows for a few files that all import each other", () => {
  const paths = [..."abcdefghijkl"];
  assert.ok(fitsADrawing(FILES));
  assert.ok(!fitsADrawing(boxes(Object.fromEntries(paths.map((path) => [path, paths])))));
});
