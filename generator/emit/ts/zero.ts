import type { Place } from "./place.js";

/** Up to this length, stores are spelled out. */
const UNROLLED = 128;

export function zero(place: Place, length: number): string[] {
  if (length > UNROLLED) return [`$.zero(${place}, ${length});`];
  const stores = [];
  for (let done = 0; done < length;) {
    const size = [8, 4, 2, 1].find((each) => each <= length - done)!;
    const method = size === 8 ? "setFloat64" : `setUint${8 * size}`;
    // Little-endian, which spares the usual machines a byte swap.
    stores.push(`${place.data}.${method}(${place.plus(done).at}, 0${size > 1 ? ", true" : ""});`);
    done += size;
  }
  return stores;
}

export function putBytes(place: Place, bytes: Buffer): string[] {
  const stores = [];
  for (let done = 0; done < bytes.length;) {
    const size = [4, 2, 1].find((each) => each <= bytes.length - done)!;
    const value = `0x${bytes.readUIntLE(done, size).toString(16)}${size > 1 ? ", true" : ""}`;
    stores.push(`${place.data}.setUint${8 * size}(${place.plus(done).at}, ${value});`);
    done += size;
  }
  return stores;
}
