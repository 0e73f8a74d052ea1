import type { Atomic, AtomicView, ValueAt } from "./atomics/atomic.js";
import { atomic } from "./atomics/locate.js";
import { BytesEditor } from "./bytes-editor.js";
import { BytesView } from "./bytes-view.js";
import { endOf, isOpenEnded, type Placed, type RecordCodec, type RecordShape } from "./codec.js";
import { exactly } from "./fractions.js";
import { type JsonObject, recordFromJson, recordToJson } from "./json.js";
import { atOffset, LayoutError } from "./layout-error.js";
import type { Lease } from "./lease.js";
import { type Bytes, locateWritable, type WritableBytes } from "./locate.js";
import { borrowDraft, copy, returnDraft } from "./memory.js";
import { refuseType } from "./refusals.js";
import { type Chunks, type Cuttable, stream, type StreamOptions } from "./stream.js";

/** The functions that records and unions both have for turning a value into bytes. */
export interface Encoding<Input> {
  /** How many bytes `encode` gives for this value. */
  sizeOf(value: Input): number;
  /** New bytes, with padding zeroed. */
  encode(value: Input): Uint8Array;
  /** Gives the number of bytes written. A value that is refused leaves `bytes` as they were. */
  encodeInto(value: Input, bytes: WritableBytes, offset?: number): number;
}

/** What records and unions both do with a record that is already in hand. */
export interface Conversions<Plain, Input, View, Editor, Json = JsonObject> extends Encoding<Input> {
  /** Its name in the schema. */
  readonly name: string;
  /** A plain copy, which is safe to keep. */
  toObject(view: View): Plain;
  /** Safe for `JSON.stringify`: a bigint is a decimal string, bytes are hex and an enum value is its name. */
  toJSON(value: View | Plain | Input): Json;
  /** The inverse of `toJSON`. It refuses what `encode` would, and unknown keys. */
  fromJSON(json: unknown): Plain;
  /** For the tools: what `fromJSON` would encode, which has every digit of a field with `as: float`. */
  $inputOf(json: unknown): unknown;
  /** The record's own bytes, not copied. Those of an editor can be written. */
  bytesOf<Given extends View>(view: Given): Given extends Editor ? BytesEditor : BytesView;
}

/** The constant that is generated for a record. */
export interface RecordType<Plain, Input, View, Editor, Offsets, Json = JsonObject> extends Conversions<
  Plain,
  Input,
  View,
  Editor,
  Json
> {
  /** Bytes of the fixed part. */
  readonly size: number;
  /** Where each field of the fixed part starts, in bytes. */
  readonly offsets: Offsets;
  readonly $codec: RecordCodec<Plain, Input, View, Editor>;
  /** Getters over those bytes, copying nothing. */
  view(bytes: Bytes, offset?: number): View;
  /** Getters and setters over those bytes. If they are all zero, it writes the constants, defaults and nulls. */
  edit(bytes: WritableBytes, offset?: number): Editor;
  /** One of its `atomic` fields in those bytes, such as `"ready"`, `"stats.sent"` or `"counts[3]"`. */
  atomic<Path extends string>(bytes: WritableBytes, field: Path, offset?: number): Atomic<ValueAt<Plain, Path>>;
  atomic<Path extends string>(bytes: Bytes, field: Path, offset?: number): AtomicView<ValueAt<Plain, Path>>;
  /** A view of each of the records that lie back to back in `bytes`. */
  scan(bytes: Bytes): IterableIterator<View>;
  /** The same with editors, for flat records. Like `edit`, it fills in those that are all zero. */
  editEach(bytes: WritableBytes): IterableIterator<Editor>;
  /** A plain object that owns its data. */
  decode(bytes: Bytes, offset?: number): Plain;
  /** The records in a stream of bytes, as plain objects, in constant memory. */
  stream(source: Chunks, options?: StreamOptions): AsyncIterableIterator<Plain>;
}

