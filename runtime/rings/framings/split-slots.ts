// Slots under cursors that count bytes. One that straddles the end is put together apart from the ring.
import type { Run } from "../../transport/run.js";
import type { SplitSlotFraming } from "../layout.js";
import type { Ring } from "../ring.js";
import { joinAcrossEnd, type PartialRecords, UNFINISHED } from "./framing.js";
import { SlotScanner } from "./slots.js";

export class SplitSlotScanner extends SlotScanner implements PartialRecords {
  readonly partial: PartialRecords = this;
  private readonly capacity: number;
  private readonly joined: DataView<ArrayBuffer>;

  constructor(ring: Ring, framing: SplitSlotFraming, run: Run, copies: boolean) {
    super(ring, framing, run, copies);
    this.capacity = ring.geometry.capacity;
    this.joined = new DataView(new ArrayBuffer(this.slotSize));
  }

  override scan(index: number, available: number, limit: number): number {
    const { run, region, dataAt, slotSize, capacity } = this;
    if (available < slotSize) return UNFINISHED;
    const whole = Math.floor(Math.min(available, capacity - index) / slotSize);
    run.data = whole > 0 ? region.data : this.joined;
    if (whole > 0) return this.take(dataAt + index, Math.min(whole, limit));
    joinAcrossEnd(region, slotSize, this.joined, dataAt, index, capacity);
    return this.describe(0, 1);
  }

  override distanceTo(record: number): number {
    return record * this.slotSize;
  }

  wholeOf(available: number): number {
    return available - (available % this.slotSize);
  }

  isUnfinished(_index: number, available: number): boolean {
    return available < this.slotSize;
  }
}
