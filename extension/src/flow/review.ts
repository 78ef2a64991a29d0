// Shows a proposal as a diff. Neither side is a real file, so looking at it can change nothing.
import {
  commands,
  EventEmitter,
  type ExtensionContext,
  type Tab,
  TabInputTextDiff,
  Uri,
  window,
  workspace,
} from "vscode";
import { setContext, uriOf } from "../editor";
import type { Projects } from "../projects";
import type { ProposalView } from "../protocol";

const SCHEME = "reposketch-proposal";
const TITLE = "Proposal: ";

export interface ProposalId {
  root: string;
  kind: string;
}
type Side = ProposalId & { path: string; side: "old" | "new" };

export class Review {
  private readonly titles = new Map<string, ProposalId>();

  constructor(
    context: ExtensionContext,
    private readonly projects: Projects,
  ) {
    const changed = new EventEmitter<Uri>();
    const noteTab = () => setContext("isReviewing", this.shown() !== undefined);
    context.subscriptions.push(
      workspace.registerTextDocumentContentProvider(SCHEME, {
        onDidChange: changed.event,
        provideTextDocumentContent: (uri) => {
          const wanted: Side = JSON.parse(uri.query);
          return (
            this.find(wanted)?.changes.find((change) => change.path === wanted.path)?.[wanted.side] ?? ""
          );
        },
      }),
      window.tabGroups.onDidChangeTabs(noteTab),
      window.tabGroups.onDidChangeTabGroups(noteTab),
      projects.onChange(() => {
        for (const { uri } of workspace.textDocuments) if (uri.scheme === SCHEME) changed.fire(uri);
        void window.tabGroups.close(this.settledTabs(), true);
      }),
    );
  }

  async open({ root, kind }: ProposalId): Promise<void> {
    const proposal = this.find({ root, kind });
    if (!proposal) return;
    const side = (shownAs: string, path: string, which: Side["side"]) =>
      Uri.from({
        scheme: SCHEME,
        path: `/${shownAs}`,
        query: JSON.stringify({ root, kind, path, side: which }),
      });
    const pairs = proposal.changes.map(({ path, oldPath }) => [
      uriOf(root, path),
      side(oldPath, path, "old"),
      side(path, path, "new"),
    ]);
    const title = TITLE + proposal.title;
    this.titles.set(title, { root, kind });
    const [first, ...others] = pairs;
    if (first && !others.length) await commands.executeCommand("vscode.diff", first[1], first[2], title);
    else await commands.executeCommand("vscode.changes", title, pairs);
  }

  /** The one on screen, the only one, or the user's pick. */
  async meant(): Promise<ProposalId | undefined> {
    const items = this.projects.all.flatMap(({ root, proposals }) =>
      proposals.map(({ kind, title }) => ({ label: title, id: { root, kind } })),
    );
    if (this.shown() || items.length < 2) return this.shown() ?? items[0]?.id;
    return (await window.showQuickPick(items, { title: "Which proposal?" }))?.id;
  }

  private find({ root, kind }: ProposalId): ProposalView | undefined {
    return this.projects.at(root)?.proposals.find((proposal) => proposal.kind === kind);
  }

  private shown(): ProposalId | undefined {
    const tab = window.tabGroups.activeTabGroup.activeTab;
    return tab && this.proposalIn(tab);
  }

  private settledTabs(): Tab[] {
    return window.tabGroups.all
      .flatMap((group) => group.tabs)
      .filter((tab) => {
        const id = this.proposalIn(tab);
        return id && !this.find(id);
      });
  }

  private proposalIn({ input, label }: Tab): ProposalId | undefined {
    if (input instanceof TabInputTextDiff) {
      return input.modified.scheme === SCHEME ? JSON.parse(input.modified.query) : undefined;
    }
    // The stable API does not describe a tab of several diffs.
    return [...this.titles].find(([title]) => label.startsWith(title))?.[1];
  }
}
