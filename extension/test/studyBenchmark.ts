// What a keystroke costs the extension host during a recording. scripts/benchmarks/extension.py runs it.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { CodeServer } from "./codeServer";
import { probeFiles } from "./probe";
import { eventually } from "./workbench";

const KEYSTROKES = 400;

async function main(vscode: CodeServer): Promise<void> {
  const code = await vscode.launch({
    files: {
      "project/long.py": "# A line of a long file.\n".repeat(5000),
      ...probeFiles("studyProbe"),
    },
    open: "project",
  });
  await code.open("long.py");
  await code.line("A line").click();
  await code.page.keyboard.type("x = 1 + 2\n".repeat(KEYSTROKES / 10), { delay: 40 });
  await code.command("Report Costs");
  const file = join(vscode.home, "project/costs.json");
  const costs: number[] = await eventually(() => JSON.parse(readFileSync(file, "utf8")));
  console.log(JSON.stringify(costs));
}

const vscode = new CodeServer();
void main(vscode).finally(() => vscode.close());
