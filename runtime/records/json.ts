import { elementsOf } from "./array-view.js";
import { BytesView } from "./bytes-view.js";
import type { RecordShape, Shape, UnionShape } from "./codec.js";
import { exactly, fromFloat, parseDecimal, parseFloatDecimal, spellDecimal } from "./fractions.js";
import { enumName } from "./enum-name.js";
import { fromHex } from "./hex.js";
import { LayoutError } from "./layout-error.js";
import type { Bytes } from "./locate.js";
import { checkObject, describe, refuseRange, refuseType } from "./refusals.js";
import type { Tag, UnknownInput } from "./unknown-case.js";

export type Json = boolean | number | string | Json[] | JsonObject;

export interface JsonObject {
  [key: string]: Json;
}

/** The JSON of a type that has a `null_value` somewhere in it. */
export type NullableJson = null | boolean | number | string | NullableJson[] | NullableJsonObject;

export interface NullableJsonObject {
  [key: string]: NullableJson;
}

type EnumShape = Extract<Shape, { enum: unknown }>;
type DecimalShape = Extract<Shape, { decimals: unknown }>;

/** So many digits always come back from a number. */
const SURE_DIGITS = 15;
/** The digits are bounded because parsing a bigint takes more than linear time. */
const DECIMAL = /^-?\d{1,40}$/;
const FLOAT = /^(NaN|-?Infinity|-?\d+(\.\d+)?([eE][+-]?\d+)?)$/;

/** The properties that a value gives for a record's fields, leaving out methods that it merely inherits. */
export function givenFields(
  record: RecordShape,
  value: object,
  names = Object.keys(record.fields),
): [name: string, shape: Shape, value: unknown][] {
  const given: [string, Shape, unknown][] = [];
  for (const name of names) {
    const field: unknown = Reflect.get(value, name);
    if (field !== undefined && typeof field !== "function") given.push([name, record.fields[name]!, field]);
  }
  return given;
}

export function recordToJson(record: RecordShape, value: unknown, json: JsonObject = {}): JsonObject {
  checkObject(record.name, value);
  exactly(() => {
    for (const [name, shape, field] of givenFields(record, value as object)) {
      json[name] = toJson(`${record.name}.${name}`, shape, field);
    }
  });
  return json;
}

export function toJson(field: string, shape: Shape, value: unknown): Json {
  if (value === null) return value as never;
  if (shape === "plain" || shape === "integer") return typeof value === "bigint" ? Number(value) : (value as Json);
  if (shape === "bigint") return String(value);
  if (shape === "float")
    return Object.is(value, -0) ? "-0" : Number.isFinite(value) ? (value as number) : String(value);
  if (shape === "bytes") return new BytesView(value as Bytes).toString("hex");
  if ("enum" in shape) return enumToJson(shape, value as number | bigint | string);
  if ("record" in shape) return recordToJson(shape.record, value);
  if ("union" in shape) return unionToJson(shape.union, value);
  if ("decimals" in shape) {
    const isFloat = shape.asFloat && typeof value !== "bigint";
    return spellDecimal(field, isFloat ? fromFloat(field, value, shape.decimals) : value, shape.decimals);
  }
  return Array.from(elementsOf(field, value as unknown[]), (element) => toJson(field, shape.array, element));
}

function enumToJson(shape: EnumShape, value: number | bigint | string): Json {
  const name = enumName(shape.enum, value);
  if (name !== undefined) return name;
  // An unlisted character that spells another value's name would come back as that value.
  if (typeof value === "string") return Object.hasOwn(shape.enum, value) ? value.charCodeAt(0) : value;
  return shape.of === "bigint" ? String(value) : Number(value);
}

/** Converts what JSON cannot hold. Whether the values fit, and none is missing, is for the encoder to say. */
export function recordFromJson(record: RecordShape, json: unknown): object {
  checkObject(record.name, json);
  const value: Record<string, unknown> = {};
  for (const [name, field] of Object.entries(json as object)) {
    if (name.startsWith("$") || field === undefined) continue;
    if (!Object.hasOwn(record.fields, name)) {
      throw new LayoutError("INVALID_ARGUMENT", `${record.name} has no field ${describe(name)}`);
    }
    value[name] = fromJson(`${record.name}.${name}`, record.fields[name]!, field);
  }
  return value;
}

