import type { Cursor } from "../../memory/cursor.js";
import { fence } from "../../memory/ordering.js";
import type { Position } from "../../memory/position.js";
import { IndexedEntries } from "../indexed-entries.js";
import type { Ring } from "../ring.js";

/** How far a producer may have written, for readers that it does not wait for. */
export class Reach {
  private readonly cursor: Cursor;
  /** How far ahead of a record the cursor may be while the record is intact. */
  private readonly safeLead: number;
  /** For observers. */
  private readonly consumed: Cursor | undefined;
  private readonly isClearedOnceConsumed: boolean;
  private readonly entries: IndexedEntries | undefined;

  constructor(ring: Ring) {
    const { framing, overflow } = ring.layout;
    this.cursor = ring.cursor("claimed") ?? ring.cursor("published")!;
    this.safeLead = ring.geometry.capacity - ring.geometry.margin;
    this.consumed = overflow === "backpressure" ? ring.cursor("consumed") : undefined;
    this.isClearedOnceConsumed = framing.kind === "byte_records" && framing.commitByLength?.clear === "consumer";
    this.entries = framing.kind === "indexed" ? new IndexedEntries(ring, framing) : undefined;
  }

  /** Whether everything read so far, from `distance` past the position on, is as the producer wrote it. */
  spares(position: Position, distance: number): boolean {
    const { consumed, entries } = this;
    fence();
    if (consumed !== undefined) {
      // An index cannot show a lap, which is why observing such a ring is best effort.
      if (consumed.wraps || consumed.aheadOf(position) <= distance) return true;
      if (this.isClearedOnceConsumed) return false;
      if (entries !== undefined && !this.sparesPayloads(entries, position)) return false;
    }
    const lead = this.cursor.aheadOf(position);
    return lead >= 0 && lead - distance <= this.safeLead;
  }

  /** Whether a working producer can be this far ahead, when that is more than the ring holds. */
  couldHaveLapped(position: Position, lag: number): boolean {
    fence();
    if (lag === Infinity) return false;
    return this.consumed === undefined || lag - this.consumed.aheadOf(position) <= position.capacity;
  }

  isBehind(position: Position): boolean {
    return this.cursor.aheadOf(position) < 0;
  }

  private sparesPayloads(entries: IndexedEntries, position: Position): boolean {
    const lead = this.cursor.aheadOf(position);
    const written = entries.bytesOf(position.index, Math.min(lead, entries.slotCount));
    fence();
    return written + entries.bytesInFlight <= entries.bufferSize;
  }
}
