// The study tracker's commands. The editor is listened to only while a recording is open.
import { Disposable, type ExtensionContext, ProgressLocation, Uri, window, workspace } from "vscode";
import { asText, command, execute, messageOf } from "../editor";
import type { Runner } from "../flow/runner";
import type { StudyState } from "../protocol";
import type { Server } from "../server";
import { showDashboard } from "./dashboard";
import { Outbox } from "./outbox";
import { askForParticipant, askToEnd, askToStart, confirms } from "./questions";
import { watchRuns } from "./runs";
import { OFF, setStudyState, studyModel, studyState } from "./state";
import { showMenu, showStatus } from "./status";
import { watchTyping } from "./typing";

export function registerStudy(context: ExtensionContext, server: Server, runner: Runner): void {
  runner.isModelGiven = () => studyModel() !== "";
  const outbox = new Outbox((batch) => {
    if (studyState().phase === "recording") server.tell("reposketch/study/observed", batch);
  });
  let watching: Disposable | undefined;
  context.subscriptions.push(...showStatus(), { dispose: () => watching?.dispose() });

  function follow(state: StudyState): void {
    setStudyState(state);
    if (state.phase === "off") {
      watching?.dispose();
      watching = undefined;
    } else {
      watching ??= Disposable.from(...watchTyping(state.root, outbox), ...watchRuns(outbox));
      if (!window.state.focused) outbox.signal("blur");
    }
  }

  function setPaused(isPaused: boolean): Promise<unknown> {
    outbox.flush();
    return server.ask("reposketch/study/pause", { isPaused });
  }

  const commands: Record<string, () => unknown> = {
    start: () => start(server),
    pause: () => setPaused(true),
    resume: () => setPaused(false),
    end: () => end(server, setPaused),
    dashboard: () => showDashboard(server),
    export: () => exportRecords(server),
    delete: () => deleteRecords(server),
    menu: showMenu,
  };
  for (const [name, step] of Object.entries(commands)) {
    command(context, `study.${name}`, () =>
      explaining(async () => {
        if (!workspace.isTrusted) throw new Error("RepoSketch runs nothing here until you trust the folder.");
        if (await server.start({ asks: true })) await step();
      }),
    );
  }
  server.on("reposketch/study/state", follow);
  server.onPhase((phase) => {
    if (phase === "running") void explaining(() => server.ask("reposketch/study/reopen", {}));
    else follow(OFF);
  });
}

async function explaining(step: () => Promise<unknown>): Promise<void> {
  await step().catch((error) => void window.showErrorMessage(asText(messageOf(error))));
}

async function start(server: Server): Promise<void> {
  const wanted = await askToStart(server);
  if (wanted) await server.ask("reposketch/study/start", wanted);
}

/** The time that the questions take is not work. */
async function end(server: Server, setPaused: (isPaused: boolean) => Promise<unknown>): Promise<void> {
  const wasPaused = studyState().phase === "paused";
  await setPaused(true);
  const answers = await askToEnd();
  if (!answers) return void (await setPaused(wasPaused));
  const progress = { location: ProgressLocation.Notification, title: "Measuring the project…" };
  try {
    await window.withProgress(progress, () => server.ask("reposketch/study/end", answers));
  } catch (refusal) {
    if (studyState().phase !== "off") await setPaused(wasPaused);
    throw refusal;
  }
  showDashboard(server);
  void window
    .showInformationMessage("The recording has ended. Export it to hand it in.", "Export…")
    .then((chosen) => chosen && execute("study.export"));
}

async function exportRecords(server: Server): Promise<void> {
  const code = await askForParticipant(server, "Export whose records?");
  const options = {
    canSelectFiles: false,
    canSelectFolders: true,
    title: "Export into",
    openLabel: "Export",
  };
  const folder = code && (await window.showOpenDialog(options))?.[0];
  if (!code || !folder) return;
  const { path } = await server.ask("reposketch/study/export", {
    code,
    folder: Uri.joinPath(folder, "study-export").fsPath,
  });
  void window.showInformationMessage(asText(`Exported. Give the organiser ${path}.`));
}

async function deleteRecords(server: Server): Promise<void> {
  const code = await askForParticipant(server, "Delete whose records?");
  const detail = "This cannot be undone. Files that were exported are not touched.";
  if (!code || !(await confirms(`Delete every recording of ${code}?`, detail, "Delete"))) return;
  await server.ask("reposketch/study/delete", { code });
  void window.showInformationMessage(asText(`The records of ${code} are deleted.`));
}
