import { elementsOf } from "./array-view.js";
import { BytesView } from "./bytes-view.js";
import type { RecordShape, Shape } from "./codec.js";
import { enumName } from "./enum-name.js";
import { fromHex } from "./hex.js";
import { LayoutError } from "./layout-error.js";
import type { Bytes } from "./locate.js";
import { checkObject, describe, refuseType } from "./refusals.js";

export type Json = boolean | number | string | Json[] | JsonObject;

export interface JsonObject {
  [key: string]: Json;
}

type EnumShape = Extract<Shape, { enum: unknown }>;

/** The digits are bounded because parsing a bigint takes more than linear time. */
const DECIMAL = /^-?\d{1,40}$/;
const NOT_FINITE = new Set<unknown>(["NaN", "Infinity", "-Infinity"]);

/** The properties that a value gives for a record's fields, leaving out methods that it merely inherits. */
export function givenFields(record: RecordShape, value: object): [name: string, shape: Shape, value: unknown][] {
  const given: [string, Shape, unknown][] = [];
  for (const name in record.fields) {
    const field: unknown = Reflect.get(value, name);
    if (field !== undefined && typeof field !== "function") given.push([name, record.fields[name]!, field]);
  }
  return given;
}

export function recordToJson(record: RecordShape, value: unknown, json: JsonObject = {}): JsonObject {
  checkObject(record.name, value);
  for (const [name, shape, field] of givenFields(record, value as object)) {
    json[name] = toJson(`${record.name}.${name}`, shape, field);
  }
  return json;
}

export function toJson(field: string, shape: Shape, value: unknown): Json {
  if (shape === "plain") return typeof value === "bigint" ? Number(value) : (value as Json);
  if (shape === "bigint") return String(value);
  if (shape === "float") return Number.isFinite(value) ? (value as number) : String(value);
  if (shape === "bytes") return new BytesView(value as Bytes).toString("hex");
  if ("enum" in shape) return enumToJson(shape, value as number | bigint | string);
  if ("record" in shape) return recordToJson(shape.record, value);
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
  if (shape === "plain") return json;
  if (shape === "bigint") return typeof json === "string" && DECIMAL.test(json) ? BigInt(json) : json;
  if (shape === "float") return NOT_FINITE.has(json) ? Number(json) : json;
  if (shape === "bytes") return fromHex(field, json);
  if ("enum" in shape) return enumFromJson(field, shape, json);
  if ("record" in shape) {
    checkObject(field, json);
    return recordFromJson(shape.record, json);
  }
  if (!Array.isArray(json)) refuseType(field, "an array", json);
  return json.map((element) => fromJson(field, shape.array, element));
}

function enumFromJson(field: string, shape: EnumShape, json: unknown): unknown {
  if (typeof json === "number" && shape.of === "char" && (json & 0x7f) === json) return String.fromCharCode(json);
  if (typeof json !== "string") return json;
  if (Object.hasOwn(shape.enum, json)) return shape.enum[json];
  if (shape.of === "char" && json.length === 1) return json;
  if (shape.of === "bigint" && DECIMAL.test(json)) return BigInt(json);
  refuseType(field, `one of ${Object.keys(shape.enum).join(", ")}, or an unlisted value`, json);
}
