import { aBoolean, aSignal, checkOptions, oneOf } from "../calls/options.js";
import type { NotPromise } from "../calls/refuse-promise.js";
import type { Atomic, AtomicView, ValueAt } from "../records/atomics/atomic.js";
import { atomicsOf } from "../records/atomics/locate.js";
import type { RecordShape } from "../records/codec.js";
import { LayoutError } from "../records/layout-error.js";
import { type Change, type ChangesOptions, Follower } from "./changes.js";
import { countersOf } from "./foreign-format.js";
import type { Link } from "./link.js";
import type { RegionLock, RegionSpec, RegionTypes } from "./spec.js";
import { Steps } from "./steps.js";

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
  /** One of its `atomic` fields, such as `"ready"`, `"stats.sent"` or `"counts[3]"`, valid until `close`. */
  atomic<Path extends string>(field: Path, index?: number): AtomicView<ValueAt<T["plain"], Path>>;
  /** The latest value of each record that has changed, until the signal aborts or this end is closed. */
  changes(options?: ChangesOptions): AsyncGenerator<Change<T["plain"]>, void, undefined>;
  /** Unmaps the region, after which its views throw. */
  close(): void;
  [Symbol.dispose](): void;
}

/** A region that is open for reading and writing. */
export interface RegionWriter<T extends RegionTypes> extends RegionReader<T> {
  /** Changes one record under its lock. Fields that `fill` leaves keep their values, and if it throws, all do. */
  update(fill: (record: T["editor"]) => NotPromise, index?: number): void;
  /** Its stores take no lock, and ring no bell but by `notify`. */
  atomic<Path extends string>(field: Path, index?: number): Atomic<ValueAt<T["plain"], Path>>;
}

/** The calls that lend a record. They are generated for each region, because V8 keeps type feedback by function. */
export type Lending<T extends RegionTypes> = Pick<RegionWriter<T>, "read" | "update"> & ThisType<{ steps: Steps }>;

export class OpenRegion<T extends RegionTypes> implements RegionWriter<T> {
  readonly read: RegionWriter<T>["read"];
  readonly update: RegionWriter<T>["update"];
  private readonly steps: Steps;
  private readonly shape: RecordShape;
  private readonly lock: RegionLock;
  private readonly link: Link;

  constructor({ record: shape, lock }: RegionSpec, { read, update }: Lending<T>, link: Link) {
    this.read = read;
    this.update = update;
    this.steps = new Steps(link, shape.size);
    this.shape = shape;
    this.lock = lock;
    this.link = link;
  }

  get count(): number {
    return this.link.records.count;
  }

  snapshot(index?: number): T["plain"] {
    this.steps.load(index);
    const { data, at, size } = this.steps.copy;
    return this.shape.read(data, at, at + size);
  }

  view(index?: number): T["view"] {
    const records = this.link.current();
    const at = records.find(index);
    return new this.shape.View(this.link.liveLease(), at, at + this.shape.size);
  }

  atomic<Path extends string>(field: Path, index?: number): Atomic<ValueAt<T["plain"], Path>> {
    const { link, lock, shape } = this;
    const records = link.current();
    const { location, write } = records.plan;
    if (lock.kind === "table") {
      throw new LayoutError("UNSUPPORTED", `${location.owner} is a table, whose records change only in update`);
    }
    const atomics = atomicsOf(shape);
    const [, offset] = atomics.find(shape.name, field);
    const isCounter = countersOf(lock).some(({ at }) => at === offset);
    const readOnly = !write ? "open the region with write: true" : isCounter ? "update moves the seqlock" : undefined;
    const [at, lease] = [records.find(index), link.liveLease()];
    const data = (): DataView => (link.current(), lease.data);
    return atomics.open(shape.name, field, { at, readOnly, data }) as never;
  }

  changes(options: ChangesOptions = {}): AsyncGenerator<Change<T["plain"]>, void, undefined> {
    const { owner } = this.link.records.plan.location;
    checkOptions(owner, options, { signal: aSignal, from: oneOf("earliest", "latest"), follow: aBoolean });
    return new Follower<T["plain"]>(this.link, this.shape, options).changes();
  }

  close(): void {
    this.steps.close();
  }

  [Symbol.dispose](): void {
    this.close();
  }
}
