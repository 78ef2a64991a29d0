// "New Project": a README from a template, in a folder that has none.
import { commands, type ExtensionContext, Uri, window, workspace } from "vscode";
import { command, execute } from "../editor";

const TEMPLATES = [
  { label: "$(library) Library", detail: "Modules and functions, with examples", file: "library.md" },
  {
    label: "$(terminal) Command",
    detail: "A function, and a command line that calls it",
    file: "command.md",
  },
  { label: "$(globe) Web application", detail: "Flask pages, for a capable model", file: "web.md" },
];

export function registerNewProject(context: ExtensionContext): void {
  command(context, "newProject", async () => {
    const template = await window.showQuickPick(TEMPLATES, { title: "Start the README from" });
    const folder = template && (await emptyFolder());
    if (!template || !folder) return;
    const readme = Uri.joinPath(folder, "README.md");
    const text = await workspace.fs.readFile(Uri.joinPath(context.extensionUri, "templates", template.file));
    await workspace.fs.writeFile(readme, text);
    if (workspace.getWorkspaceFolder(folder)?.uri.toString() === folder.toString()) {
      await window.showTextDocument(readme, { preview: false });
      await execute("setUp");
    } else {
      const forceNewWindow = Boolean(workspace.workspaceFolders?.length);
      await commands.executeCommand("vscode.openFolder", folder, { forceNewWindow });
    }
  });
}

async function emptyFolder(): Promise<Uri | undefined> {
  const [only, ...others] = workspace.workspaceFolders ?? [];
  if (only && !others.length && !(await hasReadme(only.uri))) return only.uri;
  const options = {
    title: "The project's folder",
    openLabel: "Create Here",
    canSelectFolders: true,
    canSelectFiles: false,
  };
  const [folder] = (await window.showOpenDialog(options)) ?? [];
  if (!folder || !(await hasReadme(folder))) return folder;
  return void window.showErrorMessage("That folder already has a README: open it, or choose another folder.");
}

async function hasReadme(folder: Uri): Promise<boolean> {
  return (await workspace.fs.readDirectory(folder)).some(([name]) => /^readme(\.|$)/i.test(name));
}
