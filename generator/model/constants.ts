// Values that a schema gives for a type: an enum's, a tag, a pad marker, an `expect`.
import { looksNumeric, readInteger } from "../source/integers.js";
import type { Scalar } from "../source/nodes.js";
import { refuse } from "../source/refusal.js";
import { didYouMean } from "../source/suggest.js";
import { quote } from "../source/wording.js";
import { valuesOf } from "./members.js";
import type { EnumModel, FixedType, StringType } from "./model.js";
import { spellType, storedAs } from "./reprs.js";

export const largestValue = (bits: number, signed = false): bigint => (1n << BigInt(signed ? bits - 1 : bits)) - 1n;

/** `holder` names the integer in messages. */
export function readIntegerOfWidth(scalar: Scalar, bits: number, signed: boolean, holder: string): bigint {
  const value = readInteger(scalar);
  const most = largestValue(bits, signed);
  const least = signed ? -most - 1n : 0n;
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

function readText(scalar: Scalar, { size, pad }: StringType): string {
  const { text } = scalar;
  const length = Buffer.byteLength(text);
  if (length > size) refuse(scalar, `${quote(text)} takes ${length} bytes and does not fit in string[${size}]`);
  if (/\p{Cs}/u.test(text)) refuse(scalar, `${quote(text)} is not valid Unicode`);
  if (pad === "nul" && text.includes("\0")) {
    refuse(scalar, `${quote(text)} can never be read back, because the string ends at its first NUL`);
  }
  // Trailing spaces are the padding itself.
  let end = text.length;
  while (pad === "space" && text[end - 1] === " ") end--;
  return text.slice(0, end);
}

export function readExpect(scalar: Scalar, type: FixedType): bigint | string {
  if (type.kind === "string") return readText(scalar, type);
  const value = readValue(scalar, type);
  return storedAs(type).kind === "char" ? String.fromCharCode(Number(value)) : value;
}
