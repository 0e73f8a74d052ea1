// Records in slots of one size.
import type { SharedMemory } from "../../memory/shared-memory.js";
import { BAD_BOUNDS, type Run } from "../../transport/run.js";
import { Scratch } from "../../transport/scratch.js";
import type { SlotFraming, SplitSlotFraming } from "../layout.js";
import type { Ring } from "../ring.js";
import { FrameInteger } from "./frame-integer.js";
import { type FrameMarker, hasAnyOf, markersOf } from "./frame-marker.js";
import { type Frames, PADDING, RUN_BYTES, type Scanner } from "./framing.js";

type Framing = SlotFraming | SplitSlotFraming;

export const firstSlotOf = ({ layout: { framing }, geometry }: Ring): number =>
  framing.kind === "slots" ? (framing.firstSlot ?? 0) % geometry.slotCount : 0;

export class SlotScanner implements Scanner {
  skip = 0;
  readonly damage = "";
  protected readonly run: Run;
  protected readonly region: SharedMemory;
  private readonly copy: Scratch | undefined;
  protected readonly dataAt: number;
  protected readonly slotSize: number;
  private readonly slotCount: number;
  private readonly firstSlot: number;
  private readonly longestRun: number;
  private readonly headerSize: number;
  private readonly length: FrameInteger | undefined;
  private readonly skipped: readonly FrameMarker[];
  /** How many records have their bounds set, which are the same in every run unless headers say otherwise. */
  private boundsSet = 0;

  constructor(ring: Ring, framing: Framing, run: Run, copies: boolean) {
    const { dataAt, slotSize, slotCount } = ring.geometry;
    this.run = run;
    this.region = ring.data;
    this.copy = copies ? new Scratch() : undefined;
    this.dataAt = dataAt;
    this.slotSize = slotSize;
    this.slotCount = slotCount;
    this.firstSlot = firstSlotOf(ring);
    this.longestRun = Math.ceil(RUN_BYTES / slotSize);
    this.headerSize = framing.headerSize;
    this.length = framing.length && new FrameInteger(framing.length);
    this.skipped = markersOf(framing.skip);
    run.data = ring.data.data;
  }

  scan(index: number, available: number, limit: number): number {
    const { slotCount } = this;
    let slot = index + this.firstSlot;
    if (slot >= slotCount) slot -= slotCount;
    return this.take(this.dataAt + slot * this.slotSize, Math.min(available, limit, slotCount - slot));
  }

  distanceTo(record: number): number {
    return record;
  }

  /** Makes a run of at most so many slots from this offset on. */
  protected take(at: number, most: number): number {
    const count = most < this.longestRun ? most : this.longestRun;
    return this.describe(this.copy === undefined ? at : this.copyOut(this.copy, at, count), count);
  }

  /** For slots that lie in the run's data. */
  protected describe(origin: number, count: number): number {
    const { run } = this;
    run.origin = origin;
    // A bad checksum was marked in the last run's bounds, if it has no shortest.
    return count <= this.boundsSet && run.shortest >= 0 ? (run.count = count) : this.describeEach(count);
  }

  /** Gives where the copy starts. */
  private copyOut(copy: Scratch, at: number, count: number): number {
    const size = count * this.slotSize;
    this.region.copyOut(at, size, (this.run.data = copy.reserve(size)), 0);
    return 0;
  }

  private describeEach(count: number): number {
    const { run, length, skipped } = this;
    if (skipped.length > 0 && (count = this.countBeforeSkipped(count)) === 0) return PADDING;
    run.count = count;
    run.shortest = this.slotSize - this.headerSize;
    this.setBounds(count);
    this.boundsSet = length === undefined && skipped.length === 0 ? count : 0;
    if (length !== undefined) this.shorten(length, count);
    return count;
  }

  /** If there are none, it sets `skip`. */
  private countBeforeSkipped(most: number): number {
    const { skipped, slotSize } = this;
    const { data, origin } = this.run;
    const skips = hasAnyOf(skipped, data, origin);
    let alike = 1;
    while (alike < most && hasAnyOf(skipped, data, origin + alike * slotSize) === skips) alike++;
    this.skip = alike;
    return skips ? 0 : alike;
  }

  private setBounds(count: number): void {
    const { slotSize, headerSize } = this;
    const { bounds } = this.run;
    for (let record = 0, at = 0; record < count; record++) {
      bounds[2 * record] = at + headerSize;
      bounds[2 * record + 1] = at += slotSize;
    }
  }

  private shorten(field: FrameInteger, count: number): void {
    const { run, headerSize } = this;
    const { data, origin, bounds } = run;
    const most = this.slotSize - headerSize;
    let shortest = most;
    for (let record = 0; record < count; record++) {
      const start = bounds[2 * record]!;
      const length = field.get(data, origin + start - headerSize);
      const fits = length >= 0 && length <= most;
      bounds[2 * record + 1] = fits ? start + length : BAD_BOUNDS;
      shortest = fits ? Math.min(shortest, length) : -1;
    }
    run.shortest = shortest;
  }
}

export class SlotFrames implements Frames {
  readonly headerSize: number;
  readonly unitSize: number;
  private readonly slotSize: number;
  private readonly dataAt: number;
  private readonly capacity: number;
  private readonly firstSlot: number;
  private readonly longest: number;

  constructor(ring: Ring, { headerSize, length }: Framing) {
    const { dataAt, slotSize, capacity } = ring.geometry;
    this.headerSize = headerSize;
    this.unitSize = ring.unit === "slots" ? slotSize : 1;
    this.slotSize = slotSize;
    this.dataAt = dataAt;
    this.capacity = capacity;
    this.firstSlot = firstSlotOf(ring);
    this.longest = Math.min(slotSize - headerSize, length ? new FrameInteger(length).largest : slotSize);
  }

  strideOf(): number {
    return this.slotSize;
  }

  offsetOf(index: number): number {
    return this.dataAt + this.slotOf(index) * this.unitSize;
  }

  unitsToEnd(index: number): number {
    return this.capacity - Math.max(index, this.slotOf(index));
  }

  wholeWithin(size: number): number {
    return size - (size % this.slotSize);
  }

  largestPayloadWithin(): number {
    return this.longest;
  }

  private slotOf(index: number): number {
    const slot = index + this.firstSlot;
    return slot < this.capacity ? slot : slot - this.capacity;
  }
}
