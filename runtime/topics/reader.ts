import { checkOptions } from "../calls/options.js";
import type { Source, Unit } from "../transport/seam.js";
import type { BatchHandler } from "./batch.js";
import { BATCH, Delivery, EACH } from "./delivery.js";
import type { LossLog } from "./loss-log.js";
import { SUBSCRIBE_OPTIONS, type SubscribeOptions } from "./options.js";
import type { Handler, HeaderRecord, TopicSpec, TopicTypes } from "./payload.js";
import { RecordIterator } from "./record-iterator.js";
import { TimeSlice } from "./time-slice.js";

/** What a reader's `stats` gives. Amounts are in `unit`. */
export interface ReaderStats {
  /** Delivered by this reader. */
  readonly records: number;
  /** Published and not yet read. */
  readonly lag: number;
  readonly capacity: number;
  readonly unit: Unit;
  /** How many times something was lost. */
  readonly losses: number;
  /** How much was lost, in `unit`. */
  readonly lost: number;
}

/** A subscription reads the clock after this many records at most, and after fewer if its handler is slow. */
const LONGEST_STEP = 512;
const STEP_MS = 0.2;
const NO_LIMIT = 2 ** 30 - 1;

/** Reads a topic, whatever its transport. */
export class Reader<T extends TopicTypes> implements AsyncIterable<T["plain"]>, Disposable {
  protected readonly delivery: Delivery<T>;
  private readonly topic: string;
  private readonly source: Source;
  private readonly losses: LossLog;
  private readable: Promise<void> | undefined = undefined;

  /** @internal */
  constructor(spec: TopicSpec<T>, source: Source, losses: LossLog, recordHeader?: HeaderRecord) {
    this.delivery = new Delivery(spec, source, losses, recordHeader);
    this.topic = spec.name;
    this.source = source;
    this.losses = losses;
  }

  /** Lends each record that is there now to the handler, and gives their count. It never waits. If the handler throws, its record stays unread. */
  poll(handler: Handler<T>, limit: number = NO_LIMIT): number {
    return this.delivery.deliver(handler, limit, EACH);
  }

  /** Like `poll`, with one call for each batch. What its loop does not reach stays unread, and all if it throws. */
  drain(handler: BatchHandler<T>, limit: number = NO_LIMIT): number {
    return this.delivery.deliver(handler, limit, BATCH);
  }

  /** Passes over unread records, such as one that its handler keeps failing on, and gives how many there were. */
  skip(count: number = 1): number {
    return this.delivery.skip(count);
  }

  /** Lends records as they come, until it is aborted, the reader is closed, or the producer has finished. */
  subscribe(handler: Handler<T>, options?: SubscribeOptions): Promise<void> {
    return this.follow((limit) => this.poll(handler, limit), options);
  }

  /** Like `subscribe`, with one call for each batch. */
  subscribeBatches(handler: BatchHandler<T>, options?: SubscribeOptions): Promise<void> {
    return this.follow((limit) => this.drain(handler, limit), options);
  }

  /** Yields plain objects. Each stays unread until the reader reads again, as when the loop comes back for the next. */
  [Symbol.asyncIterator](): AsyncGenerator<T["plain"], void, undefined> {
    return new RecordIterator(this.delivery, {
      isFinished: () => this.finished,
      whenReadable: (afterRecords) => this.whenReadable(afterRecords),
    });
  }

  /** Whether the producer has shut down and everything has been read. */
  get finished(): boolean {
    return this.source.isFinished();
  }

  /** How much it has delivered and lost, and how far behind it is. */
  stats(): ReaderStats {
    const { losses, lost } = this.losses;
    return { records: this.delivery.records, ...this.source.backlog(), unit: this.source.unit, losses, lost };
  }

  /** May be called twice, and from a handler. */
  close(): void {
    this.delivery.close();
  }

  [Symbol.dispose](): void {
    this.close();
  }

  private async follow(step: (limit: number) => number, options: SubscribeOptions | undefined): Promise<void> {
    checkOptions(this.topic, options, SUBSCRIBE_OPTIONS);
    const signal = options?.signal;
    this.delivery.getReady();
    const stop = (): void => {
      if (stepping) this.delivery.pause();
      else if (!this.delivery.closed) this.source.interrupt();
    };
    let stepping = false;
    signal?.addEventListener("abort", stop);
    try {
      // Handlers run from the event loop, never from inside the call that subscribes them.
      await Promise.resolve();
      const slice = new TimeSlice();
      let limit = 1;
      let afterRecords = false;
      while (!this.delivery.closed && !signal?.aborted) {
        const start = performance.now();
        stepping = true;
        const asked = limit;
        const count = step(asked);
        stepping = false;
        const now = performance.now();
        if (now - start > STEP_MS) limit = Math.max(1, Math.floor((count * STEP_MS) / (now - start)));
        else if (count === limit) limit = Math.min(2 * limit, LONGEST_STEP);

        if (count > 0) {
          afterRecords = true;
          if (count < asked) this.source.pace?.();
        } else if (this.delivery.closed || signal?.aborted || this.finished) return;
        else {
          await this.whenReadable(afterRecords);
          afterRecords = false;
        }
        // This goes by the time before the wait, so that whatever woke the reader is read without delay.
        if (slice.isOver(now)) await slice.yield();
      }
    } finally {
      signal?.removeEventListener("abort", stop);
    }
  }

  private whenReadable(afterRecords: boolean): Promise<void> {
    return (this.readable ??= this.source.whenReadable(afterRecords).finally(() => (this.readable = undefined)));
  }
}
