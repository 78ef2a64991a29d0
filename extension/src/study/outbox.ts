// Gathers what is observed, and sends it four times a second at most.
import type { Observed, RunOutput, StudySignal } from "../protocol";

const BATCH_MS = 250;
const ACTIVITY_MS = 5000;

export class Outbox {
  private signals: { kind: StudySignal["kind"]; time: number; counts?: () => boolean }[] = [];
  private outputs: RunOutput[] = [];
  private timer: NodeJS.Timeout | undefined;
  private lastActivity = Number.NEGATIVE_INFINITY;

  constructor(private readonly send: (batch: Observed) => void) {}

  /** `counts` is asked when the batch leaves, by which time more is known. */
  signal(kind: StudySignal["kind"], counts?: () => boolean): void {
    this.signals.push({ kind, time: performance.now(), counts });
    this.sendSoon();
  }

  activity(): void {
    if (performance.now() - this.lastActivity < ACTIVITY_MS) return;
    this.lastActivity = performance.now();
    this.signal("activity");
  }

  output(run: Pick<RunOutput, "run" | "place" | "command">, piece: Partial<RunOutput>): void {
    this.outputs.push({ ...run, text: "", stoppedAt: "", isOver: false, ...piece });
    this.sendSoon();
  }

  flush(): void {
    clearTimeout(this.timer);
    const now = performance.now();
    const signals = this.signals
      .filter(({ counts }) => counts?.() ?? true)
      .map(({ kind, time }) => ({ kind, ageMs: now - time }));
    if (signals.length || this.outputs.length) this.send({ signals, outputs: this.outputs });
    [this.signals, this.outputs, this.timer] = [[], [], undefined];
  }

  private sendSoon(): void {
    this.timer ??= setTimeout(() => this.flush(), BATCH_MS);
  }
}
