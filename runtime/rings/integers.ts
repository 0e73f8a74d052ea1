// Integers of any width and byte order, exactly. These make BigInts, so they are for opening and for rare layouts.
import type { IntegerSpec } from "./layout.js";

export function readInteger(data: DataView, at: number, { size, signed, bigEndian }: IntegerSpec): bigint {
  let value = 0n;
  // One load where there is one, so that a word which is just being stored is never seen in part.
  if (size === 8) value = data.getBigUint64(at, !bigEndian);
  else if (size === 4) value = BigInt(data.getUint32(at, !bigEndian));
  else
    for (let n = 0; n < size; n++) value = (value << 8n) | BigInt(data.getUint8(at + (bigEndian ? n : size - 1 - n)));
  return signed ? BigInt.asIntN(8 * size, value) : value;
}

/** Keeps as many low bits as fit. */
export function writeInteger(data: DataView, at: number, { size, bigEndian }: IntegerSpec, value: bigint): void {
  if (size === 8) return data.setBigUint64(at, value, !bigEndian);
  if (size === 4) return data.setUint32(at, Number(value & 0xffffffffn), !bigEndian);
  for (let n = 0; n < size; n++)
    data.setUint8(at + (bigEndian ? size - 1 - n : n), Number((value >> BigInt(8 * n)) & 0xffn));
}

export function largestValue(bits: number, signed = false): number {
  return Math.min(2 ** (signed ? bits - 1 : bits) - 1, Number.MAX_SAFE_INTEGER);
}

/** The same number, as a small integer if it is one. A field that has once held a float is a float to V8 for good. */
export const small = (value: number): number => ((value | 0) === value ? value | 0 : value);

/** `align` is a power of two. */
export function roundUp(size: number, align: number): number {
  return size + (-size & (align - 1));
}

export const isPowerOfTwo = (size: number): boolean => size === 2 ** Math.round(Math.log2(size));
