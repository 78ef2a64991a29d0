// A participant consents, types, waits, runs failing programs and hands in a file with the right figures.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { after, before, describe } from "node:test";
import { setTimeout } from "node:timers/promises";
import { CodeServer, DEVELOPMENT_PYTHON } from "./codeServer";
import { stepsIn } from "./steps";
import { eventually, type Workbench } from "./workbench";

const STUDY = `name = "Pilot"
projects = ["Game"]
conditions.sketches = { model = "replay:REFERENCE" }
participants."<b>P1" = { project = "Game", condition = "sketches" }
`;
const SKETCH = '"""A game."""\n\n\ndef size():\n    raise NotImplementedError("TODO")\n';
const TASKS = {
  version: "2.0.0",
  tasks: [{ label: "Load", type: "shell", command: `${DEVELOPMENT_PYTHON} -c "open('absent')"` }],
};

describe("a study, in VS Code", () => {
  const vscode = new CodeServer();
  let code: Workbench;
  const step = stepsIn(() => code);
  const status = (text: string) => code.page.locator(".statusbar-item", { hasText: text });
  const dashboard = () => code.page.frameLocator("iframe.webview").frameLocator("#active-frame");
  const figure = (name: string) => dashboard().locator(`dt:has-text("${name}") + dd`);
  const out = join(vscode.home, "out");
  /** As the test's own clock saw them, in seconds. */
  const spent = { typing: 0, recording: 0 };

  before(async () => {
    code = await vscode.launch({
      files: {
        "game/README.md": "# Game\n\n`game.py` has `size()`, the width of the board.\n",
        "game/game.py": SKETCH,
        "game/study.toml": STUDY.replace("REFERENCE", join(vscode.home, "reference")),
        "game/.reposketch/repo.sketch": "game.py\n",
        "game/.vscode/tasks.json": JSON.stringify(TASKS),
        "reference/game.py": "def size():\n    return 3 * 5\n",
      },
      open: "game",
      settings: { "reposketch.python": DEVELOPMENT_PYTHON, "reposketch.runChecks": false },
    });
  });
  after(() => vscode.close());

  step("a study file in the folder records nothing until the person consents", async () => {
    await code.open("game.py");
    await code.command("RepoSketch: Start Recording");
    await code.pick("study.toml");
    await code.pick("<b>P1");
    const agree = code.page.locator(".monaco-dialog-box").getByRole("button", { name: "I Agree" });
    await agree.waitFor();
    assert.ok(!existsSync(join(vscode.home, "data/reposketch/study")));
    spent.recording = -performance.now() / 1000;
    await agree.click();
    await status("Recording: <b>P1").waitFor();
  });

  step("the condition's model fills the open file, and the person types, reads and types", async () => {
    await code.lens("Fill").first().click();
    await code.line("return 3 * 5").waitFor();
    await code.command("RepoSketch: Show Recording Dashboard");
    await dashboard().getByRole("row", { name: "Bodies 1 1 0 0 0" }).waitFor();
    await code.line("return 3 * 5").click();
    await code.page.keyboard.press("Control+End");
    for (const [text, pause] of [
      ["import absent", 11_000],
      ["_module", 0],
    ] as const) {
      const start = performance.now();
      await code.page.keyboard.type(text, { delay: 150 });
      spent.typing += (performance.now() - start - 150) / 1000;
      await setTimeout(pause);
    }
    await code.page.keyboard.press("Control+s");
    await eventually(() =>
      assert.match(readFileSync(join(vscode.home, "game/game.py"), "utf8"), /absent_module/),
    );
  });

  step("errors in the terminal and in a task show on the dashboard, and a mention does not", async () => {
    await code.command("Terminal: Create New Terminal");
    await code.page.locator(".terminal-command-decoration").first().waitFor({ state: "attached" });
    await code.page.keyboard.insertText(`echo ImportError: no; ${DEVELOPMENT_PYTHON} game.py`);
    await code.page.keyboard.press("Enter");
    await figure("Dependency errors").getByText("1").waitFor();
    await code.command("Tasks: Run Task");
    await code.pick("Load");
    await code.pick("Continue without scanning");
    await figure("Dependency errors").getByText("2").waitFor();
    await code.command("View: Toggle Panel Visibility");
    await code.shoot("recording");
  });

  step("a pause holds across a reload, and the survey ends the recording", async () => {
    await status("Recording").click();
    await code.pick("Pause Recording");
    await status("Recording paused").waitFor();
    spent.recording += performance.now() / 1000;
    await code.page.reload();
    await status("Recording paused").click();
    await code.pick("End Recording");
    await code.pick("Yes, it is complete");
    await code.pick("Moderate");
    await code.toast("The recording has ended").waitFor();
    await status("Recording").waitFor({ state: "detached" });
  });

  step("the export has the right figures, and no text or path", async () => {
    const exporting = ["-m", "reposketch", "study", "export", "--out", out];
    execFileSync(DEVELOPMENT_PYTHON, exporting, { env: vscode.environment });
    const lines = readFileSync(join(out, "summary.csv"), "utf8").trim().split("\r\n");
    const [names = [], cells = []] = lines.map((line) => line.replaceAll('"', "").split(","));
    const row = Object.fromEntries(names.map((name, index) => [name, cells[index]]));
    // Of 12 tokens, 6 were there, the model wrote 4 and the person 2.
    const exact = { participant: "<b>P1", requests: "1", accepted: "1", survey: "3", functions: "1" };
    const counts = { ModuleNotFoundError: "1", FileNotFoundError: "1", ImportError: "0" };
    const expected = { ...exact, ...counts, tokens: "12", generated_share: "0.3333" };
    assert.deepEqual({ ...row }, { ...row, ...expected });
    const near = (name: string, seconds: number, slack: number) =>
      assert.ok(Math.abs(Number(row[name]) - seconds) < slack, `${name} is ${row[name]}, not ${seconds}`);
    near("writing_seconds", spent.typing, 2);
    near("effective_seconds", spent.recording, 5);
    assert.ok(Number(row.reading_seconds) > 11 && Number(row.waiting_seconds) > 0);
    const everything = readdirSync(out)
      .map((name) => readFileSync(join(out, name), "utf8"))
      .join();
    assert.equal(everything.match(/"kind":"edit"/g)?.length, "import absent_module".length);
    assert.doesNotMatch(everything, /absent|game\.py|reposketch-editor/);
    assert.match(everything, /"source":"task"/);
  });
});
