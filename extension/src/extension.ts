import type { ExtensionContext } from "vscode";
import { registerCommands } from "./flow/commands";
import { registerNewProject } from "./flow/newProject";
import { Review } from "./flow/review";
import { Runner } from "./flow/runner";
import { registerModelChoice } from "./models/choice";
import { registerEditorModels } from "./models/editorModels";
import { Keys } from "./models/keys";
import { Projects } from "./projects";
import { Server } from "./server";
import { registerStudy } from "./study/study";
import { registerExamples } from "./views/examples";
import { registerFolding } from "./views/folding";
import { registerGraph } from "./views/graph";
import { registerMarks } from "./views/marks";
import { registerSideBar } from "./views/sideBar";
import { registerStatus } from "./views/status";
import { registerWriting } from "./views/writing";

let server: Server | undefined;

export function activate(context: ExtensionContext): void {
  server = new Server(context);
  const projects = new Projects(server);
  const review = new Review(context, projects);
  const runner = new Runner(server, review);
  registerCommands(context, server, projects, runner, review);
  registerNewProject(context);
  registerModelChoice(context, server, new Keys(context, server));
  registerEditorModels(server);
  registerSideBar(context, projects);
  registerStatus(context, server, projects);
  registerMarks(context, projects);
  registerExamples(context, projects, runner);
  registerGraph(context, projects);
  registerWriting(context, server);
  registerFolding(context, server);
  registerStudy(context, server, runner);
  void server.start({ asks: false });
}

export async function deactivate(): Promise<void> {
  await server?.stop();
}
