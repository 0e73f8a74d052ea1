// What generated code says of a record.
import type { Around } from "./around.js";
import type { AtomicParts } from "./atomics/parts.js";
import type { Lease } from "./lease.js";
import type { Lent } from "./lent.js";
import { refuseShort } from "./refusals.js";
import type { Repr } from "./reprs.js";

export type EnumValues = Readonly<Record<string, number | bigint | string>>;

/** How a value is written in JSON. Bools and strings are `"plain"`. */
export type Shape =
  | "plain"
  | "integer"
  | "bigint"
  | "float"
  | "bytes"
  | { readonly enum: EnumValues; readonly of: "number" | "bigint" | "char"; readonly json: JsonForm }
  | { readonly decimals: number; readonly asFloat?: true; readonly json: JsonForm }
  | { readonly array: Shape; readonly json: JsonForm }
  | { readonly record: RecordShape }
  | { readonly union: UnionShape; readonly json: JsonForm };

/** Turns the values of one kind of shape into JSON, and back. */
export interface JsonForm<Kind = never> {
  to(field: string, shape: Kind, value: unknown): unknown;
  from(field: string, shape: Kind, json: unknown): unknown;
}

/** A generated view or editor. */
export interface Placed extends Lent {
  $end: number;
  $block?: number;
  $around?: Around | undefined;
  readonly $codec: RecordShape;
}

export type ViewClass<View> = new (lease: Lease, at: number, end: number, block?: number, around?: Around) => View;

/** One of the fields that follow a record's fixed part, as far as an editor must know it to move it. */
export interface TailField {
  readonly label: string;
  readonly align?: number;
  /** Makes the counts, lengths and flags that it leads say that it is empty. `startOf` finds an earlier field. */
  clear?(data: DataView, at: number, startOf: (field: number) => number, around?: Around): void;
  /** The greatest alignment in it that counts from the outermost record's start. */
  readonly outerAlign?: number;
  /** The values of this record that the records in it take. */
  outerValues?(data: DataView, at: number, startOf: (field: number) => number): number[];
  /** What it starts as, where that is not zeros. */
  initial?(): Uint8Array | undefined;
  /** Writes the constants and defaults of the elements that it has gained. */
  blank?(data: DataView, at: number, end: number): void;
}

/**
 * The part of a record whose size depends on its bytes. These are untrusted, so each call checks what it reads. The
 * record starts at `at` and may not pass `end`. `block` is for a record whose holder states the size of its fixed part.
 */
export interface Tail {
  readonly fields: readonly TailField[];
  /** Where the record ends. Throws unless all of it is in bounds and holds its constants. */
  end(data: DataView, at: number, end: number, block?: number, around?: Around): number;
  /** Where the fields before this one end. */
  walk(data: DataView, at: number, end: number, field: number, block?: number, around?: Around): number;
  /** For a record that states its size or its block's: checks those and the fixed part, and gives a narrower `end`. */
  limit?(data: DataView, at: number, end: number): number;
  /** Stores the size that the record states. */
  setSize?(data: DataView, at: number, size: number): void;
  /** Stores the checksum among its fields. */
  seal?(data: DataView, at: number, end: number, block?: number, around?: Around): void;
  /** Whether a field holds more than its `cap`. */
  isNewer?(data: DataView, at: number): boolean;
  readonly hasConstants?: boolean;
  /** Whether a view is made only once `end` has checked the whole record. */
  readonly hasChecksums?: boolean;
  readonly alignsFromOuter?: boolean;
  /** Whether any field starts as something other than zeros. */
  readonly hasPresets?: boolean;
  readonly endAlign?: number;
  /** The field that takes all that is left of the input, or of the size that is stated, but for so many bytes. */
  readonly rest?: { readonly field: number; readonly leaves: number };
  /** Whether the record takes all of its input. */
  readonly isOpenEnded?: boolean;
}

/** Enough to read a record and to edit it in place, which is all that a ring's header needs. */
export interface RecordShape<Plain = object, View = Placed, Editor = Placed> {
  readonly name: string;
  /** Of the fixed part. */
  readonly size: number;
  /** Every property, bit ranges included, in order. */
  readonly fields: Readonly<Record<string, Shape>>;
  /** Absent for a ring's own header. */
  readonly reprs?: Readonly<Record<string, Repr>>;
  readonly View: ViewClass<View>;
  readonly Editor: ViewClass<Editor>;
  /** Absent for a flat record. */
  readonly variable?: Tail;
  /** Absent unless its fixed part has atomic fields. */
  readonly atomics?: AtomicParts;
  /** Whether a union has it as a case, so that the JSON of its views says which. */
  isCase?: true;
  read(data: DataView, at: number, end: number, block?: number, around?: Around): Plain;
  /** Throws unless the fixed part holds its `expect` constants. Absent if it has none. */
  checkConstants?(data: DataView, at: number): void;
  writeConstants?(data: DataView, at: number): void;
  writeDefaults?(data: DataView, at: number): void;
  /** Stores the checksums of the fixed part. */
  seal?(data: DataView, at: number): void;
}

export interface RecordCodec<Plain = object, Input = never, View = Placed, Editor = Placed> extends RecordShape<
  Plain,
  View,
  Editor
> {
  /** Absent for a flat record. */
  sizeOf?(value: Input, around?: Around): number;
  /** Writes every byte from `at` to `end`, padding included. */
  write(data: DataView, at: number, value: Input, end: number, around?: Around): void;
  toObject(view: View): Plain;
  /** A flat record's own loops over the bytes from `at` to `end`. */
  views?(lease: Lease, at: number, end: number): IterableIterator<View>;
  editors?(lease: Lease, at: number, end: number): IterableIterator<Editor>;
}

/** What JSON needs of a union. */
export interface UnionShape {
  readonly name: string;
  /** Undefined if a record header holds the tag. */
  readonly tagShape: Shape | undefined;
  /** Undefined for `$unknown`. */
  caseOf(value: unknown): { readonly record: RecordShape } | undefined;
}

/** Checks that the fixed part is there, and gives the end of the bytes that a view of the record may read. */
export function limitOf({ name, size, variable }: RecordShape, data: DataView, at: number, end: number): number {
  if (variable?.limit !== undefined) return variable.limit(data, at, end);
  if (end - at < size) refuseShort(name, size, at, end);
  return variable === undefined ? at + size : end;
}

/** Where the record at `at` ends. Throws unless it is whole before `end` and holds its constants. */
export function endOf(record: RecordShape, data: DataView, at: number, end: number, around?: Around): number {
  const limit = limitOf(record, data, at, end);
  record.checkConstants?.(data, at);
  return record.variable === undefined ? limit : record.variable.end(data, at, limit, undefined, around);
}

/** Checks what `read` does not, and gives the end to pass to it. */
export function checkForReading(record: RecordShape, data: DataView, at: number, end: number, around?: Around): number {
  const limit = limitOf(record, data, at, end);
  record.checkConstants?.(data, at);
  if (record.variable?.hasConstants) record.variable.end(data, at, limit, undefined, around);
  return limit;
}

export const isOpenEnded = ({ variable }: RecordShape): boolean => variable?.isOpenEnded === true;

/** Gives a fixed part of zeros its constants, defaults and nulls. */
export function preset(record: RecordShape, data: DataView, at: number): void {
  record.writeConstants?.(data, at);
  record.writeDefaults?.(data, at);
  record.seal?.(data, at);
}
