import { expired, Lease } from "../records/lease.js";
import type { Run } from "../transport/run.js";
import type { Source } from "../transport/seam.js";
import type { HeaderRecord, LentRun, NotPromise, Payload, TopicTypes } from "./payload.js";

/** Records that are lent together. It and their views expire when the handler returns. */
export interface Batch<T extends TopicTypes> extends Iterable<T["view"]> {
  /** The record header of the record that the loop is at. */
  readonly header: T["header"];
  /** Whether the producer has left the batch alone so far. Only live views can be overwritten. */
  intact(): boolean;
  /**
   * The records as bytes, from `next` up to `stop`. Moving `next` consumes them.
   * @internal
   */
  readonly run: Run;
}

/** Called with each batch that a reader lends. It must not be `async`, since the batch expires when it returns. */
export type BatchHandler<T extends TopicTypes> = (batch: Batch<T>) => NotPromise;

/** What all the batches of one reader have in common. */
export interface Batching<T extends TopicTypes> {
  readonly source: Source;
  readonly payload: Payload<T>;
  readonly recordHeader: HeaderRecord | undefined;
}

export class LentBatch<T extends TopicTypes> implements Batch<T>, LentRun {
  run: Run;
  readonly lease: Lease;
  private readonly batching: Batching<T>;
  private readonly first: number;

  constructor(batching: Batching<T>) {
    const { run } = batching.source;
    this.run = run;
    this.lease = new Lease(run.data);
    this.batching = batching;
    this.first = run.next;
  }

  get header(): T["header"] {
    const { recordHeader } = this.batching;
    if (recordHeader === undefined) return undefined;
    const { origin, bounds, next } = this.run;
    const end = origin + bounds[2 * Math.max(this.first, next - 1)]!;
    return new recordHeader.View(this.lease, end - recordHeader.size, end);
  }

  intact(): boolean {
    return this.batching.source.isIntact(0);
  }

  [Symbol.iterator](): Iterator<T["view"], undefined> {
    return this.batching.payload.iterate(this);
  }

  expire(): void {
    this.lease.revoke();
    this.run = expired();
  }
}
