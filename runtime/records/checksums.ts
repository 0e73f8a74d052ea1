// The checksums that a field can hold. Each is of the bytes from `at` to `end`.
import { LayoutError } from "./layout-error.js";

export type Checksum = (data: DataView, at: number, end: number) => number;

/** What each byte does to the remainder, after eight steps of the division. */
const tableOf = (step: (remainder: number) => number, shift = 0): Int32Array =>
  Int32Array.from({ length: 256 }, (_, byte) => [0, 1, 2, 3, 4, 5, 6, 7].reduce(step, byte << shift));

/** Four bytes at a time: each later table is for a byte that has one more after it. */
function reflected(polynomial: number): Checksum {
  let tables: Int32Array | undefined;
  const makeTables = (): Int32Array => {
    const made = new Int32Array(1024);
    made.set(tableOf((remainder) => (remainder >>> 1) ^ (remainder & 1 ? polynomial : 0)));
    for (let index = 256; index < 1024; index++)
      made[index] = (made[index - 256]! >>> 8) ^ made[made[index - 256]! & 0xff]!;
    return made;
  };
  return (data, at, end) => {
    const table = (tables ??= makeTables());
    let crc = -1;
    for (; at + 4 <= end; at += 4) {
      const word = crc ^ data.getInt32(at, true);
      const low = table[768 + (word & 0xff)]! ^ table[512 + ((word >>> 8) & 0xff)]!;
      crc = low ^ table[256 + ((word >>> 16) & 0xff)]! ^ table[word >>> 24]!;
    }
    for (; at < end; at++) crc = (crc >>> 8) ^ table[(crc ^ data.getUint8(at)) & 0xff]!;
    return ~crc >>> 0;
  };
}

export const crc32: Checksum = /* @__PURE__ */ reflected(0xedb88320);
export const crc32c: Checksum = /* @__PURE__ */ reflected(0x82f63b78);

let ccittTable: Int32Array | undefined;

export const crc16Ccitt: Checksum = (data, at, end) => {
  const table = (ccittTable ??= tableOf((remainder) => (remainder << 1) ^ (remainder & 0x8000 ? 0x1021 : 0), 8));
  let crc = 0xffff;
  for (; at < end; at++) crc = ((crc << 8) ^ table[(crc >>> 8) ^ data.getUint8(at)]!) & 0xffff;
  return crc;
};

export function checkChecksum(field: string, stored: number, sum: number): void {
  if (stored === sum) return;
  const message = `${field} is 0x${stored.toString(16)}, but the bytes before it give 0x${sum.toString(16)}`;
  throw new LayoutError("CHECKSUM_MISMATCH", message);
}
