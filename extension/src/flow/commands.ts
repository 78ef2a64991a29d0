// The commands that start work, from the palette, the side bar and the diff's title.
import { setTimeout } from "node:timers/promises";
import { commands, type ExtensionContext, Uri, window } from "vscode";
import { command } from "../editor";
import type { Projects } from "../projects";
import type { Action, Work } from "../protocol";
import type { Server } from "../server";
import type { Row } from "../views/rows";
import type { ProposalId, Review } from "./review";
import { type Runner, work } from "./runner";

const ON_PROJECT: Record<string, Action> = {
  sketchRepository: "tree",
  sketchFiles: "sketch",
  build: "build",
  check: "check",
  repair: "repair",
  fix: "fix",
  undo: "undo",
  adopt: "adopt",
};

export function registerCommands(
  context: ExtensionContext,
  server: Server,
  projects: Projects,
  runner: Runner,
  review: Review,
): void {
  command(context, "work", (asked: Work) => runner.run(asked));
  command(context, "cancel", () => server.tell("reposketch/cancel", {}));
  command(context, "getStarted", () => openWalkthrough(context));
  for (const [name, action] of Object.entries(ON_PROJECT)) {
    command(context, name, async () => {
      const view = await projects.meant();
      if (view) await runner.run(work(view.root, action, { needsText: action === "fix" }));
    });
  }
  command(context, "continue", async () => {
    const view = await projects.meant();
    if (view) await runner.run(view.next?.work ?? work(view.root, "build"));
  });
  command(context, "write", (row: Row) => row.work && runner.run(row.work));
  command(context, "regenerate", (row: Row) => row.work && runner.run(row.work));
  command(context, "instruct", (row: Row) => row.work && runner.run({ ...row.work, needsText: true }));

  const onProposal = (name: string, handler: (proposal: ProposalId) => Promise<void>) =>
    command(context, name, async (given?: Row | ProposalId | Uri) => {
      const named = given instanceof Uri ? undefined : given && ("kind" in given ? given : given.proposal);
      const proposal = named ?? (await review.meant());
      if (proposal) await handler(proposal);
    });
  onProposal("review", (proposal) => review.open(proposal));
  onProposal("accept", ({ root, kind }) => runner.run(work(root, "accept", { name: kind })));
  onProposal("reject", ({ root, kind }) => runner.run(work(root, "reject", { name: kind })));
}

/** VS Code registers walkthroughs only after the first request for one, and answers that with its own. */
async function openWalkthrough(context: ExtensionContext): Promise<void> {
  const open = () =>
    commands.executeCommand("workbench.action.openWalkthrough", `${context.extension.id}#start`);
  await open();
  for (const pause of [500, 1000, 5000]) {
    await setTimeout(pause);
    const tab = window.tabGroups.activeTabGroup.activeTab;
    if (!tab || tab.input || tab.label.includes("RepoSketch")) return;
    await window.tabGroups.close(tab);
    await open();
  }
}
