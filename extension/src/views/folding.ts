// "Fold to Sketch" hides the bodies, and leaves signatures and docstrings in view.
import { commands, type ExtensionContext, Selection, window } from "vscode";
import { type FoldingRange, FoldingRangeRequest } from "vscode-languageclient/node";
import { command } from "../editor";
import type { Server } from "../server";

export function registerFolding(context: ExtensionContext, server: Server): void {
  command(context, "foldToSketch", async () => {
    const editor = window.activeTextEditor;
    if (!editor || !(await server.start({ asks: true }))) return;
    const textDocument = { uri: editor.document.uri.toString() };
    const bodies = await server.request<FoldingRange[] | null>(FoldingRangeRequest.method, { textDocument });
    if (!bodies?.length || editor !== window.activeTextEditor) return;
    editor.selections = bodies.map(
      ({ startLine, endLine }) =>
        new Selection(startLine, 0, endLine, editor.document.lineAt(endLine).text.length),
    );
    await commands.executeCommand("editor.createFoldingRangeFromSelection");
    editor.selection = new Selection(0, 0, 0, 0);
  });
}
