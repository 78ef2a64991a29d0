// Marks in the README's margin: what is served by code, what is not, and what the model never reads.
import { type ExtensionContext, OverviewRulerLane, Range, ThemeColor, window } from "vscode";
import { uriOf } from "../editor";
import type { Projects } from "../projects";
import type { Mark, PassageView } from "../protocol";

export function registerMarks(context: ExtensionContext, projects: Projects): void {
  const icon = (name: string) => ({ gutterIconPath: context.asAbsolutePath(`media/${name}.svg`) });
  const unserved = {
    overviewRulerColor: new ThemeColor("editorWarning.foreground"),
    overviewRulerLane: OverviewRulerLane.Left,
  };
  const decorations = new Map(
    Object.entries({
      served: icon("served"),
      unserved: { ...icon("unserved"), ...unserved },
      "left out": { ...icon("left-out"), opacity: "0.55", isWholeLine: true },
    }).map(([mark, look]) => [mark as Mark, window.createTextEditorDecorationType(look)]),
  );

  function update(): void {
    for (const editor of window.visibleTextEditors) {
      const { uri, lineCount } = editor.document;
      const view = projects.of(uri);
      const isReadme = view && uriOf(view.root, view.readme).toString() === uri.toString();
      const passages = isReadme && view.files.some((file) => file.functions.length) ? view.passages : [];
      // A part that is left out runs up to the next passage.
      const rangeOf = ({ line, mark }: PassageView, index: number) =>
        new Range(
          line - 1,
          0,
          mark === "left out" ? (passages[index + 1]?.line ?? lineCount + 1) - 2 : line - 1,
          0,
        );
      for (const [mark, decoration] of decorations) {
        const ranges = passages.flatMap((passage, index) =>
          passage.mark === mark ? [rangeOf(passage, index)] : [],
        );
        editor.setDecorations(decoration, ranges);
      }
    }
  }

  context.subscriptions.push(
    ...decorations.values(),
    projects.onChange(update),
    window.onDidChangeVisibleTextEditors(update),
  );
}
