// Real VS Code for a test: code-server with a profile of its own, in headless Chromium.
import { type ChildProcess, execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, dirname, join, resolve } from "node:path";
import { createInterface } from "node:readline";
import { type Browser, chromium } from "playwright-core";
import { Workbench } from "./workbench";

export const CHECKOUT = resolve("..");
/** It has RepoSketch installed, so a test that names it skips the set-up. */
export const DEVELOPMENT_PYTHON = join(CHECKOUT, ".venv/bin/python");

const NODE = join(CHECKOUT, ".tools/editor/bin/node");
const ENTRY = join(CHECKOUT, ".tools/editor/share/code-server/out/node/entry.js");
const SERVER_FLAGS = [
  "--bind-addr=127.0.0.1:0",
  "--auth=none",
  "--disable-telemetry",
  "--disable-update-check",
  "--disable-getting-started-override",
  "--disable-proxy",
];
const BROWSERS = ["chromium", "chromium-browser", "google-chrome"];
const BROWSER_FLAGS = [
  "--disable-gpu",
  "--disable-quic",
  "--no-first-run",
  "--disable-background-networking",
  "--disable-component-update",
  "--disable-sync",
  "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
];
const QUIET_SETTINGS = {
  "workbench.startupEditor": "none",
  "workbench.secondarySideBar.defaultVisibility": "hidden",
  "workbench.welcomePage.walkthroughs.openOnInstall": false,
  "workbench.reduceMotion": "on",
  "workbench.tips.enabled": false,
  "editor.cursorBlinking": "solid",
  "editor.minimap.enabled": false,
  "editor.quickSuggestions": { other: "off" },
  "extensions.autoCheckUpdates": false,
  "extensions.autoUpdate": false,
  "files.autoSave": "off",
  "git.enabled": false,
  "remote.autoForwardPorts": false,
  "security.workspace.trust.startupPrompt": "never",
  "telemetry.telemetryLevel": "off",
  "terminal.integrated.gpuAcceleration": "off",
};

export interface Launch {
  /** By path, under a new folder. */
  files: Record<string, string>;
  /** The folder or the .code-workspace file to open, under the same unless it is absolute. */
  open: string;
  settings?: Record<string, unknown>;
  environment?: Record<string, string>;
  asksForTrust?: boolean;
}

export class CodeServer {
  /** Holds the files, the profile, and RepoSketch's own data. */
  readonly home = mkdtempSync(join(tmpdir(), "reposketch-editor-"));
  readonly environment: NodeJS.ProcessEnv = {
    ...process.env,
    EXTENSIONS_GALLERY: "{}",
    SHELL: "/bin/bash", // The editor cannot follow the commands of a plain sh.
    XDG_DATA_HOME: join(this.home, "data"),
    XDG_CONFIG_HOME: join(this.home, "config"),
  };
  process: ChildProcess | undefined;
  /** When the browser was sent to the folder, by `performance.now`. */
  openedAt = 0;
  private browser: Browser | undefined;

  async launch({ files, open, settings, environment, asksForTrust }: Launch): Promise<Workbench> {
    const ours = Object.entries(settings ?? {}).filter(([name]) => name.startsWith("reposketch."));
    this.write({
      ...files,
      "profile/User/settings.json": JSON.stringify({ ...QUIET_SETTINGS, ...settings }),
      // code-server is a remote, so this is where settings of the machine scope live.
      "profile/Machine/settings.json": JSON.stringify(Object.fromEntries(ours)),
    });
    const env = { ...this.environment, ...environment };
    const profile = [
      ENTRY,
      `--user-data-dir=${this.home}/profile`,
      `--extensions-dir=${this.home}/extensions`,
    ];
    const installing = ["dist/reposketch.vsix", "dist/scripted-model.vsix"].map(
      (file) => `--install-extension=${resolve(file)}`,
    );
    execFileSync(NODE, [...profile, ...installing], { env, stdio: "pipe" });
    const flags = [...SERVER_FLAGS, ...(asksForTrust ? [] : ["--disable-workspace-trust"])];
    const server = spawn(NODE, [...profile, ...flags], {
      env,
      detached: true,
      stdio: ["ignore", "pipe", "ignore"],
    });
    this.process = server;
    this.browser = await chromium.launch({ executablePath: browserOnPath(), args: BROWSER_FLAGS });
    const page = await this.browser.newPage({ viewport: { width: 1360, height: 800 } });
    const kind = open.endsWith(".code-workspace") ? "workspace" : "folder";
    const address = await addressIn(server.stdout);
    this.openedAt = performance.now();
    await page.goto(`${address}?${kind}=${encodeURIComponent(resolve(this.home, open))}`);
    return new Workbench(page).ready();
  }

  write(files: Record<string, string>): void {
    for (const [path, text] of Object.entries(files)) {
      mkdirSync(dirname(join(this.home, path)), { recursive: true });
      writeFileSync(join(this.home, path), text);
    }
  }

  async close(): Promise<void> {
    await this.browser?.close();
    if (this.process?.pid) {
      process.kill(-this.process.pid, "SIGKILL");
      await once(this.process, "exit");
    }
    rmSync(this.home, { recursive: true, force: true, maxRetries: 5 });
  }
}

async function addressIn(output: NodeJS.ReadableStream): Promise<string> {
  for await (const line of createInterface({ input: output })) {
    const address = /listening on (http:\/\/\S+)/.exec(line)?.[1];
    if (address) {
      setImmediate(() => output.resume());
      return address;
    }
  }
  throw new Error("code-server ended before it listened");
}

function browserOnPath(): string | undefined {
  return process.env.PATH?.split(delimiter)
    .flatMap((folder) => BROWSERS.map((name) => join(folder, name)))
    .find(existsSync);
}
