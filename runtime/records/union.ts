import type { Omitting } from "./derived.js";
import { exactly } from "./fractions.js";
import type { JsonObject } from "./json.js";
import { unionFromJson, unionToJson } from "./json-forms.js";
import { type Bytes, locate, locateEditable, type WritableBytes } from "./locate.js";
import { bytesOfRecord, type Conversions, encoding, inInput } from "./record.js";
import { RecordView } from "./record-view.js";
import { refuseType } from "./refusals.js";
import { MeasuredScan } from "./scan.js";
import { type Chunks, stream, type StreamOptions } from "./stream.js";
import type { AnyView, UnionCodec } from "./union-codec.js";
import { type Tag, UnknownView } from "./unknown-case.js";

/** A record as one case of a union. */
export type Case<Name extends string, Value> = { $type: Name } & Value;

/** What writers take for one case of a union. They fill the tag in. */
export type CaseInput<Name extends string, Input, Filled extends string, Within = unknown> = Input extends unknown
  ? { readonly $type: Name } & Omitting<Input, Filled, Within>
  : never;

interface UnionConversions<Plain, Input, View, Editor, Json> extends Conversions<Plain, Input, View, Editor, Json> {
  readonly $codec: UnionCodec;
}

/** The constant that is generated for a union. Its functions are those of a record. */
export interface UnionType<Plain, Input, View, Editor, Json = JsonObject> extends UnionConversions<
  Plain,
  Input,
  View,
  Editor,
  Json
> {
  /** A view of the case that the bytes' tag names. Its `$type` says which. */
  view(bytes: Bytes, offset?: number): View;
  /** Edits the case that the bytes' tag names. */
  edit(bytes: WritableBytes, offset?: number): Editor;
  /** A view of each of the records that lie back to back. Without a `byte_length`, an unlisted tag is an error. */
  scan(bytes: Bytes): IterableIterator<View>;
  /** A plain object that owns its data, with the case's name as `$type`. */
  decode(bytes: Bytes, offset?: number): Plain;
  /** The records in a stream of bytes, as plain objects. Without a `byte_length`, an unlisted tag is an error. */
  stream(source: Chunks, options?: StreamOptions): AsyncIterableIterator<Plain>;
}

/** The constant that is generated for a union whose tag is in a record header or another field, and so must be passed. */
export interface HeaderUnionType<Plain, Input, View, Editor, Json = JsonObject> extends UnionConversions<
  Plain,
  Input,
  View,
  Editor,
  Json
> {
  view(bytes: Bytes, tag: Tag, offset?: number): View;
  edit(bytes: WritableBytes, tag: Tag, offset?: number): Editor;
  scan(bytes: Bytes, tag: Tag): IterableIterator<View>;
  decode(bytes: Bytes, tag: Tag, offset?: number): Plain;
  /** The tag that belongs beside a value's bytes. In a record header, a character's is its code. */
  tagOf(value: Input): Tag;
}

function scan(union: UnionCodec, bytes: Bytes, given?: Tag): IterableIterator<AnyView> {
  const { lease, at, end } = locate(union.name, bytes, 0, 0);
  return new MeasuredScan<AnyView>(union.name, at, end, (start) => {
    const tag = given ?? union.readTag(lease.data, start, end);
    const stop = union.end(lease.data, start, end, false, tag);
    const record = union.caseFor(tag)?.record;
    return record === undefined ? new UnknownView(lease, start, stop, tag) : new record.View(lease, start, stop);
  });
}

function view(union: UnionCodec, bytes: Bytes, offset = 0, tag?: Tag): AnyView {
  try {
    const { lease, at, end } = locate(union.name, bytes, offset, 0);
    return union.view(lease, at, end, tag);
  } catch (error) {
    throw inInput(error, offset);
  }
}

function edit(union: UnionCodec, bytes: WritableBytes, offset = 0, tag?: Tag): AnyView {
  const { lease, at, end } = locateEditable(union.name, bytes, offset, 0);
  return union.edit(lease, at, end, tag);
}

function decode(union: UnionCodec, bytes: Bytes, offset = 0, tag?: Tag): object {
  try {
    const { lease, at, end } = locate(union.name, bytes, offset, 0);
    return union.read(lease.data, at, end, tag);
  } catch (error) {
    throw inInput(error, offset);
  }
}

function conversions(union: UnionCodec, isTagged: boolean): UnionConversions<object, object, AnyView, AnyView, object> {
  const { name } = union;
  const encoder = encoding<object>(name, (value) => union.sizeOf(value), union.write.bind(union));
  const checkView = (view: unknown): void => {
    if (!(view instanceof RecordView || view instanceof UnknownView)) refuseType("the argument", `a ${name}View`, view);
    union.caseOf(view);
  };
  return {
    name,
    $codec: union,
    ...encoder,
    toObject: union.toObject as (view: AnyView) => object,
    toJSON: (value) => unionToJson(union, value),
    $inputOf: (json) => exactly(() => unionFromJson(union, json)),
    fromJSON(json) {
      const value = unionFromJson(union, json);
      return decode(union, encoder.encode(value), 0, isTagged ? undefined : union.tagOf(value));
    },
    bytesOf(view) {
      checkView(view);
      if (view instanceof UnknownView) return view.$bytes as never;
      return bytesOfRecord(
        view,
        union.statesLength ? union.limit(view.$lease.data, view.$at, view.$end) : undefined,
      ) as never;
    },
  };
}

export function defineUnion<Plain, Input, View, Editor, Json>(
  union: UnionCodec,
): UnionType<Plain, Input, View, Editor, Json> {
  const type: UnionType<object, object, AnyView, AnyView, object> = {
    ...conversions(union, true),
    view: (bytes, offset) => view(union, bytes, offset),
    edit: (bytes, offset) => edit(union, bytes, offset),
    decode: (bytes, offset) => decode(union, bytes, offset),
    scan: (bytes) => scan(union, bytes),
    stream: (source, options) => stream(union, union.read.bind(union), source, options),
  };
  return type as unknown as UnionType<Plain, Input, View, Editor, Json>;
}

export function defineHeaderUnion<Plain, Input, View, Editor, Json>(
  union: UnionCodec,
): HeaderUnionType<Plain, Input, View, Editor, Json> {
  const checked = (tag: unknown): Tag => {
    union.checkTag(tag);
    return tag;
  };
  const type: HeaderUnionType<object, object, AnyView, AnyView, object> = {
    ...conversions(union, false),
    view: (bytes, tag, offset) => view(union, bytes, offset, checked(tag)),
    edit: (bytes, tag, offset) => edit(union, bytes, offset, checked(tag)),
    decode: (bytes, tag, offset) => decode(union, bytes, offset, checked(tag)),
    scan: (bytes, tag) => scan(union, bytes, checked(tag)),
    tagOf: (value) => union.tagOf(value),
  };
  return type as unknown as HeaderUnionType<Plain, Input, View, Editor, Json>;
}
