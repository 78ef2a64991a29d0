// The panel that draws a project's imports. The drawing itself is in webview/graph.ts.
import { basename } from "node:path";
import { type ExtensionContext, Uri, ViewColumn, type Webview, type WebviewPanel, window } from "vscode";
import { command, uriOf } from "../editor";
import type { Projects } from "../projects";
import type { FileView } from "../protocol";
import { LOOKS, statesIn, tally } from "../states";

/** What the graph shows of a file. `number` is its place in the order of writing. */
export type Box = Pick<FileView, "path" | "exists" | "state" | "imports"> & {
  number: number;
  detail: string;
};

export function registerGraph(context: ExtensionContext, projects: Projects): void {
  const panels = new Map<string, WebviewPanel>();
  const folder = Uri.joinPath(context.extensionUri, "dist", "webview");
  const draw = (root: string) =>
    panels.get(root)?.webview.postMessage(boxesOf(projects.at(root)?.files ?? []));

  command(context, "showGraph", async () => {
    const root = (await projects.meant())?.root;
    if (!root || panels.has(root)) return panels.get(root ?? "")?.reveal();
    const options = { enableScripts: true, localResourceRoots: [folder] };
    const panel = window.createWebviewPanel(
      "reposketch.graph",
      `Imports of ${basename(root)}`,
      ViewColumn.Beside,
      options,
    );
    panels.set(root, panel);
    panel.onDidDispose(() => panels.delete(root));
    panel.webview.onDidReceiveMessage(async ({ clicked }: { clicked?: string }) => {
      const file = projects.at(root)?.files.find(({ path }) => path === clicked);
      if (!file) return draw(root);
      const shown = uriOf(root, file.exists ? file.path : ".reposketch/repo.sketch");
      return window.showTextDocument(shown, { viewColumn: ViewColumn.One });
    });
    panel.webview.html = page(panel.webview, folder);
  });
  projects.onChange(() => [...panels.keys()].map(draw));
}

function boxesOf(files: FileView[]): Box[] {
  // An empty __init__.py says nothing about the design.
  const imported = new Set(files.flatMap((file) => file.imports));
  const isPlain = (file: FileView) =>
    file.path.endsWith("__init__.py") && !file.functions.length && !file.imports.length;
  return files
    .filter((file) => !isPlain(file) || imported.has(file.path))
    .map((file, index) => {
      const { path, exists, state, imports } = file;
      const detail = `${LOOKS[state].glyph} ${tally(statesIn([file])) || file.reason || state}`;
      return { path, exists, state, imports, number: index + 1, detail };
    });
}

function page(webview: Webview, folder: Uri): string {
  const address = (name: string) => webview.asWebviewUri(Uri.joinPath(folder, name));
  const policy = `default-src 'none'; style-src ${webview.cspSource}; script-src ${webview.cspSource}`;
  return `<!doctype html>
<html lang="en">
  <meta charset="utf-8">
  <meta http-equiv="Content-Security-Policy" content="${policy}">
  <link rel="stylesheet" href="${address("graph.css")}">
  <header>
    <p id="caption"></p>
    <input id="search" type="search" placeholder="Find a file" aria-label="Find a file" hidden>
    <ul id="legend"></ul>
  </header>
  <main id="graph"></main>
  <script src="${address("graph.js")}"></script>
</html>`;
}
