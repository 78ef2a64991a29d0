// The rows of the side bar: the next step, proposals, and the tree down to functions.
import { basename } from "node:path";
import { ThemeColor, ThemeIcon, type TreeItem, TreeItemCollapsibleState } from "vscode";
import { asText, uriOf } from "../editor";
import type { ProposalId } from "../flow/review";
import { work } from "../flow/runner";
import type { FileView, FunctionView, ProjectView, State, Work } from "../protocol";
import { LOOKS, tally } from "../states";

const SKETCH = ".reposketch/repo.sketch";
/** In a larger project, files start folded. */
const UNFOLDED_FUNCTIONS = 40;

export type Row = TreeItem & { children?: Row[]; work?: Work; proposal?: ProposalId };

export function rowsOf(views: ProjectView[]): Row[] {
  const [only, ...others] = views;
  if (!others.length) return only?.hasSketch || only?.error ? projectRows(only) : [];
  return views.map((view) => parent(view.root, basename(view.root), projectRows(view), true));
}

function projectRows(view: ProjectView): Row[] {
  const { root, next, error } = view;
  const rows: Row[] = [];
  if (error) rows.push({ label: asText(error), tooltip: error, iconPath: iconOf("failing") });
  if (next) {
    const iconPath = new ThemeIcon("play", new ThemeColor("debugIcon.startForeground"));
    rows.push({ label: next.title, description: "next step", iconPath, command: calling("work", next.work) });
  }
  for (const { kind, title } of view.proposals) {
    const proposal = { root, kind };
    const iconPath = new ThemeIcon("diff", new ThemeColor("editorInfo.foreground"));
    const command = calling("review", proposal);
    rows.push({
      label: asText(title),
      description: "proposal",
      iconPath,
      command,
      proposal,
      contextValue: "proposal",
    });
  }
  if (!view.hasSketch) return rows;
  const isSmall = view.files.flatMap((file) => file.functions).length <= UNFOLDED_FUNCTIONS;
  return [
    ...rows,
    {
      label: view.readme,
      description: "requirements",
      iconPath: new ThemeIcon("book"),
      command: showing(root, view.readme),
    },
    {
      label: "repo.sketch",
      description: "repository sketch",
      iconPath: new ThemeIcon("list-tree"),
      command: showing(root, SKETCH),
    },
    ...folderRows(root, "", view.files, isSmall),
  ];
}

function folderRows(root: string, folder: string, files: FileView[], isSmall: boolean): Row[] {
  const nameOf = (file: FileView) => file.path.slice(folder.length).replace(/\/.*/, "/");
  const names = [...new Set(files.map(nameOf))];
  names.sort((a, b) => Number(b.endsWith("/")) - Number(a.endsWith("/")) || a.localeCompare(b));
  return names.flatMap((name) => {
    const inside = files.filter((file) => nameOf(file) === name);
    if (!name.endsWith("/")) return inside.map((file) => fileRow(root, name, file, isSmall));
    const row = parent(
      `${root}/${folder}${name}`,
      name.slice(0, -1),
      folderRows(root, folder + name, inside, isSmall),
      true,
    );
    return { ...row, iconPath: new ThemeIcon("package") };
  });
}

function fileRow(root: string, name: string, file: FileView, isSmall: boolean): Row {
  const { path, exists, state } = file;
  const functions = file.functions.map((each) => functionRow(root, path, each));
  const isUnfilled = file.functions.some((each) => each.state === "to do");
  const action = !exists && path.endsWith(".py") ? "sketch" : !exists || isUnfilled ? "fill" : "regenerate";
  return {
    ...parent(`${uriOf(root, path)} ${functions.length > 0}`, name, functions, isSmall),
    description: file.reason || (isSmall ? "" : tally(file.functions.map((each) => each.state))),
    tooltip: `${path}: ${file.reason || state}`,
    iconPath:
      state === "checked statically" && !functions.length ? new ThemeIcon("file-code") : iconOf(state),
    command: showing(root, exists ? path : SKETCH),
    work: work(root, action, { path }),
    contextValue: action === "regenerate" ? "written" : "unwritten",
  };
}

function functionRow(root: string, path: string, { name, state, reason, isUsers }: FunctionView): Row {
  const isUnfilled = state === "to do";
  return {
    id: `${uriOf(root, path)}::${name}`,
    label: name.replace(/#\d+$/, ""),
    description: isUsers && !isUnfilled ? `${state}, yours` : state,
    tooltip: reason || state,
    iconPath: iconOf(state),
    command: showing(root, path, name),
    work: work(root, isUnfilled ? "fill" : "regenerate", { path, name }),
    contextValue: isUnfilled ? "unwritten" : "written",
  };
}

function parent(id: string, label: string, children: Row[], isOpen: boolean): Row {
  const { None, Expanded, Collapsed } = TreeItemCollapsibleState;
  return {
    id,
    label: asText(label),
    children,
    collapsibleState: !children.length ? None : isOpen ? Expanded : Collapsed,
  };
}

function iconOf(state: State): ThemeIcon {
  return new ThemeIcon(LOOKS[state].icon, new ThemeColor(LOOKS[state].colour));
}

function calling(name: string, argument: object) {
  return { title: "", command: `reposketch.${name}`, arguments: [argument] };
}

function showing(root: string, path: string, name = "") {
  return calling("show", { root, path, name, line: 1 });
}
