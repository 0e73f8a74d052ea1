// Values that a schema gives for a type: an enum's, a tag, a pad marker, an `expect`, a `const`, a `default`.
import { looksNumeric, readInteger } from "../source/integers.js";
import type { Scalar } from "../source/nodes.js";
import { refuse } from "../source/refusal.js";
import { didYouMean } from "../source/suggest.js";
import { quote } from "../source/wording.js";
import { memoize, valuesOf } from "./members.js";
import type { Constant, Content, EnumModel, FixedType, FloatType, IntType, StringType } from "./model.js";
import { spellType, storedAs } from "./reprs.js";
import { encodeText, roundFloat } from "./stored-bytes.js";

export const largestValue = (bits: number, signed = false): bigint => (1n << BigInt(signed ? bits - 1 : bits)) - 1n;
export const leastValue = (bits: number, signed = false): bigint => (signed ? -largestValue(bits, true) - 1n : 0n);

/** `holder` names the integer in messages. */
export function readIntegerOfWidth(scalar: Scalar, bits: number, signed: boolean, holder: string): bigint {
  const value = readInteger(scalar);
  const [least, most] = [leastValue(bits, signed), largestValue(bits, signed)];
  if (value >= least && value <= most) return value;
  const sameBits = signed ? BigInt.asIntN(bits, value) : BigInt.asUintN(bits, value);
  const isSignSlip = BigInt.asUintN(bits, value) === value || BigInt.asIntN(bits, value) === value;
  const fix = isSignSlip ? `; the same bits are ${sameBits}` : "";
  refuse(scalar, `${quote(scalar.text)} does not fit in ${holder}, which holds ${least} to ${most}${fix}`);
}

const isCharacter = (text: string): boolean => text.length === 1 && text.charCodeAt(0) < 0x80;

function readEnumValue(scalar: Scalar, model: EnumModel): bigint {
  const listed = valuesOf(model).get(scalar.text);
  if (listed) return listed.value;
  const isLiteral = model.repr.kind === "char" ? isCharacter(scalar.text) : looksNumeric(scalar.text);
  if (isLiteral) return readValue(scalar, model.repr);
  const fix = didYouMean(scalar, valuesOf(model).keys());
  refuse(scalar, `the enum ${quote(model.name)} has no value ${quote(scalar.text)}${fix}`);
}

/** The integer that stands for the value in memory. */
export function readValue(scalar: Scalar, type: FixedType): bigint {
  switch (type.kind) {
    case "int":
      return readIntegerOfWidth(scalar, type.size * 8, type.signed, `${type.signed ? "i" : "u"}${type.size * 8}`);
    case "enum":
      return readEnumValue(scalar, type.enum);
    case "char":
      if (isCharacter(scalar.text)) return BigInt(scalar.text.charCodeAt(0));
      return refuse(scalar, `a char is one ASCII character, not ${quote(scalar.text)}`);
    case "bool":
      if (scalar.word === "true" || scalar.word === "false") return BigInt(scalar.word === "true");
      return readIntegerOfWidth(scalar, 1, false, "bool");
    default:
      refuse(scalar, `only an integer, enum, char, bool or string can be a constant, not ${spellType(type)}`);
  }
}

/** A fixed string's type, or what a counted one holds. */
type TextType = StringType | Extract<Content, { kind: "string" }>;

export function readText(scalar: Scalar, type: TextType): string {
  const { text } = scalar;
  if (/\p{Cs}/u.test(text)) refuse(scalar, `${quote(text)} is not valid Unicode`);
  if (type.encoding === "latin1" && /[\u{100}-\u{10ffff}]/u.test(text)) refuse(scalar, `${quote(text)} is not Latin-1`);
  const { length } = encodeText(text, type.encoding);
  if ("size" in type && length > type.size) {
    refuse(scalar, `${quote(text)} takes ${length} bytes and does not fit in ${spellType(type)}`);
  }
  if (type.pad === "nul" && text.includes("\0")) {
    refuse(scalar, `${quote(text)} can never be read back, because the string ends at its first NUL`);
  }
  // What it ends in may be the padding itself.
  let end = text.length;
  while (type.pad && text[end - 1] === (type.pad === "space" ? " " : "\0")) end--;
  return text.slice(0, end);
}

function readDecimal(scalar: Scalar, { size, signed }: IntType, decimals: number): bigint {
  const [, whole, fraction = ""] =
    /^([-+]?\d{1,40})(?:\.(\d{1,80}))?$/.exec(scalar.text) ??
    refuse(scalar, `expected a decimal number such as 1.5, found ${quote(scalar.text)}`);
  if (/[1-9]/.test(fraction.slice(decimals)))
    refuse(scalar, `${quote(scalar.text)} has more than ${decimals} decimals`);
  const value = BigInt(whole! + fraction.slice(0, decimals).padEnd(decimals, "0"));
  const [least, most] = [leastValue(size * 8, signed), largestValue(size * 8, signed)];
  if (value >= least && value <= most) return value;
  const range = `${spellDecimal(least, decimals)} to ${spellDecimal(most, decimals)}`;
  refuse(scalar, `${quote(scalar.text)} does not fit in this field, which holds ${range}`);
}

