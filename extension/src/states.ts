// How each state looks, in the side bar and in the graph alike.
import type { FileView, State } from "./protocol";

/** Worst first. The icons differ too, so that colour is never the only sign. */
export const LOOKS: Record<State, { icon: string; glyph: string; colour: string }> = {
  failing: { icon: "error", glyph: "✕", colour: "testing.iconFailed" },
  "to do": { icon: "circle-large-outline", glyph: "○", colour: "descriptionForeground" },
  stale: { icon: "history", glyph: "↻", colour: "editorWarning.foreground" },
  dropped: { icon: "circle-slash", glyph: "⊘", colour: "editorWarning.foreground" },
  "not checked": { icon: "question", glyph: "?", colour: "descriptionForeground" },
  "checked statically": { icon: "eye", glyph: "◐", colour: "editorInfo.foreground" },
  tested: { icon: "pass", glyph: "✓", colour: "testing.iconPassed" },
  verified: { icon: "pass-filled", glyph: "✓", colour: "testing.iconPassed" },
};

/** One for each function. */
export function statesIn(files: FileView[]): State[] {
  return files.flatMap((file) => file.functions.map(({ state }) => state));
}

/** Each once, and the worst first. */
export function statesOfFiles(files: { state: State }[]): State[] {
  return (Object.keys(LOOKS) as State[]).filter((state) => files.some((file) => file.state === state));
}

export function tally(states: State[]): string {
  const counts = Object.keys(LOOKS).map((state) => [states.filter((each) => each === state).length, state]);
  return counts
    .filter(([count]) => count)
    .map((pair) => pair.join(" "))
    .join(", ");
}
