import { type ExtensionContext, window } from "vscode";
import type { Projects } from "../projects";
import { statesIn, tally } from "../states";
import { type Row, rowsOf } from "./rows";

export function registerSideBar(context: ExtensionContext, projects: Projects): void {
  const view = window.createTreeView<Row>("reposketch.project", {
    treeDataProvider: {
      onDidChangeTreeData: projects.onChange,
      getChildren: (row) => (row ? row.children?.() : rowsOf(projects.all)),
      getTreeItem: (row) => row,
    },
  });
  context.subscriptions.push(view);
  projects.onChange(() => {
    const states = projects.all.flatMap(({ files }) => statesIn(files));
    const failing = states.filter((state) => state === "failing").length;
    const waiting = projects.all.flatMap((project) => project.proposals).length;
    view.message = tally(states) || undefined; // Even an empty one would hide the welcome text.
    view.badge = { value: failing + waiting, tooltip: `${failing} failing, ${waiting} to review` };
  });
}
