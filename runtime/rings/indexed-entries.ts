import type { Region } from "../memory/region.js";
import { FrameInteger } from "./frame-integer.js";
import type { IndexedFraming } from "./layout.js";
import type { Ring } from "./ring.js";

/** The entries of an `indexed` ring, and the payloads that they point to. */
export class IndexedEntries {
  readonly region: Region;
  readonly slotCount: number;
  readonly headerSize: number;
  readonly offset: FrameInteger;
  readonly length: FrameInteger;
  readonly payloads: Region;
  readonly payloadAt: number;
  readonly bufferSize: number;
  /** The most payload bytes that a producer is taken to write beyond those it has published. */
  readonly bytesInFlight: number;
  private readonly dataAt: number;
  private readonly slotSize: number;

  constructor(ring: Ring, framing: IndexedFraming) {
    const { region, at } = ring.locate(framing.payloadAt);
    this.region = ring.data;
    this.slotCount = ring.geometry.slotCount;
    this.headerSize = framing.headerSize;
    this.offset = new FrameInteger(framing.offset);
    this.length = new FrameInteger(framing.length);
    this.payloads = region;
    this.payloadAt = at;
    this.bufferSize = ring.geometry.bufferSize;
    this.bytesInFlight = Math.ceil(this.bufferSize / 2);
    this.dataAt = ring.geometry.dataAt;
    this.slotSize = ring.geometry.slotSize;
  }

  /** The index may be up to a lap too high or too low. */
  entryAt(index: number): number {
    const { slotCount } = this;
    return (
      this.dataAt + (index < 0 ? index + slotCount : index >= slotCount ? index - slotCount : index) * this.slotSize
    );
  }

  isInBounds(offset: number, length: number): boolean {
    return offset >= 0 && offset < this.bufferSize && length >= 0 && length <= this.bufferSize;
  }

  /** How many payload bytes the `count` entries from this index hold. An impossible length counts for all of them. */
  bytesOf(index: number, count: number): number {
    let bytes = 0;
    for (let n = 0; n < count && bytes < this.bufferSize; n++) {
      const length = this.length.get(this.region.data, this.entryAt(index + n));
      bytes += length >= 0 ? length : this.bufferSize;
    }
    return Math.min(bytes, this.bufferSize);
  }
}
