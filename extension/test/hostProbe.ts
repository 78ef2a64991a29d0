// For benchmark.ts: reports when it started, and the extension host's longest stall since its last report.
import { writeFileSync } from "node:fs";
import { monitorEventLoopDelay } from "node:perf_hooks";
import { commands, type ExtensionContext } from "vscode";

export function activate(context: ExtensionContext): void {
  const activatedAt = Date.now();
  const delays = monitorEventLoopDelay({ resolution: 5 });
  delays.enable();
  context.subscriptions.push(
    commands.registerCommand("probe.report", () => {
      writeFileSync(
        process.env.PROBE_FILE ?? "",
        JSON.stringify({ activatedAt, longestStall: delays.max / 1e6 }),
      );
      delays.reset();
    }),
  );
}
