// Small things that every part needs of the editor.
import { commands, type ExtensionContext, Uri } from "vscode";

export function command<Arguments extends unknown[]>(
  context: ExtensionContext,
  name: string,
  handler: (...args: Arguments) => unknown,
): void {
  context.subscriptions.push(commands.registerCommand(`reposketch.${name}`, handler));
}

export function execute(name: string, ...args: unknown[]): Thenable<unknown> {
  return commands.executeCommand(`reposketch.${name}`, ...args);
}

export function setContext(name: string, value: boolean | string): void {
  void commands.executeCommand("setContext", `reposketch.${name}`, value);
}

export function uriOf(root: string, path: string): Uri {
  return Uri.joinPath(Uri.file(root), path);
}

/** A notification turns `[label](command:…)` into a link, and a label turns `$(name)` into an icon. */
export function asText(text: string): string {
  return text.replaceAll("](", "]\u200b(").replaceAll("$(", "$\u200b(");
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
