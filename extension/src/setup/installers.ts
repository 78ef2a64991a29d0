// The commands that make an environment, by what this machine has.
import { join } from "node:path";
import { succeeds } from "./processes";

const IS_WINDOWS = process.platform === "win32";
const USUAL_PYTHONS = IS_WINDOWS
  ? [["py", "-3"], ["python"]]
  : [["python3"], ["python3.15"], ["python3.14"], ["python"]];
const IS_NEW_ENOUGH = "import sys; sys.exit(sys.version_info < (3, 14))";

export interface Installer {
  name: string;
  steps: (folder: string, wheel: string) => string[][];
}

export function pythonIn(folder: string): string {
  return join(folder, IS_WINDOWS ? "Scripts/python.exe" : "bin/python");
}

export function isUsable(python: string[]): Promise<boolean> {
  return succeeds([...python, "-I", "-c", IS_NEW_ENOUGH]);
}

/** The steps run in the folder that holds the wheel and its constraints. */
export async function findInstaller(named: string): Promise<Installer | undefined> {
  const pinned = ["--constraint", "constraints.txt"];
  if (await succeeds(["uv", "--version"])) {
    return {
      name: "uv",
      steps: (folder, wheel) => [
        ["uv", "venv", "--no-project", "--python", named || ">=3.14", folder],
        ["uv", "pip", "install", "--compile-bytecode", "--python", pythonIn(folder), ...pinned, wheel],
      ],
    };
  }
  for (const python of named ? [[named]] : USUAL_PYTHONS) {
    if (await isUsable(python)) {
      return {
        name: python.join(" "),
        steps: (folder, wheel) => [
          [...python, "-I", "-m", "venv", folder],
          [pythonIn(folder), "-I", "-m", "pip", "install", "--progress-bar=off", ...pinned, wheel],
        ],
      };
    }
  }
  return undefined;
}
