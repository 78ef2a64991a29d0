// The latest view of each project, as the server sent it.
import { basename, sep } from "node:path";
import { EventEmitter, type Uri, window, workspace } from "vscode";
import { setContext, uriOf } from "./editor";
import type { ProjectChange, ProjectView } from "./protocol";
import type { Server } from "./server";

export class Projects {
  private readonly views = new Map<string, ProjectView>();
  private readonly changed = new EventEmitter<void>();
  readonly onChange = this.changed.event;

  constructor(private readonly server: Server) {
    server.on("reposketch/project", (change) => this.update(() => this.apply(change)));
    server.on("reposketch/projectClosed", ({ root }) => this.update(() => this.views.delete(root)));
    server.onPhase((phase) => this.update(() => phase === "stopped" && this.views.clear()));
    this.update(() => {});
  }

  get all(): ProjectView[] {
    return [...this.views.values()].filter((view) => view.readme || view.hasSketch);
  }

  at(root: string): ProjectView | undefined {
    return this.views.get(root);
  }

  /** The innermost one that holds the file. */
  of(uri: Uri | undefined): ProjectView | undefined {
    const holders = this.all.filter((view) => uri?.fsPath.startsWith(uriOf(view.root, "").fsPath + sep));
    return holders.sort((a, b) => b.root.length - a.root.length)[0];
  }

  /** The one that a command means: the active file's, the only one, or the user's pick. */
  async meant(): Promise<ProjectView | undefined> {
    if (!(await this.server.start({ asks: true }))) return undefined;
    await this.firstView();
    const views = this.all.length ? this.all : [...this.views.values()];
    const obvious =
      this.of(window.activeTextEditor?.document.uri) ?? (views.length === 1 ? views[0] : undefined);
    if (obvious) return obvious;
    if (!views.length)
      return void window.showInformationMessage("Open a folder that holds a README.md first.");
    const items = views.map((view) => ({ label: basename(view.root), description: view.root, view }));
    return (await window.showQuickPick(items, { title: "Which project?" }))?.view;
  }

  private get isWaiting(): boolean {
    return this.server.phase !== "stopped" && !this.views.size && Boolean(workspace.workspaceFolders?.length);
  }

  private async firstView(): Promise<void> {
    while (this.isWaiting) {
      await new Promise<void>((resolve) => {
        const listening = this.onChange(() => resolve(listening.dispose()));
      });
    }
  }

  private apply({ view, paths }: ProjectChange): void {
    const latest = [...(this.at(view.root)?.files ?? []), ...view.files];
    const byPath = new Map(latest.map((file) => [file.path, file]));
    this.views.set(view.root, { ...view, files: paths.flatMap((path) => byPath.get(path) ?? []) });
  }

  private update(change: () => unknown): void {
    change();
    setContext("stage", this.stage());
    setContext(
      "hasProposals",
      this.all.some((view) => view.proposals.length > 0),
    );
    this.changed.fire();
  }

  private stage(): string {
    if (this.server.phase === "stopped") return "unset";
    if (this.server.phase === "starting" || this.isWaiting) return "starting";
    if (this.all.some((view) => view.hasSketch)) return "sketched";
    return this.all.length ? "readme" : "no readme";
  }
}
