// What generated writers call as they work out counts, lengths, flags and tags from the fields that those describe.
import { LayoutError } from "./layout-error.js";
import { checkAgrees, describe, isSame, refuseRange } from "./refusals.js";

/** An input in which the writer fills in the `Filled` properties, and those that `Within` leaves out of its members. */
export type Omitting<Input, Filled extends string, Within = unknown> = Input extends unknown
  ? Omit<Input, Filled | keyof Within> & Partial<Pick<Input, Filled & keyof Input>> & Within
  : never;

/** The value that a cause gives a field, which must be the given one. Where the cause is absent, the given one stands. */
export function derive<Value>(field: string, given: Value, value: unknown, because: string): Value {
  if (value === undefined) return given;
  checkAgrees(field, given, value, because, "leave it out to have it filled in");
  return value as Value;
}

/** The same for a length that readers are lenient about, so that the given one need not agree. */
export const instead = <Value>(given: Value, value: unknown): Value => (value ?? given) as Value;

/** Malformed text reads as U+FFFD, which has another length, so the length that was read with it is not held against it. */
export const isMended = (text: unknown): boolean => typeof text === "string" && text.includes("\ufffd");

export const capped = <Value>(given: Value, cap: number | bigint): Value =>
  (typeof given === "number" || typeof given === "bigint") && given > cap ? (cap as Value) : given;

/** Refuses a bit range that disagrees with the whole integer, which the input gives too. */
export function checkRange(field: string, given: unknown, held: unknown, whole: string): void {
  if (given === undefined || given === held) return;
  checkAgrees(field, given, held, `as it is in ${whole}`, `leave out ${whole} to have it made from its bit ranges`);
}

/** The `n` for which `scale * n + addend` is `amount`. */
export function solve(what: string, amount: number, scale: number, addend: number): number {
  if ((amount - addend) % scale === 0) return (amount - addend) / scale + 0;
  const offset = addend === 0 ? "" : `${addend} plus `;
  refuseRange(what, `${offset}a multiple of ${Math.abs(scale)}`, String(amount));
}

/** For a count or tag that one bit holds. */
export function toFlag(field: string, value: unknown): boolean | undefined {
  if (value === undefined) return undefined;
  if (value !== 0 && value !== 1) refuseRange(field, "0 or 1", describe(value));
  return value === 1;
}

/** The count of a padded text: the one that the input gives, or else the least that holds it and can be stated. */
export function paddedCount(count: number, given: unknown, scale: number, addend: number): number {
  const stated = typeof given === "bigint" || Number.isInteger(given) ? scale * Number(given) + addend : -1;
  if (stated >= count) return stated;
  const steps = (count - addend) / scale;
  return scale * (scale > 0 ? Math.max(0, Math.ceil(steps)) : Math.floor(steps)) + addend;
}

/** Refuses a size or count that is not the schema's, or with `orLess`, one that is greater. */
export function exactCount(what: string, count: number, wanted: number, orLess = false): number {
  if (orLess ? count > wanted : count !== wanted) refuseRange(what, `${orLess ? "at most " : ""}${wanted}`, `${count}`);
  return wanted;
}

/** A bit range of an input's whole integer, if it has one. */
export function bitsOf(whole: unknown, low: number, width: number, signed = false): bigint | undefined {
  if (typeof whole !== "bigint" && !Number.isInteger(whole)) return undefined;
  return BigInt[signed ? "asIntN" : "asUintN"](width, BigInt(whole as number) >> BigInt(low));
}

/** Whether a condition holds of an input's value. Undefined if the input does not say. */
export function holds(given: unknown, operator: "==" | "!=" | ">=" | "<", value: number | bigint): boolean | undefined {
  const stored = typeof given === "string" ? given.charCodeAt(0) : typeof given === "boolean" ? Number(given) : given;
  if (typeof stored !== "number" && typeof stored !== "bigint") return undefined;
  if (operator === ">=" || operator === "<") return stored >= value === (operator === ">=");
  return (stored >= value && stored <= value) === (operator === "==");
}

/** A field that will not be written may be given only as what it then reads as. */
export function checkAbsent(field: string, given: unknown, condition: string, absent?: unknown): void {
  const isDefault = (value: unknown): boolean => isSame(value, absent);
  if (given === undefined || isDefault(given)) return;
  if (absent !== undefined && Symbol.iterator in Object(given) && [...(given as unknown[])].every(isDefault)) return;
  refusePresence(field, true, condition);
}

export function refusePresence(field: string, given: boolean, condition: string): never {
  const problem = given ? "is given, but is only there" : "is missing, but must be there";
  throw new LayoutError("INVALID_ARGUMENT", `${field} ${problem} if ${condition}`);
}
