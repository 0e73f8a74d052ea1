// Entries that point to their payloads in another area.
import type { SharedMemory } from "../../memory/shared-memory.js";
import { BAD_BOUNDS, type Run } from "../../transport/run.js";
import { Scratch } from "../../transport/scratch.js";
import type { IndexedFraming } from "../layout.js";
import type { Ring } from "../ring.js";
import { FrameInteger } from "./frame-integer.js";
import { RUN_BYTES, type Scanner } from "./framing.js";

/** The entries of an `indexed` ring, and the payloads that they point to. */
export class IndexedEntries {
  readonly region: SharedMemory;
  readonly slotCount: number;
  readonly slotSize: number;
  readonly headerSize: number;
  readonly offset: FrameInteger;
  readonly length: FrameInteger;
  readonly payloads: SharedMemory;
  readonly payloadAt: number;
  readonly bufferSize: number;
  /** The most payload bytes that a producer is taken to write beyond those it has published. */
  readonly bytesInFlight: number;
  private readonly dataAt: number;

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

/** Copies each entry with its payload right after it, so that the two look like any other frame. */
export class IndexedScanner implements Scanner {
  readonly skip = 0;
  readonly damage = "";
  private readonly run: Run;
  private readonly entries: IndexedEntries;
  private readonly copy = new Scratch();

  constructor(ring: Ring, framing: IndexedFraming, run: Run) {
    this.run = run;
    this.entries = new IndexedEntries(ring, framing);
  }

  scan(index: number, available: number, limit: number): number {
    const { run, entries, copy } = this;
    const { headerSize, bufferSize, payloads, payloadAt } = entries;
    const most = Math.min(available, limit, entries.slotCount - index);
    let shortest = bufferSize;
    let count = 0;
    for (let at = 0; count < most && at < RUN_BYTES; count++) {
      const start = at + headerSize;
      const entry = copy.reserve(start);
      entries.region.copyOut(entries.entryAt(index + count), headerSize, entry, at);
      const offset = entries.offset.get(entry, at);
      const length = entries.length.get(entry, at);
      run.bounds[2 * count] = at = start;
      if (!entries.isInBounds(offset, length)) {
        run.bounds[2 * count + 1] = BAD_BOUNDS;
        shortest = -1;
        continue;
      }
      const target = copy.reserve(start + length);
      const beforeEnd = Math.min(length, bufferSize - offset);
      payloads.copyOut(payloadAt + offset, beforeEnd, target, start);
      if (beforeEnd < length) payloads.copyOut(payloadAt, length - beforeEnd, target, start + beforeEnd);
      run.bounds[2 * count + 1] = at += length;
      if (length < shortest) shortest = length;
    }
    run.data = copy.data;
    run.shortest = shortest;
    run.count = count;
    return count;
  }

  distanceTo(record: number): number {
    return record;
  }
}
