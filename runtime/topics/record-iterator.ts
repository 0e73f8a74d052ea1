import type { Delivery } from "./delivery.js";
import type { TopicTypes } from "./payload.js";
import { TimeSlice } from "./time-slice.js";

type Step<T extends TopicTypes> = IteratorResult<T["plain"], void>;

export interface Feed {
  isFinished(): boolean;
  whenReadable(afterRecords: boolean): Promise<void>;
}

/**
 * What `for await` runs on. A record is consumed only when the reader reads again, because a loop that ends does not say
 * whether its body threw. It is no generator function because that takes twice as long for each record.
 */
export class RecordIterator<T extends TopicTypes> implements AsyncGenerator<T["plain"], void, undefined> {
  private readonly delivery: Delivery<T>;
  private readonly feed: Feed;
  private readonly slice = new TimeSlice();
  private state: "new" | "running" | "done" = "new";
  /** The last call that has not settled. Later ones queue behind it. */
  private pending: Promise<Step<T>> | undefined;

  constructor(delivery: Delivery<T>, feed: Feed) {
    this.delivery = delivery;
    this.feed = feed;
  }

  next(): Promise<Step<T>> {
    if (this.pending !== undefined || this.state !== "running" || this.slice.isOverAfterStep()) {
      return this.inTurn(() => this.waitForRecord());
    }
    try {
      const value = this.take();
      if (value !== undefined) return Promise.resolve({ value, done: false });
    } catch (error) {
      return Promise.reject(error);
    }
    return this.inTurn(() => this.waitForRecord());
  }

  return(): Promise<Step<T>> {
    return this.inTurn(async () => this.end());
  }

  async throw(error: unknown): Promise<Step<T>> {
    await this.return();
    throw error;
  }

  [Symbol.asyncIterator](): this {
    return this;
  }

  async [Symbol.asyncDispose](): Promise<void> {
    await this.return();
  }

  private take(): T["plain"] | undefined {
    if (this.delivery.closed) return undefined;
    try {
      return this.delivery.borrow();
    } catch (error) {
      this.state = "done";
      throw error;
    }
  }

  private async waitForRecord(): Promise<Step<T>> {
    const { delivery, feed, slice } = this;
    let afterRecords = this.state === "running";
    if (this.state === "new") {
      this.state = "done";
      delivery.getReady();
      this.state = "running";
    }
    // The loop has come back, so its last record is handled, whether or not there is time for the next.
    if (this.state === "running" && !delivery.closed) delivery.getReady();
    while (this.state === "running" && !delivery.closed) {
      if (slice.isOver()) await slice.yield();
      const value = this.take();
      if (value !== undefined) return { value, done: false };
      if (delivery.closed || feed.isFinished()) break;
      await feed.whenReadable(afterRecords);
      afterRecords = false;
    }
    return this.end();
  }

  private end(): Step<T> {
    this.state = "done";
    return { value: undefined, done: true };
  }

  private inTurn(step: () => Promise<Step<T>>): Promise<Step<T>> {
    const result = (this.pending = this.pending ? this.pending.then(step, step) : step());
    const forget = (): void => void (this.pending === result && (this.pending = undefined));
    result.then(forget, forget);
    return result;
  }
}
