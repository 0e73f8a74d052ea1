// Scalars as a machine holds them.
import type { BitRange, FixedField, FixedType, IntType, UnionModel } from "../../model/model.js";
import { storedAs, type ScalarType } from "../../model/reprs.js";

/** The bits of the smallest machine integer that holds this many. */
export const machineBits = (bits: number): number => Math.max(8, 2 ** Math.ceil(Math.log2(bits)));

export const widthOf = ({ low, high }: BitRange): number => high - low + 1;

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

/** The integer in a field with `expect` that is no string. */
export const expectedValue = ({ expect }: FixedField): bigint =>
  typeof expect === "string" ? BigInt(expect.charCodeAt(0)) : expect!;

/** A 64-bit integer if one holds all the values, else a 128-bit one. */
export function integerHolding(values: readonly bigint[], signed: boolean): IntType {
  const fits = (bits: number, wrap: (bits: number, value: bigint) => bigint): boolean =>
    values.every((value) => wrap(bits, value) === value);
  if (signed && fits(64, BigInt.asIntN)) return integerOf(64, true);
  return fits(64, BigInt.asUintN) ? integerOf(64) : integerOf(128, fits(128, BigInt.asIntN));
}

/** A tag in the record header has no type until a topic gives it a layout. */
export function tagTypeOf({ tag, cases }: UnionModel): FixedType {
  const values = cases.map(({ value }) => value);
  return tag.in === "payload" ? tag.field.type : integerHolding(values, true);
}
