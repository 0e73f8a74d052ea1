// The built-in reprs, and how each is spelled.
import type { Scalar } from "../source/nodes.js";
import { refuse } from "../source/refusal.js";
import { quote } from "../source/wording.js";
import type { BoolType, CharType, Encoding, Endian, FixedType, FloatType, IntType, VarintType } from "./model.js";
import { adviseOnRepr } from "./repr-advice.js";

export type ScalarType = IntType | FloatType | BoolType | CharType;

const INTEGERS = ["u", "i"].flatMap((sign) => [8, 16, 32, 64, 24, 40, 48, 56, 128].map((bits) => sign + bits));
const inEachOrder = (words: string[]): string[] => [
  ...words,
  ...words.filter((word) => word.slice(1) !== "8").flatMap((word) => [`${word}_le`, `${word}_be`]),
];
const INTEGER_REPRS = inEachOrder(INTEGERS);
const NUMBER_REPRS = new Set([...INTEGER_REPRS, ...inEachOrder(["f16", "f32", "f64"])]);
const VARINT_REPRS = ["uleb32", "uleb64", "sleb32", "sleb64"];
export const BUILT_IN_REPRS: readonly string[] = [
  ...NUMBER_REPRS,
  ...VARINT_REPRS,
  "bool",
  "char",
  "string",
  "cstring",
  "bytes",
];

export const isReservedRepr = (word: string): boolean => BUILT_IN_REPRS.includes(word);

/** `word` is in lower case, and `endian` holds unless it has a suffix. */
export function scalarType(word: string, endian: Endian): ScalarType | undefined {
  if (word === "bool" || word === "char") return { kind: word, size: 1 };
  if (!NUMBER_REPRS.has(word)) return undefined;
  const size = parseInt(word.slice(1)) / 8;
  if (size === 1 || word.endsWith("_le")) endian = "little";
  else if (word.endsWith("_be")) endian = "big";
  if (word.startsWith("f")) return { kind: "float", size: size as FloatType["size"], endian };
  return { kind: "int", size, signed: word.startsWith("i"), endian, asNumber: false };
}

export function varintType(word: string): VarintType | undefined {
  if (!VARINT_REPRS.includes(word)) return undefined;
  const bits = Number(word.slice(4));
  const value: IntType = {
    kind: "int",
    size: bits / 8,
    signed: word.startsWith("s"),
    endian: "little",
    asNumber: false,
  };
  return { kind: "varint", value, minSize: 1, maxSize: Math.ceil(bits / 7) };
}

export function refuseIntegerRepr(repr: Scalar, expected: string): never {
  refuse(repr, `${expected}, not ${quote(repr.text)}${adviseOnRepr(repr, INTEGER_REPRS)}`);
}

export function readLengthPrefix(repr: Scalar, endian: Endian): IntType {
  const type = scalarType(repr.word, endian);
  if (type?.kind === "int" && type.size <= 8) return type;
  refuseIntegerRepr(repr, "len_prefix must be an integer repr of at most 64 bits");
}

/** The bytes in one code unit of a string. */
export const unitSizeOf = ({ encoding }: { readonly encoding?: Encoding }): 1 | 2 | 4 =>
  encoding?.startsWith("utf16") ? 2 : encoding?.startsWith("utf32") ? 4 : 1;

/** A type in its one spelling, with every byte order given. `outermost` goes before its own dimensions. */
export function spellType(type: FixedType | VarintType, outermost = ""): string {
  switch (type.kind) {
    case "int":
    case "float": {
      const letter = type.kind === "float" ? "f" : type.signed ? "i" : "u";
      const order = type.size === 1 ? "" : type.endian === "big" ? "_be" : "_le";
      return `${letter}${type.size * 8}${order}${outermost}`;
    }
    case "varint":
      return `${type.value.signed ? "s" : "u"}leb${8 * type.value.size}${outermost}`;
    case "bool":
    case "char":
      return type.kind + outermost;
    case "string":
      return `string${outermost}[${type.size / unitSizeOf(type)}]`;
    case "bytes":
      return `bytes${outermost}[${type.size}]`;
    case "enum":
      return type.enum.name + outermost;
    case "record":
      return type.record.name + outermost;
    case "array":
      return spellType(type.element, `${outermost}[${type.length}]`);
  }
}

/** What an array holds in the end, through all its dimensions. Any other type is its own. */
export const innermost = (type: FixedType): FixedType => (type.kind === "array" ? innermost(type.element) : type);

/** What an enum is stored as. Any other type is stored as itself. */
export const storedAs = (type: FixedType): FixedType => (type.kind === "enum" ? type.enum.repr : type);
