import { aBoolean, aSignal, checkOptions, oneOf, refuseArgument } from "../calls/options.js";
import { type NotPromise, refusePromise } from "../calls/refuse-promise.js";
import type { RecordShape } from "../records/codec.js";
import { LayoutError } from "../records/layout-error.js";
import { Lease } from "../records/lease.js";
import { type Change, type ChangesOptions, Follower } from "./changes.js";
import type { Link } from "./link.js";
import { RecordCopy } from "./record-copy.js";
import type { RegionTypes } from "./spec.js";

/** A region that is open for reading. An `index` may be left out only if the region has one record. */
export interface RegionReader<T extends RegionTypes> {
  /** How many records it has. */
  readonly count: number;
  /** A whole copy of the record, as a plain object. */
  snapshot(index?: number): T["plain"];
  /** Lends a view of a whole copy until the handler returns, and gives what that returns. */
  read<Result extends NotPromise>(handler: (record: T["view"]) => Result, index?: number): Result;
  /** A view of the shared memory itself, valid until `close`. Two of its fields may come from different updates. */
  view(index?: number): T["view"];
  /** The latest value of each record that has changed, until the signal aborts or this end is closed. */
  changes(options?: ChangesOptions): AsyncGenerator<Change<T["plain"]>, void, undefined>;
  close(): void;
  [Symbol.dispose](): void;
}

export interface RegionWriter<T extends RegionTypes> extends RegionReader<T> {
  /** Changes one record under its lock. Fields that `fill` leaves keep their values, and if it throws, all do. */
  update(fill: (record: T["editor"]) => NotPromise, index?: number): void;
}

/** A copy for `read` to lend. A handler may read too, and is then given the next one. */
class LentCopy extends RecordCopy {
  isLent = false;
  next: LentCopy | undefined;
}

const NOT_UPDATING = -1;

// V8 inlines only so many bytes into one function, too few for both our steps and a callback's accessors. So `read` and
// `update` leave what is rare to other methods, and run the callback through `call`, which has it compiled by itself.
export class OpenRegion<T extends RegionTypes> implements RegionWriter<T> {
  private readonly shape: RecordShape;
  private readonly link: Link;
  private readonly copies: LentCopy;
  /** That of the `fill` which is running. */
  private editing: Lease | undefined;
  /** The offset of the record whose `fill` is running. */
  private updating = NOT_UPDATING;

  constructor(shape: RecordShape, link: Link) {
    this.shape = shape;
    this.link = link;
    this.copies = new LentCopy(shape.size);
  }

  get count(): number {
    return this.link.records.count;
  }

  snapshot(index?: number): T["plain"] {
    const copy = this.copyOf(index);
    return this.shape.read(copy.data, copy.at, copy.at + copy.size);
  }

  read<Result extends NotPromise>(handler: (record: T["view"]) => Result, index?: number): Result {
    if (typeof handler !== "function") this.refuseHandler(handler);
    const copy = this.copyOf(index);
    const lease = new Lease(copy.data);
    copy.isLent = true;
    try {
      const result = handler.call(undefined, new this.shape.View(lease, copy.at, copy.at + copy.size));
      if (typeof result === "object") refusePromise(result);
      return result;
    } finally {
      copy.isLent = false;
      lease.revoke();
    }
  }

  view(index?: number): T["view"] {
    const records = this.link.current();
    const at = records.find(index);
    return new this.shape.View(this.link.liveLease(), at, at + this.shape.size);
  }

  update(fill: (record: T["editor"]) => NotPromise, index?: number): void {
    const { link, shape } = this;
    const records = link.current();
    const { updater } = records;
    if (updater === undefined || this.updating !== NOT_UPDATING || typeof fill !== "function") this.refuseUpdate(fill);
    const record = records.find(index);
    const at = updater.begin(record);
    const lease = (this.editing = new Lease(updater.data));
    const editor = new shape.Editor(lease, at, at + shape.size);
    this.updating = record;
    try {
      const result = fill.call(undefined, editor);
      if (result !== undefined) refusePromise(result);
    } catch (error) {
      this.abandonUpdate();
      throw error;
    }
    if (this.updating === record) {
      this.updating = NOT_UPDATING;
      lease.revoke();
      updater.commit(record);
    }
    // It tells of a close from inside `fill`, or a truncation under it.
    link.current();
  }

  changes(options: ChangesOptions = {}): AsyncGenerator<Change<T["plain"]>, void, undefined> {
    checkOptions(this.name, options, { signal: aSignal, from: oneOf("earliest", "latest"), follow: aBoolean });
    return new Follower<T["plain"]>(this.link, this.shape, options).changes();
  }

  close(): void {
    this.abandonUpdate();
    this.link.close();
  }

  [Symbol.dispose](): void {
    this.close();
  }

  private get name(): string {
    return this.link.records.plan.location.owner;
  }

  private copyOf(index: number | undefined): LentCopy {
    const { link, copies } = this;
    if (!copies.isLent && link.isQuiet()) {
      const { records } = link;
      if (records.tryCopy(records.find(index), copies) && link.isQuiet()) return copies;
    }
    return this.copyPatiently(index);
  }

  private copyPatiently(index: number | undefined): LentCopy {
    const { link } = this;
    let copy = this.copies;
    while (copy.isLent) copy = copy.next ??= new LentCopy(this.shape.size);
    do {
      const records = link.current();
      const record = records.find(index);
      if (records.tryCopy(record, copy)) continue;
      if (record === this.updating) {
        const cause = "cannot be read from inside its own update; the editor has getters";
        throw new LayoutError("REENTRANT_CALL", `${this.name}: record ${index ?? 0} ${cause}`);
      }
      records.waitAndCopy(index ?? 0, copy);
    } while (!link.isQuiet());
    return copy;
  }

  private abandonUpdate(): void {
    if (this.updating === NOT_UPDATING) return;
    this.editing!.revoke();
    this.link.records.updater!.abandon(this.updating);
    this.updating = NOT_UPDATING;
  }

  private refuseHandler(handler: unknown): never {
    refuseArgument(this.name, "the handler", "a function", handler);
  }

  private refuseUpdate(fill: unknown): never {
    if (typeof fill !== "function") refuseArgument(this.name, "fill", "a function", fill);
    if (this.updating !== NOT_UPDATING) {
      throw new LayoutError("REENTRANT_CALL", `${this.name}: update was called from inside another update`);
    }
    throw new LayoutError("INVALID_ARGUMENT", `${this.name} is open for reading only; open it with write: true`);
  }
}
