// Chooses a union's case, by a tag when reading and by `$type` when writing.
import type { RecordCodec, Shape } from "./codec.js";
import { LayoutError } from "./layout-error.js";
import { bytesLength, setBytes } from "./locate.js";
import { checkAgrees, checkObject, describe, refuseBounds, refuseType } from "./refusals.js";
import type { Tag, UnknownInput } from "./unknown-case.js";

export interface CaseSpec {
  /** A character's is its code. */
  readonly tag: number | bigint;
  readonly record: RecordCodec;
  /** The record's `write`, but filling the tag in. Absent if a record header holds the tag. */
  write?(data: DataView, at: number, value: never, end: number): void;
}

export interface UnionSpec {
  readonly name: string;
  /** Absent if a record header holds the tag. */
  readonly tag?: {
    /** How many bytes a payload needs to hold it. */
    readonly end: number;
    readonly shape: Shape;
    read(data: DataView, at: number): Tag;
  };
  readonly cases: readonly CaseSpec[];
}

/** One spelling for each tag: a number where that is exact. */
function keyOf(tag: Tag): number | bigint {
  if (typeof tag === "number") return tag;
  if (typeof tag === "string") return tag.charCodeAt(0);
  return Number.isSafeInteger(Number(tag)) ? Number(tag) : tag;
}

export class UnionCases {
  readonly name: string;
  readonly tag: UnionSpec["tag"];
  readonly #byTag: Map<number | bigint, CaseSpec>;
  readonly #byType: Map<unknown, CaseSpec>;

  constructor({ name, tag, cases }: UnionSpec) {
    this.name = name;
    this.tag = tag;
    this.#byTag = new Map(cases.map((each) => [keyOf(each.tag), each]));
    this.#byType = new Map(cases.map((each) => [each.record.name, each]));
  }

  checkTag(tag: unknown): asserts tag is Tag {
    if (Number.isInteger(tag) || typeof tag === "bigint" || (typeof tag === "string" && tag.length === 1)) return;
    refuseType(`the tag of ${this.name}`, "an integer or one character", tag);
  }

  /** Undefined for an unlisted tag. */
  recordFor(tag: Tag): RecordCodec | undefined {
    return this.#byTag.get(keyOf(tag))?.record;
  }

  /** Undefined for `$unknown`. */
  caseOf(value: unknown): CaseSpec | undefined {
    checkObject(this.name, value);
    const { $type } = value as { $type?: unknown };
    const found = this.#byType.get($type);
    if (found === undefined && $type !== "$unknown") {
      refuseType(`${this.name}.$type`, `one of ${[...this.#byType.keys()].join(", ")} or $unknown`, $type);
    }
    return found;
  }

  sizeOf(value: object): number {
    const record = this.caseOf(value)?.record;
    if (record === undefined) return bytesLength(`${this.name}.$bytes`, (value as UnknownInput<Tag>).$bytes);
    return record.sizeOf?.(value as never) ?? record.size;
  }

  write(data: DataView, at: number, value: object, end: number): void {
    const found = this.caseOf(value);
    if (found === undefined) this.#writeUnknown(data, at, value as UnknownInput<Tag>, end);
    else (found.write ?? found.record.write)(data, at, value as never, end);
  }

  #writeUnknown(data: DataView, at: number, { $tag, $bytes }: UnknownInput<Tag>, end: number): void {
    const { name, tag } = this;
    this.checkTag($tag);
    const listed = this.recordFor($tag);
    if (listed !== undefined) {
      const message = `${name}.$tag must be unlisted for $unknown, found ${describe($tag)}, which is ${listed.name}`;
      throw new LayoutError("INVALID_ARGUMENT", message);
    }
    if (tag !== undefined && end - at < tag.end) refuseBounds(`${name}.$bytes`, tag.end, end - at);
    setBytes(`${name}.$bytes`, data, at, end - at, $bytes);
    if (tag !== undefined) checkAgrees(`${name}.$tag`, $tag, tag.read(data, at), "as it is in $bytes");
  }
}
