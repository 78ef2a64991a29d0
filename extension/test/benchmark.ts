// Times the extension on one project, which scripts/benchmarks/extension.py prepares and names.
// It takes the folder, the model and some PATH:LINE to open, and prints milliseconds by figure, as JSON.
import { readFileSync, rmSync } from "node:fs";
import { basename, join } from "node:path";
import { setTimeout } from "node:timers/promises";
import type { Locator } from "playwright-core";
import { CodeServer, DEVELOPMENT_PYTHON } from "./codeServer";
import { probeFiles } from "./probe";
import { eventually, type Workbench } from "./workbench";

const [root = "", model = "", ...places] = process.argv.slice(2);
const [POLL_MS, REST_MS, PATIENCE_MS] = [20, 500, 90_000];
const EDITS = 5;
const vscode = new CodeServer();
const PROBE_FILE = join(vscode.home, "probe.json");
const figures: Record<string, number[]> = {};

function note(figure: string, milliseconds: number): void {
  figures[figure] = [...(figures[figure] ?? []), milliseconds];
}

/** Playwright's own waiting looks only twice a second. */
async function until(figure: string, start: number, awaited: Locator): Promise<void> {
  while (!(await awaited.filter({ visible: true }).first().isVisible())) {
    const waited = performance.now() - start;
    if (waited > PATIENCE_MS) throw new Error(`Never seen: ${figure}`);
    await setTimeout(Math.max(POLL_MS, waited / 100));
  }
  note(figure, performance.now() - start);
}

async function click(figure: string, target: Locator, awaited: Locator): Promise<void> {
  await setTimeout(REST_MS);
  await target.hover();
  const start = performance.now();
  await target.page().mouse.down();
  await target.page().mouse.up();
  await until(figure, start, awaited);
}

async function command(code: Workbench, figure: string, title: string, awaited: Locator): Promise<void> {
  await click(figure, await code.offered(`>RepoSketch: ${title}`, title), awaited);
}

async function probed(code: Workbench): Promise<{ activatedAt: number; longestStall: number }> {
  rmSync(PROBE_FILE, { force: true });
  await code.command("Report Costs");
  return eventually(() => JSON.parse(readFileSync(PROBE_FILE, "utf8")));
}

const tally = (code: Workbench) => code.page.locator(".part.sidebar .message", { hasText: /\d/ });

async function opening(code: Workbench): Promise<void> {
  await code.showSideBar();
  await until("From opening the folder to the first states", vscode.openedAt, code.treeRow("repo.sketch"));
  const opened = performance.timeOrigin + vscode.openedAt;
  note("Of that, until VS Code starts any extension", (await probed(code)).activatedAt - opened);
  for (const place of places) {
    const [path = ""] = place.split(":");
    const lens = code.page.locator(`[data-uri$="${path}"] .codelens-decoration a`);
    await click("From opening a file to its lenses", await code.offered(place, basename(path)), lens);
  }
}

/** A small project has nothing folded. */
async function expanding(code: Workbench): Promise<void> {
  const rows = (attributes: string) => code.page.locator(`.part.sidebar .monaco-list-row${attributes}`);
  const folded = rows("[aria-expanded=false]").first();
  if (!(await folded.count())) return;
  const next = async (name: string) => `[${name}="${Number(await folded.getAttribute(name)) + 1}"]`;
  const child = rows((await next("data-index")) + (await next("aria-level")));
  await click("Expanding a row of the side bar", folded.locator(".monaco-tl-twistie"), child);
}

async function building(code: Workbench): Promise<void> {
  await probed(code);
  await command(code, "A build, from the click to its end", "Build All", code.toast("examples pass"));
  note("The extension host's longest stall during it", (await probed(code)).longestStall);
  await code.shoot(`${basename(root)}-built`);
  await code.command("Notifications: Clear All Notifications");
  await code.command("View: Toggle Panel Visibility");
}

async function testing(code: Workbench): Promise<void> {
  const examples = code.treeRow("README examples");
  await click("Opening the Testing view", code.activity("Testing"), examples);
  const example = code.page.locator(".test-explorer .monaco-list-row[aria-level='2']");
  await click("Expanding its examples", examples.locator(".monaco-tl-twistie"), example);
  await code.showSideBar();
}

/** A comment makes a verified function the user's, and unchecked. It ends with one in place. */
async function editing(code: Workbench): Promise<void> {
  await code.open("fees.py");
  await code.lens("Verified").waitFor();
  await code.typeAtEndOf("return cents", "");
  for (let count = 0; count < EDITS; count++) {
    const [key, title] = count % 2 ? ["Backspace", "Verified"] : ["#", "Not checked, yours"];
    await setTimeout(REST_MS);
    const changed = tally(code).filter({ hasNotText: new RegExp(`^${await tally(code).innerText()}$`) });
    const start = performance.now();
    await code.page.keyboard.press(key);
    await Promise.all([
      until("From an edit to its state in the side bar", start, changed),
      until("From an edit to its state in the lens", start, code.lens(title)),
    ]);
  }
}

async function reviewing(code: Workbench): Promise<void> {
  const diff = code.page.locator(".monaco-diff-editor .view-line", { hasText: "return cents" });
  await click("From **Regenerate** to its diff", code.lens("Regenerate"), diff);
  const reject = code.page.locator(".editor-actions").getByRole("button", { name: "Reject Proposal" });
  await click("Rejecting it", reject, code.toast("is rejected"));
  await code.command("File: Revert File");
  await code.command("Notifications: Clear All Notifications");
}

async function drawing(code: Workbench): Promise<void> {
  await command(code, "Drawing the import graph", "Show Import Graph", code.graph.locator(".file"));
  await code.shoot(`${basename(root)}-graph`);
}

async function undoing(code: Workbench): Promise<void> {
  await command(code, "Undoing the build", "Undo Last Build", code.toast("Took back"));
}

async function main(): Promise<void> {
  const code = await vscode.launch({
    files: probeFiles("hostProbe"),
    open: root,
    settings: { "reposketch.python": DEVELOPMENT_PYTHON, "reposketch.model": model },
    environment: { PROBE_FILE },
  });
  try {
    for (const part of [opening, expanding, building, testing, editing, reviewing, drawing, undoing])
      await part(code);
  } catch (error) {
    await code.page.screenshot({ path: "dist/failure.png" });
    throw error;
  } finally {
    console.log(JSON.stringify(figures));
  }
}

void main().finally(() => vscode.close());
