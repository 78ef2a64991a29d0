// The rows of the side bar: the next step, proposals, and the tree down to functions.
import { basename } from "node:path";
import { ThemeColor, ThemeIcon, type TreeItem, TreeItemCollapsibleState } from "vscode";
import { asText, uriOf } from "../editor";
import type { ProposalId } from "../flow/review";
import { work } from "../flow/runner";
import type { FileView, FunctionView, ProjectView, State, Work } from "../protocol";
import { LOOKS, statesIn, statesOfFiles, tally } from "../states";

const SKETCH = ".reposketch/repo.sketch";
/** With more functions than this, files start folded. With more files, so do all but the main folders. */
const MOST_UNFOLDED = 40;
const BY_NAME = new Intl.Collator(undefined, { numeric: true });

/** Children are made when they are shown: a large project has thousands, and changes as one types. */
export type Row = TreeItem & { children?: () => Row[]; work?: Work; proposal?: ProposalId };

export function rowsOf(views: ProjectView[]): Row[] {
  const [only, ...others] = views;
  if (!others.length) return only?.hasSketch || only?.error ? projectRows(only) : [];
  return views.map((view) => parent(view.root, basename(view.root), () => projectRows(view), true));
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
  const isSmall = statesIn(view.files).length <= MOST_UNFOLDED;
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
    ...folderRows(view, "", view.files, isSmall),
  ];
}

function folderRows(view: ProjectView, folder: string, files: FileView[], isSmall: boolean): Row[] {
  const byName = Map.groupBy(files, (file) => file.path.slice(folder.length).replace(/\/.*/, "/"));
  const isFolder = (name: string) => name.endsWith("/");
  return [...byName]
    .sort(([a], [b]) => Number(isFolder(b)) - Number(isFolder(a)) || BY_NAME.compare(a, b))
    .flatMap(([name, inside]) => {
      if (!isFolder(name)) return inside.map((file) => fileRow(view.root, name, file, isSmall));
      const isOpen = view.files.length <= MOST_UNFOLDED || inside.length > view.files.length / 2;
      const children = () => folderRows(view, folder + name, inside, isSmall);
      const row = parent(`${view.root}/${folder}${name}`, name.slice(0, -1), children, isOpen);
      const [worst] = statesOfFiles(inside);
      return isOpen || !worst
        ? { ...row, iconPath: new ThemeIcon("package") }
        : { ...row, iconPath: iconOf(worst), description: tally(statesIn(inside)) };
    });
}

function fileRow(root: string, name: string, file: FileView, isSmall: boolean): Row {
  const { path, exists, state, functions } = file;
  const children = functions.length
    ? () => functions.map((each) => functionRow(root, path, each))
    : undefined;
  const isUnfilled = functions.some((each) => each.state === "to do");
  const action = !exists && path.endsWith(".py") ? "sketch" : !exists || isUnfilled ? "fill" : "regenerate";
  return {
    ...parent(`${uriOf(root, path)} ${functions.length > 0}`, name, children, isSmall),
    description: file.reason || (isSmall ? "" : tally(statesIn([file]))),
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

function parent(id: string, label: string, children: Row["children"], isOpen: boolean): Row {
  const { None, Expanded, Collapsed } = TreeItemCollapsibleState;
  return {
    id,
    label: asText(label),
    children,
    collapsibleState: !children ? None : isOpen ? Expanded : Collapsed,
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
