// What a keystroke costs the extension host during a recording: node dist/test/studyBenchmark.js
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { CodeServer } from "./codeServer";
import { eventually } from "./workbench";

const KEYSTROKES = 400;
const PROBE = {
  name: "probe",
  publisher: "test",
  version: "0.0.1",
  engines: { vscode: "^1.110.0" },
  main: "probe.js",
  activationEvents: ["*"],
  contributes: { commands: [{ command: "probe.report", title: "Report Costs" }] },
};

async function main(vscode: CodeServer): Promise<void> {
  const code = await vscode.launch({
    files: {
      "project/long.py": "# A line of a long file.\n".repeat(5000),
      "extensions/test.probe-0.0.1/package.json": JSON.stringify(PROBE),
      "extensions/test.probe-0.0.1/probe.js": readFileSync("dist/test/studyProbe.js", "utf8"),
    },
    open: "project",
  });
  await code.open("long.py");
  await code.line("A line").click();
  await code.page.keyboard.type("x = 1 + 2\n".repeat(KEYSTROKES / 10), { delay: 40 });
  await code.command("Report Costs");
  const file = join(vscode.home, "project/costs.json");
  const costs: number[] = await eventually(() => JSON.parse(readFileSync(file, "utf8")));
  costs.sort((a, b) => a - b);
  const at = (share: number) => costs[Math.floor(share * costs.length)]?.toFixed(3);
  console.log(`${costs.length} keystrokes: median ${at(0.5)} ms, 95th percentile ${at(0.95)} ms`);
}

const vscode = new CodeServer();
void main(vscode).finally(() => vscode.close());
