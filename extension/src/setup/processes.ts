// Runs a program to its end. No shell is involved, and the working folder is never the project.
import { spawn } from "node:child_process";
import { homedir } from "node:os";
import { createInterface } from "node:readline";

export interface Watch {
  onLine?: (line: string) => void;
  signal?: AbortSignal;
  cwd?: string;
}

/** Its output. If it fails, the error holds its last words. */
export function run([program = "", ...args]: string[], watch: Watch = {}): Promise<string> {
  return new Promise((resolve, reject) => {
    const options = { cwd: watch.cwd ?? homedir(), signal: watch.signal, windowsHide: true };
    const child = spawn(program, args, { ...options, stdio: ["ignore", "pipe", "pipe"] });
    const lines: string[] = [];
    for (const input of [child.stdout, child.stderr]) {
      createInterface({ input }).on("line", (line) => {
        lines.push(line);
        watch.onLine?.(line);
      });
    }
    child.on("error", reject);
    child.on("close", (status) => {
      if (status === 0) resolve(lines.join("\n"));
      else reject(new Error(lines.slice(-3).join(" ").trim() || `${program} ended with status ${status}`));
    });
  });
}

export function succeeds(commandLine: string[]): Promise<boolean> {
  return run(commandLine).then(
    () => true,
    () => false,
  );
}
