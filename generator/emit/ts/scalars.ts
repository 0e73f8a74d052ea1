// Reads and writes the types whose values are JavaScript primitives.
import { nullValueOf, spellNumber } from "../../model/constants.js";
import type {
  ArrayType,
  BytesType,
  Constant,
  Encoding,
  EnumType,
  FixedType,
  FloatType,
  RecordType,
} from "../../model/model.js";
import { isBigint, loadInteger, order, putIntegerConstant, refusal, storeInteger } from "./integers.js";
import type { ModuleScope } from "./module-scope.js";
import { Place } from "./place.js";
import { call, type Code, ifElse, integer, operand, quote } from "./syntax.js";

export type Scalar = Exclude<FixedType, ArrayType | BytesType | RecordType>;
type Stored = Exclude<Scalar, EnumType>;

export const isScalar = (type: FixedType): type is Scalar =>
  type.kind !== "array" && type.kind !== "bytes" && type.kind !== "record";

export const storedAs = (type: Scalar): Stored => (type.kind === "enum" ? type.enum.repr : type);

/** The places of an integer whose property is a float. */
const floatDecimals = (type: Scalar): number | undefined =>
  type.kind === "int" && type.asFloat ? type.decimals : undefined;

/** The same bytes as a type that gives every value as it is stored. */
export function exactly(type: Scalar): Scalar {
  if (type.kind === "int")
    return { kind: "int", size: type.size, signed: type.signed, endian: type.endian, asNumber: false };
  const { nullValue, ...rest } = type as FloatType;
  return nullValue === undefined ? type : rest;
}

export function primitiveOf(scalar: Scalar): "number" | "bigint" | "boolean" | "string" {
  const type = storedAs(scalar);
  if (type.kind === "int") return isBigint(type) && !type.asFloat ? "bigint" : "number";
  return type.kind === "float" ? "number" : type.kind === "bool" ? "boolean" : "string";
}

/** The last argument of the runtime's text functions. */
export const encodingOf = ({ encoding }: { readonly encoding?: Encoding }): string | undefined =>
  encoding && quote(encoding);

const isTwoWords = ({ size, encoding, pad }: Extract<Stored, { kind: "string" }>): boolean =>
  encoding === (pad === "zeros" ? "latin1" : undefined) && size >= 4 && size <= 8;

/** How the runtime's cache of short texts tells one kind of field from another. */
const shapeOf = ({ size, pad }: Extract<Stored, { kind: "string" }>): number =>
  ({ nul: size, space: -size, zeros: size + 32 })[pad];

function loadStored(scope: ModuleScope, type: Stored, place: Place, label: string): string {
  switch (type.kind) {
    case "int":
      if (!type.asFloat) return loadInteger(type, place, label);
      return `$.toFloat(${loadInteger({ ...type, asNumber: false }, place, label)}, ${type.decimals})`;
    case "float":
      if (type.size === 2) return `$.getFloat16(${place}, ${type.endian === "little"})`;
      return `${place.data}.getFloat${8 * type.size}(${place.at}${order(type.size, type.endian)})`;
    case "bool":
      return `${place.data}.getUint8(${place.at}) !== 0`;
    case "char":
      return `${scope.global("String")}.fromCharCode(${place.data}.getUint8(${place.at}))`;
    case "string":
      if (isTwoWords(type)) return call("$.getTwoWordText", `${place}`, type.size, shapeOf(type));
      return call("$.getPaddedText", `${place}`, type.size, quote(type.pad), encodingOf(type));
  }
}

export function loadScalar(scope: ModuleScope, scalar: Scalar, place: Place, label: string): string {
  const type = storedAs(scalar);
  const value = loadStored(scope, type, place, label);
  const nullValue = nullValueOf(scalar);
  if (nullValue === undefined) return value;
  const exact = storedAs(exactly(type));
  const stored = loadStored(scope, exact, place, label);
  if (type.kind === "float") return `$.orNull(${value}, ${spellConstant(exact, nullValue)})`;
  const nulls = "alsoNull" in scalar ? [nullValue, scalar.alsoNull] : [nullValue];
  return `${nulls.map((each) => `${operand(stored)} === ${spellConstant(exact, each)}`).join(" || ")} ? null : ${value}`;
}

