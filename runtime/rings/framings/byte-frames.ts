import { zero } from "../../records/memory.js";
import { small } from "../integers.js";
import type { ByteFraming } from "../layout.js";
import type { Ring } from "../ring.js";
import { FrameInteger } from "./frame-integer.js";
import { FrameMarker } from "./frame-marker.js";
import type { Frames } from "./framing.js";

/** What the frames of a `byte_records` ring look like, for those who read them and those who write them. */
export class ByteFrames implements Frames {
  readonly unitSize = 1;
  readonly data: DataView;
  readonly dataAt: number;
  readonly capacity: number;
  readonly headerSize: number;
  readonly align: number;
  readonly length: FrameInteger;
  /** What the length counts beside the payload. */
  readonly lengthBias: number;
  /** What marks padding, which may be a value of the length. */
  readonly marker: FrameMarker | undefined;
  readonly markerIsLength: boolean;
  readonly padsToEnd: boolean;
  readonly splits: boolean;

  constructor(ring: Ring, framing: ByteFraming) {
    const { length, pad } = framing;
    this.data = ring.data.data;
    this.dataAt = small(ring.geometry.dataAt);
    this.capacity = small(ring.geometry.capacity);
    this.headerSize = framing.headerSize;
    this.align = framing.align;
    this.length = new FrameInteger(length);
    this.lengthBias = framing.lengthIncludesHeader ? framing.headerSize : 0;
    this.marker = pad && new FrameMarker(pad);
    this.markerIsLength = pad?.field.name === length.name;
    this.padsToEnd = pad?.extent !== "length";
    this.splits = framing.wrap === "split";
  }

  strideOf(payloadSize: number): number {
    const size = this.headerSize + payloadSize;
    return size + (-size & (this.align - 1));
  }

  offsetOf(index: number): number {
    return this.dataAt + index;
  }

  unitsToEnd(index: number): number {
    return this.capacity - index;
  }

  wholeWithin(size: number): number {
    return size - (size % this.align);
  }

  isPadding(data: DataView, frameAt: number): boolean {
    return this.marker !== undefined && this.marker.isIn(data, frameAt);
  }

  isSentinel(payloadSize: number): boolean {
    return this.markerIsLength && payloadSize + this.lengthBias === this.marker!.rounded;
  }

  /** Less room than a header is padding anyway, and gets the fields that fit. */
  writePadding(frameAt: number, size: number): void {
    const { data, length, marker, headerSize } = this;
    zero(data, frameAt, Math.min(size, headerSize));
    if (length.end <= size) length.set(data, frameAt, Math.max(0, size - headerSize + this.lengthBias));
    if (marker!.integer.end <= size) this.writeMarker(frameAt);
  }

  largestPayloadWithin(size: number): number {
    return Math.min(this.wholeWithin(size) - this.headerSize, this.length.largest - this.lengthBias);
  }

  writeMarker(frameAt: number): void {
    this.marker!.write(this.data, frameAt);
  }
}
