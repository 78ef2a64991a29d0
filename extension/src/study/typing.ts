// When the person changes a file of the project, and other signs that they are there. No text is read.
import { sep } from "node:path";
import {
  type Disposable,
  type TextDocument,
  TextEditorSelectionChangeKind,
  Uri,
  window,
  workspace,
} from "vscode";
import { onServerEdit } from "../middleware";
import type { Outbox } from "./outbox";
import { OwnEdits } from "./ownEdits";

const SAME_KEYSTROKE_MS = 50;

export function watchTyping(root: string, outbox: Outbox): Disposable[] {
  const inside = Uri.file(root).fsPath + sep;
  const ours = new OwnEdits();
  const savedAt = new WeakMap<TextDocument, number>();
  let wasFocused = window.state.focused;
  let doubtful: { document: TextDocument; time: number } | undefined;
  const whileFocused = () => window.state.focused && outbox.activity();

  return [
    onServerEdit(({ document, isOver }) =>
      isOver ? ours.ended(document, performance.now()) : ours.began(document),
    ),
    workspace.onDidSaveTextDocument((document) => {
      savedAt.set(document, performance.now());
      ours.saved(document);
    }),
    workspace.onDidChangeTextDocument(({ document, contentChanges, reason }) => {
      const { scheme, fsPath } = document.uri;
      const isTheirs = scheme === "untitled" || (scheme === "file" && fsPath.startsWith(inside));
      if (!contentChanges.length || !isTheirs) return;
      const time = performance.now();
      if (reason) outbox.signal("edit");
      else if (ours.cover(document, time)) doubtful = { document, time };
      // A file that is reloaded from disk never becomes dirty. A typed one does, a moment after this event.
      else outbox.signal("edit", () => document.isDirty || (savedAt.get(document) ?? 0) > time);
    }),
    window.onDidChangeTextEditorSelection(({ textEditor, kind }) => {
      const isKey =
        kind === TextEditorSelectionChangeKind.Keyboard && doubtful?.document === textEditor.document;
      if (isKey && performance.now() - (doubtful?.time ?? 0) < SAME_KEYSTROKE_MS) outbox.signal("edit");
      if (isKey) doubtful = undefined;
      if (kind) outbox.activity();
    }),
    window.onDidChangeTextEditorVisibleRanges(({ textEditor }) => {
      if (textEditor === window.activeTextEditor) whileFocused();
    }),
    window.onDidChangeActiveTextEditor(whileFocused),
    window.onDidChangeWindowState(({ focused }) => {
      // It also fires when the person has been idle for a while, which is no sign of them.
      if (focused !== wasFocused) outbox.signal(focused ? "focus" : "blur");
      wasFocused = focused;
    }),
    // `active` also covers the keys and clicks that no event reports, as in a terminal or a preview.
    repeating(() => window.state.active && whileFocused(), 10_000),
  ];
}

function repeating(step: () => unknown, milliseconds: number): Disposable {
  const timer = setInterval(step, milliseconds);
  return { dispose: () => clearInterval(timer) };
}
