// Integers of the widths that DataView lacks.
import { describe, refuseInteger, refuseRange } from "./refusals.js";

const WORD = 2 ** 32;
const MAX_SAFE = Number.MAX_SAFE_INTEGER;

function integerRange(size: number, signed: boolean): [min: bigint, max: bigint] {
  const span = 1n << BigInt(8 * size);
  return signed ? [-span / 2n, span / 2n - 1n] : [0n, span - 1n];
}

/** Reads an integer of any size as a number, which is rounded past 2^53. */
export function getInteger(data: DataView, at: number, size: number, signed: boolean, little: boolean): number {
  const step = little ? -1 : 1;
  let index = little ? at + size - 1 : at;
  let value = signed ? data.getInt8(index) : data.getUint8(index);
  for (let left = size - 1; left > 0; left--) value = value * 256 + data.getUint8((index += step));
  return value;
}

/** Writes a safe integer that is known to fit. */
export function setInteger(data: DataView, at: number, size: number, little: boolean, value: number): void {
  for (let byte = 0; byte < size; byte++) {
    const byteAt = little ? at + byte : at + size - 1 - byte;
    data.setUint8(byteAt, value);
    value = Math.floor(value / 256);
  }
}

export function getBigInteger(data: DataView, at: number, size: number, signed: boolean, little: boolean): bigint {
  const lowSize = size > 8 ? 8 : 4;
  const lowAt = little ? at : at + size - lowSize;
  const highAt = little ? at + lowSize : at;
  if (size <= 8) {
    const high = getInteger(data, highAt, size - lowSize, signed, little);
    return (BigInt(high) << 32n) + BigInt(data.getUint32(lowAt, little));
  }
  const high = signed ? data.getBigInt64(highAt, little) : data.getBigUint64(highAt, little);
  return (high << 64n) + data.getBigUint64(lowAt, little);
}

/** Reads a field with `as: number`. */
export function getSafeInteger(
  field: string,
  data: DataView,
  at: number,
  size: number,
  signed: boolean,
  little: boolean,
): number {
  const value = getInteger(data, at, size, signed, little);
  return Math.abs(value) > MAX_SAFE ? refuseUnsafe(field, getBigInteger(data, at, size, signed, little)) : value;
}

// The 64-bit functions are kept small, so that V8 inlines them. Here as on every hot path, no argument of a DataView
// method holds a branch: V8 then forgets that the receiver is a DataView, and makes a call that takes 8 ns.

export function getSafeUint64(field: string, data: DataView, at: number, little: boolean): number {
  const toHigh = little ? 4 : 0;
  const low = data.getUint32(at + 4 - toHigh, little);
  const high = data.getUint32(at + toHigh, little);
  return high === 0 ? low : high < 0x200000 ? high * WORD + low : refuseUnsafe(field, data.getBigUint64(at, little));
}

export function getSafeInt64(field: string, data: DataView, at: number, little: boolean): number {
  const toHigh = little ? 4 : 0;
  const value = data.getInt32(at + toHigh, little) * WORD + data.getUint32(at + 4 - toHigh, little);
  return Math.abs(value) > MAX_SAFE ? refuseUnsafe(field, data.getBigInt64(at, little)) : value;
}

export function setSafeUint64(
  field: string,
  data: DataView,
  at: number,
  little: boolean,
  value: bigint | number,
): void {
  if (!Number.isSafeInteger(value) || value < 0) return setBigInteger(field, data, at, 8, false, little, value);
  const toHigh = little ? 4 : 0;
  data.setUint32(at + 4 - toHigh, value as number, little);
  data.setUint32(at + toHigh, (value as number) / WORD, little);
}

export function setSafeInt64(field: string, data: DataView, at: number, little: boolean, value: bigint | number): void {
  if (Number.isSafeInteger(value)) setHalves(data, at, little, value as number);
  else setBigInteger(field, data, at, 8, true, little, value);
}

/** Writes a safe integer as 64 bits. */
export function setHalves(data: DataView, at: number, little: boolean, value: number): void {
  const toHigh = little ? 4 : 0;
  const high = (value - (value >>> 0)) / WORD;
  data.setInt32(at + 4 - toHigh, value, little);
  data.setInt32(at + toHigh, high, little);
}

const staged = /* @__PURE__ */ new BigUint64Array(1);
const stagedHalves = /* @__PURE__ */ (() => new Int32Array(staged.buffer))();

/** Writes a bigint's low 64 bits. Before Node 24, DataView's own method takes three times as long. */
export function setWide(data: DataView, at: number, little: boolean, value: bigint): void {
  staged[0] = value;
  data.setInt32(at, stagedHalves[little ? 0 : 1]!, little);
  data.setInt32(at + 4, stagedHalves[little ? 1 : 0]!, little);
}

function refuseUnsafe(field: string, found: bigint): never {
  refuseRange(field, "within ±(2^53 − 1) to be read as a number", String(found));
}

/** Takes a bigint or a safe number from `min` to `max`. */
export function toBigInteger(field: string, value: unknown, min: bigint, max: bigint): bigint {
  if (Number.isInteger(value) && !Number.isSafeInteger(value)) {
    refuseRange(field, "a bigint, or a number within ±(2^53 − 1)", describe(value));
  }
  const wide = Number.isInteger(value) ? BigInt(value as number) : value;
  if (typeof wide !== "bigint" || wide < min || wide > max) refuseInteger(field, value, min, max);
  return wide;
}

/** Checks and writes an integer of 7, 8 or 16 bytes. A number is written without making a bigint of it. */
export function setBigInteger(
  field: string,
  data: DataView,
  at: number,
  size: number,
  signed: boolean,
  little: boolean,
  value: bigint | number,
): void {
  if (Number.isSafeInteger(value) && (signed || value >= 0)) return setInteger(data, at, size, little, value as number);
  let rest = toBigInteger(field, value, ...integerRange(size, signed));
  for (let done = 0; done < size; done += 4, rest >>= 32n) {
    const part = Math.min(4, size - done);
    setInteger(data, little ? at + done : at + size - done - part, part, little, Number(BigInt.asUintN(32, rest)));
  }
}
