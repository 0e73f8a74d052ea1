// The errors of accessors, kept out of line so that the accessors stay small enough to inline.
import { LayoutError } from "./layout-error.js";

const LONGEST_QUOTE = 40;

/** A value as an error message shows it: short, and with nothing that a terminal would act on. */
export function describe(value: unknown): string {
  if (typeof value === "string") {
    const quoted = JSON.stringify(value.slice(0, LONGEST_QUOTE)).replace(
      /[\p{Cc}\p{Cf}\p{Zl}\p{Zp}]/gu,
      (character) => {
        return `\\u{${character.codePointAt(0)!.toString(16)}}`;
      },
    );
    return value.length > LONGEST_QUOTE ? `${quoted}…` : quoted;
  }
  if (typeof value === "bigint") return `${value}n`;
  if (typeof value === "function" || typeof value === "symbol") return `a ${typeof value}`;
  if (typeof value === "object" && value !== null) return Array.isArray(value) ? "an array" : "an object";
  return String(value);
}

/** For a value that is missing or of the wrong type. */
export function refuseType(field: string, expected: string, value: unknown): never {
  const problem =
    value === undefined ? `is missing: expected ${expected}` : `must be ${expected}, found ${describe(value)}`;
  throw new LayoutError("INVALID_ARGUMENT", `${field} ${problem}`);
}

export function refuseRange(field: string, expected: string, found: string): never {
  throw new LayoutError("OUT_OF_RANGE", `${field} must be ${expected}, found ${found}`);
}

export function refuseInteger(field: string, value: unknown, min: number | bigint, max: number | bigint): never {
  const expected = `an integer from ${min} to ${max}`;
  if (typeof value !== "number" && typeof value !== typeof min) refuseType(field, expected, value);
  refuseRange(field, expected, describe(value));
}

export function refuseBounds(what: string, needed: number, available: number): never {
  throw new LayoutError("OUT_OF_BOUNDS", `${what} needs ${needed} bytes, found ${Math.max(available, 0)}`);
}

/** The bytes end too soon. A stream tells from this whether more input would help, and how much. */
export class Shortage extends LayoutError {
  readonly #end: number;
  readonly #neededEnd: number;

  constructor(what: string, needed: number, at: number, end: number) {
    super("OUT_OF_BOUNDS", `${what} needs ${needed} bytes, found ${Math.max(end - at, 0)}`);
    this.#end = end;
    this.#neededEnd = at + needed;
  }

  /** How far the bytes must go, if it was those up to `end` that ran out, and not a stated length within them. */
  static neededEnd(error: unknown, end: number): number | undefined {
    return error instanceof Shortage && error.#end === end ? error.#neededEnd : undefined;
  }
}

export function refuseShort(what: string, needed: number, at: number, end: number): never {
  throw new Shortage(what, needed, at, end);
}

export function refuseIndex(field: string, index: unknown, length: number): never {
  throw new LayoutError("OUT_OF_BOUNDS", `${field} has ${length} elements, so there is none at ${describe(index)}`);
}

/** For bytes that do not hold a field's `expect`. */
export function refuseConstant(field: string, expected: unknown, found: unknown): never {
  const show = (value: unknown): string =>
    (typeof value === "number" || typeof value === "bigint") && value > 9 ? `0x${value.toString(16)}` : describe(value);
  throw new LayoutError("LAYOUT_MISMATCH", `${field}: expected ${show(expected)}, found ${show(found)}`);
}

const isExactInteger = (value: unknown): value is bigint | number =>
  typeof value === "bigint" || Number.isSafeInteger(value);

export const isSame = (one: unknown, other: unknown): boolean =>
  Object.is(one, other) || (isExactInteger(one) && isExactInteger(other) && BigInt(one) === BigInt(other));

/** Refuses a given value that differs from what the writer fills in, for the reason that `because` gives. */
export function checkAgrees(field: string, given: unknown, filled: unknown, because: string, advice?: string): void {
  if (given !== undefined && given !== filled) checkSame(field, given, filled, because, advice);
}

function checkSame(field: string, given: unknown, filled: unknown, because: string, advice?: string): void {
  if (isSame(given, filled)) return;
  const message = `${field} must be ${describe(filled)} ${because}, found ${describe(given)}`;
  throw new LayoutError("INVALID_ARGUMENT", advice === undefined ? message : `${message}; ${advice}`);
}

/** A value is measured and then written. A getter, or a view of memory that is being changed, may differ by then. */
export function checkSameSize(record: string, measured: number, size: number): void {
  if (size === measured) return;
  throw new LayoutError("INVALID_ARGUMENT", `${record} changed from ${measured} to ${size} bytes while it was written`);
}

export function checkObject(field: string, value: unknown): void {
  if (typeof value !== "object" || value === null) refuseNonObject(field, value);
}

/** For a key of an input that is no field's. Those with a `$` are layoutgen's own. */
export function checkOtherKey(record: string, input: object, key: string): void {
  const value: unknown = Reflect.get(input, key);
  if (key.startsWith("$") || value === undefined || typeof value === "function") return;
  const cause = "which is refused where a field is left out, in case it is that field misspelt";
  throw new LayoutError("INVALID_ARGUMENT", `${record} has no field ${describe(key)}, ${cause}`);
}

function refuseNonObject(field: string, value: unknown): never {
  refuseType(field, "an object", value);
}

/** The smallest magnitude that rounds to infinity as an f32. */
export const FLOAT32_OVERFLOW = 2 ** 128 - 2 ** 103;

export function checkFloat32(field: string, value: unknown): void {
  if (typeof value !== "number") refuseType(field, "a number", value);
  if (Math.abs(value) >= FLOAT32_OVERFLOW && Number.isFinite(value)) {
    refuseRange(field, "within the range of an f32", describe(value));
  }
}

/** Refuses a count of bytes that is no integer from `min` to `max`. */
export function checkLength(what: string, length: unknown, min: number, max = Number.MAX_SAFE_INTEGER): void {
  if (!Number.isInteger(length) || (length as number) < min || (length as number) > max) {
    refuseInteger(what, length, min, max);
  }
}
