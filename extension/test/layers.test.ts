// From the packaged .vsix in a clean profile to a checked repository, with the editor's (scripted) model.
import assert from "node:assert/strict";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { after, before, describe } from "node:test";
import { CodeServer, DEVELOPMENT_PYTHON } from "./codeServer";
import { ScriptedModel } from "./scriptedModel";
import { stepsIn } from "./steps";
import { eventually, type Workbench } from "./workbench";

const PROJECT = "my café";

describe("the three layers, in VS Code", () => {
  const [vscode, model] = [new CodeServer(), new ScriptedModel()];
  let code: Workbench;
  const step = stepsIn(() => code);
  const onDisk = (path: string) => readFileSync(join(vscode.home, PROJECT, path), "utf8");

  before(async () => {
    code = await vscode.launch({
      files: { [`${PROJECT}/.keep`]: "" },
      open: PROJECT,
      settings: process.env.SKIP_SET_UP ? { "reposketch.python": DEVELOPMENT_PYTHON } : {},
      environment: { SCRIPTED_MODEL: await model.start() },
    });
  });
  after(async () => {
    model.close();
    await vscode.close();
  });

  step("a new project sets up the extension's own Python, with consent, outside the project", async () => {
    await code.showSideBar();
    await code.page.locator(".part.sidebar .welcome-view-content .monaco-button").waitFor();
    await code.shoot("welcome");
    await code.command("RepoSketch: New Project");
    await code.pick("Library");
    if (!process.env.SKIP_SET_UP) {
      await code.page.locator(".monaco-dialog-box").getByRole("button", { name: "Set Up" }).click();
      await code.toast("Setting up RepoSketch").waitFor();
    }
    await code.lens("Sketch Repository").waitFor({ timeout: 300_000 });
    assert.deepEqual(readdirSync(join(vscode.home, PROJECT)).sort(), [".keep", "README.md"]);
    await code.shoot("readme");
  });

  step("the README's lens asks for a model, and stops at the tree", async () => {
    await code.lens("Sketch Repository").click();
    await code.pick("Scripted model");
    await code.tab("repo.sketch").waitFor();
    await code.toast("The repository sketch is ready").waitFor();
    assert.ok(!existsSync(join(vscode.home, PROJECT, "shop")));
  });

  step("the tree is edited, with diagnostics and formatting", async () => {
    await code.typeAtEndOf("── prices.py", "\nshop/receipt.py  # from shop.basket import total;");
    await code.editor.locator(".squiggly-warning").waitFor({ state: "attached" });
    await code.shoot("tree");
    for (const _ of "basket import total;") await code.page.keyboard.press("Backspace");
    await code.page.keyboard.insertText("cart import total;");
    await code.editor.locator(".squiggly-warning").waitFor({ state: "detached" });
    await code.command("Format Document");
    await code.line("└── receipt.py").waitFor();
    await code.treeRow("receipt.py").waitFor();
  });

  step("one click sketches the files, from the unsaved tree", async () => {
    assert.doesNotMatch(onDisk(".reposketch/repo.sketch"), /receipt/);
    await code.lens("Sketch Files").click();
    await code.toast("The file sketches are ready").waitFor();
    await code.tab("prices.py").waitFor();
    assert.match(onDisk("shop/receipt.py"), /NotImplementedError/);
    await code.shoot("sketches");
  });

  step("an edited signature stands, text streams in, and typing meanwhile is kept", async () => {
    await code.typeAfter(/def cheapest\([^)]*/, ", fallback: int = 0");
    model.isHolding = true;
    await code.lens("Fill File").click();
    await code.page.locator(".part.panel .view-line", { hasText: "return cents * (100 + rate)" }).waitFor();
    await code.shoot("writing");
    await code.typeAtEndOf("Single prices", "\n# typed during the build");
    model.release();
    await code.line("return min(prices)").waitFor();
    await code.toast("README examples pass").waitFor();
    await code.line("typed during the build").waitFor();
    await code.line("fallback: int = 0").waitFor();
    assert.match(model.prompts.at(-1) ?? "", /fallback: int = 0/);
  });

  step("the editor's undo takes the bodies back", async () => {
    await code.line("typed during the build").click();
    await code.page.keyboard.press("Control+z");
    await code.line("NotImplementedError").waitFor();
    await code.line("typed during the build").waitFor();
    await code.page.keyboard.press("Control+Shift+z");
    await code.line("return min(prices)").waitFor();
    await code.command("File: Save All Files");
  });

  step("a failing example shows in Problems, the Testing view and the side bar", async () => {
    model.bodies.total = "def total(prices):\n    return sum(prices)";
    await code.treeRow("Fill Bodies").click();
    await code.toast("1 failing").waitFor();
    await code.treeRow(/total\s*failing/).waitFor();
    await code.treeRow("README.md").click();
    await code.line("Adds up").waitFor();
    await code.command("View: Focus Problems");
    await code.page.locator(".markers-panel .monaco-list-row", { hasText: "600" }).first().waitFor();
    await code.showSideBar("Testing");
    await code.treeRow("README examples").locator(".monaco-tl-twistie").click();
    await code.treeRow("total([100, 400])").locator(".codicon-testing-failed-icon").waitFor();
    await code.line("Adds up").click({ force: true });
    await code.lens("Repair").waitFor();
    await code.shoot("failing");
    await code.showSideBar();
  });

  step("a repair makes it pass, and the hover says what verified it", async () => {
    model.bodies.total = "def total(prices):\n    return with_tax(sum(prices))";
    await code.treeRow(/total\s*failing/).click();
    await code.line("def total").waitFor();
    await code.lens("Repair").click();
    await code.toast("5 of 5 README examples pass").waitFor();
    await code.treeRow(/total\s*verified/).waitFor();
    await eventually(() => assert.match(onDisk("shop/cart.py"), /with_tax\(sum\(prices\)\)/));
    await code.command("View: Toggle Panel Visibility");
    const hover = async () => {
      await code.line("def total").click({ position: { x: 50, y: 6 }, force: true });
      await code.command("Show or Focus Hover");
      await code.page.locator(".monaco-hover", { hasText: "total([100, 400])" }).waitFor();
    };
    await hover();
    await code.shoot("hover", hover);
    await code.page.keyboard.press("Escape");
  });

  step("a regeneration is a diff, and rejecting it changes nothing", async () => {
    const was = onDisk("shop/cart.py");
    model.bodies.total = "def total(prices):\n    net = sum(prices)\n    return with_tax(net)";
    await code.lens("Instruct…").click();
    await code.answer("Write total again", "Name the sum");
    await code.page.locator(".monaco-diff-editor .view-line", { hasText: "net = sum(prices)" }).waitFor();
    assert.match(model.prompts.at(-1) ?? "", /Name the sum/);
    await code.shoot("diff");
    await code.page.locator(".editor-actions").getByRole("button", { name: "Reject Proposal" }).click();
    await code.page.locator(".tab", { hasText: "Proposal" }).waitFor({ state: "detached" });
    await code.toast("is rejected").waitFor();
    assert.equal(onDisk("shop/cart.py"), was);
  });

  step("Cancel ends the work while the model is still writing", async () => {
    model.isHolding = true;
    await code.lens("Regenerate").click();
    await eventually(() => assert.equal(model.held.length, 1));
    await code.press("Writing total", "Cancel");
    await code.page.locator(".statusbar", { hasText: "Cancelled. Finished work is kept." }).waitFor();
    model.release();
    assert.ok(!existsSync(join(vscode.home, PROJECT, ".reposketch/proposals.json")));
  });

  step("an accepted diff is written", async () => {
    await code.command("Notifications: Clear All Notifications");
    await code.lens("Regenerate").click();
    await code.press("Proposed", "Accept");
    await code.toast("5 of 5 README examples pass").waitFor();
    assert.match(onDisk("shop/cart.py"), /net = sum/);
  });

  step("the graph is clickable, and a file folds down to its sketch", async () => {
    await code.command("RepoSketch: Show Import Graph");
    assert.match(await code.graph.locator(".file").first().innerText(), /1\s+prices\.py\s+✓ 2 verified/);
    await code.graph.getByRole("button", { name: "prices.py" }).click();
    await code.line("return min(prices)").waitFor();
    await code.command("Notifications: Clear All Notifications");
    await code.shoot("graph");
    await code.command("RepoSketch: Fold to Sketch");
    await code.line("return min(prices)").waitFor({ state: "detached" });
    await code.line("The lowest of the prices").waitFor();
    await code.treeRow("README.md").click();
    await code.line("Adds up").waitFor();
    await code.shoot("marks");
  });

  step("the walkthrough opens", async () => {
    await code.command("View: Close All Editors");
    await code.command("View: Toggle Panel Visibility");
    await code.command("RepoSketch: Get Started");
    await code.page.getByText("Build it layer by layer").click();
    await code.shoot("walkthrough");
  });
});
