import { LONGEST_TIMER_MS, Wakeup } from "../../calls/wakeup.js";
import { nextTick } from "../../host/host.js";
import { LayoutError } from "../../records/layout-error.js";
import type { Backlog, Sink } from "../../transport/seam.js";
import { LossLog } from "../loss-log.js";
import type { TopicSpec, TopicTypes } from "../payload.js";
import { capacityOf, Frames, PREFIX } from "./frames.js";
import { DEFAULT_BUFFER_SIZE, type MessageWriterOptions } from "./options.js";

/** A burst goes out in pieces of this size, so that the other end works while the rest is written. */
const BURST_BYTES = 64 * 1024;
/** How often a waiting `send` looks at its deadline. */
const RECHECK_MS = 20;

export interface PayloadLimit {
  readonly bytes: number;
  /** What sets it, to follow "the limit of". */
  readonly source: string;
}

/** Holds records from their commit until the transport confirms them, and has no room while too many are on their way. */
export abstract class Outbox implements Sink {
  readonly unit = "records";
  readonly losses: LossLog;
  records = 0;
  /** How many records the transport has confirmed. */
  confirmed = 0;
  protected readonly topic: string;
  /** What the transport has yet to take. */
  protected readonly unsent: Frames = new Frames();
  protected readonly progress: Wakeup = new Wakeup();
  protected abstract readonly limit: PayloadLimit;
  /** Set once the transport is let go: after a failure, or after a close when nothing is left. */
  protected stopped = false;
  private readonly bufferSize: number;
  private readonly capacity: number;
  private readonly blockTimeout: number;
  /** How many were confirmed or given up. */
  private settled = 0;
  private abandoned: { records: number; bytes: number; readonly why: string } | undefined;
  private unconfirmedBytes = 0;
  private reserved = false;
  private scheduled = false;
  private closed = false;
  private closing = false;
  private lingering: NodeJS.Timeout | undefined;
  private failure: LayoutError | undefined;

  constructor(spec: TopicSpec<TopicTypes>, options: MessageWriterOptions) {
    this.topic = spec.name;
    this.bufferSize = options.bufferSize ?? DEFAULT_BUFFER_SIZE;
    this.capacity = capacityOf(this.bufferSize, spec.payload.minSize);
    this.blockTimeout = options.blockTimeout ?? Infinity;
    this.losses = new LossLog({ topic: spec.name, unit: this.unit, lossless: false, onLoss: options.onLoss });
  }

  get data(): DataView {
    return this.unsent.data;
  }

  reserve(length: number, insist: boolean): number {
    this.checkOpen();
    if (this.reserved) {
      throw new LayoutError("REENTRANT_CALL", `${this.topic}: a writer cannot be written while it encodes a record`);
    }
    if (length > this.limit.bytes) {
      const { bytes, source } = this.limit;
      throw new LayoutError(
        "OUT_OF_RANGE",
        `${this.topic}: expected a payload of at most ${bytes} bytes (the limit of ${source}), found ${length}`,
      );
    }
    if (!this.hasRoom(length)) {
      if (insist)
        throw new LayoutError("RING_FULL", `${this.topic}: ${this.bufferSize} bytes are already on their way`);
      return -1;
    }
    const { unsent } = this;
    unsent.makeRoom(PREFIX + length);
    this.reserved = true;
    return unsent.tail + PREFIX;
  }

  commit(length: number): boolean {
    this.unsent.seal(length);
    this.records++;
    this.unconfirmedBytes += PREFIX + length;
    this.endReservation();
    this.committed();
    return true;
  }

  abort(): void {
    this.endReservation();
  }

  whenWritable(length: number): Promise<void> {
    return this.hasRoom(length) ? Promise.resolve() : this.progress.within(RECHECK_MS);
  }

  /** Resolves once every record committed so far is confirmed, or reported as lost. Rejects if the transport failed. */
  async drained(): Promise<void> {
    const { records } = this;
    while (this.settled < records && !this.failure) await this.progress.next();
    if (this.failure) throw this.failure;
  }

  backlog(): Backlog {
    return { lag: this.records - this.settled, capacity: this.capacity };
  }

  /** What was accepted still goes out, for up to `blockTimeout`. */
  close(): void {
    this.closed = true;
    if (this.reserved || this.closing || this.stopped) return;
    this.closing = true;
    this.flush();
    this.stopListening?.();
    if (this.settled === this.records) this.stop();
    else if (!this.stopped && this.blockTimeout <= LONGEST_TIMER_MS) {
      const message = `${this.topic}: the writer was closed, and its last records were not taken within ${this.blockTimeout} ms`;
      this.lingering = setTimeout(() => this.fail(new LayoutError("TIMEOUT", message)), this.blockTimeout);
    }
    this.progress.wake();
  }

  /** Takes what it can from `unsent`, and sees to it that `confirm`, `abandon` or `fail` follows. */
  protected abstract transmit(): void;

  protected abstract disconnect(): void;

  /** Called at the close, which may be long before `disconnect`. */
  protected stopListening?(): void;

  /** A tick runs after the promises that are ready, so a loop of `await send()` becomes one write. */
  private committed(): void {
    if (this.unsent.size >= BURST_BYTES) this.flush();
    else if (!this.scheduled) {
      this.scheduled = true;
      nextTick(() => {
        this.scheduled = false;
        this.flush();
      });
    }
  }

  protected flush(): void {
    if (this.unsent.size > 0 && !this.stopped) this.transmit();
  }

  /** Frees the room of the oldest records. `bytes` includes their prefixes. */
  protected confirm(records: number, bytes: number): void {
    this.reportAbandoned();
    if (this.stopped) return;
    this.confirmed += records;
    this.settle(records, bytes);
  }

  /** The same for records that may not have arrived, and will not be sent again. Those of one tick are one loss. */
  protected abandon(records: number, bytes: number, why: string): void {
    if (!this.abandoned) nextTick(() => this.reportAbandoned());
    this.abandoned ??= { records: 0, bytes: 0, why };
    this.abandoned.records += records;
    this.abandoned.bytes += bytes;
  }

  /** Ends the writer. There may be no later call to throw the error from, so what is unconfirmed is also a loss. */
  protected fail(error: LayoutError): void {
    if (this.stopped) return;
    this.failure = error;
    this.stop();
    this.progress.wake();
    const lost = this.records - this.settled;
    if (lost > 0) this.losses.report("reset", lost, error.message.replace(`${this.topic}: `, ""));
  }

  protected checkOpen(): void {
    if (this.closed) throw new LayoutError("CLOSED", `${this.topic}: the writer is closed`);
    this.checkSound();
  }

  protected checkSound(): void {
    if (this.failure) throw this.failure;
  }

  private reportAbandoned(): void {
    const { abandoned } = this;
    if (!abandoned || this.stopped) return;
    this.abandoned = undefined;
    this.settle(abandoned.records, abandoned.bytes);
    this.losses.report("reset", abandoned.records, abandoned.why);
  }

  private settle(records: number, bytes: number): void {
    this.settled += records;
    this.unconfirmedBytes -= bytes;
    if (this.closing && this.settled === this.records) this.stop();
    this.progress.wake();
  }

  private hasRoom(length: number): boolean {
    return this.unconfirmedBytes + PREFIX + length <= this.bufferSize || this.unconfirmedBytes === 0;
  }

  private endReservation(): void {
    this.reserved = false;
    if (this.closed) this.close();
  }

  private stop(): void {
    if (this.stopped) return;
    this.stopped = true;
    clearTimeout(this.lingering);
    this.disconnect();
  }
}
