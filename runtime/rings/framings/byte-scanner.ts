import type { SharedMemory } from "../../memory/shared-memory.js";
import { roundUp } from "../integers.js";
import type { ByteFraming } from "../layout.js";
import type { Ring } from "../ring.js";
import type { Run } from "../../transport/run.js";
import { Scratch } from "../../transport/scratch.js";
import { BusyFrames } from "./busy-frames.js";
import { ByteFrames } from "./byte-frames.js";
import { type FrameMarker, hasAnyOf, markersOf } from "./frame-marker.js";
import { DAMAGED, joinAcrossEnd, PADDING, RUN_BYTES, type Scanner, UNFINISHED } from "./framing.js";

/** Fewer frames of one length than this are scanned like any others, so that mixed records still come in long runs. */
const FEWEST_ALIKE = 16;

export class ByteScanner implements Scanner {
  skip = 0;
  damage = "";
  readonly partial: BusyFrames | undefined;
  private readonly run: Run;
  private readonly region: SharedMemory;
  private readonly frames: ByteFrames;
  private readonly copies: boolean;
  private readonly copy = new Scratch();
  private readonly header = new DataView(new ArrayBuffer(8));
  private readonly skipped: readonly FrameMarker[];
  /** Whether a frame may be busy, or one to skip. */
  private readonly hasExceptions: boolean;
  /** How long the run is. */
  private size = 0;
  /** Whether frames that start with the same words are alike, and can be told so without a DataView. */
  private readonly comparesWords: boolean;
  /** The first and last word of a header that was found sound, and what it says. */
  private alikeFirst = 0;
  private alikeLast = 0;
  private alikeSize = 0;
  private alikeStride = 0;
  /** How many of the run's bounds are set for such frames. */
  private alikeBounds = 0;

  constructor(ring: Ring, framing: ByteFraming, run: Run, copies: boolean) {
    this.run = run;
    this.region = ring.data;
    this.frames = new ByteFrames(ring, framing);
    this.copies = copies;
    this.partial = framing.busy && new BusyFrames(ring, framing.busy);
    this.skipped = markersOf(framing.skip);
    this.hasExceptions = this.partial !== undefined || this.skipped.length > 0;
    const isAligned = framing.align % 4 === 0 && ring.geometry.dataAt % 4 === 0 && ring.data.length < 2 ** 31;
    this.comparesWords = isAligned && !this.hasExceptions && (framing.headerSize === 4 || framing.headerSize === 8);
  }

  scan(index: number, available: number, limit: number): number {
    const { run, frames } = this;
    const first = frames.dataAt + index;
    const span = Math.min(available, frames.capacity - index);
    let count = this.comparesWords ? this.findAlikeFrames(first, span, limit) : 0;
    if (count === 0) count = this.findWholeFrames(first, span, limit);
    if (count === 0) return this.examine(index, available);
    if (this.copies) {
      const target = this.copy.reserve(this.size);
      this.region.copyOut(first, this.size, target, 0);
      run.data = target;
    } else run.data = frames.data;
    run.origin = this.copies ? 0 : first;
    run.count = count;
    return count;
  }

  distanceTo(record: number): number {
    return record === this.run.count ? this.size : this.run.bounds[2 * record]! - this.frames.headerSize;
  }

  /** The fast path, for frames whose headers are all the same. Gives 0 if there are only a few before another kind. */
  private findAlikeFrames(first: number, span: number, limit: number): number {
    const { words } = this.region;
    const { headerSize } = this.frames;
    if (span < headerSize) return 0;
    const firstWord = first >> 2;
    const lastWord = firstWord + (headerSize >> 3);
    const isKnown = words[firstWord] === this.alikeFirst && words[lastWord] === this.alikeLast && this.alikeStride > 0;
    if (!isKnown && !this.learnHeader(first, span)) return 0;
    const stride = this.alikeStride;
    if (stride > span) return 0;
    const count = limit === 1 || span < 2 * stride ? 1 : this.countAlikeFrames(firstWord, span, limit);
    // A bad checksum was marked in the last run's bounds.
    if (this.run.shortest < 0) this.alikeBounds = 0;
    if (count > this.alikeBounds) this.setAlikeBounds(count);
    this.size = count * stride;
    this.run.shortest = this.alikeSize;
    return count;
  }

  private learnHeader(at: number, span: number): boolean {
    const { frames, header } = this;
    const { words } = this.region;
    // From a copy, since the ring's may change between two reads.
    header.setInt32(0, words[at >> 2]!, true);
    header.setInt32(frames.headerSize - 4, words[((at + frames.headerSize) >> 2) - 1]!, true);
    const size = frames.length.get(header, 0) - frames.lengthBias;
    if (size < 0 || size > span || frames.isPadding(header, 0)) return false;
    if (size !== this.alikeSize) this.alikeBounds = 0;
    this.alikeFirst = header.getInt32(0, true);
    this.alikeLast = header.getInt32(frames.headerSize - 4, true);
    this.alikeSize = size | 0;
    this.alikeStride = frames.strideOf(size) | 0;
    return true;
  }

