// SBE's primitive types, and the values that the XML gives for them.
import { quote } from "../../source/wording.js";
import type { Keys, Value } from "../draft.js";
import type { Element } from "./xml.js";

export interface Primitive {
  readonly repr: string;
  readonly size: number;
  readonly nullValue: Value;
}

export const PRIMITIVES = new Map<string, Primitive>([
  ["char", { repr: "char", size: 1, nullValue: 0 }],
  ["float", { repr: "f32", size: 4, nullValue: "nan" }],
  ["double", { repr: "f64", size: 8, nullValue: "nan" }],
  ...[1, 2, 4, 8].flatMap((size): [string, Primitive][] => [
    [`int${size * 8}`, { repr: `i${size * 8}`, size, nullValue: "min" }],
    [`uint${size * 8}`, { repr: `u${size * 8}`, size, nullValue: "max" }],
  ]),
]);

function rangeOf({ repr, size }: Primitive): [bigint, bigint] {
  const span = 1n << BigInt(size * 8);
  return repr.startsWith("i") ? [-span / 2n, span / 2n - 1n] : [0n, span - 1n];
}

/** A value that the XML gives for a primitive type. */
export function literal(
  text: string,
  primitive: Primitive,
  element: Element,
  attribute?: string,
): string | number | bigint {
  const { repr } = primitive;
  const refuse = (): never => element.refuse(`${quote(text)} is not a value of ${repr}`, attribute);
  if (repr === "char") return /^[\x20-\x7e]$/.test(text) ? text : refuse();
  if (repr.startsWith("f"))
    return /^nan$/i.test(text) ? "nan" : text && Number.isFinite(Number(text)) ? Number(text) : refuse();
  const [least, most] = rangeOf(primitive);
  const value = /^([-+]?\d{1,20}|0x[\da-f]{1,16})$/i.test(text) ? BigInt(text) : refuse();
  return value >= least && value <= most ? value : refuse();
}

/** The keys for the stored values that are null. */
export interface Nulls extends Keys {
  readonly null_value: Value;
  readonly also_null?: number | undefined;
}

const DIGIT_ZERO = 0x30;

export function nullsOf(element: Element, primitive: Primitive): Nulls | undefined {
  const text = element.get("nullValue");
  if (text === undefined) return undefined;
  if (primitive.repr === "char") {
    // The reference tool takes "0" for the digit, others take it for NUL, and CME sends both.
    if (text === "0") return { null_value: 0, also_null: DIGIT_ZERO };
    return { null_value: /^\d\d+$/.test(text) ? Number(text) : (text.codePointAt(0) ?? 0x20) };
  }
  const value = literal(text, primitive, element, "nullValue");
  const [least, most] = rangeOf(primitive);
  return { null_value: value === most ? "max" : value === least && least < 0n ? "min" : value };
}