function spellDecimal(value: bigint, decimals: number): string {
  const digits = `${value < 0n ? -value : value}`.padStart(decimals + 1, "0");
  return `${value < 0n ? "-" : ""}${digits.slice(0, -decimals)}.${digits.slice(-decimals)}`.replace(/\.?0*$/, "");
}

function readFloat(scalar: Scalar, type: FloatType): number {
  const { word } = scalar;
  if (/^\.?nan$/.test(word)) return NaN;
  if (/^[-+]?\.?inf(inity)?$/.test(word)) return word.startsWith("-") ? -Infinity : Infinity;
  if (!/^[-+]?(\d+(\.\d*)?|\.\d+)(e[-+]?\d+)?$/.test(word)) {
    refuse(scalar, `expected a number, found ${quote(scalar.text)}`);
  }
  const value = roundFloat(Number(word), type.size);
  if (!Number.isFinite(value)) refuse(scalar, `${quote(scalar.text)} does not fit in f${type.size * 8}`);
  return value;
}

const asStored = (value: bigint, type: FixedType): bigint | string =>
  storedAs(type).kind === "char" ? String.fromCharCode(Number(value)) : value;

export function readExpect(scalar: Scalar, type: FixedType): bigint | string {
  if (type.kind === "string") return readText(scalar, type);
  if (type.kind === "int" && type.decimals) return readDecimal(scalar, type, type.decimals);
  return asStored(readValue(scalar, type), type);
}

const namesValue = (scalar: Scalar, type: FixedType): boolean =>
  type.kind === "enum" && valuesOf(type.enum).has(scalar.text);

export const nullValueOf = (type: FixedType): bigint | number | undefined =>
  "nullValue" in type ? type.nullValue : undefined;

/** A `const` or a `default`. */
export function readConstant(scalar: Scalar, type: FixedType, isDefault = false): Constant {
  if (type.kind === "bytes" && isDefault) return readIntegerOfWidth(scalar, 8, false, "each byte");
  if (type.kind === "record" && isDefault && scalar.word === "null" && type.nullValue !== undefined)
    return type.nullValue;
  if (type.kind === "bytes" || type.kind === "record" || type.kind === "array") {
    refuse(scalar, `only a number, enum, char, bool or string can have a value here, not ${spellType(type)}`);
  }
  if (scalar.word === "null" && type.kind !== "string" && !namesValue(scalar, type)) {
    const value = nullValueOf(type) ?? refuse(scalar, "only a field with null_value can be null");
    return typeof value === "bigint" ? asStored(value, type) : value;
  }
  return type.kind === "float" ? readFloat(scalar, type) : readExpect(scalar, type);
}

const LARGEST_FLOAT = { 2: 65504, 4: 3.4028234663852886e38, 8: Number.MAX_VALUE };

/** It is given as it is stored, so a digit is a char's code, and `decimals` do not apply. */
export function readNullValue(scalar: Scalar, type: FixedType): bigint | number {
  if (namesValue(scalar, type)) return readValue(scalar, type);
  const { word } = scalar;
  if (type.kind === "float") {
    const largest = LARGEST_FLOAT[type.size];
    return word === "max" ? largest : word === "min" ? -largest : readFloat(scalar, type);
  }
  if (/^\.?nan$/.test(word))
    refuse(scalar, `only a float can be nan, not ${spellType(type)}; use max, min or a number`);
  const stored = storedAs(type);
  const signed = stored.kind === "int" && stored.signed;
  if (word === "max" || word === "min") return (word === "max" ? largestValue : leastValue)(type.size * 8, signed);
  if (stored.kind === "char" && looksNumeric(word)) return readIntegerOfWidth(scalar, 8, false, "a char");
  return readValue(scalar, type);
}

const namesOf = memoize((model: EnumModel) => new Map(model.values.map(({ name, value }) => [value, name])));

/** The inverse of `readValue`. An enum's value goes by its name, since a lone character could be taken for another's. */
export function spellValue(value: bigint, type: FixedType): string {
  return (type.kind === "enum" ? namesOf(type.enum).get(value) : undefined) ?? `${asStored(value, type)}`;
}

export const spellNumber = (value: bigint | number): string => (Object.is(value, -0) ? "-0" : `${value}`);

/** The inverse of `readConstant`. */
export function spellConstant(value: Constant, type: FixedType): string {
  if (type.kind === "string") return value as string;
  if (type.kind === "record") return "null";
  const stored = typeof value === "string" ? BigInt(value.charCodeAt(0)) : value;
  if (Object.is(stored, nullValueOf(type)) && typeof value === "string" && !isCharacter(value)) return "null";
  if (typeof stored === "number") return spellNumber(stored);
  return type.kind === "int" && type.decimals ? spellDecimal(stored, type.decimals) : spellValue(stored, type);
}
