import * as ordering from "../../../memory/ordering.js";
import { zero } from "../../../records/memory.js";
import { ByteFrames } from "../../framings/byte-frames.js";
import { roundUp } from "../../integers.js";
import type { ByteFraming, LengthProtocolSpec } from "../../layout.js";
import type { Ring } from "../../ring.js";

const { fence, loadAcquire, storeOrdered, swapBytes } = ordering;

/** The frames' lengths: positive once a frame is whole, and negative while it is being written. */
export class CommitWords {
  readonly frames: ByteFrames;
  private readonly ring: Ring;
  private readonly spec: LengthProtocolSpec;
  private readonly words: Int32Array;
  private readonly wordAt: number;
  private readonly bigEndian: boolean;

  constructor(ring: Ring, spec: LengthProtocolSpec) {
    const framing = ring.layout.framing as ByteFraming;
    this.frames = new ByteFrames(ring, framing);
    this.ring = ring;
    this.spec = spec;
    this.words = ring.data.words;
    this.wordAt = framing.length.at;
    this.bigEndian = framing.length.bigEndian === true;
  }

  load(frameAt: number): number {
    const word = loadAcquire(this.words, (frameAt + this.wordAt) / 4);
    return this.bigEndian ? swapBytes(word) : word;
  }

  /** How many whole frames start from `first` on and before `stop`, up to `most`. All of them can then be read. */
  countWhole(first: number, stop: number, most: number): number {
    const { words, wordAt } = this;
    let count = 0;
    for (let at = first + wordAt, last = 0, stride = 0; count < most && at < stop + wordAt; count++, at += stride) {
      const word = words[at / 4]!;
      // As a branch, this lets the processor go on to the next frame before this one's length has arrived.
      if (word === last && count > 0) continue;
      const length = this.bigEndian ? swapBytes(word) : word;
      if (length <= 0) break;
      last = word;
      stride = roundUp(length, this.frames.align);
    }
    fence();
    return count;
  }

  store(frameAt: number, length: number): void {
    storeOrdered(this.words, (frameAt + this.wordAt) / 4, this.bigEndian ? swapBytes(length) : length);
  }

  commitPadding(frameAt: number, size: number): void {
    this.frames.writeMarker(frameAt);
    this.store(frameAt, size);
  }

  /** The frames first become one pad, so that a consumer which dies halfway leaves nothing that looks like a record. */
  clear(frameAt: number, size: number): void {
    const { data, align } = this.frames;
    this.commitPadding(frameAt, size);
    zero(data, frameAt + align, size - align);
    this.store(frameAt, 0);
    zero(data, frameAt, align);
  }

  /**
   * Turns the claim at this index into padding if it was never committed. `claimed` is how much has been claimed from
   * there on. Its producer must be dead, or it would go on to write over the frames that follow.
   */
  padOpenClaim(index: number, claimed: number): boolean {
    const { dataAt, capacity, align } = this.frames;
    const frameAt = dataAt + index;
    const most = Math.min(claimed, capacity - index);
    const length = this.load(frameAt);
    if (length > 0) return false;
    if (roundUp(-length, align) > most || most % align !== 0) {
      throw this.ring.error("CORRUPT_RING", `has an open claim of ${-length} bytes where at most ${most} were claimed`);
    }
    const size = length < 0 ? -length : this.sizeOfUnmarkedClaim(frameAt, most);
    if (size > 0) this.commitPadding(frameAt, size);
    return size > 0;
  }

  /** The producer died before it wrote a length. Gives 0 if a length turns up after all. */
  private sizeOfUnmarkedClaim(frameAt: number, most: number): number {
    const { align } = this.frames;
    // A sole producer's open claim is its last.
    if (this.spec.clear === "producer") return most;
    let size = align;
    while (size < most && this.load(frameAt + size) === 0) size += align;
    // What ended the search could be the payload of a frame whose length was stored after the search passed it.
    for (let offset = size - align; offset >= 0; offset -= align) {
      if (this.load(frameAt + offset) !== 0) return 0;
    }
    return size;
  }
}
