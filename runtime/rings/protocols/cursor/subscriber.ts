import type { Cursor } from "../../../memory/cursor.js";
import { fence } from "../../../memory/ordering.js";
import { IndexedEntries } from "../../framings/indexed.js";
import type { Ring } from "../../ring.js";
import { Follower } from "../follower.js";
import type { SubscriberOptions } from "../subscriber.js";
import { startingPoint } from "../starting-point.js";

export class CursorSubscriber extends Follower {
  readonly canSkipDamage = true;
  /** The cursor that shows how far the producer may have written. */
  private readonly furthest: Cursor;
  /** How far ahead of a record that cursor may be while the record is intact. */
  private readonly safeLead: number;
  private readonly entries: IndexedEntries | undefined;

  constructor(ring: Ring, options: SubscriberOptions) {
    super(ring, options, startingPoint(ring, options.from, options.afterReset));
    const { framing } = ring.layout;
    this.furthest = ring.cursor("claimed") ?? ring.cursor("published")!;
    this.safeLead = ring.geometry.capacity - ring.geometry.margin;
    this.entries = framing.kind === "indexed" ? new IndexedEntries(ring, framing) : undefined;
  }

  scan(available: number, limit: number): number {
    return this.scanner.scan(this.position.index, available, limit);
  }

  isIntact(distance: number): boolean {
    if (this.consumed !== undefined) return true;
    const { observed, entries, position } = this;
    fence();
    if (observed !== undefined) {
      // An index cannot show a lap, which is why observing such a ring is best effort.
      if (observed.wraps || observed.aheadOf(position) <= distance) return true;
      if (entries !== undefined && !this.arePayloadsIntact(entries)) return false;
    }
    const lead = this.furthest.aheadOf(position);
    return lead >= 0 && lead - distance <= this.safeLead;
  }

  override rejoin(): number | string {
    const isClaimedBehind = this.lead() >= 0 && this.furthest.aheadOf(this.position) < 0;
    return isClaimedBehind ? "had its claimed cursor moved back" : super.rejoin();
  }

  private arePayloadsIntact(entries: IndexedEntries): boolean {
    const lead = this.furthest.aheadOf(this.position);
    const written = entries.bytesOf(this.position.index, Math.min(lead, entries.slotCount));
    fence();
    return written + entries.bytesInFlight <= entries.bufferSize;
  }
}
