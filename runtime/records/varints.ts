// LEB128 integers of 32 or 64 bits. Readers take a longer form than the shortest too, as linkers write one.
import { toBigInteger } from "./integers.js";
import { LayoutError } from "./layout-error.js";
import { describe, refuseRange, refuseShort } from "./refusals.js";

/** A number holds so many groups of seven bits exactly. */
const SAFE_BYTES = 7;

/** Checks the varint at `at`, and gives its end. */
export function varintEnd(
  field: string,
  data: DataView,
  at: number,
  end: number,
  bits: number,
  signed: boolean,
): number {
  for (let next = at, left = bits; ; left -= 7) {
    if (next >= end) refuseShort(field, next + 1 - at, at, end);
    const byte = data.getUint8(next++);
    // The bits of the last possible byte that the integer lacks must be zeros, or copies of its sign.
    if (
      left < 7 &&
      byte >> (signed ? left - 1 : left) !== 0 &&
      !(signed && byte >> (left - 1) === 0x7f >> (left - 1))
    ) {
      throw new LayoutError("LAYOUT_MISMATCH", `${field} is a varint of more than ${bits} bits`);
    }
    if (byte < 0x80) return next;
  }
}

/** Of a varint that has been checked. It is rounded past 2^53. */
export function getVarint(data: DataView, at: number, signed: boolean): number {
  let value = 0;
  for (let index = 0, weight = 1; index < SAFE_BYTES; index++) {
    const byte = data.getUint8(at + index);
    value += (byte & 0x7f) * weight;
    weight *= 0x80;
    if (byte < 0x80) return signed && byte >= 0x40 ? value - weight : value;
  }
  return Number(getBigVarint(data, at, signed));
}

export function getBigVarint(data: DataView, at: number, signed: boolean): bigint {
  let value = 0n;
  for (let shift = 0; ; shift += 7) {
    const byte = data.getUint8(at++);
    value |= BigInt(byte & 0x7f) << BigInt(shift);
    if (byte < 0x80 || shift === 63) return signed ? BigInt.asIntN(shift + 7, value) : value;
  }
}

export function readVarint(
  field: string,
  data: DataView,
  at: number,
  end: number,
  bits: number,
  signed: boolean,
): number {
  varintEnd(field, data, at, end, bits, signed);
  const value = getVarint(data, at, signed);
  if (Number.isSafeInteger(value)) return value;
  refuseRange(field, "within ±(2^53 − 1) to be read as a number", String(getBigVarint(data, at, signed)));
}

export function readBigVarint(field: string, data: DataView, at: number, end: number, signed: boolean): bigint {
  varintEnd(field, data, at, end, 64, signed);
  return getBigVarint(data, at, signed);
}

/** Checks a value, and gives the size of its shortest form. */
export function varintSize(field: string, value: unknown, bits: number, signed: boolean): number {
  if (typeof value === "number" && (value | 0) === value && value >= 0) {
    return Math.ceil((32 - Math.clz32(value) + Number(signed)) / 7) || 1;
  }
  const span = 1n << BigInt(signed ? bits - 1 : bits);
  const wide = toBigInteger(field, value, signed ? -span : 0n, span - 1n);
  return Math.ceil(((wide < 0n ? ~wide : wide).toString(2).length + Number(signed)) / 7);
}

/** Writes a value that fits in exactly `size` bytes. */
export function setVarint(data: DataView, at: number, size: number, value: number | bigint): void {
  for (let left = size; left > 0; left--) {
    const low = typeof value === "number" ? value & 0x7f : Number(value & 0x7fn);
    data.setUint8(at++, left > 1 ? low | 0x80 : low);
    value = typeof value === "number" ? Math.floor(value / 0x80) : value >> 7n;
  }
}

/** Writes over a varint, in the bytes that it has. */
export function putVarint(field: string, data: DataView, at: number, value: bigint, signed: boolean): void {
  const size = varintEnd(field, data, at, data.byteLength, 64, signed) - at;
  if (varintSize(field, value, 64, signed) > size) refuseRange(field, `of at most ${size} bytes`, describe(value));
  setVarint(data, at, size, value);
}

export function varintBytes(field: string, value: unknown, bits: number, signed: boolean): Uint8Array {
  const bytes = new Uint8Array(varintSize(field, value, bits, signed));
  setVarint(new DataView(bytes.buffer), 0, bytes.length, value as number | bigint);
  return bytes;
}