export function encoding<Input>(
  name: string,
  sizeOf: (value: Input) => number,
  write: (data: DataView, at: number, value: Input, end: number) => void,
  atomics?: RecordShape["atomics"],
): Encoding<Input> {
  return {
    sizeOf,
    encode(value) {
      const size = sizeOf(value);
      const draft = borrowDraft(size);
      write(draft.data, 0, value, size);
      if (draft.bytes.length === size) return draft.bytes;
      const bytes = draft.bytes.slice(0, size);
      returnDraft(draft);
      return bytes;
    },
    encodeInto(value, bytes, offset = 0) {
      const size = sizeOf(value);
      const { lease, at } = locateWritable(name, bytes, offset, size);
      const draft = borrowDraft(size);
      write(draft.data, 0, value, size);
      if (atomics) atomics.release(draft.data, lease.data, at);
      else copy(draft.data, 0, lease.data, at, size);
      returnDraft(draft);
      return size;
    },
  };
}

export const cuttable = (record: RecordShape): Cuttable => ({
  name: record.name,
  cut: (data, at, end, isAll) => (isOpenEnded(record) && !isAll ? Infinity : endOf(record, data, at, end)),
});

/** The functions that depend on whether a record is flat. They are made apart, so that a bundle may have only one kind. */
type Placing = "view" | "edit" | "scan" | "editEach" | "decode";

export function defineRecord<Plain extends object, Input, View extends Placed, Editor extends View, Offsets, Json>(
  codec: RecordCodec<Plain, Input, View, Editor>,
  offsets: Offsets,
  placing: Pick<RecordType<Plain, Input, View, Editor, Offsets, Json>, Placing>,
): RecordType<Plain, Input, View, Editor, Offsets, Json> {
  const { name, size, View } = codec;
  const encoder = encoding(name, codec.sizeOf ?? (() => size), codec.write, codec.variable ? undefined : codec.atomics);
  return {
    name,
    size,
    offsets,
    $codec: codec,
    ...encoder,
    ...placing,
    atomic: (bytes: Bytes, field: string, offset?: number) => atomic(codec, bytes, field, offset),
    stream: (source, options) => stream(cuttable(codec), codec.read, source, options),
    toObject: codec.toObject,
    toJSON: (value) => recordToJson(codec, value) as Json,
    fromJSON: (json) => placing.decode(encoder.encode(recordFromJson(codec, json) as Input)),
    $inputOf: (json) => exactly(() => recordFromJson(codec, json)),
    bytesOf(view) {
      if (!((view as unknown) instanceof View)) refuseType("the argument", `a ${View.name}`, view);
      return bytesOfRecord(view) as never;
    },
  };
}

/** Gives an error about the bytes their offset, and leaves one about the arguments alone. */
export function inInput(error: unknown, offset: number): unknown {
  const isOfArguments = error instanceof LayoutError && error.code === "INVALID_ARGUMENT";
  return isOfArguments || !Number.isInteger(offset) || offset < 0 ? error : atOffset(error, offset);
}

export function bytesOfRecord(view: Placed, end?: number): BytesView {
  const { $codec: codec, $lease: lease, $at: at } = view;
  end ??= codec.variable?.end(lease.data, at, view.$end, view.$block, view.$around) ?? at + codec.size;
  return new (view instanceof codec.Editor ? BytesEditor : BytesView)(lease, at, end);
}

export function fits(record: RecordShape, data: DataView, at: number, end: number): boolean {
  try {
    endOf(record, data, at, end);
    return true;
  } catch {
    return false;
  }
}

/** The codec of a type from another module. Bundlers can drop a call that is marked pure, but not a property access. */
export const codecOf = <Codec>(type: { readonly $codec: Codec }): Codec => type.$codec;

/** A record that a topic places itself: a record header, or part of a ring's header. */
export interface Header {
  readonly size: number;
  readonly View: new (lease: Lease, at: number, end: number) => Placed;
  readonly Editor: new (lease: Lease, at: number, end: number) => Placed;
  toObject(view: Placed): object;
  prepare?(data: DataView, at: number): void;
  fits?(data: DataView, start: number, end: number): boolean;
}

export function defineHeader(record: RecordShape): Header {
  const { size, View, Editor, checkConstants, writeConstants, writeDefaults } = record;
  const both = (data: DataView, at: number): void => {
    writeConstants!(data, at);
    writeDefaults!(data, at);
  };
  const prepare = writeConstants && writeDefaults ? both : (writeConstants ?? writeDefaults);
  return {
    size,
    View,
    Editor,
    toObject: (view) => record.read(view.$lease.data, view.$at, view.$end),
    ...(prepare && { prepare }),
    ...(checkConstants && { fits: (data, start, end) => fits(record, data, start, end) }),
  };
}
