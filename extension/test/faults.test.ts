// What goes wrong, in a workspace of two folders that starts untrusted and with settings of its own.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { existsSync, readFileSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import { after, before, describe } from "node:test";
import { CodeServer, DEVELOPMENT_PYTHON } from "./codeServer";
import { stepsIn } from "./steps";
import { eventually, type Workbench } from "./workbench";

const README = readFileSync("templates/library.md", "utf8");
const MARKUP = "a&lt;b&amp.py";

/** An endpoint that takes one key, and names one file. */
const endpoint = createServer((request, response) => {
  const choices = [{ message: { content: `\`\`\`\n${MARKUP}\n\`\`\`` }, finish_reason: "stop" }];
  response.writeHead(request.headers.authorization === "Bearer right" ? 200 : 401, {
    "Content-Type": "application/json",
  });
  response.end(JSON.stringify({ data: [{ id: "scripted" }], choices }));
});

describe("faults, in VS Code", () => {
  const vscode = new CodeServer();
  let code: Workbench;
  const step = stepsIn(() => code);

  /** Among this test's own processes. */
  function servers(): number[] {
    const rows = execFileSync("ps", ["-A", "-o", "pid=,pgid=,args="], { encoding: "utf8" }).split("\n");
    const ours = rows
      .map((row) => row.trim().split(/\s+/))
      .filter((row) => row[1] === `${vscode.process?.pid}`);
    return ours
      .filter((row) => row.includes("reposketch") && row.includes("serve"))
      .map((row) => Number(row[0]));
  }

  before(async () => {
    await once(endpoint.listen(0, "127.0.0.1"), "listening");
    const settings = { "reposketch.python": DEVELOPMENT_PYTHON, "reposketch.model": "chosen-by-the-project" };
    code = await vscode.launch({
      files: {
        "one/README.md": README,
        "two/README.md": README,
        "both.code-workspace": JSON.stringify({ folders: [{ path: "one" }, { path: "two" }], settings }),
      },
      open: "both.code-workspace",
      settings: { "reposketch.python": join(vscode.home, "no-python") },
      asksForTrust: true,
    });
  });
  after(async () => {
    endpoint.close();
    await vscode.close();
  });

  step("an untrusted workspace starts nothing", async () => {
    await code.showSideBar();
    await code.page.getByRole("button", { name: "Manage Workspace Trust" }).click();
    assert.deepEqual(servers(), []);
    await code.page
      .getByRole("button", { name: /^Trust\b/ })
      .first()
      .click();
    await code.page.locator(".workspace-trust-trusted").waitFor();
    await code.command("View: Close All Editors");
  });

  step(
    "a missing Python has the button that fixes it, and the project's own setting is ignored",
    async () => {
      await code.page.locator(".part.sidebar").getByRole("button", { name: "Set Up" }).click();
      await code.press("is not a Python 3.14", "Choose Python…");
      await code.answer("Choose Python", DEVELOPMENT_PYTHON);
      await code.treeRow("two").waitFor();
      await code.shoot("model", () => code.command("RepoSketch: Choose Model"));
      await code.page.keyboard.press("Escape");
    },
  );

  step(
    "a wrong key has the button that fixes it, and the work goes on in the folder that was meant",
    async () => {
      await code.command("RepoSketch: Sketch Repository");
      await code.pick("two");
      await code.pick("An endpoint");
      await code.answer("Endpoint", `http://127.0.0.1:${(endpoint.address() as AddressInfo).port}/v1`);
      await code.answer("Model", "");
      await code.answer("API key", "wrong");
      await code.press("refused the API key", "Set API Key…");
      await code.answer("API key", "right");
      await code.tab("repo.sketch").waitFor();
      assert.ok(!existsSync(join(vscode.home, "one/.reposketch")));
      assert.doesNotMatch(readFileSync(join(vscode.home, "profile/Machine/settings.json"), "utf8"), /right/);
    },
  );

  step("a crashed server is started again, with the unsaved text", async () => {
    await code.typeAtEndOf(MARKUP, "\nunsaved.py");
    const [crashed] = servers();
    process.kill(crashed ?? assert.fail("no server"), "SIGKILL");
    await code.toast("is started again").waitFor();
    await eventually(() => assert.ok(servers().some((pid) => pid !== crashed)));
    await code.treeRow("unsaved.py").waitFor();
  });

  step("the graph shows a name as text", async () => {
    await code.command("RepoSketch: Show Import Graph");
    await code.graph.locator(".name", { hasText: MARKUP }).waitFor();
  });

  step("a large project is folded in the side bar, and a click narrows its graph", async () => {
    const chain = Array.from(
      { length: 45 },
      (_, n) => `\np${n % 3}/m${n}.py  # import p${(n + 2) % 3}.m${n - 1};`,
    );
    await code.command("View: Focus First Editor Group");
    vscode.write({ "two/.reposketch/repo.sketch": chain.join("") });
    await code.command("File: Revert File");
    await code.treeRow("p1").and(code.page.locator("[aria-expanded=false]")).click();
    await code.treeRow("m10.py").waitFor();
    await code.graph.getByRole("button", { name: "m2.py" }).click();
    await code.graph.getByText("It is imported by").waitFor();
    assert.deepEqual(await code.graph.locator(".name").allInnerTexts(), ["m1.py", "m2.py", "m3.py"]);
    await code.graph.getByRole("searchbox").fill("m4");
    await code.graph.locator(".edge").first().waitFor({ state: "attached" });
    await code.shoot("search");
  });
});
