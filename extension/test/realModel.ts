// The layers once more, with a real model. It takes minutes, so it is run by hand:
//     node dist/test/realModel.js [PRESET]
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { after, before, describe } from "node:test";
import { CodeServer, DEVELOPMENT_PYTHON } from "./codeServer";
import { stepsIn } from "./steps";
import type { Workbench } from "./workbench";

const SLOW = { timeout: 900_000 };

describe("a real model, in VS Code", () => {
  const vscode = new CodeServer();
  let code: Workbench;
  const step = stepsIn(() => code);
  const onDisk = (path: string) => readFileSync(join(vscode.home, "shop", path), "utf8");

  before(async () => {
    const files = { "shop/README.md": readFileSync("templates/library.md", "utf8") };
    code = await vscode.launch({
      files,
      open: "shop",
      settings: { "reposketch.python": DEVELOPMENT_PYTHON },
    });
  });
  after(() => vscode.close());

  step("the tree, which is then edited", async () => {
    await code.showSideBar();
    await code.open("README.md");
    await code.lens("Sketch Repository").click();
    await code.answer("Choose the model", process.argv[2] ?? "smollm2-1.7b");
    await code.tab("repo.sketch").waitFor(SLOW);
    await code.typeAtEndOf("── prices.py", "  # in cents");
  });

  step("the sketches, in which a signature is then edited", async () => {
    await code.lens("Sketch Files").click();
    await code.tab("prices.py").waitFor(SLOW);
    await code.typeAfter(/def cheapest\([^)]*/, ", strict: bool = True");
    await code.page.keyboard.press("Control+s");
  });

  step("the bodies, checked and repaired", async () => {
    await code.lens("Fill All Files").click();
    await code.page.locator(".part.panel .view-line", { hasText: "return" }).first().waitFor(SLOW);
    await code.shoot("real-writing");
    await code.toast("README examples pass").waitFor(SLOW);
    console.log(
      await code.toast("README examples pass").innerText(),
      onDisk("shop/prices.py"),
      onDisk("shop/cart.py"),
    );
    assert.match(onDisk("shop/prices.py"), /strict: bool = True/);
  });

  step("a regeneration, which is rejected", async () => {
    const was = onDisk("shop/prices.py");
    await code.lens("Instruct…").last().click();
    await code.answer("again", "Use sorted instead of min");
    const ending = code.toast(/Proposed|came out the same|nothing usable/);
    await ending.waitFor(SLOW);
    console.log(await ending.innerText());
    await code.shoot("real-diff");
    await code.command("RepoSketch: Reject Proposal");
    await code.toast("is rejected").waitFor();
    assert.equal(onDisk("shop/prices.py"), was);
  });

  step("a cancel", async () => {
    await code.lens("Regenerate").first().click();
    await code.toast("Writing with_tax").waitFor(SLOW);
    await code.press("Writing with_tax", "Cancel");
    await code.toast(/Writing|Regenerating/).waitFor({ state: "detached" });
  });
});
