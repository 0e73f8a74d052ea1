// Reads and writes the named parts of an integer.
import { isFlag } from "../../model/members.js";
import type { BitRange, IntType } from "../../model/model.js";
import { bitsIn, widthOf } from "../shared/scalars.js";
import { checkInteger, isBigint, loadInteger, putInteger } from "./integers.js";
import type { ModuleScope } from "./module-scope.js";
import type { Place } from "./place.js";
import { call, type Code, quote } from "./syntax.js";

const hex = (mask: number): string => `0x${mask.toString(16)}`;

const isWide = (range: BitRange): boolean => widthOf(range) > 48;

export function bitsType(range: BitRange): "boolean" | "number" | "bigint" {
  if (isFlag(range)) return "boolean";
  return (range.enum ? isBigint(range.enum.repr as IntType) : isWide(range)) ? "bigint" : "number";
}

/** The range of a constant, as its getter would give it. */
export function spellBits(range: BitRange, whole: bigint): string {
  const bits = bitsIn(range, whole);
  const type = bitsType(range);
  return type === "boolean" ? String(bits === 1n) : `${bits}${type === "bigint" ? "n" : ""}`;
}

/** The smallest word of DataView's that holds the range and lies within the integer, if there is one. */
function wordOf(whole: IntType, { low, high }: BitRange, place: Place) {
  const size = [1, 2, 4].find((each) => each > (high >> 3) - (low >> 3) && each <= whole.size);
  if (size === undefined) return undefined;
  const first = Math.min(low >> 3, whole.size - size);
  const type: IntType = { ...whole, size, signed: false, asNumber: false };
  const at = place.plus(whole.endian === "little" ? first : whole.size - first - size);
  return { type, at, shift: low - 8 * first, loaded: loadInteger(type, at, "") };
}

const spanOf = (whole: IntType, range: BitRange, place: Place): string =>
  `${place}, ${whole.size}, ${whole.endian === "little"}, ${range.low}, ${widthOf(range)}`;

/** The range as an integer, which is a bigint if it has more than 48 bits. */
export function loadBitsAsInteger(scope: ModuleScope, whole: IntType, range: BitRange, place: Place): string {
  const width = widthOf(range);
  const word = wordOf(whole, range, place);
  if (!word) {
    const bits = `$.get${isWide(range) ? "Big" : ""}Bits(${spanOf(whole, range, place)})`;
    if (!range.signed) return bits;
    return isWide(range) ? `${scope.global("BigInt")}.asIntN(${width}, ${bits})` : `$.toSigned(${bits}, ${width})`;
  }
  const { loaded, shift, type } = word;
  if (range.signed) return `(${loaded} << ${32 - shift - width}) >> ${32 - width}`;
  if (width === 8 * type.size) return loaded;
  return `${shift === 0 ? loaded : `(${loaded} >>> ${shift})`} & ${hex(2 ** width - 1)}`;
}

export function loadBits(scope: ModuleScope, whole: IntType, range: BitRange, place: Place): string {
  const word = wordOf(whole, range, place);
  if (isFlag(range)) return `(${word!.loaded} & ${hex(2 ** word!.shift)}) !== 0`;
  const bits = loadBitsAsInteger(scope, whole, range, place);
  if ((bitsType(range) === "bigint") === isWide(range)) return bits;
  return `${scope.global(isWide(range) ? "Number" : "BigInt")}(${bits})`;
}

export function storeBits(
  scope: ModuleScope,
  whole: IntType,
  range: BitRange,
  place: Place,
  label: string,
  value: string,
): Code {
  const width = widthOf(range);
  const span = spanOf(whole, range, place);
  if (isWide(range) || bitsType(range) === "bigint") {
    return `${call("$.setBigBits", quote(label), span, value, range.signed && "true")};`;
  }
  const check = isFlag(range)
    ? `if (typeof ${value} !== "boolean") $.refuseType(${quote(label)}, "a boolean", ${value});`
    : checkInteger(scope, width, range.signed ?? false, label, value);
  const word = wordOf(whole, range, place);
  if (!word) return [check, `$.setBits(${span}, ${value});`];
  const { loaded, shift, type, at } = word;
  const mask = hex((2 ** width - 1) * 2 ** shift);
  let shifted = shift === 0 ? value : `(${value} << ${shift})`;
  if (isFlag(range)) shifted = `(${value} ? ${mask} : 0)`;
  else if (range.signed) shifted = `(${shifted} & ${mask})`;
  return [check, putInteger(scope, type, at, width === 8 * type.size ? value : `(${loaded} & ~${mask}) | ${shifted}`)];
}

/** Writes a constant that fits. */
export function putBits(whole: IntType, range: BitRange, place: Place, value: bigint): Code {
  const span = spanOf(whole, range, place);
  if (!isWide(range)) return `$.setBits(${span}, ${value});`;
  return `${call("$.setBigBits", quote(range.name), span, `${value}n`, range.signed && "true")};`;
}
