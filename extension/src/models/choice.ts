// "Choose Model": the editor's own, one on this machine, or an endpoint.
import { type ExtensionContext, lm, type QuickPickItem, QuickPickItemKind, window } from "vscode";
import { command } from "../editor";
import type { Server } from "../server";
import { settings, store } from "../settings";
import { settingFor } from "./editorModels";
import type { Keys } from "./keys";

type Chosen = { model: string; endpoint: string };
type Item = QuickPickItem & { choose?: () => Chosen | Promise<Chosen | undefined> };

export function registerModelChoice(context: ExtensionContext, server: Server, keys: Keys): void {
  command(context, "chooseModel", async () => {
    if (!(await server.start({ asks: true }))) return false;
    const title = "Choose the model that writes the code";
    const item = await window.showQuickPick(items(server, keys), { title, matchOnDescription: true });
    const chosen = await item?.choose?.();
    if (!chosen) return false;
    await store("endpoint", chosen.endpoint);
    await store("model", chosen.model);
    server.tell("reposketch/configure", settings());
    return true;
  });
}

async function items(server: Server, keys: Keys): Promise<Item[]> {
  const [provided, { presets }] = await Promise.all([
    lm.selectChatModels(),
    server.ask("reposketch/presets", {}),
  ]);
  const heading = (label: string): Item => ({ label, kind: QuickPickItemKind.Separator });
  const named = (label: string, description: string, model: string): Item => ({
    label: `$(${model === settings().model ? "check" : "blank"}) ${label}`,
    description,
    choose: () => ({ model, endpoint: "" }),
  });
  return [
    heading("In the editor: no key or download"),
    ...provided.map((model) => named(model.name, model.vendor, settingFor(model))),
    heading("On a server"),
    {
      label: "$(server) An endpoint…",
      description: "Ollama, LM Studio, vLLM or a hosted API",
      choose: () => askForEndpoint(keys),
    },
    heading("On this machine: nothing leaves it"),
    ...presets.map(({ name, repository, isDefault }) =>
      named(name, isDefault ? `${repository} · suits this machine` : repository, name),
    ),
    {
      label: "$(folder) Another model…",
      description: "a hub id, a folder or a GGUF file",
      choose: askForModel,
    },
  ];
}

async function askForModel(): Promise<Chosen | undefined> {
  const prompt = "A hub id such as OWNER/NAME, or the full path of a folder or a GGUF file";
  const model = (await window.showInputBox({ title: "Model", prompt, ignoreFocusOut: true }))?.trim();
  return model ? { model, endpoint: "" } : undefined;
}

async function askForEndpoint(keys: Keys): Promise<Chosen | undefined> {
  const current = settings();
  const endpoint = await window.showInputBox({
    title: "Endpoint",
    prompt: "An OpenAI-compatible base URL. Your README and code are sent there.",
    value: current.endpoint || "http://localhost:11434/v1",
    validateInput: (url) =>
      /^https?:\/\/[^@?#\s]+$/.test(url.trim()) && URL.canParse(url)
        ? undefined
        : "Give a plain URL that ends in /v1, without a password.",
    ignoreFocusOut: true,
  });
  if (!endpoint) return undefined;
  const model = await window.showInputBox({
    title: "Model",
    prompt: "Its name on that server. Leave it empty if the server has only one.",
    value: current.endpoint ? current.model : "",
    ignoreFocusOut: true,
  });
  if (model === undefined || !(await keys.ask(endpoint.trim()))) return undefined;
  return { model: model.trim(), endpoint: endpoint.trim() };
}
