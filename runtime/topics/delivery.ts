// The one way in which records are read, from any transport.
import { refuseArgument } from "../calls/options.js";
import { refusePromise } from "../calls/refuse-promise.js";
import { LayoutError } from "../records/layout-error.js";
import { outOfLine } from "../records/out-of-line.js";
import { BAD_CHECKSUM, MAX_RUN_RECORDS, type Run } from "../transport/run.js";
import type { Source } from "../transport/seam.js";
import { type BatchHandler, type Batching, LentBatch } from "./batch.js";
import type { LossLog } from "./loss-log.js";
import type { Handler, HeaderRecord, Payload, TopicSpec, TopicTypes } from "./payload.js";

/** How whole records are handed over: to a handler one by one, to it as a batch, or not yet, for `borrow` to copy. */
export const EACH = 0;
export const BATCH = 1;
const HOLD = 2;
type Way = typeof EACH | typeof BATCH | typeof HOLD;

/** A held run is not checked again as a whole, however long the loop takes over it. */
const LONGEST_HOLD = 128;

const doNothing = (): void => undefined;

/** Takes runs from a source, lends their whole records, reports the others, and consumes what has been handled. */
export class Delivery<T extends TopicTypes> implements Batching<T> {
  records = 0;
  closed = false;
  readonly source: Source;
  readonly payload: Payload<T>;
  readonly recordHeader: HeaderRecord | undefined;
  /** While it delivers or holds a run, and once it is closed. */
  private isBusy = false;
  /** Whether the run is open between two calls of `borrow`. Its last copied record is then still unread. */
  private isHolding = false;
  private paused = false;
  private readonly topic: string;
  private readonly run: Run;
  private readonly losses: LossLog;
  /** A payload that is this long is whole. Where length alone does not show that, none is. */
  private readonly wholeSize: number;
  private readonly lendEach: Payload<T>["lend"];

  constructor(spec: TopicSpec<T>, source: Source, losses: LossLog, recordHeader?: HeaderRecord) {
    const { payload } = spec;
    this.source = source;
    this.payload = payload;
    this.recordHeader = recordHeader;
    this.topic = spec.name;
    this.run = source.run;
    this.losses = losses;
    this.wholeSize = (payload.fits ?? recordHeader?.fits) ? Infinity : payload.minSize;
    this.lendEach = outOfLine(payload.lend);
  }

  /** Gives how many records were handled. */
  deliver(handler: Handler<T> | BatchHandler<T>, limit: number, way: Way): number {
    if (this.isBusy) this.getReady();
    if (typeof handler !== "function" || typeof limit !== "number" || limit >>> 0 !== limit)
      this.checkArguments(handler, limit);
    const { source, run, records } = this;
    this.isBusy = true;
    this.paused = false;
    try {
      source.begin();
      for (let left = limit; left > 0 && !this.paused; left = limit - (this.records - records)) {
        if (!source.read(left < MAX_RUN_RECORDS ? left | 0 : MAX_RUN_RECORDS)) break;
        run.next = 0;
        try {
          if (run.shortest >= this.wholeSize) this.lend(handler, way, run.count);
          else this.lendWholeRecords(handler, way);
        } finally {
          if (!this.isHolding) source.release(run.next);
        }
      }
    } finally {
      if (this.closed) source.close();
      else this.isBusy = this.isHolding;
    }
    return this.records - records;
  }

  /** Gives a copy of the next record, which stays unread until the reader reads again. */
  borrow(): T["plain"] | undefined {
    const { run, source } = this;
    if (this.isHolding && run.next < run.stop) source.consume(run.next);
    else this.deliver(doNothing, source.volatile ? 1 : LONGEST_HOLD, HOLD);
    if (!this.isHolding) return undefined;
    const record = run.next;
    const { origin, bounds } = run;
    try {
      const value = this.payload.copy(run.data, origin + bounds[2 * record]!, origin + bounds[2 * record + 1]!);
      if (source.isIntact(record)) {
        run.next++;
        this.records++;
        return value;
      }
    } catch (error) {
      if (source.isIntact(record)) {
        this.endHold(record);
        throw error;
      }
    }
    // It was overwritten while it was being copied. Put back, it counts as lapped.
    this.endHold(record);
    return undefined;
  }

  skip(count: number): number {
    // What was borrowed last is the first that is unread.
    if (this.isHolding) this.endHold(this.run.next - 1);
    const { records } = this;
    try {
      return this.deliver(doNothing, count, EACH);
    } finally {
      this.records = records;
    }
  }

