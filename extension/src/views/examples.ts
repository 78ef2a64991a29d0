// The README's examples in the Testing view. They share state, so they always run together.
import { basename } from "node:path";
import {
  type ExtensionContext,
  Location,
  Range,
  type TestItem,
  TestMessage,
  type TestRun,
  TestRunProfileKind,
  TestRunRequest,
  tests,
} from "vscode";
import { asText, execute, uriOf } from "../editor";
import { type Runner, work } from "../flow/runner";
import type { Projects } from "../projects";
import type { ExampleView, ProjectView } from "../protocol";

export function registerExamples(context: ExtensionContext, projects: Projects, runner: Runner): void {
  const controller = tests.createTestController("reposketch", "README examples");
  const shown = new Map<string, { examples: string; checkedAt: number }>();

  function itemFor(view: ProjectView): TestItem {
    const uri = uriOf(view.root, view.readme);
    const project = controller.createTestItem(
      view.root,
      asText(`${basename(view.root)}: README examples`),
      uri,
    );
    view.examples.forEach(({ source, expected, line }, index) => {
      const item = controller.createTestItem(`${index} ${source}`, asText(source.split("\n")[0] ?? ""), uri);
      item.range = new Range(line - 1, 0, line - 1, 0);
      item.description = expected?.split("\n")[0];
      item.sortText = String(index).padStart(5, "0");
      project.children.add(item);
    });
    return project;
  }

  function update(view: ProjectView): void {
    const examples = JSON.stringify(
      view.examples.map(({ line, source, expected }) => [line, source, expected]),
    );
    const before = shown.get(view.root);
    shown.set(view.root, { examples, checkedAt: view.checkedAt });
    if (before?.examples !== examples) controller.items.add(itemFor(view));
    const project = controller.items.get(view.root);
    if (!project || before?.checkedAt === view.checkedAt) return;
    if (view.checkedAt) publish(view, project);
    else controller.invalidateTestResults(project);
  }

  function publish(view: ProjectView, project: TestItem): void {
    const request = new TestRunRequest([project], undefined, profile, false, true);
    const run = controller.createTestRun(request, "README examples", false);
    view.examples.forEach((example, index) => {
      const item = project.children.get(`${index} ${example.source}`);
      if (item) report(run, item, example);
    });
    run.end();
  }

  const profile = controller.createRunProfile("Check", TestRunProfileKind.Run, async (request, token) => {
    token.onCancellationRequested(() => execute("cancel"));
    const roots = request.include?.map((item) => (item.parent ?? item).id) ?? [...shown.keys()];
    for (const root of new Set(roots))
      if (!token.isCancellationRequested) await runner.run(work(root, "check"));
  });

  projects.onChange(() => {
    const views = projects.all.filter((view) => view.examples.length);
    for (const root of [...shown.keys()].filter((each) => !views.some((view) => view.root === each))) {
      shown.delete(root);
      controller.items.delete(root);
    }
    views.forEach(update);
  });
  context.subscriptions.push(controller);
}

function report(run: TestRun, item: TestItem, { trial, expected, got, detail }: ExampleView): void {
  if (trial === "passed") run.passed(item);
  else if (trial !== "failed") run.skipped(item);
  else {
    const message =
      expected !== null && got ? TestMessage.diff(detail, expected, got) : new TestMessage(detail);
    message.location = item.uri && item.range && new Location(item.uri, item.range);
    run.failed(item, message);
  }
}
