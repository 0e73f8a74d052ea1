// Scalars as a machine holds them.
import { isFlag } from "../../model/members.js";
import type { BitRange, Constant, FixedType, IntType, UnionModel } from "../../model/model.js";
import { storedAs, type ScalarType } from "../../model/reprs.js";

/** The bits of the smallest machine integer that holds this many. */
export const machineBits = (bits: number): number => Math.max(8, 2 ** Math.ceil(Math.log2(bits)));

export interface Bits {
  readonly low: number;
  readonly high: number;
  readonly signed?: boolean;
}

export const widthOf = ({ low, high }: Bits): number => high - low + 1;

/** Some bits of a constant. */
export const bitsIn = (range: Bits, whole: bigint): bigint =>
  BigInt[range.signed ? "asIntN" : "asUintN"](widthOf(range), whole >> BigInt(range.low));

export const integerOf = (bits: number, signed = false): IntType => ({
  kind: "int",
  size: machineBits(bits) / 8,
  signed,
  endian: "little",
  asNumber: false,
});

/** How a scalar or an enum is stored, and nothing for any other type. */
export function scalarOf(type: FixedType): ScalarType | undefined {
  const stored = storedAs(type);
  return stored.kind === "int" || stored.kind === "float" || stored.kind === "bool" || stored.kind === "char"
    ? stored
    : undefined;
}

export const isBigEndian = (scalar: ScalarType): boolean => "endian" in scalar && scalar.endian === "big";

export const isOddWidth = ({ size }: ScalarType): boolean => machineBits(size * 8) !== size * 8;

/** Whether its bytes are those of a machine type. */
export const isNative = (scalar: ScalarType): boolean => !isBigEndian(scalar) && !isOddWidth(scalar);

/** The integer that stands for a constant which is neither a string nor a float. */
export const integerIn = (constant: Constant): bigint =>
  BigInt(typeof constant === "string" ? constant.charCodeAt(0) : constant);

/** What a bit range's accessors give and take. An enum that is narrower than its range could not hold every value. */
export function rangeTypeOf(range: BitRange): FixedType {
  if (isFlag(range)) return { kind: "bool", size: 1 };
  const { enum: model, signed } = range;
  if (model && widthOf(range) <= 8 * model.repr.size) return { kind: "enum", size: model.repr.size, enum: model };
  return integerOf(widthOf(range), signed);
}

/** The integer that a count, a flag or a tag is stored as. A text is its bytes in little-endian order. */
export function wordTypeOf(type: FixedType): IntType {
  const stored = storedAs(type);
  return stored.kind === "int" ? stored : { ...integerOf(8), size: type.size };
}

/** A 64-bit integer if one holds all the values, else a 128-bit one. */
export function integerHolding(values: readonly bigint[], signed: boolean): IntType {
  const fits = (bits: number, wrap: (bits: number, value: bigint) => bigint): boolean =>
    values.every((value) => wrap(bits, value) === value);
  if (signed && fits(64, BigInt.asIntN)) return integerOf(64, true);
  return fits(64, BigInt.asUintN) ? integerOf(64) : integerOf(128, fits(128, BigInt.asIntN));
}

/** A tag that lies outside the payload may be of another width in each place, so it is held in the widest. */
export function tagTypeOf({ tag, cases }: UnionModel): FixedType {
  if (tag.in === "payload") return tag.field.type.kind === "string" ? wordTypeOf(tag.field.type) : tag.field.type;
  if (tag.in === "field") return integerOf(Math.max(64, 8 * tag.type.size), wordTypeOf(tag.type).signed);
  const ends = cases.flatMap(({ tags }) => tags.flatMap(({ low, high }) => [low, high]));
  return integerHolding(ends, true);
}
