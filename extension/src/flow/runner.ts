// Sends one piece of work to the server, shows its progress, and offers what comes after it.
import { type Progress, ProgressLocation, window } from "vscode";
import { asText, execute, messageOf, setContext, uriOf } from "../editor";
import type { Action, Activity, Outcome, Remedy, Work } from "../protocol";
import type { Server } from "../server";
import { settings } from "../settings";
import type { Review } from "./review";

const NEEDS_NO_MODEL: Action[] = ["check", "accept", "reject", "undo", "adopt"];
const REMEDIES: Partial<Record<Remedy, { title: string; command?: string }>> = {
  "choose model": { title: "Choose Model…", command: "chooseModel" },
  "set key": { title: "Set API Key…", command: "setKey" },
  "show log": { title: "Show Log", command: "showLog" },
  retry: { title: "Try Again" },
  restart: { title: "Try Again" },
};

export function work(root: string, action: Action, more: Partial<Work> = {}): Work {
  return { root, action, path: "", name: "", text: "", needsText: false, install: [], ...more };
}

export class Runner {
  /** A study's condition can take the choice of model out of the user's hands. */
  isModelGiven = (): boolean => false;
  private onActivity: ((activity: Activity) => void) | undefined;

  constructor(
    private readonly server: Server,
    private readonly review: Review,
  ) {
    server.on("reposketch/activity", (activity) => this.onActivity?.(activity));
  }

  /** Does the work, and then tells the user how it went. */
  async run(asked: Work): Promise<void> {
    const text = asked.needsText && !this.onActivity ? await askForText(asked) : asked.text;
    if (text === undefined || !(await this.hasModelFor(asked.action))) return;
    const complete = { ...asked, text, needsText: false };
    const outcome = await this.perform(complete);
    if (outcome) void this.present(complete, outcome);
  }

  async perform(asked: Work): Promise<Outcome | undefined> {
    if (this.onActivity) return void window.showInformationMessage("RepoSketch is still working.");
    this.onActivity = () => {};
    setContext("busy", true);
    try {
      return await window.withProgress(
        { location: ProgressLocation.Notification, cancellable: true },
        (bar, token) => {
          token.onCancellationRequested(() => this.server.tell("reposketch/cancel", {}));
          this.onActivity = reporter(bar);
          return this.server.ask("reposketch/run", asked);
        },
      );
    } catch (error) {
      // If the server has stopped, that has a message of its own.
      return void this.server.log.error(messageOf(error));
    } finally {
      this.onActivity = undefined;
      setContext("busy", false);
    }
  }

  /** The first time, the user chooses: the default is a download of gigabytes. */
  private async hasModelFor(action: Action): Promise<boolean> {
    const { model, endpoint } = settings();
    if (model || endpoint || this.isModelGiven() || NEEDS_NO_MODEL.includes(action)) return true;
    return (await execute("chooseModel")) === true;
  }

  private async present(asked: Work, outcome: Outcome): Promise<void> {
    const message = asText(outcome.message);
    if (outcome.ending === "error") return this.offerRemedy(asked, message, outcome.remedy);
    if (outcome.ending === "cancelled") return void window.setStatusBarMessage(message, 5000);
    if (outcome.show) await window.showTextDocument(uriOf(asked.root, outcome.show), { preview: false });
    const show = outcome.ending === "wanting" ? window.showWarningMessage : window.showInformationMessage;
    if (outcome.proposal) {
      const proposal = { root: asked.root, kind: outcome.proposal };
      await this.review.open(proposal);
      const chosen = await show<string>(message, "Accept", "Reject");
      if (chosen) await execute(chosen.toLowerCase(), proposal);
    } else if (!outcome.next) {
      void show<string>(message);
    } else if (await show<string>(message, outcome.next.title)) {
      await this.run(outcome.next.work);
    }
  }

  private async offerRemedy(asked: Work, message: string, kind: Remedy): Promise<void> {
    const remedy = REMEDIES[kind];
    const chosen = await window.showErrorMessage(message, ...(remedy ? [remedy.title] : []));
    if (chosen && (!remedy?.command || (await execute(remedy.command)) === true)) await this.run(asked);
  }
}

function reporter(bar: Progress<{ message: string; increment?: number }>): (activity: Activity) => void {
  let shown = 0;
  return ({ title, step, percent }) => {
    const increment = Math.max(0, (percent ?? 0) - shown);
    shown += increment;
    bar.report({
      message: asText(step || `${title}…`),
      increment: increment || undefined,
    });
  };
}

async function askForText({ action, name, path }: Work): Promise<string | undefined> {
  const question =
    action === "fix"
      ? {
          title: "Fix from a symptom",
          prompt: "A sentence, a traceback or a failing test's name",
          placeHolder: "`total([])` should give `0`",
        }
      : { title: `Write ${name || path} again`, prompt: "What should differ?", placeHolder: "Use pathlib" };
  return (await window.showInputBox({ ...question, ignoreFocusOut: true }))?.trim() || undefined;
}
