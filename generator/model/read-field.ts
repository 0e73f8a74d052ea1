// One field on its own. Where it lies is up to the record or the ring header that holds it.
import { isPowerOfTwo, readCount } from "../source/integers.js";
import { MAX_FIELDS, MAX_RECORD_BYTES } from "../source/limits.js";
import { Mapping, type Entry, type Scalar } from "../source/nodes.js";
import { allOf, complain, refuse } from "../source/refusal.js";
import { quote } from "../source/wording.js";
import { isAtomic } from "./atomics.js";
import { readConstant, readExpect, readText, readValue } from "./constants.js";
import { declare, spellRepr } from "./declaration.js";
import { readSpelling } from "./field-spelling.js";
import { readType, type PendingType, type Surroundings, type TypeContext } from "./field-type.js";
import { checkName } from "./identifiers.js";
import { isFixed, isFlat } from "./members.js";
import type { Checksum, Constant, ConstantField, Field, FixedField, FixedType, RecordModel, Type } from "./model.js";
import { named } from "./namespace.js";
import { readBits } from "./read-bits.js";
import { innermost, spellType } from "./reprs.js";

interface Draft {
  readonly key: Scalar;
  readonly options: Mapping;
  readonly at: Scalar | undefined;
  readonly align: number | undefined;
}

/** It has a fixed size, and no condition unless it has `at` too. It is in the tail all the same if it follows a field that is. */
export interface FixedDraft extends Draft {
  readonly field: Omit<FixedField, "declaration" | "offset">;
}

export interface TailDraft extends Draft {
  finish(surroundings: Surroundings): Omit<Field, "declaration">;
}

export interface InlineDraft extends Draft {
  readonly inline: RecordModel;
}

export type FieldDraft = FixedDraft | TailDraft | InlineDraft | (Draft & { readonly constant: ConstantField });

export function readAlign(options: Mapping): number | undefined {
  const scalar = options.scalar("align");
  if (!scalar) return undefined;
  const align = readCount(scalar, "align", 1);
  if (!isPowerOfTwo(align)) refuse(scalar, `align must be a power of two, not ${align}`);
  if (align > MAX_RECORD_BYTES) refuse(scalar, "align is larger than the limit of 1 GiB for a record");
  return align;
}

/** `subject` is as in "a constant". */
export function complainOfKeys(
  { options, at }: Pick<Draft, "options" | "at">,
  subject: string,
  keys: readonly string[],
): void {
  for (const key of keys) {
    const span = key === "at" ? at : options.has(key) && options.keySpan(key);
    if (span) complain(span, `${subject} takes no ${key}`);
  }
}

function readFill(options: Mapping, type: FixedType): FixedField["fill"] {
  const fill = options.word<NonNullable<FixedField["fill"]>>("fill");
  if (!fill) return undefined;
  const at = options.keySpan("fill");
  for (const key of ["expect", "bits", "default", "decimals", "null_value"]) {
    if (options.has(key)) refuse(at, `give fill or ${key}, not both`);
  }
  if (type.kind !== "int" || type.size > 8 || (fill !== "sequence" && type.size < 8)) {
    const needed = fill === "sequence" ? "an integer of at most 64 bits" : "a 64-bit integer";
    refuse(at, `fill: ${fill} needs ${needed}, not ${spellType(type)}`);
  }
  if (fill === "realtime_ns" && type.asNumber) {
    refuse(options.keySpan("as"), "realtime_ns is always past 2^53, so it cannot be read as a number");
  }
  return fill;
}

const CHECKSUM_SIZES: Record<Checksum, number> = { crc32: 4, crc32c: 4, crc16_ccitt: 2 };

function readChecksum(options: Mapping, type: FixedType): { checksum?: Checksum } {
  const checksum = options.word<Checksum>("checksum");
  if (!checksum) return {};
  const at = options.keySpan("checksum");
  for (const key of ["expect", "bits", "default", "decimals", "null_value", "fill", "overlaps", "cap"]) {
    if (options.has(key)) refuse(at, `give checksum or ${key}, not both`);
  }
  const size = CHECKSUM_SIZES[checksum];
  if (type.kind === "int" && type.size === size && !type.signed) return { checksum };
  refuse(at, `checksum: ${checksum} needs a u${8 * size}, not ${spellType(type)}`);
}

function readCap(options: Mapping, type: FixedType): { cap?: bigint } {
  const scalar = options.scalar("cap");
  if (!scalar) return {};
  const at = options.keySpan("cap");
  for (const key of ["expect", "bits", "decimals", "null_value", "fill", "overlaps", "if"]) {
    if (options.has(key)) refuse(at, `give cap or ${key}, not both`);
  }
  if (type.kind === "int" && type.size <= 8 && !type.signed) return { cap: readValue(scalar, type) };
  refuse(at, `cap is for an unsigned integer of at most 64 bits, not ${spellType(type)}`);
}

