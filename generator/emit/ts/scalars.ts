// Reads and writes the types whose values are JavaScript primitives.
import type { ArrayType, BytesType, EnumType, FixedType, RecordType } from "../../model/model.js";
import { isBigint, loadInteger, order, putIntegerConstant, storeInteger } from "./integers.js";
import type { ModuleScope } from "./module-scope.js";
import type { Place } from "./place.js";
import { type Code, integer, quote } from "./syntax.js";

export type Scalar = Exclude<FixedType, ArrayType | BytesType | RecordType>;

export const isScalar = (type: FixedType): type is Scalar =>
  type.kind !== "array" && type.kind !== "bytes" && type.kind !== "record";

export const storedAs = (type: Scalar): Exclude<Scalar, EnumType> => (type.kind === "enum" ? type.enum.repr : type);

export function primitiveOf(scalar: Scalar): "number" | "bigint" | "boolean" | "string" {
  const type = storedAs(scalar);
  if (type.kind === "int") return isBigint(type) ? "bigint" : "number";
  return type.kind === "float" ? "number" : type.kind === "bool" ? "boolean" : "string";
}

export function loadScalar(scope: ModuleScope, scalar: Scalar, place: Place, label: string): string {
  const type = storedAs(scalar);
  switch (type.kind) {
    case "int":
      return loadInteger(type, place, label);
    case "float":
      return `${place.data}.getFloat${8 * type.size}(${place.at}${order(type.size, type.endian)})`;
    case "bool":
      return `${place.data}.getUint8(${place.at}) !== 0`;
    case "char":
      return `${scope.global("String")}.fromCharCode(${place.data}.getUint8(${place.at}))`;
    case "string":
      return `$.getPaddedText(${place}, ${type.size}, "${type.pad}")`;
  }
}

/** Checks and writes the variable named `value`. A value that is refused changes nothing. */
export function storeScalar(scope: ModuleScope, scalar: Scalar, place: Place, label: string, value: string): Code {
  const type = storedAs(scalar);
  const checkType = (name: string): string =>
    `if (typeof ${value} !== "${name}") $.refuseType(${quote(label)}, "a ${name}", ${value});`;
  switch (type.kind) {
    case "int":
      return storeInteger(scope, type, place, label, value);
    case "float":
      return [
        type.size === 4 ? `$.checkFloat32(${quote(label)}, ${value});` : checkType("number"),
        `${place.data}.setFloat${8 * type.size}(${place.at}, ${value}${order(type.size, type.endian)});`,
      ];
    case "bool":
      return [checkType("boolean"), `${place.data}.setUint8(${place.at}, +${value});`];
    case "char":
      return `$.setChar(${quote(label)}, ${place.data}, ${place.at}, ${value});`;
    case "string":
      return `$.setPaddedText(${quote(label)}, ${place}, ${type.size}, "${type.pad}", ${value});`;
  }
}

/** A constant of the model, where a character may be given as its code. */
export type Constant = bigint | string;

/** A constant as the field's getter would give it. One that no number holds exactly stays a bigint. */
export function spellConstant(scalar: Scalar, value: Constant): string {
  const primitive = primitiveOf(scalar);
  if (typeof value === "string") return quote(value);
  if (primitive === "string") return quote(String.fromCharCode(Number(value)));
  if (primitive === "boolean") return String(value !== 0n);
  return primitive === "number" && Number.isSafeInteger(Number(value)) ? integer(value) : `${integer(value)}n`;
}

/** The same bytes as a type that can hold any of their values. */
export const exactly = (type: Scalar): Scalar => (type.kind === "int" ? { ...type, asNumber: false } : type);

export function putConstant(scope: ModuleScope, scalar: Scalar, place: Place, label: string, value: Constant): Code {
  const type = storedAs(scalar);
  if (type.kind === "int") return putIntegerConstant(scope, type, place, label, BigInt(value));
  if (type.kind === "string") return storeScalar(scope, type, place, label, spellConstant(type, value));
  return `${place.data}.setUint8(${place.at}, ${typeof value === "string" ? value.charCodeAt(0) : value});`;
}
