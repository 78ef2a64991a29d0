// Which files the graph shows, and how they are grouped where arrows could not be followed.
import type { Box } from "../../src/views/graph";

const [MOST_FILES, MOST_ARROWS] = [40, 80];

export function fitsADrawing(files: Box[]): boolean {
  return files.length <= MOST_FILES && files.flatMap((file) => file.imports).length <= MOST_ARROWS;
}

/** A whole path means that file alone. */
export function search(files: Box[], text: string): Set<string> {
  const paths = text ? files.map(({ path }) => path) : [];
  const holdsText = (path: string) => path.toLowerCase().includes(text.toLowerCase());
  return new Set(paths.includes(text) ? [text] : paths.filter(holdsText));
}

/** These files and their direct neighbours, with only the imports that join them. */
export function around(files: Box[], found: Set<string>): Box[] {
  const narrowed = files.map((file) =>
    found.has(file.path) ? file : { ...file, imports: file.imports.filter((path) => found.has(path)) },
  );
  const imported = new Set(narrowed.flatMap((file) => file.imports));
  return narrowed.filter(({ path, imports }) => found.has(path) || imported.has(path) || imports.length);
}

/** A file is one level below the deepest that it imports. The order of writing has already cut the cycles. */
export function levels(files: Box[]): Box[][] {
  const depths = new Map<string, number>();
  const grouped: Box[][] = [];
  for (const file of files) {
    const depth = Math.max(-1, ...file.imports.map((path) => depths.get(path) ?? -1)) + 1;
    depths.set(file.path, depth);
    if (!grouped[depth]?.push(file)) grouped[depth] = [file];
  }
  return grouped;
}

/** For one file, by title. In a cycle, a neighbour stands on both sides. */
export function sides(files: Box[], file: Box): [string, Box[]][] {
  return [
    ["It imports", files.filter(({ path }) => file.imports.includes(path))],
    ["The file", [file]],
    ["It is imported by", files.filter(({ imports }) => imports.includes(file.path))],
  ];
}
