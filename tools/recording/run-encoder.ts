// Writes the message encoding `layoutgen.run.v1`: a count, a size, and that many records.
import * as format from "../../runtime/journal/format.js";
import { type Stride, strideOf } from "../../runtime/journal/positions.js";
import { LayoutError } from "../../runtime/records/index.js";
import { copy, type RawRun, Scratch } from "../internals.js";

const { LENGTH, LONGEST_MESSAGE, PREAMBLE, VARYING } = format;

/** A run is cut into messages of about this size. */
const MESSAGE_BYTES = 256 * 1024;
/** Up to this length, a loop moves a record sooner than a call does. */
const LONGEST_BY_WORDS = 128;
const STEP_BYTES = 32;

export interface EncodedRun {
  /** It is valid until the next call. */
  readonly message: Uint8Array;
  readonly count: number;
  /** How far its records move the position. */
  readonly span: number;
}

/** Copies the records of a reader's runs into messages. */
export class RunEncoder {
  private readonly headerSize: number;
  private readonly stride: Stride;
  private readonly scratch = new Scratch();

  constructor(headerSize: number, stride: Stride) {
    this.headerSize = headerSize;
    this.stride = stride;
  }

  /** Takes records from `first` on, up to `stop` at most. */
  encode(run: RawRun, first: number, stop: number): EncodedRun {
    const { bounds } = run;
    const size = bounds[2 * first + 1]! - bounds[2 * first]!;
    const last = Math.min(stop, first + Math.ceil(MESSAGE_BYTES / (this.headerSize + size))) - 1;
    const pitch = last > first ? bounds[2 * first + 2]! - bounds[2 * first]! : 0;
    for (let record = first + 1, start = bounds[2 * first]!; record <= last; record++) {
      start += pitch;
      if (bounds[2 * record] !== start || bounds[2 * record + 1] !== start + size)
        return this.encodeAny(run, first, stop);
    }
    const length = this.headerSize + size;
    const isByWords = pitch > length && pitch <= LONGEST_BY_WORDS && (length | pitch) % 4 === 0;
    if (last > first && pitch !== length && !isByWords) return this.encodeAny(run, first, stop);
    return this.encodeEven(run, first, last + 1 - first, size, pitch);
  }

  /** For records of one size that are equally far apart. One copy takes them all, and any gaps are then closed. */
  private encodeEven(run: RawRun, first: number, count: number, size: number, pitch: number): EncodedRun {
    const length = this.headerSize + size;
    const stretch = (count - 1) * pitch + length;
    const lead = pitch > length ? STEP_BYTES : 0;
    const data = this.scratch.reserve(PREAMBLE + stretch + 2 * lead);
    copy(run.data, run.origin + run.bounds[2 * first]! - this.headerSize, data, PREAMBLE + lead, stretch);
    if (lead > 0)
      closeGaps(new Int32Array(data.buffer, PREAMBLE, (stretch + 2 * lead) >> 2), count, length >> 2, pitch >> 2);
    return { message: this.start(count, size, count * length), count, span: count * strideOf(this.stride, size) };
  }

  private encodeAny({ data: source, origin, bounds }: RawRun, first: number, stop: number): EncodedRun {
    const { headerSize, stride } = this;
    const size = bounds[2 * first + 1]! - bounds[2 * first]!;
    let varies = false;
    let total = 0;
    let span = 0;
    let end = first;
    for (; end < stop && total < MESSAGE_BYTES; end++) {
      const length = bounds[2 * end + 1]! - bounds[2 * end]!;
      if (length !== size) varies = true;
      total += headerSize + length;
      span += strideOf(stride, length);
    }
    const count = end - first;
    const message = this.start(count, varies ? VARYING : size, total + (varies ? LENGTH * count : 0));
    const { data } = this.scratch;
    for (let record = first, to = PREAMBLE; record < end; record++) {
      const start = bounds[2 * record]!;
      const length = bounds[2 * record + 1]! - start;
      if (varies) {
        data.setUint32(to, length, true);
        to += LENGTH;
      }
      copy(source, origin + start - headerSize, data, to, headerSize + length);
      to += headerSize + length;
    }
    return { message, count, span };
  }

  private start(count: number, size: number, length: number): Uint8Array {
    if (PREAMBLE + length > LONGEST_MESSAGE) {
      throw new LayoutError("OUT_OF_RANGE", `a record is longer than the limit of ${LONGEST_MESSAGE >> 20} MiB`);
    }
    const data = this.scratch.reserve(PREAMBLE + length);
    data.setUint32(0, count, true);
    data.setUint32(4, size, true);
    return new Uint8Array(data.buffer, 0, PREAMBLE + length);
  }
}

/** The records start one step in. Each step moves eight words, and what it moves too many, the next record overwrites. */
function closeGaps(words: Int32Array, count: number, length: number, pitch: number): void {
  for (let record = 0; record < count; record++) {
    for (let word = 0; word < length; word += 8) {
      const from = (8 + Math.imul(record, pitch) + word) | 0;
      const to = (Math.imul(record, length) + word) | 0;
      words[to] = words[from]!;
      words[to + 1] = words[from + 1]!;
      words[to + 2] = words[from + 2]!;
      words[to + 3] = words[from + 3]!;
      words[to + 4] = words[from + 4]!;
      words[to + 5] = words[from + 5]!;
      words[to + 6] = words[from + 6]!;
      words[to + 7] = words[from + 7]!;
    }
  }
}
