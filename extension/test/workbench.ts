// What a person does in VS Code's window. With SCREENSHOTS set to a folder, `shoot` saves both themes there.
import assert from "node:assert/strict";
import { basename, join } from "node:path";
import { setTimeout } from "node:timers/promises";
import type { FrameLocator, Locator, Page } from "playwright-core";

const PATIENCE_MS = 60_000;

export class Workbench {
  constructor(readonly page: Page) {
    page.setDefaultTimeout(PATIENCE_MS);
  }

  get editor(): Locator {
    return this.page.locator(".editor-group-container.active .editor-instance");
  }

  get graph(): FrameLocator {
    return this.page.frameLocator("iframe.webview").frameLocator("#active-frame");
  }

  async ready(): Promise<this> {
    await this.page.locator('.activitybar a[aria-label^="RepoSketch"]').waitFor();
    return this;
  }

  async command(title: string): Promise<void> {
    await eventually(async () => (await this.offered(`>${title}`, title)).click({ timeout: 5000 }));
  }

  /** The palette's row for a command, after `>`, or for a file. */
  async offered(typed: string, label: string): Promise<Locator> {
    await this.page.keyboard.press("F1");
    await this.enter(typed);
    return this.row(label);
  }

  async pick(label: string): Promise<void> {
    await this.row(label).click();
  }

  async answer(title: string, text: string): Promise<void> {
    await this.page.locator(".quick-input-title", { hasText: title }).waitFor();
    await this.enter(text);
    await this.page.keyboard.press("Enter");
  }

  /** From the explorer's quick open. */
  async open(name: string): Promise<void> {
    await eventually(async () => (await this.offered(name, basename(name))).click({ timeout: 5000 }));
    await this.tab(basename(name)).waitFor();
  }

  tab(name: string): Locator {
    return this.page.locator(".editor-group-container.active .tab.active", { hasText: name });
  }

  line(text: string): Locator {
    return this.editor.locator(".view-line", { hasText: text }).first();
  }

  lens(title: string): Locator {
    return this.editor.locator(".codelens-decoration a", {
      hasText: new RegExp(`^\\s*${title.replaceAll(" ", "\\s")}\\s*$`),
    });
  }

  toast(text: string | RegExp): Locator {
    return this.page.locator(".notification-toast", { hasText: text }).first();
  }

  async press(text: string | RegExp, button: string): Promise<void> {
    await this.toast(text).getByRole("button", { name: button, exact: true }).click();
  }

  activity(name: string): Locator {
    return this.page.locator(`.activitybar li:has(a[aria-label^="${name}"])`);
  }

  async showSideBar(name = "RepoSketch"): Promise<void> {
    const item = this.activity(name);
    if ((await item.getAttribute("aria-expanded")) !== "true") await item.click();
  }

  treeRow(text: string | RegExp): Locator {
    return this.page.locator(".part.sidebar .monaco-list-row", { hasText: text }).first();
  }

  async typeAtEndOf(line: string, text: string): Promise<void> {
    await this.goToEndOf(line);
    await this.page.keyboard.insertText(text);
  }

  /** The pattern matches from the start of a line. */
  async typeAfter(start: RegExp, text: string): Promise<void> {
    const lines = this.editor.locator(".view-line");
    const found = await eventually(async () => {
      const texts = (await lines.allInnerTexts()).map((line) => line.replaceAll("\u00a0", " "));
      return start.exec(texts.join("\n"))?.[0] ?? assert.fail(`No line has ${start}`);
    });
    await this.goToEndOf(found);
    await this.page.keyboard.press("Home");
    for (const _ of found) await this.page.keyboard.press("ArrowRight");
    await this.page.keyboard.insertText(text);
  }

  /** Lenses that arrive just then move the line from under the click. */
  private async goToEndOf(text: string): Promise<void> {
    await eventually(async () => {
      await this.line(text).click({ position: { x: 4, y: 6 }, force: true });
      const line = await this.line(text).boundingBox();
      const top = await this.editor
        .locator(".cursors-layer .cursor")
        .evaluate((cursor) => cursor.getBoundingClientRect().top);
      assert.ok(line && Math.abs(line.y - top) < line.height / 2, `The cursor is not in ${text}`);
    });
    await this.page.keyboard.press("End");
  }

  /** `prepare` brings back what a change of theme closes, such as a hover. */
  async shoot(name: string, prepare?: () => Promise<unknown>): Promise<void> {
    const folder = process.env.SCREENSHOTS;
    for (const theme of folder ? ["first", "second"] : []) {
      await this.page.mouse.move(20, 560);
      await prepare?.();
      await this.page.mouse.move(20, 560);
      await setTimeout(1200);
      const isDark = await this.page.locator(".monaco-workbench.vs-dark").count();
      await this.page.screenshot({ path: join(folder ?? theme, `${name}-${isDark ? "dark" : "light"}.png`) });
      if (theme === "first") await this.command("Preferences: Toggle between Light/Dark Themes");
    }
  }

  /** Not by keys: if an editor that is still opening takes the focus, they would land in its text. */
  private async enter(text: string): Promise<void> {
    const box = this.page.locator(".quick-input-box input");
    await box.waitFor({ timeout: 5000 });
    await box.evaluate((input: HTMLInputElement, value) => {
      input.value = value;
      input.dispatchEvent(new Event("input", { bubbles: true }));
    }, text);
  }

  private row(label: string): Locator {
    return this.page.locator(".quick-input-list .monaco-list-row", { hasText: label }).first();
  }
}

/** Tries until the step passes, for what VS Code does in its own time. */
export async function eventually<Result>(step: () => Result | Promise<Result>): Promise<Result> {
  for (const deadline = Date.now() + PATIENCE_MS; ; await setTimeout(200)) {
    try {
      return await step();
    } catch (error) {
      if (Date.now() > deadline) throw error;
    }
  }
}
