// The steps of one scenario share a window, so after a failure the rest are pointless.
import { it } from "node:test";
import type { Workbench } from "./workbench";

const LONGEST_STEP_MS = 900_000;

/** A failure leaves a picture of the window in dist/failure.png. */
export function stepsIn(workbench: () => Workbench): (name: string, body: () => Promise<void>) => void {
  let hasFailed = false;
  return (name, body) =>
    it(name, { timeout: LONGEST_STEP_MS }, async () => {
      if (hasFailed) throw new Error("An earlier step failed.");
      try {
        await body();
      } catch (error) {
        hasFailed = true;
        await workbench().page.screenshot({ path: "dist/failure.png" });
        throw error;
      }
    });
}
