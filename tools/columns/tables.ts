// From runs of records to Arrow columns. Everything that makes Arrow or Parquet goes through this.
import { OptionError } from "../../generator/common/failure.js";
import {
  type Codec,
  exactly,
  Lease,
  limitOf,
  type RawRun,
  type RecordShape,
  type Take,
  takeBytes,
  takeEach,
  UnionCodec,
} from "../internals.js";
import { RowPath, type RowView } from "./rows.js";
import { type Placement, type Row, Table } from "./table.js";

export interface TablesOptions {
  /** The names of the fields that lead from a record to its rows. */
  readonly path?: readonly string[] | undefined;
  /** The one type of row that is kept. */
  readonly case?: string | undefined;
  /** The record header that comes before each payload, if it is wanted. */
  readonly header?: RecordShape | undefined;
  /** Whether each record comes with a `Placement`. */
  readonly isPlaced?: boolean | undefined;
  /** Of rows. */
  readonly limit?: number | undefined;
}

/** The records of one run that belong to one table. */
interface Share {
  readonly table: Table;
  readonly bounds: number[];
  count: number;
}

/** A table for each type of row. Rows are added to these until someone takes them. */
export class Tables {
  readonly all: readonly Table[];
  /** Whether there is a table for each of several types, rather than just one. */
  readonly areMany: boolean;
  /** How many rows have been added. */
  rows = 0;
  /** False once a record has failed half-way, which leaves the columns out of step. */
  isSound = true;
  /** Undefined for raw payloads. */
  private readonly codec: Codec | undefined;
  private readonly options: TablesOptions;
  private readonly path: RowPath | undefined;
  private readonly isNested: boolean;
  private readonly limit: number;
  private readonly shares = new Map<string, Share>();
  /** How many rows there have been, with those of the cases that are left out. */
  private order = 0;
  /** Of the record whose rows are being added. */
  private header: unknown;
  private placement: Placement | undefined;

  constructor(codec: Codec | undefined, options: TablesOptions = {}) {
    const { path = [], case: only, header, isPlaced = false, limit = Infinity } = options;
    const shape = codec instanceof UnionCodec ? { union: codec } : codec ? { record: codec } : "bytes";
    this.path = codec || path.length > 0 ? new RowPath(shape, path) : undefined;
    const rows = this.path?.rows ?? new Map<string, Row>([["bytes", "bytes"]]);
    if (only !== undefined && (rows.size === 1 || !rows.has(only))) refuseCase(only, [...rows.keys()]);
    for (const [name, row] of rows) {
      if (only !== undefined && name !== only) continue;
      this.shares.set(name, {
        table: new Table(row, { isOrdered: rows.size > 1, header, isPlaced }),
        bounds: [],
        count: 0,
      });
    }
    this.all = Array.from(this.shares.values(), ({ table }) => table);
    this.areMany = this.all.length > 1;
    this.codec = codec;
    this.options = options;
    this.isNested = path.length > 0;
    this.limit = limit;
  }

  /** Whether it has come to its limit. */
  get isDone(): boolean {
    return this.rows >= this.limit;
  }

  /** What takes a reader's batches. Only its views know a tag that is in a record header, or a record's position. */
  taker(place?: () => Placement): Take {
    const { codec } = this;
    if (!place && (!(codec instanceof UnionCodec) || codec.holdsTag)) return takeBytes((run) => this.addRun(run));
    return takeEach((view, header) => !this.isDone && (this.addView(view, header, place?.()), true));
  }

  /** Takes whole records, up to the limit. If it throws, `run.next` is the first that it cannot take. */
  addRun(run: RawRun): void {
    const [first, rows] = [run.next, this.rows];
    const lease = new Lease(run.data);
    try {
      exactly(() => this.addFrom(lease, run, run.stop));
    } catch (error) {
      // Columns are filled one after another, so only a record at a time shows which is the first to fail.
      this.isSound = false;
      this.rows = rows;
      for (const share of this.shares.values()) share.count = 0;
      exactly(() => {
        for (run.next = first; run.next < run.stop && !this.isDone;) this.addFrom(lease, run, run.next + 1);
      });
      throw error;
    }
  }

  /** The table for the same rows as one of another schema's. */
  counterpartOf({ name }: Table): Table | undefined {
    return this.areMany ? this.shares.get(name)?.table : this.all[0];
  }

