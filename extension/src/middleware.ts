// Where VS Code needs more, or less, than the standard handling of LSP.
import {
  CancellationTokenSource,
  type Command,
  EventEmitter,
  type TextDocument,
  Uri,
  workspace,
} from "vscode";
import { type Middleware, TextDocumentEdit } from "vscode-languageclient/node";
import { execute } from "./editor";
import { LOOKS } from "./states";

const NEVER_CANCELLED = new CancellationTokenSource().token;
const editing = new EventEmitter<{ document: TextDocument; texts: string[]; isOver: boolean }>();
/** Fires before and after the server edits an open document. */
export const onServerEdit = editing.event;

export const middleware: Middleware = {
  executeCommand: (name, args, next) =>
    name === "reposketch.run" ? execute("work", ...args) : next(name, args),
  async provideCodeLenses(document, token, next) {
    const lenses = await next(document, token);
    for (const { command } of lenses ?? []) if (command) command.title = withIcon(command);
    return lenses;
  },
  // Any answer would replace the editor's own folding. "Fold to Sketch" asks for the bodies itself.
  provideFoldingRanges: () => undefined,
  workspace: {
    /** A document that had no unsaved changes is saved again, so that the disk agrees with the lock. */
    async handleApplyEdit(params, next) {
      const change = params.edit.documentChanges?.find(TextDocumentEdit.is);
      const uri = change && Uri.parse(change.textDocument.uri).toString();
      const document = workspace.textDocuments.find((each) => each.uri.toString() === uri);
      const wasSaved = document?.isDirty === false;
      const texts = change?.edits.map((edit) => ("newText" in edit ? edit.newText : "")) ?? [];
      if (document) editing.fire({ document, texts, isOver: false });
      const result = await next(params, NEVER_CANCELLED);
      if (document) editing.fire({ document, texts, isOver: true });
      const isOursAlone = document?.version === (change?.textDocument.version ?? 0) + 1;
      if (wasSaved && isOursAlone) await document.save();
      return result;
    },
  },
};

/** Other editors would show an icon's name, so the server sends none. */
function withIcon({ title, arguments: args }: Command): string {
  const state = Object.entries(LOOKS).find(([name]) => title.toLowerCase().startsWith(name));
  const goesOn = ["tree", "sketch", "fill", "build", "repair"].includes(args?.[0]?.action);
  const icon = state?.[1].icon ?? (goesOn ? "play" : "");
  return icon ? `$(${icon})\u00a0${title}` : title;
}
