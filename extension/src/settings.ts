// The manifest gives these the machine scope, so a project's own settings cannot choose them.
import { ConfigurationTarget, workspace } from "vscode";
import type { Settings } from "./protocol";

const section = () => workspace.getConfiguration("reposketch");

export function settings(): Settings {
  return {
    model: section().get("model", "").trim(),
    endpoint: section().get("endpoint", "").trim(),
    engine: section().get<Settings["engine"]>("engine", ""),
    engineArgs: section().get("engineArgs", "").trim(),
    contextTokens: section().get("contextTokens", null),
    steer: section().get("steer", null),
    runChecks: section().get("runChecks", true),
    repairSeconds: section().get("repairSeconds", null),
  };
}

export const namedPython = (): string => section().get("python", "").trim();

export const showsWriting = (): boolean => section().get("showWriting", true);

export async function store(name: "model" | "endpoint" | "python", value: string): Promise<void> {
  await section().update(name, value || undefined, ConfigurationTarget.Global);
}
