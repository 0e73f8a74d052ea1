// Chooses a union's case, by a tag when reading and by `$type` when writing.
import type { Around } from "./around.js";
import { elementsOf } from "./array-view.js";
import {
  checkForReading,
  endOf,
  isOpenEnded,
  limitOf,
  type Placed,
  type RecordCodec,
  type Shape,
  type UnionShape,
} from "./codec.js";
import { forward, forwardedSize } from "./forward.js";
import { LayoutError } from "./layout-error.js";
import type { Lease } from "./lease.js";
import { bytesLength, setBytes } from "./locate.js";
import { getBytes } from "./memory.js";
import { checkAgrees, checkObject, describe, refuseBounds, refuseShort, refuseType } from "./refusals.js";
import type { Cuttable } from "./stream.js";
import { statedSize } from "./tail.js";
import { pinned } from "./tail-edit.js";
import { type Tag, type UnknownInput, UnknownView } from "./unknown-case.js";

type Key = number | bigint | string;

export interface CaseSpec {
  /** The one that writers store. Where a record header holds it, a character's is its code. */
  readonly tag: Tag;
  /** All its tags, if it has several. Both ends are included. */
  readonly ranges?: readonly (readonly [low: Tag, high: Tag])[];
  readonly record: Omit<RecordCodec, "toObject">;
  /** The record's `read`, but with `$type`. */
  read(data: DataView, at: number, end: number, block?: number, around?: Around): object;
  /** The record's `write`, but filling in the tag and the length that it holds. */
  write?(data: DataView, at: number, value: never, end: number, around?: Around): void;
}

/** Something that every case holds at the same place. */
interface Shared<Value> {
  /** How many bytes a payload needs to hold it. */
  readonly end: number;
  read(data: DataView, at: number): Value;
}

export interface UnionSpec {
  readonly name: string;
  /** Absent if a record header or another field holds the tag. */
  readonly tag?: Shared<Tag> & { readonly shape: Shape };
  /** For a tag that another field holds. */
  readonly tagShape?: Shape;
  /** Whether a tag is a text, and not one character. */
  readonly hasTextTags?: boolean;
  readonly byteLength?: Shared<number>;
  readonly cases: readonly CaseSpec[];
  toObject(view: never): object;
}

export type AnyView = Placed | UnknownView<Tag>;

/** Where a `tag` is a parameter, it is left out for a union whose cases hold their own. */
export class UnionCodec implements UnionShape, Cuttable {
  readonly name: string;
  readonly tagShape: Shape | undefined;
  readonly toObject: (view: never) => object;
  readonly #tag: UnionSpec["tag"];
  readonly #byteLength: UnionSpec["byteLength"];
  readonly #hasTextTags: boolean;
  readonly #byTag = new Map<Key, CaseSpec>();
  readonly #ranges: (readonly [low: Key, high: Key, found: CaseSpec])[] = [];
  readonly #byType: Map<unknown, CaseSpec>;

  constructor({ name, tag, tagShape, hasTextTags = false, byteLength, cases, toObject }: UnionSpec) {
    this.toObject = toObject;
    this.name = name;
    this.tagShape = tag?.shape ?? tagShape;
    this.#tag = tag;
    this.#byteLength = byteLength;
    this.#hasTextTags = hasTextTags;
    this.#byType = new Map(cases.map((each) => [each.record.name, each]));
    for (const each of cases) {
      each.record.isCase = true;
      for (const [low, high] of each.ranges ?? [[each.tag, each.tag]]) {
        if (low === high) this.#byTag.set(this.#keyOf(low), each);
        else this.#ranges.push([this.#keyOf(low), this.#keyOf(high), each]);
      }
    }
  }

