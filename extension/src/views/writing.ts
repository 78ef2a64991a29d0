// The model's text as it is written: whole in a panel, and its latest line beside the placeholder.
// It enters the file only when it is complete, so the undo stack never holds half a function.
import { type ExtensionContext, ThemeColor, window } from "vscode";
import { command, uriOf } from "../editor";
import type { Place } from "../protocol";
import type { Server } from "../server";
import { showsWriting } from "../settings";

export function registerWriting(context: ExtensionContext, server: Server): void {
  const panel = window.createOutputChannel("RepoSketch: Writing", "python");
  const ghost = window.createTextEditorDecorationType({
    after: { color: new ThemeColor("editorGhostText.foreground"), fontStyle: "italic", margin: "0 0 0 2em" },
  });
  let reply = "";
  let isFirst = true;

  function showLatestLine({ root, path }: Place, line: number): void {
    const contentText = `✎ ${withoutFences(reply).trimEnd().split("\n").at(-1)?.trim().slice(-70) ?? ""}`;
    for (const editor of window.visibleTextEditors) {
      const { uri, lineCount } = editor.document;
      const isThere = line > 0 && line <= lineCount && uri.toString() === uriOf(root, path).toString();
      const range = isThere && editor.document.lineAt(line - 1).range;
      editor.setDecorations(ghost, range ? [{ range, renderOptions: { after: { contentText } } }] : []);
    }
  }

  server.on("reposketch/activity", ({ isBusy }) => {
    isFirst ||= !isBusy;
  });
  server.on("reposketch/writing", ({ place, heading, text, isOver }) => {
    if (heading) {
      if (isFirst) panel.clear();
      if (isFirst && showsWriting()) panel.show(true);
      panel.appendLine(`# ── ${heading} ──`);
      [reply, isFirst] = ["", false];
    }
    const shown = withoutFences(reply).length;
    reply += text;
    panel.append(withoutFences(reply).slice(shown) + (isOver ? "\n\n" : ""));
    showLatestLine(place, isOver ? 0 : place.line);
  });
  server.onPhase(() => showLatestLine({ root: "", path: "", name: "", line: 0 }, 0));
  command(context, "showWriting", () => panel.show(true));
  context.subscriptions.push(panel, ghost);
}

/** A line that starts with a backtick is held back until it is clear that it is no fence. */
function withoutFences(reply: string): string {
  return reply.replace(/(?<=^|\n)(```.*\n?|`{1,2}$)/g, "");
}
