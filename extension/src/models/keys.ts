// API keys live in the editor's secret storage, each for one server, so that no other is ever sent it.
import { type ExtensionContext, window } from "vscode";
import { command } from "../editor";
import type { Server } from "../server";
import { settings } from "../settings";
import { studyState } from "../study/state";

export class Keys {
  constructor(
    private readonly context: ExtensionContext,
    server: Server,
  ) {
    // A study's condition can name another endpoint than the settings do.
    let lastUsed = "";
    server.answer("reposketch/key", async ({ url }) => {
      lastUsed = url;
      return { key: (await context.secrets.get(nameFor(url))) ?? "" };
    });
    command(context, "setKey", async () => {
      const url = (studyState().phase !== "off" && lastUsed) || settings().endpoint;
      if (URL.canParse(url)) return this.ask(url);
      void window.showInformationMessage("Only an endpoint needs a key: use Choose Model to name one.");
      return false;
    });
  }

  /** False if the user backed out. */
  async ask(url: string): Promise<boolean> {
    const key = await window.showInputBox({
      title: `API key for ${new URL(url).origin}`,
      prompt: "It is kept in the editor's secret storage. Leave it empty if the server needs none.",
      value: await this.context.secrets.get(nameFor(url)),
      password: true,
      ignoreFocusOut: true,
    });
    if (key === undefined) return false;
    const { secrets } = this.context;
    await (key.trim() ? secrets.store(nameFor(url), key.trim()) : secrets.delete(nameFor(url)));
    return true;
  }
}

function nameFor(url: string): string {
  return `key for ${new URL(url).origin}`;
}
