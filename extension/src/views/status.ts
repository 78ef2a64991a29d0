// The status item: which model, and what it has read and written.
import { type ExtensionContext, StatusBarAlignment, window, workspace } from "vscode";
import { asText } from "../editor";
import type { Projects } from "../projects";
import type { Activity } from "../protocol";
import type { Server } from "../server";
import { settings } from "../settings";
import { onStudyState, studyModel } from "../study/state";

export function registerStatus(context: ExtensionContext, server: Server, projects: Projects): void {
  const item = window.createStatusBarItem("model", StatusBarAlignment.Right, 50);
  let activity: Activity | undefined;
  item.name = "RepoSketch";

  function update(): void {
    const { model, endpoint } = settings();
    const name = (studyModel() || model).split(/[\\/]/).findLast(Boolean) || endpoint || "Choose Model";
    const [read, written] = [activity?.promptTokens, activity?.outputTokens].map((n) =>
      (n ?? 0).toLocaleString(),
    );
    const tokens = activity?.outputTokens ? ` · ${written} tokens` : "";
    item.text = `$(${activity?.isBusy ? "loading~spin" : "list-tree"}) ${asText(name)}${tokens}`;
    const hint = activity?.isBusy ? "Click to watch it write." : "Click to choose the model.";
    item.tooltip = `RepoSketch: ${activity?.model || name} has read ${read} tokens and written ${written}. ${hint}`;
    item.command = activity?.isBusy ? "reposketch.showWriting" : "reposketch.chooseModel";
    if (activity || projects.all.some((view) => view.hasSketch)) item.show();
    else item.hide();
  }

  server.on("reposketch/activity", (latest) => {
    activity = latest;
    update();
  });
  server.onPhase(() => {
    activity = undefined;
  });
  context.subscriptions.push(
    item,
    projects.onChange(update),
    onStudyState(update),
    workspace.onDidChangeConfiguration(update),
  );
}