function readDefault(options: Mapping, type: Type): { default?: Constant } {
  const scalar = options.scalar("default");
  if (!scalar) return {};
  if (options.has("expect")) refuse(options.keySpan("default"), "give default or expect, not both");
  const held = type.kind === "sized" ? type.inner : type.kind === "varint" ? type.value : type;
  if (isFixed(held)) return { default: readConstant(scalar, innermost(held), true) };
  if (held.kind !== "sequence" || held.content.kind !== "string") {
    refuse(scalar, `only a number, enum, char, bool or string can have a value here, not ${spellRepr(type)}`);
  }
  return {
    default: readText(scalar, held.count.kind === "terminator" ? { ...held.content, pad: "nul" } : held.content),
  };
}

function readFixed({ key, options }: Draft, type: FixedType, context: TypeContext): FixedDraft["field"] {
  const [expect, bits, fill, byDefault, checksum, cap] = allOf(
    () => (options.has("expect") ? readExpect(options.requiredScalar("expect"), type) : undefined),
    () => readBits(options, type, context.names),
    () => readFill(options, type),
    () => readDefault(options, type),
    () => readChecksum(options, type),
    () => readCap(options, type),
  );
  return {
    ...named(key, options),
    type,
    bits,
    ...(expect !== undefined && { expect }),
    ...(fill && { fill }),
    ...byDefault,
    ...checksum,
    ...cap,
  };
}

function readConstantField(draft: Draft, type: FixedType | PendingType): ConstantField {
  const { key, options } = draft;
  complainOfKeys(draft, "a constant has no bytes, so it", ["at", "align", "if", "after_block", "overlaps"]);
  complainOfKeys(draft, "a constant", ["expect", "default", "fill", "bits", "inline", "checksum", "cap"]);
  if (typeof type === "function") refuse(options.keySpan("const"), "a constant cannot have a variable length");
  const constant = { ...named(key, options), type, value: readConstant(options.requiredScalar("const"), type) };
  return { ...constant, declaration: declare(constant) };
}

function readInline(draft: Draft, type: FixedType | PendingType): RecordModel {
  const { options } = draft;
  const at = options.keySpan("inline");
  for (const key of [
    "if",
    "byte_length",
    "block_length",
    "len_prefix",
    "length",
    "tag",
    "expect",
    "default",
    "bits",
    "fill",
    "null_value",
  ]) {
    if (options.has(key)) refuse(at, `give inline or ${key}, not both`);
  }
  const refuseType = (): never => refuse(at, "inline is only for a field that is one record");
  const found = typeof type === "function" ? type({ resolve: refuseType, has: () => false, isLast: false }) : type;
  const record = "record" in found ? found.record : refuseType();
  if (record.block || record.byteLength || (!isFlat(record) && record.endAlign > 1)) {
    refuse(at, `${quote(record.name)} has a byte_length, block_length or align of its own, so it cannot be inline`);
  }
  if (record.fields.some(({ checksum }) => checksum) || record.tail.some(({ checksum }) => checksum)) {
    refuse(at, `${quote(record.name)} has a checksum, which counts from its own start, so it cannot be inline`);
  }
  return record;
}

export function readField({ key, value }: Entry, context: TypeContext): FieldDraft {
  const spelling = readSpelling(value, context.names);
  const { options, at } = spelling;
  const [type, align] = allOf(
    () => readType(spelling, context),
    () => readAlign(options),
  );
  const draft = { key, options, at, align };
  if (options.has("const")) return { ...draft, constant: readConstantField(draft, type) };
  if (options.flag("inline")) return { ...draft, inline: readInline(draft, type) };
  if (typeof type !== "function") {
    const field = readFixed(draft, type, context);
    return options.has("if") && !at ? { ...draft, finish: () => field } : { ...draft, field };
  }
  complainOfKeys(draft, "a variable-length field", ["expect", "bits", "checksum", "cap"]);
  return {
    ...draft,
    finish(surroundings) {
      const finished = type(surroundings);
      return { ...named(key, options), type: finished, bits: [], ...readDefault(options, finished) };
    },
  };
}

/** `shownAt` is how the declaration shows a pinned offset. */
export function placeField(
  { key, field, align, at }: FixedDraft,
  offset: number,
  shownAt: string | number,
): FixedField {
  if (at && offset % (align ?? 1) !== 0) complain(at, `at ${offset} is not a multiple of the field's align, ${align}`);
  const { size } = innermost(field.type);
  if (isAtomic(field.type) && offset % size !== 0) {
    complain(
      at ?? key,
      `${quote(field.name)} is atomic, so it must lie at a multiple of ${size}, and not at ${offset}`,
    );
  }
  return { ...field, offset, declaration: declare(field, { at: at && shownAt, align }) };
}

/** Checks how many fields there are, and the names of the properties that they and their bit ranges become. */
export function checkFieldNames(fields: Mapping): void {
  const { size } = fields.entries;
  if (size > MAX_FIELDS) refuse(fields, `${size} fields are more than the limit of 10,000 in a record`);
  const taken = new Set(fields.entries.keys());
  for (const { key, value } of fields.entries.values()) {
    checkName(key, "a field");
    const bits = value instanceof Mapping ? value.entries.get("bits")?.value : undefined;
    if (!(bits instanceof Mapping)) continue;
    for (const range of bits.entries.values()) {
      const name = range.key.text;
      if (taken.has(name)) complain(range.key, `${quote(name)} already names a field or bit range of this record`);
      taken.add(name);
    }
  }
}
