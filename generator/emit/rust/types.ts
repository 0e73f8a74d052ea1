// Rust's spelling of types and values.
import { isFlat } from "../../model/members.js";
import type { FixedField, FixedType, RecordModel } from "../../model/model.js";
import { innermost, type ScalarType } from "../../model/reprs.js";
import { isBigEndian, isNative, machineBits, scalarOf } from "../shared/scalars.js";
import { isAligned, structAlign } from "../shared/struct-shape.js";
import { plainCharacter, spellInteger } from "../shared/user-text.js";
import type { TypeNames } from "./names.js";

export function machineType(scalar: ScalarType): string {
  if (scalar.kind === "char" || scalar.kind === "bool") return "u8";
  return `${scalar.kind === "float" ? "f" : scalar.signed ? "i" : "u"}${machineBits(scalar.size * 8)}`;
}

/** Of a scalar or an enum. */
export const valueType = (type: FixedType, names: TypeNames): string =>
  type.kind === "enum" ? names.get(type.enum)! : machineType(scalarOf(type)!);

export const recordType = (record: RecordModel, names: TypeNames): string =>
  `${names.get(record)}${isFlat(record) ? "" : "<'a>"}`;

/** Whether a scalar is held in `Le` or `Be`. The alignment of `u128` differs between versions of Rust. */
export function isWrapped(type: FixedType, aligned = true): boolean {
  const scalar = scalarOf(type)!;
  return !aligned || !isNative(scalar) || scalar.size === 16;
}

/** A type whose bytes are those of `type`. Unless `aligned`, it needs no alignment. */
export function storedType(type: FixedType, names: TypeNames, aligned = true): string {
  switch (type.kind) {
    case "array":
      return `[${storedType(type.element, names, aligned)}; ${type.length}]`;
    case "bytes":
      return `[u8; ${type.size}]`;
    case "string":
      return `records::Text<${type.size}${type.pad === "space" ? ", b' '" : ""}>`;
    case "bool":
      return "records::Bool";
    case "record":
      return aligned ? names.get(type.record)! : `records::Unaligned<${names.get(type.record)}, ${type.size}>`;
    default:
      if (!isWrapped(type, aligned)) return valueType(type, names);
      return `records::${isBigEndian(scalarOf(type)!) ? "Be" : "Le"}<${valueType(type, names)}, ${type.size}>`;
  }
}

/** Only the struct of a flat record has its fields in place. If that struct is packed, it takes any scalar. */
export function fieldType(record: RecordModel, field: FixedField, names: TypeNames): string {
  if (!isFlat(record) || record.packing === "union") return storedType(field.type, names);
  const leaf = innermost(field.type);
  const scalarAlign = structAlign(record) === 1 ? 1 : (scalarOf(leaf)?.size ?? 1);
  const align = leaf.kind === "record" ? structAlign(leaf.record) : scalarAlign;
  return storedType(field.type, names, isAligned(record, field, align));
}

export function literal(type: FixedType, value: bigint): string {
  const character = scalarOf(type)?.kind === "char" && plainCharacter(value);
  return character ? `b'${character}'` : spellInteger(value);
}

/** A value of `valueType`, as an expression or a pattern. */
export const valueLiteral = (type: FixedType, value: bigint, names: TypeNames): string =>
  type.kind === "enum" ? `${names.get(type.enum)} { value: ${literal(type, value)} }` : literal(type, value);
