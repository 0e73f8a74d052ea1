// C's spelling of types and values.
import type { FixedType, StringType } from "../../model/model.js";
import type { ScalarType } from "../../model/reprs.js";
import { isBigEndian, machineBits, scalarOf } from "../shared/scalars.js";
import { plainCharacter, spellInteger } from "../shared/user-text.js";
import type { Names } from "./names.js";

/** The type that holds a scalar's value. A `bool` member could not hold every byte, so that is a `uint8_t`. */
export function machineType(scalar: ScalarType): string {
  if (scalar.kind === "char") return "char";
  if (scalar.kind === "bool") return "uint8_t";
  if (scalar.kind === "float") return scalar.size === 4 ? "float" : "double";
  if (scalar.size === 16) return scalar.signed ? "layoutgen_i128" : "layoutgen_u128";
  return `${scalar.signed ? "" : "u"}int${machineBits(scalar.size * 8)}_t`;
}

/** Of a scalar, an enum or a record. */
export function valueType(type: FixedType, names: Names): string {
  if (type.kind === "enum") return names.of(type.enum);
  return type.kind === "record" ? names.of(type.record) : machineType(scalarOf(type)!);
}

/** The size and format arguments of `layoutgen_load` and its kin. */
export function formatOf(type: FixedType): string {
  const scalar = scalarOf(type)!;
  const sign = scalar.kind === "int" && scalar.signed ? " | LAYOUTGEN_SIGNED" : "";
  return `${scalar.size}, ${isBigEndian(scalar) ? "LAYOUTGEN_BE" : "LAYOUTGEN_LE"}${sign}`;
}

/** The size and pad arguments of `layoutgen_load_string` and its kin. */
export const paddedSize = ({ size, pad }: StringType): string => `${size}, ${pad === "nul" ? "'\\0'" : "' '"}`;

export function literal(type: FixedType, value: bigint): string {
  const character = scalarOf(type)?.kind === "char" && plainCharacter(value);
  if (character) return `'${character}'`;
  if (BigInt.asIntN(32, value) === value) return spellInteger(value);
  if (value > 0n && value < 1n << 64n) {
    return `${value < 1n << 32n ? "UINT32_C" : "UINT64_C"}(${spellInteger(value)})`;
  }
  // The lowest value has no literal: its magnitude is one too many.
  if (BigInt.asIntN(64, value) === value) return value === -(1n << 63n) ? "INT64_MIN" : `INT64_C(${value})`;
  const halves = [value >> 64n, value].map((half) => spellInteger(BigInt.asUintN(64, half)));
  return `${value < 0n ? "(layoutgen_i128)" : ""}LAYOUTGEN_U128(${halves.join(", ")})`;
}

/** A constant of exactly this type, for a macro. */
export const typedLiteral = (type: FixedType, value: bigint, names: Names): string =>
  `((${valueType(type, names)})${literal(type, value)})`;

export const loadInteger = (type: FixedType, at: string, names: Names): string =>
  `(${valueType(type, names)})layoutgen_load(${at}, ${formatOf(type)})`;
