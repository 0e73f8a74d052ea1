import type { SharedMemory } from "../memory/shared-memory.js";
import type { Arrangement } from "./format.js";
import { SHORT_COPY } from "./record-copy.js";

/** All that a read needs, in one object, where records are short, start 8-byte words and have counters of 32 bits or more. */
export class PlainRecords {
  /** It is 0 if the records are not like that, and once they are closed. */
  count: number;
  readonly onlyIndex: 0 | undefined;
  readonly words: Int32Array;
  readonly wide: BigUint64Array;
  /** In 8-byte words. */
  readonly first: number;
  readonly stride: number;
  /** The counters, in 4-byte words from the start of a record. */
  readonly begin: number;
  readonly end: number;
  readonly oddBit: number;

  constructor({ words, wide, length }: SharedMemory, { count, first, stride, seqlock, atomics }: Arrangement) {
    const isPlain = first % 8 === 0 && stride % 8 === 0 && stride <= SHORT_COPY && seqlock?.begin.isShort === false;
    this.count = isPlain && !atomics && length < 2 ** 31 ? count | 0 : 0;
    this.onlyIndex = count === 1 ? 0 : undefined;
    this.words = words;
    this.wide = wide;
    this.first = first >> 3;
    this.stride = stride >> 3;
    this.begin = (seqlock?.begin.at ?? 0) >> 2;
    this.end = (seqlock?.end.at ?? 0) >> 2;
    this.oddBit = seqlock?.oddBit ?? 0;
  }
}
