import type { Data, RecordBatch, Schema, Struct } from "apache-arrow";
import { type Lease, limitOf, type RecordShape, type UnionShape } from "../internals.js";
import { BytesView } from "../../runtime/records/index.js";
import { arrow } from "./arrow.js";
import { StructColumn } from "./nested.js";
import { WideColumn } from "./numbers.js";
import { type Member, Plan } from "./plan.js";
import { type Misfit, misfitOf, widen } from "./widen.js";

/** Batches of about this size stay in the processor's cache, and cost their readers little each. */
const BATCH_ROWS = 32_768;
const BATCH_BYTES = 4 * 2 ** 20;

/** What a table's rows are: records, the cases that a union does not list, or raw payloads. */
export type Row = { readonly record: RecordShape } | { readonly unlistedIn: UnionShape } | "bytes";

export interface TableOptions {
  /** Whether it has `$order`. */
  readonly isOrdered: boolean;
  /** For `$header`. */
  readonly header: RecordShape | undefined;
  /** Whether it has `$position` and `$time`. Its rows must then be added as views. */
  readonly isPlaced: boolean;
}

/** Where a record is in its recording, and when it was recorded. */
export interface Placement {
  readonly position: bigint;
  readonly time: bigint;
}

/** Adds to one column the records from `from` up to `to`, which lie as in a `RawRun`. */
type Loop = (lease: Lease, origin: number, bounds: ArrayLike<number>, from: number, to: number) => void;

function loopOver(plan: Plan, view: string, { column, code, at }: Member): string {
  const each = `const start = origin + bounds[2 * index], end = origin + bounds[2 * index + 1], view = ${view};`;
  const body =
    at === undefined
      ? `for (let index = from; index < to; index++) { ${each} ${code("view")} }`
      : `${plan.refer(column)}.loadAll(lease.data, origin + ${at}, bounds, from, to);`;
  return `(lease, origin, bounds, from, to) => { ${body} }`;
}

export const nameOf = (row: Row): string => (row === "bytes" ? row : "record" in row ? row.record.name : "$unknown");

/** The rows of one type that have not been taken yet. */
export class Table {
  readonly name: string;
  readonly schema: Schema;
  /** Whoever adds a row adds its number here, and the size of its record to `bytes`. */
  readonly order: WideColumn | undefined;
  bytes = 0;
  private readonly columns: StructColumn;
  private readonly fill: (view: unknown, header: unknown, placement: Placement | undefined) => void;
  /** Each column has its own, and with it V8's whole budget for inlining. */
  private readonly loops: readonly Loop[];

  constructor(row: Row, { isOrdered, header, isPlaced }: TableOptions) {
    const plan = new Plan();
    const own = membersOf(plan, row);
    const headers = header ? [{ name: "$header", ...plan.struct(plan.membersOf(header)) }] : [];
    const placing = isPlaced ? plan.membersOfPlacement() : [];
    const members = [...own, ...headers, ...placing].map(({ name, column }) => [name, column] as const);
    // Without a column, Parquet cannot count the rows.
    this.order =
      isOrdered || own.length === 0 ? new WideColumn("$order", { kind: "int", bits: 64, signed: true }) : undefined;
    this.name = nameOf(row);
    this.columns = new StructColumn(this.order ? [["$order", this.order], ...members] : members);
    this.schema = new (arrow().Schema)(this.columns.type.children);

    const view = openingOf(plan, row);
    const statements = [
      ...own.map(({ code }) => code("view")),
      ...headers.map(({ code }) => code("header")),
      ...placing.map(({ code }) => code("placement")),
    ];
    [this.fill, ...this.loops] = plan.compile([
      `(view, header, placement) => { ${statements.join("\n")} }`,
      ...(view ? own.map((member) => loopOver(plan, view, member)) : []),
      ...headers.map((member) =>
        loopOver(plan, `new ${plan.refer(header!.View)}(lease, start - ${header!.size}, start)`, member),
      ),
    ]) as [Table["fill"], ...Loop[]];
  }

  get length(): number {
    return this.columns.length;
  }

  get isFull(): boolean {
    return this.length >= BATCH_ROWS || this.bytes >= BATCH_BYTES;
  }

  addView(view: unknown, header: unknown, placement?: Placement): void {
    this.fill(view, header, placement);
    this.columns.length++;
  }

  /** Not for unlisted cases, whose views need their tags. */
  addRecords(lease: Lease, origin: number, bounds: ArrayLike<number>, from: number, to: number): void {
    for (const loop of this.loops) loop(lease, origin, bounds, from, to);
    this.columns.length += to - from;
  }

  /** Why its rows cannot go in the other table, unless they can. */
  misfitIn(wide: Table): Misfit | undefined {
    return misfitOf(this.columns.type, wide.columns.type, this.name);
  }

  /** Lends its rows as a batch of `wide`, until the next is added. */
  take(wide: Table = this): RecordBatch {
    this.bytes = 0;
    return new (arrow().RecordBatch)(wide.schema, widen(this.columns.take(), wide.columns.type) as Data<Struct>);
  }
}

function membersOf(plan: Plan, row: Row): Member[] {
  if (row === "bytes") return [plan.bytesMember()];
  return "record" in row ? plan.membersOf(row.record) : plan.membersOfUnknown(row.unlistedIn);
}

/** An expression for a view of what lies from `start` to `end`. */
function openingOf(plan: Plan, row: Row): string | undefined {
  if (row === "bytes") return `new ${plan.refer(BytesView)}(lease, start, end)`;
  if (!("record" in row)) return undefined;
  const { record } = row;
  const end = record.variable?.limit ? `${plan.refer(limitOf)}(${plan.refer(record)}, lease.data, start, end)` : "end";
  return `new ${plan.refer(record.View)}(lease, start, ${end})`;
}
