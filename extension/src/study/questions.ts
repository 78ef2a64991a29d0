// What a person is asked before and after a recording. Each gives undefined if they back out.
import { type QuickPickItem, window, workspace } from "vscode";
import { asText } from "../editor";
import type { StudyEnd, StudyStart, StudyView } from "../protocol";
import type { Server } from "../server";

const CONSENT = [
  "Recorded: when you edit, pause or leave the window; your requests to RepoSketch and what became of them; " +
    "three kinds of error in your runs; counts of the code; and your answers at the end.",
  "Not recorded: your code, what you type, terminal text, prompts and the paths of your folders.",
  "The records stay on this machine until you export them. You can pause, end or delete them at any time.",
].join("\n\n");
const SURVEY = ["Extremely ineffective", "Ineffective", "Moderate", "Effective", "Extremely effective"];

type Labels = Pick<StudyStart, "participant" | "project" | "condition">;

export async function askToStart(server: Server): Promise<StudyStart | undefined> {
  const folders = workspace.workspaceFolders ?? [];
  if (!folders.length) return void window.showInformationMessage("Open the project's folder first.");
  const folder = folders.length === 1 ? folders[0] : await window.showWorkspaceFolderPick();
  const studyFile = folder && (await askForStudyFile());
  if (!folder || studyFile === undefined) return undefined;
  const study = studyFile ? await server.ask("reposketch/study/read", { path: studyFile }) : undefined;
  const labels = study
    ? await askForLabels(study)
    : { participant: "me", project: folder.name, condition: "" };
  if (!labels) return undefined;
  const condition = study?.conditions.find(({ name }) => name === labels.condition);
  const terms = condition
    ? `${study?.name}, as ${labels.participant}: ${condition.description}.\n\n`
    : "The records are filed under the folder's name.\n\n";
  if (!(await confirms(`Record your work in ${folder.name}?`, terms + CONSENT, "I Agree"))) return undefined;
  const confirmedEndpoint = condition?.endpoint ?? "";
  const sent =
    "Your README and code go there with each request, with any key that you saved for that server.";
  const question = `Use the study's model at ${confirmedEndpoint}?`;
  if (confirmedEndpoint && !(await confirms(question, sent, "Use This Endpoint"))) return undefined;
  return { root: folder.uri.fsPath, studyFile, ...labels, consents: true, confirmedEndpoint };
}

export async function askToEnd(): Promise<StudyEnd | undefined> {
  const completed = await pick("Did you complete the project?", [
    { label: "Yes, it is complete", value: true },
    { label: "No, I stop here", value: false },
  ]);
  if (completed === undefined) return undefined;
  const answers = SURVEY.map((label, index) => ({ label, description: `${index + 1}`, value: index + 1 }));
  // The first item is preselected, so it must not be an opinion.
  const survey = await pick<number | null>("How effective was the assistant that you used?", [
    { label: "No answer", value: null },
    ...answers.reverse(),
  ]);
  return survey === undefined ? undefined : { completed, survey };
}

export async function askForParticipant(server: Server, title: string): Promise<string | undefined> {
  const { codes } = await server.ask("reposketch/study/participants", {});
  if (!codes.length) return void window.showInformationMessage("There are no recordings on this machine.");
  return pickName(title, codes);
}

export async function confirms(question: string, detail: string, yes: string): Promise<boolean> {
  return (await window.showInformationMessage(asText(question), { modal: true, detail }, yes)) === yes;
}

/** Empty for a person's own work. */
async function askForStudyFile(): Promise<string | undefined> {
  const found = await workspace.findFiles("*study*.toml", undefined, 10);
  const chosen = await pick<string | null>("What is the recording for?", [
    ...found.map((uri) => ({
      label: asText(workspace.asRelativePath(uri)),
      detail: "A study",
      value: uri.fsPath,
    })),
    { label: "A study…", detail: "Choose the file that the organiser gave you", value: null },
    { label: "My own work", detail: "See where your time goes", value: "" },
  ]);
  if (chosen !== null) return chosen;
  return (await window.showOpenDialog({ title: "Study file", filters: { "Study file": ["toml"] } }))?.[0]
    ?.fsPath;
}

async function askForLabels({ assignments, projects, conditions }: StudyView): Promise<Labels | undefined> {
  const title = "Your participant code";
  if (assignments.length) {
    return pick(
      title,
      assignments.map((value) => ({ label: asText(value.participant), value })),
    );
  }
  const prompt = "As the organiser gave it to you. Do not use your name.";
  const participant = (await window.showInputBox({ title, prompt, ignoreFocusOut: true }))?.trim();
  const project = participant && (await pickName("Your project", projects));
  const condition =
    project &&
    (await pickName(
      "Your condition",
      conditions.map(({ name }) => name),
    ));
  return participant && project && condition ? { participant, project, condition } : undefined;
}

async function pickName(title: string, names: string[]): Promise<string | undefined> {
  return names.length === 1
    ? names[0]
    : pick(
        title,
        names.map((value) => ({ label: asText(value), value })),
      );
}

async function pick<Value>(
  title: string,
  items: (QuickPickItem & { value: Value })[],
): Promise<Value | undefined> {
  return (await window.showQuickPick(items, { title, ignoreFocusOut: true }))?.value;
}
