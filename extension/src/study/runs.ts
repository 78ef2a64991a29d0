// Forwards what the person's runs show, from terminals, tasks and debuggers. The server finds the errors.
import { randomUUID } from "node:crypto";
import {
  type DebugAdapterTracker,
  type DebugSession,
  type Disposable,
  debug,
  type TerminalShellExecutionStartEvent,
  tasks,
  window,
} from "vscode";
import type { RunOutput } from "../protocol";
import type { Outbox } from "./outbox";

interface AdapterMessage {
  event?: string;
  body?: { category?: string; output?: string; reason?: string; text?: string; description?: string };
}

export function watchRuns(outbox: Outbox): Disposable[] {
  const taskProcesses = new Set<number | undefined>();
  return [
    tasks.onDidStartTaskProcess(({ processId }) => taskProcesses.add(processId)),
    window.onDidStartTerminalShellExecution((start) => forwardExecution(start, taskProcesses, outbox)),
    debug.registerDebugConfigurationProvider("debugpy", {
      // Its terminal cannot be read, and a traceback that the program logs, as Flask does, stops no debugger.
      resolveDebugConfigurationWithSubstitutedVariables: (_, launch) =>
        launch.request === "launch" ? { redirectOutput: true, ...launch } : launch,
    }),
    debug.registerDebugAdapterTrackerFactory("*", {
      createDebugAdapterTracker: (session) => debugTracker(session, outbox),
    }),
  ];
}

async function forwardExecution(
  { terminal, execution }: TerminalShellExecutionStartEvent,
  taskProcesses: Set<number | undefined>,
  outbox: Outbox,
): Promise<void> {
  const run = randomUUID();
  // Asked for each piece, as a task can be announced after its command has started.
  async function forward(piece: Partial<RunOutput>): Promise<void> {
    const place = taskProcesses.has(await terminal.processId) ? "task" : "terminal";
    outbox.output({ run, place, command: execution.commandLine.value }, piece);
  }
  outbox.activity();
  for await (const text of execution.read()) await forward({ text });
  await forward({ isOver: true });
}

function debugTracker(session: DebugSession, outbox: Outbox): DebugAdapterTracker {
  const run = { run: session.id, place: "debug", command: "" } as const;
  return {
    onWillStartSession: () => outbox.output(run, {}),
    onWillStopSession: () => outbox.output(run, { isOver: true }),
    onDidSendMessage({ event, body }: AdapterMessage) {
      if (event === "stopped" && body?.reason === "exception" && body.text) {
        outbox.output(run, { stoppedAt: body.text, text: body.description ?? "" });
      } else if (event === "output" && ["stdout", "stderr"].includes(body?.category ?? "")) {
        outbox.output(run, { text: body?.output ?? "" });
      }
    },
  };
}