  /** Comes before each read or wait, and so consumes what was borrowed. */
  getReady(): void {
    if (this.isHolding) this.endHold(this.run.next);
    if (this.closed) throw new LayoutError("CLOSED", `${this.topic}: the reader is closed`);
    if (!this.isBusy) return;
    throw new LayoutError("REENTRANT_CALL", `${this.topic}: a reader cannot be read from inside its own handler`);
  }

  /** Ends the current delivery after the record that is lent. */
  pause(): void {
    this.paused = true;
    this.run.stop = 0;
  }

  /** Inside a handler, delivery stops and the source is closed once that has ended. */
  close(): void {
    if (this.closed) return;
    if (this.isHolding) this.endHold(this.run.next - 1);
    const isDelivering = this.isBusy;
    this.closed = true;
    this.isBusy = true;
    this.pause();
    this.source.interrupt();
    if (!isDelivering) this.source.close();
  }

  /** For a run in which some records may not be whole. */
  private lendWholeRecords(handler: Handler<T> | BatchHandler<T>, way: Way): void {
    const { run, source } = this;
    while (run.next < run.count && !this.paused) {
      const stop = this.endOfWholeRecords();
      if (run.next < stop) this.lend(handler, way, stop);
      else if (source.isIntact(run.next)) this.skipRecord();
      else break;
      if (run.next < stop) break;
    }
  }

  /** Whatever a handler was given when it threw stays unread. */
  private lend(handler: Handler<T> | BatchHandler<T>, way: Way, stop: number): void {
    const { run } = this;
    run.stop = stop;
    const first = run.next;
    try {
      if (way === BATCH) this.lendBatch(handler as BatchHandler<T>);
      else if (way === HOLD) this.isHolding = this.paused = true;
      else if (this.source.volatile) this.lendWhileIntact(handler as Handler<T>);
      else this.lendEach(run, handler as Handler<T>);
    } catch (error) {
      run.next = way === BATCH ? first : run.next - 1;
      throw error;
    } finally {
      this.records += run.next - first;
    }
  }

  private lendBatch(handler: BatchHandler<T>): void {
    const { run } = this;
    const batch = new LentBatch(this);
    try {
      const result = callAlone(handler as (batch: unknown) => unknown, batch);
      if (result !== undefined) refusePromise(result);
    } finally {
      batch.expire();
    }
    // A loop that was left early ends the call.
    if (run.next < run.stop) this.paused = true;
  }

  /** Each record is lent alone, so that a view which is kept cannot outlive it. */
  private lendWhileIntact(handler: Handler<T>): void {
    const { run, source } = this;
    const { stop } = run;
    while (run.next < stop && !this.paused && source.isIntact(run.next)) {
      run.stop = run.next + 1;
      this.lendEach(run, handler);
    }
    run.stop = stop;
  }

  private endHold(consumed: number): void {
    this.isHolding = false;
    this.isBusy = false;
    this.source.release(consumed);
  }

  private endOfWholeRecords(): number {
    const { run, payload, recordHeader } = this;
    const { data, origin, bounds } = run;
    for (let record = run.next; record < run.count; record++) {
      const start = origin + bounds[2 * record]!;
      const end = origin + bounds[2 * record + 1]!;
      const headerAt = start - (recordHeader?.size ?? 0);
      if (end - start < payload.minSize || recordHeader?.fits?.(data, headerAt, start) === false) return record;
      if (payload.fits?.(data, start, end, data, headerAt) === false) return record;
    }
    return run.count;
  }

  private skipRecord(): void {
    const record = this.run.next++;
    const end = this.run.bounds[2 * record + 1]!;
    const length = end - this.run.bounds[2 * record]!;
    const lost = this.source.extentOf(record);
    const advice = this.source.advice ?? "";
    if (end === BAD_CHECKSUM) this.losses.report("checksum", lost, "a payload does not match its checksum");
    else if (end < 0) this.losses.report("corrupt", lost, `a record's length or offset is out of bounds${advice}`);
    else {
      const { name, minSize } = this.payload;
      const expected = `expected a whole ${name} (at least ${minSize} bytes, with its constants)`;
      this.losses.report("corrupt", lost, `${expected}, found ${length} bytes that are not one${advice}`);
    }
  }

  private checkArguments(handler: unknown, limit: number): void {
    if (typeof handler !== "function") refuseArgument(this.topic, "the handler", "a function", handler);
    if (!(limit >= 0 && Math.floor(limit) === limit)) refuseArgument(this.topic, "limit", "a count of records", limit);
  }
}

const callAlone = /* @__PURE__ */ outOfLine((handler: (batch: unknown) => unknown, batch: unknown) => handler(batch));
