// One field on its own. Where it lies is up to the record or the ring header that holds it.
import { isPowerOfTwo, readCount } from "../source/integers.js";
import { MAX_FIELDS, MAX_RECORD_BYTES } from "../source/limits.js";
import { Mapping, type Entry, type Scalar } from "../source/nodes.js";
import { allOf, complain, refuse } from "../source/refusal.js";
import { quote } from "../source/wording.js";
import { readExpect } from "./constants.js";
import { declareFixed } from "./declaration.js";
import { readSpelling } from "./field-spelling.js";
import { readType, type TypeContext } from "./field-type.js";
import { checkName } from "./identifiers.js";
import type { FixedField, FixedType, VariableField } from "./model.js";
import { named } from "./namespace.js";
import { readBits } from "./read-bits.js";
import { spellType } from "./reprs.js";

interface Draft {
  readonly key: Scalar;
  readonly options: Mapping;
  readonly at: Scalar | undefined;
}

export interface FixedDraft extends Draft {
  readonly field: Omit<FixedField, "declaration" | "offset">;
  readonly align: number | undefined;
}

export interface VariableDraft extends Draft {
  readonly content: VariableField["content"];
  /** The name of a field, `rest`, or the nothing in `[]`. Absent with `len_prefix`. */
  readonly count: Scalar | undefined;
}

export function readAlign(options: Mapping): number | undefined {
  const scalar = options.scalar("align");
  if (!scalar) return undefined;
  const align = readCount(scalar, "align", 1);
  if (!isPowerOfTwo(align)) refuse(scalar, `align must be a power of two, not ${align}`);
  if (align > MAX_RECORD_BYTES) refuse(scalar, "align is larger than the limit of 1 GiB for a record");
  return align;
}

function readFill(options: Mapping, type: FixedType): FixedField["fill"] {
  const fill = options.word<NonNullable<FixedField["fill"]>>("fill");
  if (!fill) return undefined;
  const at = options.keySpan("fill");
  for (const key of ["expect", "bits"]) if (options.has(key)) refuse(at, `give fill or ${key}, not both`);
  if (type.kind !== "int" || type.size > 8 || (fill !== "sequence" && type.size < 8)) {
    const needed = fill === "sequence" ? "an integer of at most 64 bits" : "a 64-bit integer";
    refuse(at, `fill: ${fill} needs ${needed}, not ${spellType(type)}`);
  }
  if (fill === "realtime_ns" && type.asNumber) {
    refuse(options.keySpan("as"), "realtime_ns is always past 2^53, so it cannot be read as a number");
  }
  return fill;
}

export function readField({ key, value }: Entry, context: TypeContext): FixedDraft | VariableDraft {
  const spelling = readSpelling(value);
  const { options, at } = spelling;
  const [shape, align] = allOf(
    () => readType(spelling, context),
    () => readAlign(options),
  );
  if ("content" in shape) {
    if (at) complain(at, "a variable-length field follows the one before it, so it takes no at");
    for (const option of ["align", "expect", "bits", "fill"]) {
      if (options.has(option)) complain(options.keySpan(option), `a variable-length field takes no ${option}`);
    }
    return { key, options, at, ...shape };
  }
  const { type } = shape;
  const [expect, bits, fill] = allOf(
    () => (options.has("expect") ? readExpect(options.requiredScalar("expect"), type) : undefined),
    () => readBits(options, type),
    () => readFill(options, type),
  );
  const field = { ...named(key, options), type, bits, ...(expect !== undefined && { expect }), ...(fill && { fill }) };
  return { key, options, at, field, align };
}

/** `at` is how the declaration shows a pinned offset. */
export function placeField({ field, align, at }: FixedDraft, offset: number, shownAt: string | number): FixedField {
  if (at && offset % (align ?? 1) !== 0) complain(at, `at ${offset} is not a multiple of the field's align, ${align}`);
  return { ...field, offset, declaration: declareFixed(field, { at: at && shownAt, align }) };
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
      checkName(range.key, "a bit range");
      if (taken.has(name)) complain(range.key, `${quote(name)} already names a field or bit range of this record`);
      taken.add(name);
    }
  }
}
