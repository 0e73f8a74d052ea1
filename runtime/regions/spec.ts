// What generated code says of a region.
import type { WakeSpec } from "../memory/bells/wake.js";
import type { RecordShape } from "../records/codec.js";
import type { Where } from "../storage/location.js";
import type { StoreChanges } from "./store-changes.js";

/** A counter of a seqlock. In every record it lies at a multiple of its size, or of 4 if that is less. */
export interface CounterField {
  /** The field's name, or the dotted path to it. */
  readonly name: string;
  /** From the start of the record. */
  readonly at: number;
  readonly size: 2 | 4 | 8;
  readonly bigEndian?: true;
}

export type RegionLock =
  | { readonly kind: "none" }
  /** The counter is odd while the record is being written. */
  | { readonly kind: "counter"; readonly counter: CounterField }
  /** A writer raises `begin`, writes, and makes `end` equal to it. Both have the same size and byte order. */
  | { readonly kind: "pair"; readonly begin: CounterField; readonly end: CounterField }
  /** layoutgen's own format, with the record's canonical schema. */
  | { readonly kind: "table"; readonly schema: string };

/** The types that one region deals in. */
export interface RegionTypes {
  readonly plain: object;
  readonly view: object;
  readonly editor: object;
}

export interface RegionSpec {
  readonly name: string;
  /** It is flat. */
  readonly record: RecordShape;
  readonly location?: Pick<Where, "name" | "path" | "sysv">;
  /** The offset of the first record. Default: 0. */
  readonly at?: number;
  readonly count: number | "rest";
  readonly lock: RegionLock;
  /** Absent for a table. */
  readonly storeChanges?: StoreChanges;
  /** Whether another program's record has atomic fields besides its counters. */
  readonly isOrdered?: true;
  /** What the size of a record must be a multiple of for its atomic fields and its wake, if there are several. */
  readonly align?: number;
  readonly wake?: WakeSpec;
}
