// A benchmark's own extension, which looks at the extension host from inside.
import { readFileSync } from "node:fs";

const MANIFEST = {
  name: "probe",
  publisher: "test",
  version: "0.0.1",
  engines: { vscode: "^1.110.0" },
  main: "probe.js",
  activationEvents: ["*"],
  contributes: { commands: [{ command: "probe.report", title: "Report Costs" }] },
};

/** For `launch`. */
export function probeFiles(script: "studyProbe" | "hostProbe"): Record<string, string> {
  return {
    "extensions/test.probe-0.0.1/package.json": JSON.stringify(MANIFEST),
    "extensions/test.probe-0.0.1/probe.js": readFileSync(`dist/test/${script}.js`, "utf8"),
  };
}
