import { count, printable, size } from "layoutgen/internal/common";
import type { JobOptions, Progress, ProgressOptions } from "layoutgen/tools";
import { interruption } from "./interruption.js";
import { warn } from "./printable.js";

const LOG_MS = 10_000;
const ERASE_LINE = "\r\x1b[K";

/** Prints a tool's losses and notices. A command that has itself lost records goes on, and fails in the end. */
export function listeners(print = warn, note = print): Required<Pick<JobOptions, "onLoss" | "onNotice">> {
  return {
    onLoss({ by, reason, message }) {
      if (by !== "recorder" && reason !== "abandoned") process.exitCode = 1;
      print(`warning: ${message}`);
    },
    onNotice: ({ message, isWarning }) => (isWarning ? print(`warning: ${message}`) : note(message)),
  };
}

/** A long command's standard error: one line that a terminal keeps up to date, or a line now and then for a log. */
export class Status {
  private readonly label: string;
  private readonly verb: string;
  private readonly quiet: boolean;
  private readonly inPlace: boolean;
  private progress: Progress | undefined;
  private losses = 0;
  private shown = { records: 0, at: performance.now() };

  /** `verb` is what is done to the records, such as "forwarded". */
  constructor(label: string, verb: string, quiet = false) {
    this.label = label;
    this.verb = verb;
    this.quiet = quiet;
    this.inPlace = !quiet && process.stderr.isTTY;
  }

  /** Runs a tool until it ends or is interrupted. */
  async show(tool: (options: ProgressOptions) => Promise<unknown>): Promise<void> {
    const { onLoss, onNotice } = listeners(
      (line) => this.print(line),
      (text) => this.note(text),
    );
    try {
      await tool({
        signal: interruption(),
        onNotice,
        onLoss: (loss) => {
          this.losses++;
          onLoss!(loss);
        },
        onProgress: (progress) => this.update(progress),
      });
    } finally {
      if (this.progress) this.note(this.describe(this.progress));
    }
  }

  private update(progress: Progress): void {
    const now = { records: progress.records, at: performance.now() };
    const isFirst = this.progress === undefined;
    this.progress = progress;
    if (isFirst) this.shown = now;
    if (isFirst || (!this.inPlace && now.at - this.shown.at < LOG_MS)) return;
    const rate = Math.round((1000 * (now.records - this.shown.records)) / (now.at - this.shown.at));
    const text = `${this.describe(progress)}, ${rate.toLocaleString("en-US")}/s`;
    this.shown = now;
    if (!this.inPlace) return this.note(text);
    // A line that wrapped could not be erased.
    process.stderr.write(ERASE_LINE + printable(`${this.label}: ${text}`).slice(0, (process.stderr.columns || 80) - 1));
  }

  private describe({ records, bytes, unconfirmed, share, isHeldUp }: Progress): string {
    const parts = [
      `${count(records, "record")} ${this.verb}`,
      bytes !== undefined && size(bytes),
      unconfirmed && `${unconfirmed.toLocaleString("en-US")} unconfirmed`,
      share !== undefined && `${Math.floor(100 * share)}% read`,
      isHeldUp && "waiting for room",
      this.losses > 0 && count(this.losses, "loss warning"),
    ];
    return parts.filter(Boolean).join(", ");
  }

  private note(text: string): void {
    if (!this.quiet) this.print(`${this.label}: ${text}`);
  }

  private print(line: string): void {
    if (this.inPlace) process.stderr.write(ERASE_LINE);
    warn(line);
  }
}
