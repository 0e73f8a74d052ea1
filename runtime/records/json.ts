// The JSON of records and of what any record may hold. The other shapes bring theirs from json-forms.ts.
import { BytesView } from "./bytes-view.js";
import type { RecordShape, Shape } from "./codec.js";
import { exactly, parseDecimal } from "./fractions.js";
import { fromHex } from "./hex.js";
import { LayoutError } from "./layout-error.js";
import type { Bytes } from "./locate.js";
import { checkObject, describe, refuseRange } from "./refusals.js";

/** What `toJSON` gives for a field. */
export type Json = boolean | number | string | Json[] | JsonObject;

/** What `toJSON` gives for a record or a union. */
export interface JsonObject {
  [key: string]: Json;
}

/** The JSON of a type that has a `null_value` somewhere in it. */
export type NullableJson = null | boolean | number | string | NullableJson[] | NullableJsonObject;

/** The JSON of a record or a union that has a `null_value` somewhere in it. */
export interface NullableJsonObject {
  [key: string]: NullableJson;
}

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
  return "record" in shape ? recordToJson(shape.record, value) : (shape.json.to(field, shape as never, value) as Json);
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
  if (!("record" in shape)) return shape.json.from(field, shape as never, json);
  checkObject(field, json);
  return recordFromJson(shape.record, json);
}

/** A number as it was written, as `JSON.rawJSON` holds one. */
const isNumeral = (json: unknown): json is { rawJSON: string } =>
  typeof json === "object" && json !== null && Object.getPrototypeOf(json) === null && "rawJSON" in json;

const takesDigits = (shape: Shape): boolean =>
  typeof shape === "string"
    ? shape !== "bytes" && shape !== "plain"
    : "decimals" in shape || ("of" in shape && shape.of === "bigint");

function parseFloat(field: string, text: string): number {
  const value = Number(text);
  if (/\d/.test(text) && !Number.isFinite(value)) refuseRange(field, "within the range of an f64", describe(text));
  return value;
}
