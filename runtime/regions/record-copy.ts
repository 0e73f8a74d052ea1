// Private copies of shared records.
import type { SharedMemory } from "../memory/shared-memory.js";
import { small } from "../rings/integers.js";

/** One stretch of memory at every width. */
export type Words = Pick<SharedMemory, "data" | "bytes" | "halves" | "words" | "wide">;

/** Up to so many bytes, copying words beats the call that copies longer stretches. */
export const SHORT_COPY = 512;

/** Words in a row take a third of the time of a loop, in which V8 looks both arrays up again at each turn. */
export function copyWide(from: BigUint64Array, first: number, to: BigUint64Array, target: number, count: number): void {
  if (count < 8) return copyFew(from, first, to, target, count);
  to[target] = from[first]!;
  to[target + 1] = from[first + 1]!;
  to[target + 2] = from[first + 2]!;
  to[target + 3] = from[first + 3]!;
  to[target + 4] = from[first + 4]!;
  to[target + 5] = from[first + 5]!;
  to[target + 6] = from[first + 6]!;
  to[target + 7] = from[first + 7]!;
  if (count > 8) copyMore(from, first, to, target, count);
}

function copyMore(from: BigUint64Array, first: number, to: BigUint64Array, target: number, count: number): void {
  for (let n = 8; n < count; n += 8) copyWide(from, first + n, to, target + n, Math.min(count - n, 8));
}

function copyFew(from: BigUint64Array, first: number, to: BigUint64Array, target: number, count: number): void {
  let n = 0;
  if (count & 4) {
    to[target + n] = from[first + n++]!;
    to[target + n] = from[first + n++]!;
    to[target + n] = from[first + n++]!;
    to[target + n] = from[first + n++]!;
  }
  if (count & 2) {
    to[target + n] = from[first + n++]!;
    to[target + n] = from[first + n++]!;
  }
  if (count & 1) to[target + n] = from[first + n]!;
}

/** The two offsets differ by a multiple of 4. */
export function isSame(a: Words, aAt: number, b: Words, bAt: number, length: number): boolean {
  for (let done = 0; done < length;) {
    if ((aAt + done) % 4 === 0 && done + 4 <= length) {
      if (a.words[(aAt + done) / 4] !== b.words[(bAt + done) / 4]) return false;
      done += 4;
    } else if (a.bytes[aAt + done] !== b.bytes[bAt + done++]) return false;
  }
  return true;
}

/**
 * Room for one record. The record lies as far into an 8-byte word as it does in shared memory, so that each aligned
 * number goes either way in one access.
 */
export class RecordCopy implements Words {
  readonly data: DataView<ArrayBuffer>;
  readonly bytes: Uint8Array;
  readonly halves: Uint16Array;
  readonly words: Int32Array;
  readonly wide: BigUint64Array;
  readonly size: number;
  /** How many 8-byte words the record takes if it starts one, and how many at most. */
  readonly wideCount: number;
  readonly wideRoom: number;
  /** Where the record starts here, since the last load. */
  at = 0;

  /** With `rooms`, more stretches of `wideRoom` words follow the record's. */
  constructor(size: number, rooms = 1) {
    this.wideCount = small(Math.ceil(size / 8));
    this.wideRoom = this.wideCount + 1;
    const buffer = new ArrayBuffer(8 * this.wideRoom * rooms);
    this.data = new DataView(buffer);
    this.bytes = new Uint8Array(buffer);
    this.halves = new Uint16Array(buffer);
    this.words = new Int32Array(buffer);
    this.wide = new BigUint64Array(buffer);
    this.size = size;
  }

  load(from: Words, record: number): void {
    const at = (this.at = record & 7);
    const first = (record - at) / 8;
    const count = (at + this.size + 7) >>> 3;
    if (first + count <= from.wide.length) copyWide(from.wide, first, this.wide, 0, count);
    else this.loadLast(from, first, count - 1);
  }

  /** Faster for a long record, but it may tear any word, so it needs a lock. */
  loadAnyhow(from: SharedMemory, record: number): void {
    if (this.size <= SHORT_COPY) this.load(from, record);
    else from.copyOut(record, this.size, this.data, (this.at = record & 7));
  }

  /** For memory that ends inside an 8-byte word. */
  private loadLast(from: Words, first: number, whole: number): void {
    copyWide(from.wide, first, this.wide, 0, whole);
    const start = 8 * first;
    for (let at = 8 * whole; start + at < from.bytes.length;) {
      const left = from.bytes.length - start - at;
      if (left >= 4) this.words[at / 4] = from.words[(start + at) / 4]!;
      else if (left >= 2) this.halves[at / 2] = from.halves[(start + at) / 2]!;
      else this.bytes[at] = from.bytes[start + at]!;
      at += left >= 4 ? 4 : 2;
    }
  }
}
