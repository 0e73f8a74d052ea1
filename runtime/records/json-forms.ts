// The JSON of enums, decimals, arrays and unions. A generated shape names its form, so a bundle has only those in use.
import { elementsOf } from "./array-view.js";
import type { JsonForm, Shape, UnionShape } from "./codec.js";
import { enumName } from "./enum-name.js";
import { fromFloat, parseDecimal, parseFloatDecimal, spellDecimal } from "./fractions.js";
import { fromJson, type Json, type JsonObject, recordFromJson, recordToJson, toJson } from "./json.js";
import { LayoutError } from "./layout-error.js";
import { describe, refuseRange, refuseType } from "./refusals.js";
import type { Tag, UnknownInput } from "./unknown-case.js";

type EnumShape = Extract<Shape, { enum: unknown }>;
type DecimalShape = Extract<Shape, { decimals: unknown }>;

/** So many digits always come back from a number. */
const SURE_DIGITS = 15;
/** The digits are bounded because parsing a bigint takes more than linear time. */
const DECIMAL = /^-?\d{1,40}$/;

export const enumJson: JsonForm<EnumShape> = {
  to: (_field, shape, value) => enumToJson(shape, value as number | bigint | string),
  from: enumFromJson,
};

export const decimalJson: JsonForm<DecimalShape> = { to: decimalToJson, from: decimalFromJson };

export const arrayJson: JsonForm<{ readonly array: Shape }> = {
  to: (field, { array }, value) =>
    Array.from(elementsOf(field, value as unknown[]), (each) => toJson(field, array, each)),
  from(field, { array }, json) {
    if (!Array.isArray(json)) refuseType(field, "an array", json);
    return json.map((each) => fromJson(field, array, each));
  },
};

export const unionJson: JsonForm<{ readonly union: UnionShape }> = {
  to: (_field, { union }, value) => unionToJson(union, value),
  from: (_field, { union }, json) => unionFromJson(union, json),
};

function enumToJson(shape: EnumShape, value: number | bigint | string): Json {
  const name = enumName(shape.enum, value);
  if (name !== undefined) return name;
  // An unlisted character that spells another value's name would come back as that value.
  if (typeof value === "string") return Object.hasOwn(shape.enum, value) ? value.charCodeAt(0) : value;
  return shape.of === "bigint" ? String(value) : Number(value);
}

function enumFromJson(field: string, shape: EnumShape, json: unknown): unknown {
  if (typeof json === "number" && shape.of === "char" && (json & 0xff) === json) return String.fromCharCode(json);
  if (typeof json !== "string") return json;
  if (Object.hasOwn(shape.enum, json)) return shape.enum[json];
  if (shape.of === "char" && json.length === 1) return json;
  if (shape.of !== "char" && DECIMAL.test(json)) return shape.of === "bigint" ? BigInt(json) : Number(json);
  refuseType(field, `one of ${Object.keys(shape.enum).join(", ")}, or an unlisted value`, json);
}

function decimalToJson(field: string, { decimals, asFloat }: DecimalShape, value: unknown): Json {
  const isFloat = asFloat && typeof value !== "bigint";
  return spellDecimal(field, isFloat ? fromFloat(field, value, decimals) : value, decimals);
}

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
