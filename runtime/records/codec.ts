// What generated code says of a record. Users commit that code, so these shapes may only gain optional members.
import type { Lease } from "./lease.js";
import type { RecordView } from "./record-view.js";
import type { VariableFields } from "./variable-fields.js";

export type EnumValues = Readonly<Record<string, number | bigint | string>>;

/** How a value is written in JSON. Integers that are numbers, bools and strings are `"plain"`. */
export type Shape =
  | "plain"
  | "bigint"
  | "float"
  | "bytes"
  | { readonly enum: EnumValues; readonly of: "number" | "bigint" | "char" }
  | { readonly array: Shape }
  | { readonly record: RecordShape };

export type ViewClass<View> = new (lease: Lease, at: number, end: number) => View;

/** Enough to read a record and to edit it in place, which is all that a ring's header needs. */
export interface RecordShape<Plain = object, View = RecordView, Editor = RecordView> {
  readonly name: string;
  /** Of the fixed part. */
  readonly size: number;
  /** Every property, bit ranges included, in order. */
  readonly fields: Readonly<Record<string, Shape>>;
  readonly View: ViewClass<View>;
  readonly Editor: ViewClass<Editor>;
  readonly variable?: VariableFields;
  read(data: DataView, at: number, end: number): Plain;
  /** Throws unless the fixed part holds its `expect` constants. Absent if it has none. */
  checkConstants?(data: DataView, at: number): void;
  writeConstants?(data: DataView, at: number): void;
}

export interface RecordCodec<Plain = object, Input = never, View = RecordView, Editor = RecordView> extends RecordShape<
  Plain,
  View,
  Editor
> {
  /** Absent for a flat record. */
  sizeOf?(value: Input): number;
  /** Writes every byte from `at` to `end`, padding included. */
  write(data: DataView, at: number, value: Input, end: number): void;
  /** A flat record's own loop. */
  scan?<Moved extends View>(first: Moved, end: number): IterableIterator<Moved>;
}
