// C's spelling of types and values.
import { isFixed } from "../../model/members.js";
import type { Constant, Encoding, FixedType, Reference, StringType, Type, VarintType } from "../../model/model.js";
import type { ScalarType } from "../../model/reprs.js";
import { integer } from "../shared/code.js";
import { bitsOf } from "../shared/reference-facts.js";
import { type Bits, integerIn, isBigEndian, machineBits, scalarOf, wordTypeOf } from "../shared/scalars.js";
import { heldIn, listElementOf } from "../shared/type-shape.js";
import { byteEscapes, plainCharacter } from "../shared/user-text.js";
import type { Names } from "./names.js";
import { stringLiteral } from "./syntax.js";

/** The type that holds a scalar's value. A `bool` member could not hold every byte, so that is a `uint8_t`. */
export function machineType(scalar: ScalarType): string {
  if (scalar.kind === "char") return "char";
  if (scalar.kind === "bool") return "uint8_t";
  if (scalar.kind === "float") return scalar.size === 8 ? "double" : "float";
  if (scalar.size === 16) return scalar.signed ? "layoutgen_i128" : "layoutgen_u128";
  return `${scalar.signed ? "" : "u"}int${machineBits(scalar.size * 8)}_t`;
}

/** Of a scalar, an enum or a record. */
export function valueType(type: FixedType, names: Names): string {
  if (type.kind === "enum") return names.of(type.enum);
  return type.kind === "record" ? names.of(type.record) : machineType(scalarOf(type)!);
}

/** Of a field of the tail, or of an element of a list. */
export function heldType(type: Type, names: Names): string {
  const held = heldIn(type);
  if (isFixed(held)) return valueType(held, names);
  if (held.kind === "varint") return machineType(held.value);
  if (held.kind !== "sequence") return names.of(held.kind === "nested" ? held.record : held.union);
  if (held.content.kind === "string") return held.content.encoding ? "layoutgen_text" : "layoutgen_string";
  return listElementOf(held) ? "layoutgen_list" : "layoutgen_slice";
}

export const orderOf = (scalar: ScalarType): string => (isBigEndian(scalar) ? "LAYOUTGEN_BE" : "LAYOUTGEN_LE");

/** The size and format arguments of `layoutgen_load` and its kin. */
export function formatOf(type: FixedType): string {
  const scalar = scalarOf(type)!;
  return `${scalar.size}, ${orderOf(scalar)}${scalar.kind === "int" && scalar.signed ? " | LAYOUTGEN_SIGNED" : ""}`;
}

/** The same for `layoutgen_load_bits` and its kin. */
export function bitsFormatOf(type: FixedType, { low, high, signed }: Bits): string {
  return `${type.size}, ${orderOf(wordTypeOf(type))}${signed ? " | LAYOUTGEN_SIGNED_BITS" : ""}, ${low}, ${high}`;
}

export const referenceFormat = (reference: Reference): string => bitsFormatOf(reference.type, bitsOf(reference));

export const encodingOf = ({ encoding }: { encoding?: Encoding }): string =>
  `LAYOUTGEN_${(encoding ?? "utf8").toUpperCase()}`;

export const padOf = (pad: StringType["pad"]): string =>
  ({ nul: "'\\0'", space: "' '", zeros: "LAYOUTGEN_ZEROS" })[pad];

/** The width and sign arguments of `layoutgen_read_varint` and its kin. */
export const varintFormat = ({ value }: VarintType): string => `${8 * value.size}, ${value.signed}`;

/** A literal of any bytes, and their count. */
export const bytesLiteral = (bytes: Buffer): string => `"${byteEscapes(bytes)}", ${bytes.length}`;

/** The size and pad arguments of `layoutgen_load_string` and its kin, and the encoding if they take one. */
export const paddedSize = (type: StringType): string =>
  `${type.size}, ${padOf(type.pad)}${type.encoding ? `, ${encodingOf(type)}` : ""}`;

/** A literal and its length, since the text may hold a NUL. */
export const countedLiteral = (text: string): string => `${stringLiteral(text)}, ${Buffer.byteLength(text)}`;

export const textLiteral = (text: string): string => `layoutgen_text_in(LAYOUTGEN_UTF8, ${countedLiteral(text)})`;

export function floatLiteral(value: number): string {
  if (Number.isNaN(value)) return '__builtin_nan("")';
  if (!Number.isFinite(value)) return `${value < 0 ? "-" : ""}__builtin_inf()`;
  return Object.is(value, -0) ? "-0.0" : `${value}`.replace(/^-?\d+$/, "$&.0");
}

export function literal(type: FixedType, value: bigint): string {
  const character = scalarOf(type)?.kind === "char" && plainCharacter(value);
  if (character) return `'${character}'`;
  if (BigInt.asIntN(32, value) === value) return integer(value);
  if (value > 0n && value < 1n << 64n) {
    return `${value < 1n << 32n ? "UINT32_C" : "UINT64_C"}(${integer(value)})`;
  }
  // The lowest value has no literal: its magnitude is one too many.
  if (BigInt.asIntN(64, value) === value) return value === -(1n << 63n) ? "INT64_MIN" : `INT64_C(${value})`;
  const halves = [value >> 64n, value].map((half) => integer(BigInt.asUintN(64, half)));
  return `${value < 0n ? "(layoutgen_i128)" : ""}LAYOUTGEN_U128(${halves.join(", ")})`;
}

/** A constant of exactly this type, for a macro. */
export function typedLiteral(type: FixedType, value: Constant, names: Names): string {
  if (type.kind === "string") return stringLiteral(`${value}`);
  return `((${valueType(type, names)})${typeof value === "number" ? floatLiteral(value) : literal(type, integerIn(value))})`;
}

export const loadInteger = (type: FixedType, at: string, names: Names): string =>
  `(${valueType(type, names)})layoutgen_load(${at}, ${formatOf(type)})`;