export function fromJson(field: string, shape: Shape, json: unknown): unknown {
  if (isNumeral(json)) json = takesDigits(shape) ? json.rawJSON : Number(json.rawJSON);
  if (shape === "plain" || json === null) return json;
  if (shape === "integer" || shape === "bigint") return typeof json === "string" ? parseDecimal(field, json, 0) : json;
  if (shape === "float") return typeof json === "string" && FLOAT.test(json) ? parseFloat(field, json) : json;
  if (shape === "bytes") return fromHex(field, json);
  if ("enum" in shape) return enumFromJson(field, shape, json);
  if ("record" in shape) {
    checkObject(field, json);
    return recordFromJson(shape.record, json);
  }
  if ("union" in shape) return unionFromJson(shape.union, json);
  if ("decimals" in shape) return decimalFromJson(field, shape, json);
  if (!Array.isArray(json)) refuseType(field, "an array", json);
  return json.map((element) => fromJson(field, shape.array, element));
}

/** A number as it was written, as `JSON.rawJSON` holds one. */
const isNumeral = (json: unknown): json is { rawJSON: string } =>
  typeof json === "object" && json !== null && Object.getPrototypeOf(json) === null && "rawJSON" in json;

const takesDigits = (shape: Shape): boolean =>
  typeof shape === "string"
    ? shape !== "bytes" && shape !== "plain"
    : "decimals" in shape || ("of" in shape && shape.of === "bigint");

function decimalFromJson(field: string, { decimals, asFloat }: DecimalShape, json: unknown): unknown {
  if (typeof json === "string") return (asFloat ? parseFloatDecimal : parseDecimal)(field, json, decimals);
  if (typeof json !== "number" || asFloat) return json;
  if (json !== 0 && Number.isInteger(json)) {
    const units = spellDecimal(field, BigInt(json), decimals);
    const cause = `${json} could be the value or the stored integer, since it has ${decimals} decimals`;
    throw new LayoutError("INVALID_ARGUMENT", `${field}: ${cause}; write "${json}" or "${units}", with the quotes`);
  }
  if (Number(json.toPrecision(SURE_DIGITS)) !== json) {
    refuseRange(field, `in quotes, since a number of over ${SURE_DIGITS} digits may have lost some`, describe(json));
  }
  return parseDecimal(field, json, decimals);
}

function parseFloat(field: string, text: string): number {
  const value = Number(text);
  if (/\d/.test(text) && !Number.isFinite(value)) refuseRange(field, "within the range of an f64", describe(text));
  return value;
}

function enumFromJson(field: string, shape: EnumShape, json: unknown): unknown {
  if (typeof json === "number" && shape.of === "char" && (json & 0xff) === json) return String.fromCharCode(json);
  if (typeof json !== "string") return json;
  if (Object.hasOwn(shape.enum, json)) return shape.enum[json];
  if (shape.of === "char" && json.length === 1) return json;
  if (shape.of !== "char" && DECIMAL.test(json)) return shape.of === "bigint" ? BigInt(json) : Number(json);
  refuseType(field, `one of ${Object.keys(shape.enum).join(", ")}, or an unlisted value`, json);
}

export function unionToJson(union: UnionShape, value: unknown): JsonObject {
  const record = union.caseOf(value)?.record;
  if (record !== undefined) return recordToJson(record, value, { $type: record.name });
  const { $type, $tag, $bytes } = value as UnknownInput<Tag>;
  return { $type, $tag: tagToJson(union, $tag), $bytes: toJson("$bytes", "bytes", $bytes) };
}

/** The type of a header's tag is not known here, so a small bigint is a number: "7" could be a character. */
function tagToJson({ tagShape }: UnionShape, tag: Tag): Json {
  if (tagShape !== undefined) return toJson("$tag", tagShape, tag);
  if (typeof tag !== "bigint") return tag;
  return Number.isSafeInteger(Number(tag)) ? Number(tag) : String(tag);
}

export function unionFromJson(union: UnionShape, json: unknown): object {
  const record = union.caseOf(json)?.record;
  if (record !== undefined) return { $type: record.name, ...recordFromJson(record, json) };
  const { $type, $tag, $bytes } = json as Record<string, unknown>;
  const shape = union.tagShape ?? (typeof $tag === "string" && $tag.length > 1 ? "bigint" : "plain");
  return {
    $type,
    $tag: fromJson(`${union.name}.$tag`, shape, $tag),
    $bytes: fromJson(`${union.name}.$bytes`, "bytes", $bytes),
  };
}
