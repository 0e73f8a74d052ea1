// Rust's spelling of types and values.
import { isFixed, isFlat, memoize } from "../../model/members.js";
import type {
  Constant,
  Encoding,
  FixedField,
  FixedType,
  FloatType,
  RecordModel,
  StringType,
  Type,
  UnionModel,
  VarintType,
} from "../../model/model.js";
import { innermost, type ScalarType } from "../../model/reprs.js";
import { storedBytes } from "../../model/stored-bytes.js";
import { integer } from "../shared/code.js";
import { integerIn, isBigEndian, isNative, machineBits, scalarOf } from "../shared/scalars.js";
import { isAligned, structAlign } from "../shared/struct-shape.js";
import { heldIn, listElementOf } from "../shared/type-shape.js";
import { byteEscapes, plainCharacter } from "../shared/user-text.js";
import type { TypeNames } from "./names.js";
import { stringLiteral } from "./syntax.js";

export function machineType(scalar: ScalarType): string {
  if (scalar.kind === "char" || scalar.kind === "bool") return "u8";
  if (scalar.kind === "float" && scalar.size === 2) return "records::F16";
  return `${scalar.kind === "float" ? "f" : scalar.signed ? "i" : "u"}${machineBits(scalar.size * 8)}`;
}

/** Of a scalar or an enum. */
export const valueType = (type: FixedType, names: TypeNames): string =>
  type.kind === "enum" ? names.get(type.enum)! : machineType(scalarOf(type)!);

/** Whether a value of the type keeps a reference to the bytes that it was read from. */
function borrows(type: Type): boolean {
  const held = heldIn(type);
  return held.kind === "nested" ? recordBorrows(held.record) : !isFixed(held) && held.kind !== "varint";
}

const recordBorrows: (record: RecordModel) => boolean = memoize(({ tail }) => tail.some(({ type }) => borrows(type)));

export const compoundType = (model: RecordModel | UnionModel, names: TypeNames, lifetime = "'a"): string =>
  `${names.get(model)}${model.kind === "union" || recordBorrows(model) ? `<${lifetime}>` : ""}`;

/** Of a field of the tail, or of an element of a list. */
export function heldType(type: Type, names: TypeNames): string {
  const held = heldIn(type);
  if (isFixed(held)) return storedType(held, names);
  if (held.kind === "varint") return machineType(held.value);
  if (held.kind !== "sequence") return compoundType(held.kind === "nested" ? held.record : held.union, names);
  const { content } = held;
  if (content.kind !== "array") return content.kind === "string" ? "records::Str<'a>" : "&'a [u8]";
  return `records::${listElementOf(held) ? "List" : "Array"}<'a, ${heldType(content.element, names)}>`;
}

const ENCODINGS = {
  utf8: "Utf8",
  latin1: "Latin1",
  utf16le: "Utf16Le",
  utf16be: "Utf16Be",
  utf32le: "Utf32Le",
  utf32be: "Utf32Be",
};

export const encodingOf = ({ encoding }: { encoding?: Encoding }): string =>
  `records::Encoding::${ENCODINGS[encoding ?? "utf8"]}`;

export const padOf = (pad: StringType["pad"]): string => ({ nul: "0", space: "b' '", zeros: "records::ZEROS" })[pad];

/** The width and sign arguments of `Input::varint` and its kin. */
export const varintFormat = ({ value }: VarintType): string => `${8 * value.size}, ${value.signed}`;

export const bytesLiteral = (bytes: Buffer): string => `b"${byteEscapes(bytes)}"`;

function textType({ size, pad, encoding }: StringType): string {
  const padding = pad === "zeros" ? `{ ${padOf(pad)} }` : padOf(pad);
  if (encoding) return `records::Text<${size}, ${padding}, { records::${encoding.toUpperCase()} }>`;
  return `records::Text<${size}${pad === "nul" ? "" : `, ${padding}`}>`;
}

/** Whether a scalar is held in `Le` or `Be`. The alignment of `u128` differs between versions of Rust. */
function isWrapped(type: FixedType, aligned = true): boolean {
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
      return textType(type);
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
  if (!isFlat(record)) return storedType(field.type, names);
  const leaf = innermost(field.type);
  const scalarAlign = structAlign(record) === 1 ? 1 : (scalarOf(leaf)?.size ?? 1);
  const align = leaf.kind === "record" ? structAlign(leaf.record) : scalarAlign;
  return storedType(field.type, names, isAligned(record, field, align));
}

export function literal(type: FixedType, value: bigint): string {
  const character = scalarOf(type)?.kind === "char" && plainCharacter(value);
  return character ? `b'${character}'` : integer(value);
}

function floatLiteral(type: FloatType, value: number): string {
  if (type.size === 2)
    return `records::F16(${integer(BigInt(storedBytes({ ...type, endian: "little" }, value).readUInt16LE()))})`;
  const name = machineType(type);
  if (!Number.isFinite(value))
    return `${name}::${Number.isNaN(value) ? "NAN" : value < 0 ? "NEG_INFINITY" : "INFINITY"}`;
  const shortened = Array.from({ length: 9 }, (_, index) => Number(value.toPrecision(index + 1)));
  const shortest = type.size === 4 ? shortened.find((each) => Math.fround(each) === value) : value;
  return `${Object.is(value, -0) ? "-0" : shortest}`.replace(/^-?\d+$/, "$&.0").replace("+", "");
}

/** A value of `valueType`, or a `bool` or a `&str`. */
export function valueLiteral(type: FixedType, value: Constant, names: TypeNames): string {
  if (type.kind === "string") return stringLiteral(`${value}`);
  if (type.kind === "bool") return `${value === 1n}`;
  if (type.kind === "float") return floatLiteral(type, Number(value));
  const spelled = literal(type, integerIn(value));
  return type.kind === "enum" ? `${names.get(type.enum)} { value: ${spelled} }` : spelled;
}

/** A value of `storedType`, whose type needs no context. */
export function storedLiteral(type: FixedType, value: Constant, names: TypeNames): string {
  if (type.kind === "bytes") return `[${value}_u8; ${type.size}]`;
  if (type.kind === "record")
    return `records::load::<${storedType(type, names)}>(${bytesLiteral(storedBytes(type, value))}, 0)`;
  const [stored, plain] = [storedType(type, names), valueLiteral(type, value, names)];
  if (type.kind === "string" || type.kind === "bool" || isWrapped(type))
    return `${stored.replace("<", "::<")}::new(${plain})`;
  return /^-?\d/.test(plain) ? `${plain}_${stored}` : plain;
}
