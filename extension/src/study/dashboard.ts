// The panel that shows a recording as it goes. The server draws it, with the report's own template.
import { randomUUID } from "node:crypto";
import { ViewColumn, type WebviewPanel, window } from "vscode";
import type { Server } from "../server";
import { onStudyState } from "./state";

const REFRESH_MS = 2000;
const EMPTY = "<p>Nothing is being recorded. Run “RepoSketch: Start Recording…”.</p>";
let panel: WebviewPanel | undefined;

export function showDashboard(server: Server): void {
  if (panel) {
    panel.reveal();
    return;
  }
  const column = { viewColumn: ViewColumn.Beside, preserveFocus: true };
  const options = { enableScripts: true, localResourceRoots: [] };
  const shown = window.createWebviewPanel("reposketch.study", "Recording", column, options);
  let isAsking = false;

  async function refresh(): Promise<void> {
    if (isAsking || !shown.visible) return;
    isAsking = true;
    const page = await server.ask("reposketch/study/dashboard", {}).catch(() => undefined);
    isAsking = false;
    if (page && panel === shown) await shown.webview.postMessage(page.html || EMPTY);
  }

  const timer = setInterval(refresh, REFRESH_MS);
  const following = onStudyState(refresh);
  panel = shown;
  shown.webview.onDidReceiveMessage(refresh);
  shown.onDidDispose(() => {
    clearInterval(timer);
    following.dispose();
    panel = undefined;
  });
  shown.webview.html = frame(randomUUID());
}

/** The body is replaced in place, which keeps the scroll position. */
function frame(nonce: string): string {
  const policy = `default-src 'none'; style-src 'unsafe-inline'; script-src 'nonce-${nonce}'`;
  return `<!doctype html>
<html lang="en">
  <meta charset="utf-8">
  <meta http-equiv="Content-Security-Policy" content="${policy}">
  <script nonce="${nonce}">
    addEventListener("message", ({ data }) => { document.body.innerHTML = data; });
    acquireVsCodeApi().postMessage("ready");
  </script>
</html>`;
}
