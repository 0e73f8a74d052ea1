// Numbers with a fraction that DataView lacks: half-precision floats, and integers that count decimal places.
import { describe, refuseRange, refuseType } from "./refusals.js";

const SMALLEST_NORMAL_HALF = 2 ** -14;
/** The smallest magnitude that rounds to infinity as an f16. */
const HALF_OVERFLOW = 65520;

export function getFloat16(data: DataView, at: number, little: boolean): number {
  const bits = data.getUint16(at, little);
  const exponent = (bits >> 10) & 0x1f;
  const fraction = bits & 0x3ff;
  let magnitude = ((exponent === 0 ? 2 * fraction : 0x400 + fraction) * (1 << exponent)) / 2 ** 25;
  if (exponent === 0x1f) magnitude = fraction === 0 ? Infinity : NaN;
  return bits & 0x8000 ? -magnitude : magnitude;
}

/** Rounds to the nearest, and a tie to the even one. */
export function setFloat16(field: string, data: DataView, at: number, little: boolean, value: unknown): void {
  if (typeof value !== "number") refuseType(field, "a number", value);
  const magnitude = Math.abs(value);
  let bits = Number.isNaN(value) ? 0x7e00 : 0x7c00;
  if (Number.isFinite(value)) {
    if (magnitude >= HALF_OVERFLOW) refuseRange(field, "within the range of an f16", describe(value));
    const doublings = Math.max(0, 31 - Math.clz32(magnitude / SMALLEST_NORMAL_HALF));
    const steps = (magnitude * 2 ** 24) / (1 << doublings);
    bits = 0x400 * doublings + (steps % 2 === 0.5 ? Math.floor(steps) : Math.round(steps));
  }
  data.setUint16(at, value < 0 || Object.is(value, -0) ? bits | 0x8000 : bits, little);
}

/** Those that a number holds exactly. */
const POWERS_OF_TEN = /* @__PURE__ */ Array.from({ length: 23 }, (_, exponent) => Number(`1e${exponent}`));
/** Up to 15 digits survive being a number. */
const EXACT_UNITS = 1e15;
/** No integer field has more digits, and parsing a bigint takes more than linear time. */
const MAX_DIGITS = 40;

let isExact = false;

/** While `read` runs, a field with `as: float` gives its units as a bigint where a number would lose digits. */
export function exactly<Result>(read: () => Result): Result {
  const before = isExact;
  isExact = true;
  try {
    return read();
  } finally {
    isExact = before;
  }
}

/** The nearest number to so many units of 10^-decimals. */
export function toFloat(units: number | bigint, decimals: number): number {
  const rounded = Number(units);
  if (Math.abs(rounded) < EXACT_UNITS && decimals < POWERS_OF_TEN.length) return rounded / POWERS_OF_TEN[decimals]!;
  return isExact ? (BigInt(units) as never) : Number(`${units}e-${decimals}`);
}

/** The value of a field with `as: float`, where a number would lose digits of it. */
class Units {
  readonly count: number | bigint;

  constructor(count: number | bigint) {
    this.count = count;
  }
}

const unitsIn = (field: string, value: unknown): number | bigint =>
  value instanceof Units ? value.count : refuseType(field, "a number", value);

/** What a setter takes for a decimal text, if the field has `as: float`. Outside `exactly`, that must be a number. */
export function parseFloatDecimal(field: string, text: string, decimals: number): unknown {
  const units = parseDecimal(field, text, decimals, true);
  const value = Number(`${units}e-${decimals}`);
  if (BigInt(fromFloat(field, value, decimals)) === BigInt(units)) return value;
  return isExact ? new Units(units) : refuseRange(field, "a decimal that a number holds, as it has as: float", text);
}

/** The nearest whole number of units. A tie goes away from zero. */
export function fromFloat(field: string, value: unknown, decimals: number): number | bigint {
  if (typeof value !== "number") return unitsIn(field, value);
  if (!Number.isFinite(value)) refuseRange(field, "a finite number", describe(value));
  const scaled = value * (POWERS_OF_TEN[decimals] ?? NaN);
  const units = Math.round(scaled);
  // The product is rounded too, so near a tie only the digits can tell.
  if (Math.abs(scaled) < EXACT_UNITS && Math.abs(scaled - units) < 0.25) return units + 0;
  return parseDecimal(field, value, decimals, true);
}

/** So many units of 10^-decimals, as a number if that is exact. Unless it `rounds`, it refuses what lies between. */
export function parseDecimal(field: string, given: string | number, decimals: number, rounds = false): number | bigint {
  const parts = /^(-?)(\d+)(?:\.(\d+))?(?:[eE]([+-]?\d+))?$/.exec(String(given));
  const expected = decimals === 0 ? "an integer" : `a number with at most ${decimals} decimals`;
  if (parts === null) refuseType(field, expected, given);
  const [, sign, whole = "", fraction = "", exponent = "0"] = parts;
  const digits = (whole + fraction).replace(/^0+/, "");
  if (digits === "") return 0;
  const kept = digits.length - fraction.length + Number(exponent) + decimals;
  if (kept > MAX_DIGITS) refuseRange(field, "within its range", describe(given));
  const dropped = digits.slice(Math.max(kept, 0));
  if (!rounds && /[1-9]/.test(dropped)) refuseRange(field, expected, describe(given));
  const magnitude = BigInt(digits.slice(0, Math.max(kept, 0)).padEnd(kept, "0")) + BigInt(kept >= 0 && dropped >= "5");
  const units = sign ? -magnitude : magnitude;
  return Number.isSafeInteger(Number(units)) ? Number(units) : units;
}

/** Exact, and without trailing zeros. */
export function spellDecimal(field: string, units: unknown, decimals: number): string {
  if (typeof units !== "bigint" && !Number.isSafeInteger(units)) refuseType(field, "an integer", units);
  const text = String(units);
  const digits = text.replace("-", "").padStart(decimals + 1, "0");
  const fraction = digits.slice(-decimals).replace(/0+$/, "");
  return `${text.startsWith("-") ? "-" : ""}${digits.slice(0, -decimals)}${fraction && "."}${fraction}`;
}
