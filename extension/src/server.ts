// The language server's life, and typed messages to and from it.
import { type CancellationToken, EventEmitter, type ExtensionContext, window, workspace } from "vscode";
import {
  CloseAction,
  ErrorAction,
  LanguageClient,
  RevealOutputChannelOn,
  State,
} from "vscode-languageclient/node";
import { asText, command, execute, messageOf, setContext } from "./editor";
import { middleware } from "./middleware";
import type { Notifications, Requests, Results } from "./protocol";
import { settings } from "./settings";
import { Environment } from "./setup/environment";

const MOST_CRASHES = 3;
const CRASH_WINDOW_MS = 60_000;

export type Phase = "stopped" | "starting" | "running";

export class Server {
  readonly log = window.createOutputChannel("RepoSketch", { log: true });
  phase: Phase = "stopped";
  private readonly phaseChanged = new EventEmitter<Phase>();
  readonly onPhase = this.phaseChanged.event;
  private readonly environment: Environment;
  private readonly listeners = new Map<string, EventEmitter<unknown>>();
  private readonly subscribers: ((client: LanguageClient) => void)[] = [];
  private client: LanguageClient | undefined;
  private turn: Promise<unknown> = Promise.resolve();
  private crashes: number[] = [];

  constructor(private readonly context: ExtensionContext) {
    this.environment = new Environment(context, this.log);
    command(context, "setUp", () => this.start({ asks: true }));
    command(context, "restart", () => this.restart({ asks: true }));
    command(context, "showLog", () => this.log.show());
    context.subscriptions.push(
      this.log,
      workspace.onDidGrantWorkspaceTrust(() => this.start({ asks: false })),
      workspace.onDidChangeConfiguration((change) => {
        if (change.affectsConfiguration("reposketch.python"))
          void this.restart({ asks: window.state.focused });
        else if (change.affectsConfiguration("reposketch")) this.tell("reposketch/configure", settings());
      }),
    );
  }

  /** Whether it runs. Without `asks`, it starts only if it has been set up. */
  start({ asks }: { asks: boolean }): Promise<boolean> {
    return this.inTurn(async () => {
      // The editor's own key for this stays false in a remote window where trust is turned off.
      setContext("isUntrusted", !workspace.isTrusted);
      if (asks && !workspace.isTrusted)
        void window.showWarningMessage("RepoSketch runs nothing in a folder that you have not trusted.");
      if (this.client || !workspace.isTrusted) return this.client !== undefined;
      this.enter("starting");
      try {
        const python = await this.environment.python({ asks });
        if (python) await this.launch(python);
      } catch (error) {
        void this.report(`RepoSketch's server did not start: ${messageOf(error)}`);
      }
      this.enter(this.client ? "running" : "stopped");
      return this.client !== undefined;
    });
  }

  async stop(): Promise<void> {
    const client = this.client;
    this.client = undefined;
    this.enter("stopped");
    await client?.dispose().catch((error) => this.log.warn(messageOf(error)));
  }

  ask<Name extends keyof Requests>(name: Name, params: Requests[Name]): Promise<Results[Name]> {
    return this.request(name, params);
  }

  async request<Result>(name: string, params: object): Promise<Result> {
    if (!this.client) throw new Error("RepoSketch's server is not running.");
    return this.client.sendRequest<Result>(name, params);
  }

  tell<Name extends keyof Notifications>(name: Name, params: Notifications[Name]): void {
    if (this.client?.state === State.Running) this.client.sendNotification(name, params).catch(() => {});
  }

  /** It holds across restarts, as does `answer`. */
  on<Name extends keyof Notifications>(name: Name, listener: (params: Notifications[Name]) => void): void {
    const emitter = this.listeners.get(name) ?? new EventEmitter<unknown>();
    if (!this.listeners.has(name)) {
      this.listeners.set(name, emitter);
      this.subscribers.push((client) => client.onNotification(name, (params) => emitter.fire(params)));
    }
    emitter.event((params) => listener(params as Notifications[Name]));
  }

  answer<Name extends keyof Requests>(
    name: Name,
    handler: (params: Requests[Name], token: CancellationToken) => Promise<Results[Name]>,
  ): void {
    this.subscribers.push((client) => client.onRequest<object, unknown>(name, handler));
  }

  private async restart(options: { asks: boolean }): Promise<void> {
    await this.inTurn(() => this.stop());
    await this.start(options);
  }

  private async launch(python: string): Promise<void> {
    // -I and the working folder keep a project's files off the server's import path.
    const options = { cwd: this.context.extensionPath };
    const client = new LanguageClient(
      "reposketch",
      "RepoSketch",
      { command: python, args: ["-I", "-m", "reposketch", "serve"], options },
      {
        // Any open file of a project may be written to, so every one is synchronised.
        documentSelector: [{ scheme: "file" }],
        initializationOptions: () => ({ settings: settings(), isExtension: true }),
        outputChannel: this.log,
        revealOutputChannelOn: RevealOutputChannelOn.Never,
        middleware,
        initializationFailedHandler: () => false,
        errorHandler: {
          error: () => ({ action: ErrorAction.Continue, handled: true }),
          closed: () => {
            if (this.client === client) void this.crashed();
            return { action: CloseAction.DoNotRestart, handled: true };
          },
        },
      },
    );
    for (const subscribe of this.subscribers) subscribe(client);
    await client.start();
    this.client = client;
  }

  private async crashed(): Promise<void> {
    this.crashes = [...this.crashes.filter((time) => time > Date.now() - CRASH_WINDOW_MS), Date.now()];
    if (this.crashes.length > MOST_CRASHES) {
      await this.stop();
      return this.report("RepoSketch's server keeps stopping. Your files and finished work are safe.");
    }
    void window.showWarningMessage("RepoSketch's server stopped, and is started again. Nothing is lost.");
    await this.restart({ asks: false });
  }

  private async report(message: string): Promise<void> {
    this.log.error(message);
    const remedies = { "Try Again": "restart", "Choose Python…": "choosePython", "Show Log": "showLog" };
    const chosen = await window.showErrorMessage(asText(message), ...Object.keys(remedies));
    if (chosen) await execute(remedies[chosen as keyof typeof remedies]);
  }

  private enter(phase: Phase): void {
    this.phase = phase;
    setContext("isRunning", phase === "running");
    this.phaseChanged.fire(phase);
  }

  private inTurn<Result>(step: () => Promise<Result>): Promise<Result> {
    const result = this.turn.then(step);
    this.turn = result.catch(() => {});
    return result;
  }
}
