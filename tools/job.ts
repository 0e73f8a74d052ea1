// What every long-running tool has in common: a signal, progress, notices and losses.
import { checkOptions, OptionError } from "../generator/common/failure.js";
import { count } from "../generator/common/wording.js";
import { LayoutError, type Loss } from "../runtime/topics/index.js";

/** How far a tool has come. It is also what the tool gives at its end. */
export interface Progress {
  /** How many records are done with: in the file, or confirmed by the destination. */
  readonly records: number;
  /** The size of the recording so far. */
  readonly bytes?: number | undefined;
  /** Written to a socket or to NATS, and not yet confirmed. */
  readonly unconfirmed?: number | undefined;
  /** How much of the input has been read, from 0 to 1, if its length is known. */
  readonly share?: number | undefined;
  /** Whether the destination has no room. */
  readonly isHeldUp?: boolean | undefined;
}

/** What a tool's `onLoss` is told. */
export interface ToolLoss extends Loss {
  /** The tool's own reader or writer, or else the recorder that made its input. */
  readonly by: "reader" | "writer" | "recorder";
  readonly message: string;
}

/** Something that a tool has to say, and that does not stop it. */
export interface Notice {
  readonly message: string;
  /** Whether it bears on what the result means. Others only say what the tool is doing. */
  readonly isWarning: boolean;
}

/** What every tool that runs for long takes. */
export interface JobOptions {
  /** Stops the tool, which closes what it has opened. */
  readonly signal?: AbortSignal | undefined;
  /** Called for each loss. Without it, the tool stops at the first and throws `RECORDS_LOST`. */
  readonly onLoss?: ((loss: ToolLoss) => void) | undefined;
  readonly onNotice?: ((notice: Notice) => void) | undefined;
}

/** What the tools that move records take. */
export interface ProgressOptions extends JobOptions {
  /** Called once the tool has opened everything, then each second, and at its end, even if it fails. */
  readonly onProgress?: ((progress: Progress) => void) | undefined;
}

const PROGRESS_MS = 1000;

const CAUSES: Readonly<Record<string, string>> = {
  lapped: "the producer overwrote them before they were read",
  overrun: "the producer overwrote them while they were read",
  corrupt: "they do not hold a valid record",
  checksum: "the checksum does not match",
  reset: "the ring was reset or replaced, or the connection broke",
  evicted: "the consumer had been evicted",
  missing: "the ring no longer had them, and they were not recorded",
  abandoned: "their producer died before it had committed them",
};

function describe({ reason, lost, unit }: Loss): string {
  const amount = lost > 0 ? count(lost, unit.replace(/s$/, "")) : "an unknown amount";
  return `lost ${amount} (${reason}): ${Object.hasOwn(CAUSES, reason) ? CAUSES[reason] : "the transport reported it"}`;
}

/** One call of a tool. Whoever makes one calls `end`. */
export class Job {
  /** Aborts when the caller's signal does, at a loss that nobody handles, and when a callback throws. */
  readonly signal: AbortSignal;
  private readonly options: ProgressOptions;
  private readonly stopping = new AbortController();
  private readonly stop = (): void => this.stopping.abort();
  private readonly awaited = new Set<string>();
  private failure: { readonly error: unknown } | undefined;
  private progress: (() => Progress) | undefined;
  private timer: NodeJS.Timeout | undefined;

  /** `keys` are the tool's own options. */
  constructor(tool: string, options: ProgressOptions, keys: readonly string[]) {
    checkOptions(tool, options, ["signal", "onLoss", "onNotice", ...keys]);
    this.options = options;
    this.signal = this.stopping.signal;
    if (options.signal?.aborted) this.stop();
    options.signal?.addEventListener("abort", this.stop);
  }

  /** Gives the last progress. */
  static async run(
    tool: string,
    options: ProgressOptions,
    keys: readonly string[],
    work: (job: Job) => Promise<void>,
  ): Promise<Progress> {
    const job = new Job(tool, options, ["onProgress", ...keys]);
    try {
      await work(job);
    } finally {
      job.end();
    }
    return job.progress?.() ?? { records: 0 };
  }

  follow(progress: () => Progress): void {
    this.progress = progress;
    this.timer = setInterval(() => this.report(), PROGRESS_MS).unref();
    this.report();
  }

  note(message: string, isWarning = false): void {
    this.guard(() => this.options.onNotice?.({ message, isWarning }));
  }

  warn(message: string): void {
    this.note(message, true);
  }

  lose(loss: Loss, by: ToolLoss["by"] = "reader", message?: string): void {
    const { onLoss } = this.options;
    message ??= `${by === "recorder" ? "the recorder " : ""}${describe(loss)}`;
    this.guard(() => {
      if (onLoss) onLoss({ ...loss, by, message });
      // An abandoned claim held nothing that had been committed.
      else if (loss.reason !== "abandoned") throw new LayoutError("RECORDS_LOST", message);
    });
  }

  /** For what a writer of a socket or of NATS reports. */
  loseWritten(loss: Loss, topic: string): void {
    this.lose(
      loss,
      "writer",
      `${loss.lost > 0 ? count(loss.lost, "record") : "some records"} may not have reached ${topic}`,
    );
  }

  /** Waits for the other side, and says so the first time that it takes a while. */
  async waitingFor<T>(what: string, waiting: Promise<T>): Promise<T> {
    if (this.awaited.has(what)) return waiting;
    const notice = setTimeout(() => {
      this.awaited.add(what);
      this.note(`waiting for ${what}`);
    }, PROGRESS_MS);
    return waiting.finally(() => clearTimeout(notice));
  }

  /** For a tool that was stopped before it had done what it was asked to. */
  interruption(message = "interrupted"): LayoutError {
    return new LayoutError("CLOSED", message, { cause: this.options.signal?.reason });
  }

  /** Throws what stopped it, unless that was the caller's signal. */
  end(): void {
    clearInterval(this.timer);
    this.options.signal?.removeEventListener("abort", this.stop);
    this.report();
    if (this.failure) throw this.failure.error;
  }

  private report(): void {
    if (this.progress) this.guard(() => this.options.onProgress?.(this.progress!()));
  }

  /** Callbacks run in timers and in the runtime's handlers, where a throw would pass over the tool's tidying up. */
  guard(callback: () => void): void {
    try {
      callback();
    } catch (error) {
      this.fail(error);
    }
  }

  /** Stops the tool, which then throws this. */
  fail(error: unknown): void {
    this.failure ??= { error };
    this.stop();
  }
}

export function checkCount(name: string, value: number | undefined): void {
  if (value === undefined || value === Infinity || (Number.isSafeInteger(value) && value >= 0)) return;
  throw new OptionError((option) => `expected ${option(name)} to be a whole number, found ${String(value)}`);
}
