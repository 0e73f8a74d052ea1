import { type Bytes, BytesView, LayoutError } from "../../runtime/records/index.js";
import type { Batch, TopicTypes } from "../../runtime/topics/index.js";
import { casesOf, type Codec, isBatch, peekAt, UnionCodec } from "../internals.js";
import { RunCutter, STEP_BYTES } from "./cut-runs.js";
import { Ipc } from "./ipc.js";
import type { Table } from "./table.js";
import { Tables } from "./tables.js";

/** A generated record or union. */
export interface ArrowSource<View, Plain> {
  readonly $codec: object;
  toObject(view: View): Plain;
}

/** An Arrow stream, or for a union one for each case. */
export type ArrowOf<Plain> = [Plain] extends [{ readonly $type: infer Case extends string }]
  ? Record<Case, Uint8Array>
  : Uint8Array;

/** Their code is compiled, which takes longer than a batch does. */
const kept = new WeakMap<object, Tables>();

/**
 * The records that lie back to back in some bytes, or the rest of a reader's batch, in Arrow's stream format. Any
 * library reads that in place, whereas a `Table` works only with the very copy of `apache-arrow` that made it.
 */
export function toArrow<View, Plain>(
  type: ArrowSource<View, Plain>,
  records: Bytes | (Iterable<NoInfer<View>> & Pick<Batch<TopicTypes>, "intact">),
): ArrowOf<Plain> {
  const codec = (type as Partial<typeof type> | undefined)?.$codec as Codec | undefined;
  if (codec === undefined) throw new LayoutError("INVALID_ARGUMENT", "toArrow needs a generated record or union");
  const tables = kept.get(codec) ?? new Tables(codec);
  const streams = new Map(tables.all.map((table) => [table, new Ipc(table.schema)]));
  // Those that a failure leaves half filled are not used again.
  kept.delete(codec);
  if (isBatch(records)) addBatch(codec, records, tables);
  else addBytes(codec, new BytesView(records as Bytes), tables, streams);
  const whole = Array.from(streams, ([table, ipc]) => {
    if (table.length > 0) ipc.add(table.take());
    return [table.name, ipc.end().take()] as const;
  });
  tables.reset();
  kept.set(codec, tables);
  return (tables.areMany ? Object.fromEntries(whole) : whole[0]![1]) as ArrowOf<Plain>;
}

function addBatch(codec: Codec, batch: Batch<TopicTypes>, tables: Tables): void {
  const { name, record } = peekAt(batch);
  const records: object[] = codec instanceof UnionCodec ? casesOf(codec) : [codec];
  if (name !== codec.name || (record && !records.includes(record))) {
    const found = name === codec.name ? "another schema's" : name;
    throw new LayoutError("INVALID_ARGUMENT", `expected a batch of ${codec.name}, found one of ${found}`);
  }
  tables.taker()(batch);
}

function addBytes(codec: Codec, bytes: BytesView, tables: Tables, streams: Map<Table, Ipc>): void {
  if (codec instanceof UnionCodec && !codec.holdsTag) {
    throw new LayoutError(
      "UNSUPPORTED",
      `${codec.name} has its tag outside its cases, so bytes alone do not tell them`,
    );
  }
  const cutter = new RunCutter(codec);
  for (let at = 0; at < bytes.length; at += STEP_BYTES) {
    cutter.feed(bytes.subarray(at, Math.min(at + STEP_BYTES, bytes.length)), tables);
    for (const [table, ipc] of streams) if (table.isFull) ipc.add(table.take(), (at + STEP_BYTES) / bytes.length);
  }
  cutter.feed(undefined, tables);
}