  get records(): CaseSpec["record"][] {
    return Array.from(this.#byType.values(), ({ record }) => record);
  }

  get holdsTag(): boolean {
    return this.#tag !== undefined;
  }

  get statesLength(): boolean {
    return this.#byteLength !== undefined;
  }

  checkTag(tag: unknown): asserts tag is Tag {
    const isText = typeof tag === "string";
    if (this.#hasTextTags ? isText : isText ? tag.length === 1 : Number.isInteger(tag) || typeof tag === "bigint")
      return;
    refuseType(`the tag of ${this.name}`, this.#hasTextTags ? "a string" : "an integer or one character", tag);
  }

  /** Undefined for an unlisted tag. */
  caseFor(tag: Tag): CaseSpec | undefined {
    const key = this.#keyOf(tag);
    return this.#byTag.get(key) ?? this.#ranges.find(([low, high]) => key >= low && key <= high)?.[2];
  }

  caseOf(value: unknown): CaseSpec | undefined {
    checkObject(this.name, value);
    const { $type } = value as { $type?: unknown };
    const found = this.#byType.get($type);
    if (found === undefined && $type !== "$unknown") {
      refuseType(`${this.name}.$type`, `one of ${[...this.#byType.keys()].join(", ")} or $unknown`, $type);
    }
    return found;
  }

  /** The tag that belongs beside a value: the given one if that is among its case's, or else the case's first. */
  tagOf(value: unknown, given?: unknown): Tag {
    const found = this.caseOf(value);
    if (found === undefined) return (value as UnknownInput<Tag>).$tag;
    return this.choose(found.record.name, given);
  }

  /** The one tag of a value, or of all those in an array, however deep. Undefined if that has none. */
  sharedTag(field: string, value: unknown, given: unknown): Tag | undefined {
    const wanted = typeof given === "boolean" ? Number(given) : given;
    checkObject(field, value);
    if ("$type" in (value as object) || !("length" in (value as object))) return this.tagOf(value, wanted);
    let shared: Tag | undefined;
    for (const element of Array.from(elementsOf(field, value as unknown[]))) {
      const tag = this.sharedTag(field, element, shared ?? wanted);
      if (shared !== undefined) checkAgrees(`the tag of each of ${field}`, tag, shared, "like that of the first");
      shared ??= tag;
    }
    return shared;
  }

  /** The same as `tagOf`, for a case that is known. */
  choose(type: string, given: unknown): Tag {
    return this.lists(type, given) ? given : this.#byType.get(type)!.tag;
  }

  /** Whether a value is one of a case's tags. */
  lists(type: string, given: unknown): given is Tag {
    const isTag = typeof given === "number" || typeof given === "bigint" || typeof given === "string";
    return isTag && this.caseFor(given)?.record.name === type;
  }

  readTag(data: DataView, at: number, end: number): Tag {
    const tag = this.#tag!;
    if (end - at < tag.end) refuseShort(this.name, tag.end, at, end);
    return tag.read(data, at);
  }

  /** The end that the bytes state, or else `end`. */
  limit(data: DataView, at: number, end: number): number {
    const length = this.#byteLength;
    if (length === undefined) return end;
    const least = Math.max(length.end, this.#tag?.end ?? 0);
    if (end - at < least) refuseShort(this.name, least, at, end);
    return at + statedSize(this.name, length.read(data, at), least, at, end);
  }

  /** Checks the whole case. An unlisted one with no stated length takes the rest if it may, and is bad data if not. */
  end(
    data: DataView,
    at: number,
    end: number,
    takesRest: boolean,
    tag = this.readTag(data, at, end),
    around?: Around,
  ): number {
    const limit = this.limit(data, at, end);
    const record = this.caseFor(tag)?.record;
    if (record === undefined && !takesRest && !this.statesLength) this.#refuseUnlisted(tag);
    const recordEnd = record === undefined ? limit : endOf(record, data, at, limit, around);
    return this.statesLength ? limit : recordEnd;
  }

  cut(data: DataView, at: number, end: number, isAll: boolean): number {
    const tag = this.readTag(data, at, end);
    const record = isAll || this.statesLength ? undefined : this.caseFor(tag)?.record;
    return record !== undefined && isOpenEnded(record) ? Infinity : this.end(data, at, end, false, tag);
  }

  view(lease: Lease, at: number, end: number, tag = this.readTag(lease.data, at, end), around?: Around): AnyView {
    const view = this.#open(lease, at, end, tag, "View", around);
    if (view instanceof UnknownView) return view;
    const { checkConstants, variable } = view.$codec;
    checkConstants?.(lease.data, at);
    if (variable?.hasChecksums) variable.end(lease.data, at, view.$end, undefined, around);
    return view;
  }

  /** A case whose length the union states must keep it. */
  edit(lease: Lease, at: number, end: number, tag = this.readTag(lease.data, at, end), around?: Around): AnyView {
    const editor = this.#open(lease, at, end, tag, "Editor", around);
    return this.statesLength ? pinned(editor) : editor;
  }

  read(data: DataView, at: number, end: number, tag = this.readTag(data, at, end), around?: Around): object {
    const limit = this.limit(data, at, end);
    const found = this.caseFor(tag);
    if (found === undefined) return { $type: "$unknown", $tag: tag, $bytes: getBytes(data, at, limit - at) };
    return found.read(data, at, checkForReading(found.record, data, at, limit, around), undefined, around);
  }

  /** What is left of `toObject` once the listed cases are dealt with. */
  copyUnknown(view: unknown): object {
    if (!(view instanceof UnknownView)) refuseType("the argument", `a ${this.name}View`, view);
    return { $type: view.$type, $tag: view.$tag, $bytes: view.$bytes.toBytes() };
  }

  /** Unless it `takesRest`, an unlisted case could not be read back without a stated length. */
  sizeOf(value: object, takesRest = true, around?: Around): number {
    const record = this.caseOf(value)?.record;
    if (record !== undefined) {
      return this.#statedSizeOf(value, record) ?? record.sizeOf?.(value as never, around) ?? record.size;
    }
    if (!takesRest && !this.statesLength) this.#refuseUnlisted((value as UnknownInput<Tag>).$tag, "INVALID_ARGUMENT");
    return bytesLength(`${this.name}.$bytes`, (value as UnknownInput<Tag>).$bytes);
  }

  write(data: DataView, at: number, value: object, end: number, around?: Around): void {
    const found = this.caseOf(value);
    if (found === undefined) return this.#writeUnknown(data, at, value as UnknownInput<Tag>, end);
    const { record } = found;
    if (this.#statedSizeOf(value, record) !== undefined) return this.forward(value as Placed, data, at, end);
    if (record.variable === undefined && end - at !== record.size) refuseBounds(record.name, record.size, end - at);
    (found.write ?? record.write)(data, at, value as never, end, around);
  }

  /** Copies a view of a case, whose bytes must have that case's tag and their own length. */
  forward(view: Placed, data: DataView, at: number, end: number): void {
    const { name } = view.$codec;
    forward(view, data, at, end);
    const tag = this.#tag?.read(data, at);
    if (tag !== undefined) checkAgrees(`the tag of ${name}`, tag, this.choose(name, tag), "for this $type");
    checkAgrees(`the length of ${name}`, this.#byteLength?.read(data, at), end - at, "for its size");
  }

  /** The length in a view of the case, if the view has all those bytes. A newer writer may have appended to it. */
  #statedSizeOf(value: object, record: CaseSpec["record"]): number | undefined {
    if (!this.statesLength || !(value instanceof record.View) || value.$around !== undefined) return undefined;
    const { $lease, $at, $end } = value;
    const size = this.#byteLength!.read($lease.data, $at);
    const least = record.variable === undefined ? record.size : forwardedSize(value);
    return size >= least && size <= $end - $at ? size : undefined;
  }

  /** One spelling for each tag: a number where that is exact. */
  #keyOf(tag: Tag): Key {
    if (typeof tag === "number") return tag;
    if (typeof tag === "string") return this.#hasTextTags ? tag : tag.charCodeAt(0);
    return Number.isSafeInteger(Number(tag)) ? Number(tag) : tag;
  }

  #open(lease: Lease, at: number, end: number, tag: Tag, kind: "View" | "Editor", around?: Around): AnyView {
    const limit = this.limit(lease.data, at, end);
    const record = this.caseFor(tag)?.record;
    if (record === undefined) return new UnknownView(lease, at, limit, tag);
    const recordLimit = limitOf(record, lease.data, at, limit);
    return new record[kind](lease, at, this.statesLength || kind === "Editor" ? limit : recordLimit, undefined, around);
  }

  #refuseUnlisted(tag: Tag, code: "LAYOUT_MISMATCH" | "INVALID_ARGUMENT" = "LAYOUT_MISMATCH"): never {
    const shown = typeof tag === "bigint" ? String(tag) : describe(tag);
    throw new LayoutError(code, `in ${this.name}, no case has the tag ${shown}, so its length is unknown`);
  }

  #writeUnknown(data: DataView, at: number, { $tag, $bytes }: UnknownInput<Tag>, end: number): void {
    const { name } = this;
    this.checkTag($tag);
    const listed = this.caseFor($tag)?.record;
    if (listed !== undefined) {
      const message = `${name}.$tag must be unlisted for $unknown, found ${describe($tag)}, which is ${listed.name}`;
      throw new LayoutError("INVALID_ARGUMENT", message);
    }
    const least = Math.max(this.#tag?.end ?? 0, this.#byteLength?.end ?? 0);
    if (end - at < least) refuseBounds(`${name}.$bytes`, least, end - at);
    setBytes(`${name}.$bytes`, data, at, end - at, $bytes);
    if (this.#tag) checkAgrees(`${name}.$tag`, $tag, this.#tag.read(data, at), "as it is in $bytes");
    if (this.#byteLength) {
      checkAgrees(`the length of ${name}.$bytes`, end - at, this.#byteLength.read(data, at), "as they state");
    }
  }
}
