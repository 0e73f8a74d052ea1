import { forgetAtExit, lookAtExit } from "../host/host.js";
import { LayoutError } from "../records/layout-error.js";
import type { Sink, WaitingWrites } from "../transport/seam.js";
import type { Encoded, Encoder } from "./encoder.js";
import type { WriterOptions } from "./options.js";
import type { TopicTypes } from "./payload.js";
import { TimeSlice } from "./time-slice.js";

interface Waiting extends Encoded {
  readonly deadline: number;
  readonly resolve: () => void;
  readonly reject: (error: unknown) => void;
  next: Waiting | undefined;
}

const DEFAULT_MAX_WAITING_BYTES = 256 * 2 ** 20;
/** About what a waiting send takes of the heap beside its payload. */
const OVERHEAD = 1024;

const sent = Promise.resolve();

/**
 * Records that `send` has accepted and found no room for. They are encoded at once, and wait without blocking the
 * thread. Every other write passes through `letPass`, so none overtakes them or follows a shutdown.
 */
export class SendQueue<T extends TopicTypes> implements WaitingWrites {
  count = 0;
  bytes = 0;
  private readonly topic: string;
  private readonly sink: Sink;
  private readonly encoder: Encoder<T>;
  private readonly blockTimeout: number;
  private readonly maxBytes: number;
  private readonly slice = new TimeSlice();
  private first: Waiting | undefined = undefined;
  private last: Waiting | undefined = undefined;
  private isPassing = false;
  private finish: (() => void) | undefined = undefined;
  private flushing: Promise<void> | undefined = undefined;
  private yielding: Promise<void> | undefined = undefined;

  /** It is registered while sends are waiting, since an exit would drop them with nothing to reject. */
  private readonly lastLook = (): string => {
    const sends = this.count === 1 ? "a send was" : `${this.count} sends were`;
    return `${this.topic}: the process exited while ${sends} waiting for room; await each send first`;
  };

  constructor(topic: string, sink: Sink, encoder: Encoder<T>, options: WriterOptions) {
    this.topic = topic;
    this.sink = sink;
    this.encoder = encoder;
    this.blockTimeout = options.blockTimeout ?? Infinity;
    this.maxBytes = options.maxWaitingBytes ?? DEFAULT_MAX_WAITING_BYTES;
  }

  get isEmpty(): boolean {
    return this.first === undefined;
  }

  get isEnding(): boolean {
    return this.finish !== undefined;
  }

  send(value: T["input"], header: T["headerInput"] | undefined): Promise<void> {
    try {
      if (!this.letPass(false) || !this.encoder.put(value, header, false)) {
        return this.enqueue(this.encoder.encode(value, header));
      }
    } catch (error) {
      return Promise.reject(error);
    }
    if (!this.slice.isOverAfterStep()) return sent;
    return (this.yielding ??= this.slice.yield().finally(() => (this.yielding = undefined)));
  }

  letPass(insist: boolean): boolean {
    if (this.first === undefined || this.isPassing) return true;
    if (this.isEnding) throw new LayoutError("CLOSED", `${this.topic} was shut down by this writer`);
    while (!this.isEmpty) if (!this.writeFirst(insist)) return false;
    return true;
  }

  /** Takes no more records, and calls `finish` after the last that is waiting. */
  endWith(finish: () => void): void {
    if (this.isEmpty) finish();
    else this.finish = finish;
  }

  /** Resolves once every waiting record has been written or refused. */
  async flushed(): Promise<void> {
    while (this.flushing) await this.flushing;
  }

  /** Rejects what is waiting. After a shutdown, what there is room for is written first. */
  close(): void {
    if (this.isEnding && !this.isPassing) while (!this.isEmpty && this.writeFirst(false));
    if (this.isEmpty) return;
    const error = new LayoutError(
      "CLOSED",
      `${this.topic}: the writer was closed while this send was waiting for room`,
    );
    while (this.first) this.remove(this.first).reject(error);
  }

  private enqueue(record: Encoded): Promise<void> {
    const size = record.bytes.length + OVERHEAD;
    if (!this.isEmpty && this.bytes + size > this.maxBytes) {
      const advice = `await each send, or raise maxWaitingBytes from ${this.maxBytes}`;
      throw new LayoutError("RING_FULL", `${this.topic}: ${this.count} sends are already waiting for room; ${advice}`);
    }
    return new Promise((resolve, reject) => {
      const waiting = { ...record, deadline: performance.now() + this.blockTimeout, resolve, reject, next: undefined };
      if (this.last) this.last.next = waiting;
      else this.first = waiting;
      this.last = waiting;
      if (this.count++ === 0) lookAtExit(this.lastLook);
      this.bytes += size;
      this.flushing ??= this.flush();
    });
  }

  /** False if it has to wait on. The `RING_FULL` of a write that insists belongs to that write. */
  private writeFirst(insist: boolean): boolean {
    const record = this.first!;
    this.isPassing = true;
    try {
      if (!this.encoder.putBytes(record.bytes, record.header, insist)) return false;
      record.resolve();
    } catch (error) {
      if (insist && error instanceof LayoutError && error.code === "RING_FULL") throw error;
      record.reject(error);
    } finally {
      this.isPassing = false;
    }
    this.remove(record);
    return true;
  }

  /** A callback that ran while the record was being written may have closed the queue, and so removed it already. */
  private remove(record: Waiting): Waiting {
    if (record !== this.first) return record;
    this.count--;
    this.bytes -= record.bytes.length + OVERHEAD;
    if ((this.first = record.next)) return record;
    forgetAtExit(this.lastLook);
    const { finish } = this;
    this.last = this.finish = undefined;
    finish?.();
    return record;
  }

  private async flush(): Promise<void> {
    // `flushing` must be set before this can clear it.
    await sent;
    for (let record; (record = this.first);) {
      try {
        if (!this.writeFirst(false)) await this.waitForRoom(record);
      } catch (error) {
        this.remove(record).reject(error);
      }
      if (this.first && this.slice.isOver()) await this.slice.yield();
    }
    this.flushing = undefined;
  }

  private waitForRoom({ deadline, bytes }: Waiting): Promise<void> {
    if (performance.now() < deadline) return this.sink.whenWritable(bytes.length);
    throw new LayoutError(
      "RING_FULL",
      `${this.topic}: there was no room within ${this.blockTimeout} ms${this.sink.blame?.() ?? ""}`,
    );
  }
}