  /** Tables for the records that come next, which have another schema. They go on counting. */
  followedBy(codec: Codec | undefined, header: RecordShape | undefined): Tables {
    const next = new Tables(codec, { ...this.options, header });
    next.rows = this.rows;
    next.order = this.order;
    return next;
  }

  /** Starts again, once every table has been taken. */
  reset(): void {
    this.rows = this.order = 0;
  }

  private addView(view: unknown, header: unknown, placement: Placement | undefined): void {
    this.isSound = false;
    this.header = header;
    this.placement = placement;
    exactly(() => (this.path ? this.path.walk(view, this.addRow) : this.addRow(view as RowView)));
    this.isSound = true;
  }

  private addFrom(lease: Lease, run: RawRun, stop: number): void {
    if (this.isNested) this.addNested(lease, run, stop);
    else if (this.codec instanceof UnionCodec) this.addCases(this.codec, lease, run, stop);
    else this.addAlike(lease, run, Math.min(stop, run.next + this.limit - this.rows));
  }

  private addAlike(lease: Lease, run: RawRun, stop: number): void {
    const { origin, bounds, next } = run;
    const table = this.all[0]!;
    if (stop <= next) return;
    table.addRecords(lease, origin, bounds, next, stop);
    for (let index = next; table.order && index < stop; index++) table.order.add(this.order++);
    table.bytes += sizeOf(bounds, next, stop);
    this.rows += stop - next;
    run.next = stop;
  }

  private addCases(union: UnionCodec, lease: Lease, run: RawRun, stop: number): void {
    const { data, origin, bounds } = run;
    const started: Share[] = [];
    let { next } = run;
    for (; next < stop && !this.isDone; next++) {
      const start = bounds[2 * next]!;
      const end = union.limit(data, origin + start, origin + bounds[2 * next + 1]!);
      const record = union.caseFor(union.readTag(data, origin + start, end))?.record;
      if (record === undefined) {
        this.header = this.headerBefore(lease, origin + start);
        this.addRow(union.view(lease, origin + start, end) as RowView);
        continue;
      }
      const share = this.shares.get(record.name);
      const order = this.order++;
      if (share === undefined) continue;
      if (share.count === 0) started.push(share);
      share.bounds[2 * share.count] = start;
      share.bounds[2 * share.count++ + 1] = end - origin;
      share.table.order!.add(order);
      this.rows++;
    }
    for (const share of started) {
      share.table.addRecords(lease, origin, share.bounds, 0, share.count);
      share.table.bytes += sizeOf(share.bounds, 0, share.count);
      share.count = 0;
    }
    run.next = next;
  }

  private addNested(lease: Lease, run: RawRun, stop: number): void {
    const { data, origin, bounds } = run;
    const codec = this.codec!;
    for (; run.next < stop && !this.isDone; run.next++) {
      const [start, end] = [origin + bounds[2 * run.next]!, origin + bounds[2 * run.next + 1]!];
      const view =
        codec instanceof UnionCodec
          ? codec.view(lease, start, end)
          : new codec.View(lease, start, limitOf(codec, data, start, end));
      this.header = this.headerBefore(lease, start);
      this.path!.walk(view, this.addRow);
    }
  }

  private readonly addRow = (view: RowView): void => {
    if (this.isDone) return;
    const order = this.order++;
    const table = this.shares.get(view.$type ?? "bytes")?.table;
    if (table === undefined) return;
    table.addView(view, this.header, this.placement);
    table.order?.add(order);
    table.bytes += view.$end - view.$at;
    this.rows++;
  };

  private headerBefore(lease: Lease, start: number): unknown {
    const { header } = this.options;
    return header && new header.View(lease, start - header.size, start);
  }
}

function sizeOf(bounds: ArrayLike<number>, from: number, to: number): number {
  let size = 0;
  for (let index = from; index < to; index++) size += bounds[2 * index + 1]! - bounds[2 * index]!;
  return size;
}

function refuseCase(given: string, names: readonly string[]): never {
  throw new OptionError((option) =>
    names.length === 1
      ? `${option("case")} is for a union, and every row is a ${names[0]}`
      : `expected ${option("case")} to be one of ${names.join(", ")}, found ${JSON.stringify(given)}`,
  );
}
