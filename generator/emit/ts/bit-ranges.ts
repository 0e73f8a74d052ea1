// Reads and writes the named parts of an integer.
import type { BitRange, IntType } from "../../model/model.js";
import { checkInteger, loadInteger, putInteger } from "./integers.js";
import type { ModuleScope } from "./module-scope.js";
import type { Place } from "./place.js";
import { type Code, quote } from "./syntax.js";

const widthOf = ({ low, high }: BitRange): number => high - low + 1;
const hex = (mask: number): string => `0x${mask.toString(16)}`;

export function bitsType(range: BitRange): "boolean" | "number" | "bigint" {
  const width = widthOf(range);
  return width === 1 ? "boolean" : width <= 48 ? "number" : "bigint";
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

export function loadBits(whole: IntType, range: BitRange, place: Place): string {
  const width = widthOf(range);
  const word = wordOf(whole, range, place);
  if (!word) return `$.get${width > 48 ? "Big" : ""}Bits(${spanOf(whole, range, place)})`;
  const { loaded, shift, type } = word;
  if (width === 1) return `(${loaded} & ${hex(2 ** shift)}) !== 0`;
  if (width === 8 * type.size) return loaded;
  return `${shift === 0 ? loaded : `(${loaded} >>> ${shift})`} & ${hex(2 ** width - 1)}`;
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
  if (width > 48) return `$.setBigBits(${quote(label)}, ${spanOf(whole, range, place)}, ${value});`;
  const check =
    width === 1
      ? `if (typeof ${value} !== "boolean") $.refuseType(${quote(label)}, "a boolean", ${value});`
      : checkInteger(scope, width, false, label, value);
  const word = wordOf(whole, range, place);
  if (!word) return [check, `$.setBits(${spanOf(whole, range, place)}, ${value});`];
  const { loaded, shift, type, at } = word;
  const mask = hex((2 ** width - 1) * 2 ** shift);
  const shifted = width === 1 ? `(${value} ? ${mask} : 0)` : shift === 0 ? value : `(${value} << ${shift})`;
  return [check, putInteger(scope, type, at, width === 8 * type.size ? value : `(${loaded} & ~${mask}) | ${shifted}`)];
}
