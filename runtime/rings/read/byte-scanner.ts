import { fence } from "../../memory/ordering.js";
import type { Region } from "../../memory/region.js";
import { ByteFrames } from "../byte-frames.js";
import { roundUp } from "../integers.js";
import type { ByteFraming } from "../layout.js";
import type { Ring } from "../ring.js";
import type { Run } from "../run.js";
import { Scratch } from "../scratch.js";
import { DAMAGED, PADDING, RUN_BYTES, type Scanner, UNFINISHED } from "./scanner.js";

export class ByteScanner implements Scanner {
  skip = 0;
  damage = "";
  private readonly run: Run;
  private readonly region: Region;
  private readonly frames: ByteFrames;
  private readonly copies: boolean;
  private readonly copy = new Scratch();
  private readonly commitsByLength: boolean;
  private readonly splits: boolean;
  /** Where the run's first payload starts in its buffer, and how long the run is. */
  private firstStart = 0;
  private size = 0;

  constructor(ring: Ring, framing: ByteFraming, run: Run, copies: boolean) {
    this.run = run;
    this.region = ring.data;
    this.frames = new ByteFrames(ring, framing);
    this.copies = copies;
    this.commitsByLength = framing.commitByLength !== undefined;
    this.splits = framing.wrap === "split";
  }

  scan(index: number, available: number, limit: number): number {
    const { run, frames } = this;
    const first = frames.dataAt + index;
    const count = this.findWholeFrames(first, Math.min(available, frames.capacity - index), limit);
    if (count === 0) return this.examine(index, available);
    if (this.commitsByLength) fence();
    if (this.copies) {
      const target = this.copy.reserve(this.size);
      this.region.copyOut(first, this.size, target, 0);
      run.data = target;
    } else run.data = frames.data;
    run.count = count;
    return count;
  }

  distanceTo(record: number): number {
    return record === this.run.count ? this.size : this.run.bounds[2 * record]! - this.firstStart;
  }

  /** Stops before the first frame that is anything but a committed record within `span`. */
  private findWholeFrames(first: number, span: number, limit: number): number {
    const { frames, commitsByLength } = this;
    const { data, length, headerSize } = frames;
    const { bounds } = this.run;
    const marksApart = frames.marker !== undefined && !frames.markerIsLength;
    const stop = first + span;
    const lastStart = Math.min(stop - headerSize, first + RUN_BYTES);
    const toStart = (this.copies ? -first : 0) + headerSize;
    let at = first;
    let count = 0;
    let lastLength = 0;
    let size = 0;
    let stride = 0;
    let shortest = span;
    while (count < limit && at <= lastStart) {
      const stored = commitsByLength ? frames.loadCommit(at) : length.get(data, at);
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
      if (commitsByLength) fence();
      if (marksApart && frames.isPadding(data, at)) break;
      bounds[2 * count] = at + toStart;
      bounds[2 * count + 1] = at + toStart + size;
      count++;
      at += stride;
    }
    this.firstStart = first + toStart;
    this.size = at - first;
    this.run.shortest = shortest;
    return count;
  }

  /** The frame at the index is padding, unfinished, split or damaged. */
  private examine(index: number, available: number): number {
    const { frames, commitsByLength, splits } = this;
    const { headerSize, lengthBias, capacity } = frames;
    const toEnd = capacity - index;
    if (!splits && !commitsByLength && toEnd < headerSize) return this.skipPadding(toEnd, available);
    const committed = commitsByLength ? frames.loadCommit(frames.dataAt + index) : undefined;
    if (committed !== undefined && committed <= 0) return UNFINISHED;
    fence();
    if (!commitsByLength && available < headerSize) return this.refuse(headerSize, available);

    const header = this.copyAcrossEnd(index, splits ? headerSize : Math.min(headerSize, toEnd));
    const size = (committed ?? frames.length.get(header, 0)) - lengthBias;
    const most = splits ? Math.min(available, capacity) : Math.min(available, toEnd);
    if (frames.isPadding(header, 0)) {
      if (frames.padsToEnd) return this.skipPadding(toEnd, available);
      return this.skipPadding(roundUp(headerSize + size, frames.align), most);
    }
    const stride = frames.strideOf(size);
    if (size < 0 || stride > most) return this.refuse(headerSize + size, most);
    // It was committed a moment ago, or changed under us. The next scan will find it.
    if (stride <= toEnd) return UNFINISHED;

    const { run } = this;
    run.data = this.copyAcrossEnd(index, stride);
    run.bounds[0] = this.firstStart = headerSize;
    run.bounds[1] = headerSize + size;
    run.shortest = size;
    run.count = 1;
    this.size = stride;
    return 1;
  }

  private copyAcrossEnd(index: number, size: number): DataView {
    const { dataAt, capacity, headerSize } = this.frames;
    const target = this.copy.reserve(Math.max(size, headerSize));
    const beforeEnd = Math.min(size, capacity - index);
    this.region.copyOut(dataAt + index, beforeEnd, target, 0);
    this.region.copyOut(dataAt, size - beforeEnd, target, beforeEnd);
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