  private countAlikeFrames(firstWord: number, span: number, limit: number): number {
    const { words } = this.region;
    const step = this.alikeStride >> 2;
    const most = Math.max(1, Math.min(limit, Math.min(span, RUN_BYTES) / this.alikeStride) | 0);
    let count = countAlike(words, this.alikeFirst, firstWord, step, most);
    if (this.frames.headerSize === 8) count = countAlike(words, this.alikeLast, firstWord + 1, step, count);
    return count < FEWEST_ALIKE && count < most ? 0 : count;
  }

  private setAlikeBounds(count: number): void {
    const { bounds } = this.run;
    for (; this.alikeBounds < count; this.alikeBounds++) {
      const start = this.alikeBounds * this.alikeStride + this.frames.headerSize;
      bounds[2 * this.alikeBounds] = start;
      bounds[2 * this.alikeBounds + 1] = start + this.alikeSize;
    }
  }

  /** Stops before the first frame that is anything but a record within `span`. */
  private findWholeFrames(first: number, span: number, limit: number): number {
    const { frames, hasExceptions } = this;
    const { data, length, headerSize } = frames;
    const { bounds } = this.run;
    const marksApart = frames.marker !== undefined && !frames.markerIsLength;
    const stop = first + span;
    const lastStart = Math.min(stop - headerSize, first + RUN_BYTES);
    const toStart = headerSize - first;
    let at = first;
    let count = 0;
    let lastLength = 0;
    let size = 0;
    let stride = 0;
    let shortest = span;
    while (count < limit && at <= lastStart) {
      if (hasExceptions && this.isException(at)) break;
      const stored = length.get(data, at);
      // As a branch, this lets the processor go on to the next frame before this one's length has arrived.
      if (stored !== lastLength || count === 0) {
        if (stored < frames.lengthBias || stored - frames.lengthBias > span) break;
        size = stored - frames.lengthBias;
        if (frames.isSentinel(size)) break;
        lastLength = stored;
        stride = frames.strideOf(size);
        if (size < shortest) shortest = size;
      }
      if (stride > stop - at) break;
      if (marksApart && frames.isPadding(data, at)) break;
      bounds[2 * count] = at + toStart;
      bounds[2 * count + 1] = at + toStart + size;
      count++;
      at += stride;
    }
    this.alikeBounds = 0;
    this.size = at - first;
    this.run.shortest = shortest;
    return count;
  }

  private isException(frameAt: number): boolean {
    const { data, dataAt } = this.frames;
    return this.partial?.isUnfinished(frameAt - dataAt) === true || hasAnyOf(this.skipped, data, frameAt);
  }

  /** The frame at the index is padding, busy, to be skipped, split or damaged. */
  private examine(index: number, available: number): number {
    const { frames } = this;
    const { headerSize, lengthBias, capacity, splits } = frames;
    const toEnd = capacity - index;
    if (!splits && toEnd < headerSize) return this.skipPadding(toEnd, available);
    if (this.partial?.isUnfinished(index)) return UNFINISHED;

    const header = this.copyAcrossEnd(index, splits ? headerSize : Math.min(headerSize, toEnd));
    const size = frames.length.get(header, 0) - lengthBias;
    const most = splits ? Math.min(available, capacity) : Math.min(available, toEnd);
    if (frames.isPadding(header, 0)) {
      if (frames.padsToEnd) return this.skipPadding(toEnd, available);
      return this.skipPadding(roundUp(headerSize + size, frames.align), most);
    }
    if (available < headerSize) return this.refuse(headerSize, available);
    const stride = frames.strideOf(size);
    if (size < 0 || stride > most) return this.refuse(headerSize + size, most);
    if (hasAnyOf(this.skipped, header, 0)) return this.skipPadding(stride, most);
    // It changed under us. The next scan will find it.
    if (stride <= toEnd) return UNFINISHED;

    const { run } = this;
    run.data = this.copyAcrossEnd(index, stride);
    run.origin = 0;
    run.bounds[0] = headerSize;
    run.bounds[1] = headerSize + size;
    run.shortest = size;
    run.count = 1;
    this.size = stride;
    return 1;
  }

  private copyAcrossEnd(index: number, size: number): DataView {
    const { dataAt, capacity, headerSize } = this.frames;
    const target = this.copy.reserve(Math.max(size, headerSize));
    joinAcrossEnd(this.region, size, target, dataAt, index, capacity);
    return target;
  }

  private skipPadding(size: number, most: number): number {
    if (size <= 0 || size > most) return this.refuse(size, most);
    this.skip = size;
    return PADDING;
  }

  private refuse(size: number, most: number): number {
    this.damage = `expected a frame of ${this.frames.headerSize} to ${most} bytes, found one of ${size}`;
    return DAMAGED;
  }
}

/** How many of the `most` words that are `step` apart equal this one, before one does not. */
function countAlike(words: Int32Array, word: number, first: number, step: number, most: number): number {
  let count = 0;
  let at = first;
  // Four at a time, which halves the branches and lets their cache misses overlap.
  for (; count + 4 <= most; count += 4, at += 4 * step) {
    const differing =
      (words[at]! ^ word) |
      (words[at + step]! ^ word) |
      (words[at + 2 * step]! ^ word) |
      (words[at + 3 * step]! ^ word);
    if (differing !== 0) break;
  }
  for (; count < most && words[at] === word; count++) at += step;
  return count;
}
