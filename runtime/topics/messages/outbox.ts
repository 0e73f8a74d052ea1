import { LONGEST_TIMER_MS, Wakeup } from "../../calls/wakeup.js";
import { forgetAtExit, lookAtExit, nextTick } from "../../host/host.js";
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
  /** Whether there is no room because nobody is there to take a record. */
  protected lacksReader = false;
  /** Whether records that may not have arrived end the writer, unless `onLoss` hears of them. */
  protected readonly isLossless: boolean = false;
  private readonly hasOnLoss: boolean;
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

  /** It is registered while records are unconfirmed, or were lost in a failure that no call has thrown. */
  private readonly lastLook = (): string => {
    const lag = `${this.records - this.settled} of its ${this.records} records unconfirmed`;
    return this.failure?.message ?? `${this.topic}: the process exited with ${lag}; await drained() first`;
  };

  constructor(spec: TopicSpec<TopicTypes>, options: MessageWriterOptions) {
    this.topic = spec.name;
    this.bufferSize = options.bufferSize ?? DEFAULT_BUFFER_SIZE;
    this.capacity = capacityOf(this.bufferSize, spec.payload.minSize);
    this.blockTimeout = options.blockTimeout ?? Infinity;
    this.hasOnLoss = options.onLoss !== undefined;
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
      if (insist) throw new LayoutError("RING_FULL", `${this.topic}: there is no room${this.blame()}`);
      return -1;
    }
    const { unsent } = this;
    unsent.makeRoom(PREFIX + length);
    this.reserved = true;
    return unsent.tail + PREFIX;
  }

  commit(length: number): boolean {
    this.unsent.seal(length);
    if (this.records++ === this.settled) lookAtExit(this.lastLook);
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
    this.checkSound();
  }

  blame(): string {
    return this.lacksReader ? ", since no reader is connected" : `, since ${this.bufferSize} bytes are on their way`;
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
    if (this.isSettled) this.stop();
    else if (!this.stopped && this.blockTimeout <= LONGEST_TIMER_MS) {
      const message = `${this.topic}: the writer was closed, and its last records were not taken within ${this.blockTimeout} ms`;
      this.lingering = setTimeout(() => this.fail(new LayoutError("TIMEOUT", message)), this.blockTimeout);
    }
    this.progress.wake();
  }

  /** Takes what it can from `unsent`, and sees to it that `confirm`, `abandon` or `fail` follows. */
  protected abstract transmit(): void;

  /** It `isComplete` if every record was settled before the writer closed. */
  protected abstract disconnect(isComplete: boolean): void;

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
    if (this.hasOnLoss) forgetAtExit(this.lastLook);
    if (lost > 0) this.losses.report("reset", lost, error.message.replace(`${this.topic}: `, ""));
  }

  /** For records that may not have arrived, and are settled. */
  protected lose(records: number, why: string): void {
    this.losses.report("reset", records, why);
    if (!this.isLossless || this.hasOnLoss) return;
    lookAtExit(this.lastLook);
    const error = new LayoutError("RECORDS_LOST", `${this.topic}: ${why}; to go on after that, pass onLoss`);
    if (this.stopped) this.failure ??= error;
    else this.fail(error);
  }

  /** Whether every record so far has been confirmed, or reported as lost. */
  protected get isSettled(): boolean {
    return this.settled === this.records;
  }

  protected checkOpen(): void {
    if (this.closed) throw new LayoutError("CLOSED", `${this.topic}: the writer is closed`);
    this.checkSound();
  }

  protected checkSound(): void {
    if (!this.failure) return;
    forgetAtExit(this.lastLook);
    throw this.failure;
  }

  private reportAbandoned(): void {
    const { abandoned } = this;
    if (!abandoned || this.stopped) return;
    this.abandoned = undefined;
    this.settle(abandoned.records, abandoned.bytes);
    this.lose(abandoned.records, abandoned.why);
  }

  private settle(records: number, bytes: number): void {
    this.settled += records;
    this.unconfirmedBytes -= bytes;
    if (this.isSettled) forgetAtExit(this.lastLook);
    if (this.closing && this.isSettled) this.stop();
    this.progress.wake();
  }

  private hasRoom(length: number): boolean {
    if (this.lacksReader) return false;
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
    this.disconnect(this.failure === undefined);
  }
}
