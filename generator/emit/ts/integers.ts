// Reads, checks and writes integers of every width.
import type { Endian, IntType } from "../../model/model.js";
import type { ModuleScope } from "./module-scope.js";
import type { Place } from "./place.js";
import { type Code, declareFunction, ifElse, integer, quote } from "./syntax.js";

/** Whether every value is a safe number. */
export const isNarrow = ({ size }: IntType): boolean => size <= 6;

export const isBigint = (type: IntType): boolean => !isNarrow(type) && !type.asNumber;

/** The last argument of a DataView method, whose default is big-endian. */
export const order = (size: number, endian: Endian): string => (size > 1 && endian === "little" ? ", true" : "");

const method = ({ size, signed }: IntType): string => `${size === 8 ? "Big" : ""}${signed ? "Int" : "Uint"}${8 * size}`;

const isNative = ({ size }: IntType): boolean => size === 1 || size === 2 || size === 4;

const shapeOf = ({ size, signed, endian }: IntType): string => `${size}, ${signed}, ${endian === "little"}`;

/** An integer of 3, 5 or 6 bytes as two that DataView has. */
function split(type: IntType, place: Place) {
  const low: IntType = { ...type, size: type.size === 3 ? 2 : 4, signed: false };
  const high: IntType = { ...type, size: type.size - low.size };
  const little = type.endian === "little";
  const [lowAt, highAt] = little ? [place, place.plus(low.size)] : [place.plus(high.size), place];
  return { low, high, lowAt, highAt, weight: `2 ** ${8 * low.size}` };
}

export function loadInteger(type: IntType, place: Place, label: string): string {
  const { size, signed, endian } = type;
  if (isNative(type) || (size === 8 && !type.asNumber)) {
    return `${place.data}.get${method(type)}(${place.at}${order(size, endian)})`;
  }
  if (isNarrow(type)) {
    const { low, high, lowAt, highAt, weight } = split(type, place);
    return `${loadInteger(high, highAt, label)} * ${weight} + ${loadInteger(low, lowAt, label)}`;
  }
  if (size === 8) return `$.getSafe${signed ? "Int" : "Uint"}64(${quote(label)}, ${place}, ${endian === "little"})`;
  if (type.asNumber) return `$.getSafeInteger(${quote(label)}, ${place}, ${shapeOf(type)})`;
  return `$.getBigInteger(${place}, ${shapeOf(type)})`;
}

/** What up to 32 bits keep of a number. */
function truncate(bits: number, signed: boolean, value: string): string {
  if (bits === 32) return signed ? `${value} | 0` : `${value} >>> 0`;
  return signed ? `(${value} << ${32 - bits}) >> ${32 - bits}` : `${value} & 0x${(2 ** bits - 1).toString(16)}`;
}

/** The name of a function of `field` and `value` that throws. A short call leaves V8 room to inline more setters. */
export const refusal = (scope: ModuleScope, kind: string, call: string): string =>
  scope.helper(`$refuse${kind}`, (name) =>
    declareFunction(name, { field: "string", value: "unknown" }, "never", `${call};`),
  );

/** Refuses a value that is no integer of this many bits, up to 48. */
export function checkInteger(scope: ModuleScope, bits: number, signed: boolean, label: string, value: string): string {
  const max = 2 ** (signed ? bits - 1 : bits) - 1;
  const min = signed ? -max - 1 : 0;
  let misfit = `!${scope.global("Number")}.isInteger(${value}) || ${value} < ${min} || ${value} > ${max}`;
  if (bits <= 32) misfit = `typeof ${value} !== "number" || (${truncate(bits, signed, value)}) !== ${value}`;
  const refuse = refusal(scope, `${signed ? "I" : "U"}${bits}`, `$.refuseInteger(field, value, ${min}, ${max})`);
  return `if (${misfit}) ${refuse}(${quote(label)}, ${value});`;
}

/** Writes a number that is known to fit, into an integer of up to 48 bits. */
export function putInteger(scope: ModuleScope, type: IntType, place: Place, value: string): Code {
  if (isNative(type)) return `${place.data}.set${method(type)}(${place.at}, ${value}${order(type.size, type.endian)});`;
  const { low, high, lowAt, highAt, weight } = split(type, place);
  return [
    putInteger(scope, low, lowAt, value),
    putInteger(scope, high, highAt, `${scope.global("Math")}.floor(${value} / ${weight})`),
  ];
}

/** Whether a variable is a bigint that 64 bits can hold. */
const fitsBigint = (scope: ModuleScope, { signed }: IntType, value: string): string =>
  `typeof ${value} === "bigint" && ${scope.global("BigInt")}.as${signed ? "Int" : "Uint"}N(64, ${value}) === ${value}`;

export function storeInteger(scope: ModuleScope, type: IntType, place: Place, label: string, value: string): Code {
  const { size, signed, endian } = type;
  if (isNarrow(type))
    return [checkInteger(scope, 8 * size, signed, label, value), putInteger(scope, type, place, value)];
  if (size !== 8) return `$.setBigInteger(${quote(label)}, ${place}, ${shapeOf(type)}, ${value});`;
  const name = signed ? "Int" : "Uint";
  const asNumber = `$.setSafe${name}64(${quote(label)}, ${place}, ${endian === "little"}, ${value});`;
  if (type.asNumber) return asNumber;
  const asBigint = `$.setWide(${place}, ${endian === "little"}, ${value});`;
  return ifElse(fitsBigint(scope, type, value), asBigint, asNumber);
}

export function putIntegerConstant(
  scope: ModuleScope,
  type: IntType,
  place: Place,
  label: string,
  value: bigint,
): Code {
  const { size, endian } = type;
  if (isNarrow(type)) return putInteger(scope, type, place, integer(value));
  if (size === 8) return `${place.data}.set${method(type)}(${place.at}, ${integer(value)}n${order(size, endian)});`;
  return `$.setBigInteger(${quote(label)}, ${place}, ${shapeOf(type)}, ${integer(value)}n);`;
}
