// For studyBenchmark.ts: an extension that times the tracker's listeners in the real extension host.
import { writeFileSync } from "node:fs";
import { commands, type ExtensionContext, window, workspace } from "vscode";
import { Outbox } from "../src/study/outbox";
import { watchTyping } from "../src/study/typing";

export function activate(context: ExtensionContext): void {
  const root = workspace.workspaceFolders?.[0]?.uri.fsPath ?? "";
  const costs: number[] = [];
  let start = 0;
  const begin = () => {
    start = performance.now();
  };
  const end = () => costs.push((costs.pop() ?? 0) + performance.now() - start);

  class TimedOutbox extends Outbox {
    override flush(): void {
      begin();
      super.flush();
      end();
    }
  }

  // Listeners are called in the order of their registration, so these two sets enclose the tracker's.
  const events = [
    workspace.onDidChangeTextDocument,
    window.onDidChangeTextEditorSelection,
    window.onDidChangeTextEditorVisibleRanges,
  ];
  workspace.onDidChangeTextDocument(({ contentChanges }) => contentChanges.length && costs.push(0));
  for (const event of events) event(begin);
  watchTyping(root, new TimedOutbox((batch) => JSON.stringify(batch)));
  for (const event of events) event(end);
  context.subscriptions.push(
    commands.registerCommand("probe.report", () =>
      writeFileSync(`${root}/costs.json`, JSON.stringify(costs)),
    ),
  );
}
