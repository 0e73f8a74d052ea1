import { BytesEditor } from "./bytes-editor.js";
import { BytesView } from "./bytes-view.js";
import {
  checkForReading,
  endOf,
  isOpenEnded,
  limitOf,
  type Placed,
  preset,
  type RecordCodec,
  type RecordShape,
  type Tail,
} from "./codec.js";
import { exactly } from "./fractions.js";
import { type JsonObject, recordFromJson, recordToJson } from "./json.js";
import { atOffset, LayoutError } from "./layout-error.js";
import type { Lease } from "./lease.js";
import { type Bytes, locate, locateEditable, locateWritable, type WritableBytes } from "./locate.js";
import { borrowDraft, copy, isBlank, returnDraft } from "./memory.js";
import { outOfLine } from "./out-of-line.js";
import { refuseType } from "./refusals.js";
import { MeasuredScan, SteadyScan } from "./scan.js";
import { type Chunks, type Cuttable, stream, type StreamOptions } from "./stream.js";
import { clearTail, type TailEditor } from "./tail-edit.js";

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
  readonly offsets: Offsets;
  readonly $codec: RecordCodec<Plain, Input, View, Editor>;
  /** Getters over those bytes, copying nothing. */
  view(bytes: Bytes, offset?: number): View;
  /** Getters and setters over those bytes. If they are all zero, it writes the constants, defaults and nulls. */
  edit(bytes: WritableBytes, offset?: number): Editor;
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
      copy(draft.data, 0, lease.data, at, size);
      returnDraft(draft);
      return size;
    },
  };
}

export const cuttable = (record: RecordShape): Cuttable => ({
  name: record.name,
  cut: (data, at, end, isAll) => (isOpenEnded(record) && !isAll ? Infinity : endOf(record, data, at, end)),
});

export function defineRecord<Plain extends object, Input, View extends Placed, Editor extends View, Offsets, Json>(
  codec: RecordCodec<Plain, Input, View, Editor>,
  offsets: Offsets,
): RecordType<Plain, Input, View, Editor, Offsets, Json> {
  const { name, size, View, variable, read, checkConstants } = codec;
  const hasPresets = (codec.writeConstants ?? codec.writeDefaults ?? codec.seal) !== undefined;
  const encoder = encoding(name, codec.sizeOf ?? (() => size), codec.write);
  const least = variable?.limit ? 0 : size;

  const decode = (bytes: Bytes, offset = 0): Plain => {
    try {
      const { lease, at, end } = locate(name, bytes, offset, least);
      if (variable !== undefined) return read(lease.data, at, checkForReading(codec, lease.data, at, end));
      checkConstants?.(lease.data, at);
      return read(lease.data, at, end);
    } catch (error) {
      throw inInput(error, offset);
    }
  };
  const checkView = (view: unknown): void => {
    if (!(view instanceof View)) refuseType("the argument", `a ${View.name}`, view);
  };

  return {
    name,
    size,
    offsets,
    $codec: codec,
    ...encoder,
    decode,
    view(bytes, offset = 0) {
      try {
        const { lease, at, end } = locate(name, bytes, offset, least);
        const limit = variable === undefined ? at + size : limitOf(codec, lease.data, at, end);
        checkConstants?.(lease.data, at);
        if (variable?.hasChecksums) variable.end(lease.data, at, limit);
        return new View(lease, at, limit);
      } catch (error) {
        throw inInput(error, offset);
      }
    },
    edit(bytes, offset = 0) {
      const { lease, at, end } = locateEditable(name, bytes, offset, least);
      const isBlankSoFar = (hasPresets || variable) && at + size <= end && isBlank(lease.data, at, size);
      const isNew = isBlankSoFar && (variable === undefined || hasBlankTail(variable, lease.data, at, end));
      if (isNew) preset(codec, lease.data, at);
      else if (isBlankSoFar) codec.writeConstants?.(lease.data, at);
      if (variable === undefined) return new codec.Editor(lease, at, at + size);
      const editor = new codec.Editor(lease, at, end);
      const lacksSize = isBlankSoFar && variable.setSize && !fits(codec, lease.data, at, end);
      if (lacksSize || (isNew && variable.hasPresets)) clearTail(editor as Editor & TailEditor);
      limitOf(codec, lease.data, at, end);
      return editor;
    },
    scan: outOfLine((bytes) => {
      const { lease, at, end } = locate(name, bytes, 0, 0);
      if (codec.views) return new SteadyScan(codec.views(lease, at, end));
      return new MeasuredScan(name, at, end, (start) => new View(lease, start, endOf(codec, lease.data, start, end)));
    }),
    editEach: outOfLine((bytes) => {
      if (!codec.editors) {
        throw new LayoutError("UNSUPPORTED", `editEach needs records of one size, and ${name} has none`);
      }
      const { lease, at, end } = locateEditable(name, bytes, 0, 0);
      for (let start = at; hasPresets && start + size <= end; start += size) {
        if (isBlank(lease.data, start, size)) preset(codec, lease.data, start);
      }
      return new SteadyScan(codec.editors(lease, at, end));
    }),
    stream: (source, options) => stream(cuttable(codec), read, source, options),
    toObject: codec.toObject,
    toJSON: (value) => recordToJson(codec, value) as Json,
    fromJSON: (json) => decode(encoder.encode(recordFromJson(codec, json) as Input)),
    $inputOf: (json) => exactly(() => recordFromJson(codec, json)),
    bytesOf(view) {
      checkView(view);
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

/** Bytes that are no record at all count as blank. */
function hasBlankTail(tail: Tail, data: DataView, at: number, end: number): boolean {
  try {
    return isBlank(data, at, tail.walk(data, at, end, tail.fields.length) - at);
  } catch {
    return true;
  }
}

function fits(record: RecordShape, data: DataView, at: number, end: number): boolean {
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