function putFloat(type: FloatType, place: Place, label: string, value: string): string {
  if (type.size === 2) return `$.setFloat16(${quote(label)}, ${place}, ${type.endian === "little"}, ${value});`;
  return `${place.data}.setFloat${8 * type.size}(${place.at}, ${value}${order(type.size, type.endian)});`;
}

function storeStored(scope: ModuleScope, type: Stored, place: Place, label: string, value: string): Code {
  const checkType = (name: string): string => {
    const refuse = refusal(scope, `$${name}`, `$.refuseType(field, "a ${name}", value)`);
    return `if (typeof ${value} !== "${name}") ${refuse}(${quote(label)}, ${value});`;
  };
  switch (type.kind) {
    case "int":
      if (!type.asFloat) return storeInteger(scope, type, place, label, value);
      return [
        `const ${value}$units = $.fromFloat(${quote(label)}, ${value}, ${type.decimals});`,
        storeInteger(scope, type, place, `${label}, in units of 1e-${type.decimals},`, `${value}$units`),
      ];
    case "float":
      return [
        type.size === 4 && `$.checkFloat32(${quote(label)}, ${value});`,
        type.size === 8 && checkType("number"),
        putFloat(type, place, label, value),
      ];
    case "bool":
      return [checkType("boolean"), `${place.data}.setUint8(${place.at}, +${value});`];
    case "char":
      return `$.setChar(${quote(label)}, ${place}, ${value});`;
    case "string": {
      const store = call(
        "$.setPaddedText",
        quote(label),
        `${place}`,
        type.size,
        quote(type.pad),
        value,
        encodingOf(type),
      );
      if (!isTwoWords(type)) return `${store};`;
      const quick = call("$.setTwoWordText", `${place}`, type.size, type.pad === "space" ? "0x20202020" : 0, value);
      return `if (!${quick}) ${store};`;
    }
  }
}

/** Checks and writes the variable named `value`. A value that is refused changes nothing. */
export function storeScalar(scope: ModuleScope, scalar: Scalar, place: Place, label: string, value: string): Code {
  const store = storeStored(scope, storedAs(scalar), place, label, value);
  const nullValue = nullValueOf(scalar);
  if (nullValue === undefined) return store;
  return ifElse(`${value} === null`, putConstant(scope, scalar, place, label, nullValue), store);
}

/** An atomic field's value passes through here, so it is converted and checked like any other. */
const LATCH = new Place("$.latch", "0");

export const loadAtomic = (scope: ModuleScope, type: Scalar, place: Place, label: string): string =>
  `($.acquire(${place}, ${type.size}), ${loadScalar(scope, type, LATCH, label)})`;

export const storeAtomic = (scope: ModuleScope, type: Scalar, place: Place, label: string): Code => [
  storeScalar(scope, type, LATCH, label, "value"),
  `$.release(${place}, ${type.size});`,
];

/** A constant as the field's getter would give it. One that no number holds exactly stays a bigint. */
export function spellConstant(scalar: Scalar, value: Constant): string {
  const primitive = primitiveOf(scalar);
  const decimals = floatDecimals(scalar);
  const isChar = storedAs(scalar).kind === "char";
  if (Object.is(isChar && typeof value === "string" ? BigInt(value.charCodeAt(0)) : value, nullValueOf(scalar)))
    return "null";
  if (typeof value === "string") return quote(value);
  if (typeof value === "number") return Number.isFinite(value) ? spellNumber(value) : `(${Math.sign(value) || 0} / 0)`;
  if (decimals !== undefined) return String(Number(`${value}e-${decimals}`));
  if (primitive === "string") return quote(String.fromCharCode(Number(value)));
  if (primitive === "boolean") return String(value !== 0n);
  return primitive === "number" && Number.isSafeInteger(Number(value)) ? integer(value) : `${integer(value)}n`;
}

export function putConstant(scope: ModuleScope, scalar: Scalar, place: Place, label: string, value: Constant): Code {
  const type = storedAs(exactly(scalar));
  if (type.kind === "int") return putIntegerConstant(scope, type, place, label, BigInt(value));
  if (type.kind === "float") return putFloat(type, place, label, spellConstant(type, Number(value)));
  if (type.kind === "string") return storeStored(scope, type, place, label, spellConstant(type, value));
  return `${place.data}.setUint8(${place.at}, ${typeof value === "string" ? value.charCodeAt(0) : value});`;
}
