// Finds the Python that runs the server, or makes one in the extension's storage, with the user's consent.
import { createHash } from "node:crypto";
import { existsSync } from "node:fs";
import { mkdir, mkdtemp, readdir, readFile, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { type ExtensionContext, env, type LogOutputChannel, ProgressLocation, Uri, window } from "vscode";
import { asText, command, execute, messageOf } from "../editor";
import { namedPython, store } from "../settings";
import { findInstaller, type Installer, isUsable, pythonIn } from "./installers";
import { run, succeeds } from "./processes";

const READY = "ready";
const HAS_VERSION = "import sys, importlib.metadata as m; sys.exit(m.version('reposketch') != sys.argv[1])";

export class Environment {
  private readonly bundled: string;
  private readonly storage: string;

  constructor(
    private readonly context: ExtensionContext,
    private readonly log: LogOutputChannel,
  ) {
    this.bundled = context.asAbsolutePath("bundled");
    this.storage = join(context.globalStorageUri.fsPath, "environments");
    command(context, "choosePython", choosePython);
  }

  async python({ asks }: { asks: boolean }): Promise<string | undefined> {
    const named = namedPython();
    if (
      named &&
      (await succeeds([named, "-I", "-c", HAS_VERSION, this.context.extension.packageJSON.version]))
    ) {
      this.log.info(`Using ${named}, which the settings name and which has this version of RepoSketch.`);
      return named;
    }
    const wheel = (await readdir(this.bundled)).find((name) => name.endsWith(".whl")) ?? "";
    const hash = createHash("sha256")
      .update(await readFile(join(this.bundled, wheel)))
      .update(named);
    const prefix = `${hash.digest("hex").slice(0, 12)}-`;
    const made = (await this.finished()).find((name) => name.startsWith(prefix));
    if (made && existsSync(pythonIn(join(this.storage, made)))) {
      this.log.info(`Using the extension's own environment, ${join(this.storage, made)}.`);
      return pythonIn(join(this.storage, made));
    }
    return asks ? this.setUp(named, wheel, prefix) : undefined;
  }

  private async finished(): Promise<string[]> {
    await mkdir(this.storage, { recursive: true });
    return (await readdir(this.storage)).filter((name) => existsSync(join(this.storage, name, READY)));
  }

  private async setUp(named: string, wheel: string, prefix: string): Promise<string | undefined> {
    if (named && !(await isUsable([named])))
      return void lacksPython(`${named} is not a Python 3.14 or later.`);
    const installer = await findInstaller(named);
    if (!installer)
      return void lacksPython("RepoSketch needs Python 3.14 or later, or uv, and found neither.");
    const detail =
      `With ${installer.name}, it downloads the libraries that it needs from the Python package index, ` +
      `into ${this.storage}. Your projects and your own Python are not changed.`;
    const question = "Set up RepoSketch's own Python environment?";
    if (!(await window.showInformationMessage(question, { modal: true, detail }, "Set Up"))) return undefined;
    const outdated = (await this.finished()).filter((name) => !name.startsWith(prefix));
    // A folder of its own, so that two windows can set up at once.
    const folder = await mkdtemp(join(this.storage, prefix));
    if (!(await this.install(installer, folder, wheel))) return void (await remove(folder));
    await writeFile(join(folder, READY), "");
    await Promise.all(outdated.map((name) => remove(join(this.storage, name))));
    return pythonIn(folder);
  }

  private async install(installer: Installer, folder: string, wheel: string): Promise<boolean> {
    const options = {
      location: ProgressLocation.Notification,
      title: "Setting up RepoSketch",
      cancellable: true,
    };
    return window.withProgress(options, async (progress, token) => {
      const stopping = new AbortController();
      token.onCancellationRequested(() => stopping.abort());
      const onLine = (line: string) => {
        this.log.info(line);
        progress.report({ message: asText(line.trim().slice(0, 60)) });
      };
      try {
        for (const step of installer.steps(folder, wheel)) {
          await run(step, { onLine, signal: stopping.signal, cwd: this.bundled });
        }
        return true;
      } catch (error) {
        if (!token.isCancellationRequested) void failed(messageOf(error));
        return false;
      }
    });
  }
}

function remove(folder: string): Promise<void> {
  // On Windows, a window that still runs it holds its files.
  return rm(folder, { recursive: true, force: true }).catch(() => {});
}

async function failed(reason: string): Promise<void> {
  const chosen = await window.showErrorMessage(
    asText(`Setting up failed: ${reason}`),
    "Try Again",
    "Show Log",
  );
  if (chosen) await execute(chosen === "Try Again" ? "setUp" : "showLog");
}

async function lacksPython(message: string): Promise<void> {
  const chosen = await window.showErrorMessage(asText(message), "Choose Python…", "Get Python");
  if (chosen === "Get Python") await env.openExternal(Uri.parse("https://www.python.org/downloads/"));
  else if (chosen) await choosePython();
}

async function choosePython(): Promise<void> {
  const python = await window.showInputBox({
    title: "Choose Python",
    prompt: "The full path of a Python 3.14 or later. Leave it empty to have one found.",
    value: namedPython(),
    ignoreFocusOut: true,
  });
  if (python === undefined) return;
  await (python.trim() === namedPython() ? execute("setUp") : store("python", python.trim()));
}
