import type { Cursor } from "../../../memory/cursor.js";
import { fence } from "../../../memory/ordering.js";
import { Position } from "../../../memory/position.js";
import type { Scanner } from "../../framings/framing.js";
import { scannerFor } from "../../framings/index.js";
import { CLAIMED_FIELD, PREFIX_SIZE, WAITER_FIELD } from "../../own/constants.js";
import type { Ring } from "../../ring.js";
import { IMPOSSIBLE, LAPPED, type Subscriber, type SubscriberOptions, type WatchedWord } from "../subscriber.js";
import { Claims, RECOVERY_MS } from "./claims.js";
import { entriesOf, type Entry } from "./consumers.js";
import { GapScanner } from "./gaps.js";

/** A consumer with a name can be evicted at any time. So like an observer, it checks each copy against `claimed`. */
export class BusSubscriber implements Subscriber {
  readonly ring: Ring;
  readonly position: Position;
  readonly scanner: Scanner;
  readonly canSkipDamage = true;
  readonly isEvictable: boolean;
  private readonly capacity: number;
  private readonly canBeLapped: boolean;
  /** Its own, if it is a consumer. */
  private readonly entry: Entry | undefined;
  /** With many producers these take the place of the two cursors. */
  private readonly claims: Claims | undefined;
  private readonly published: Cursor;
  private readonly claimed: Cursor;

  constructor(ring: Ring, { role, from, run, copies }: SubscriberOptions) {
    const { consumerIndex, seatCount } = ring.layout.bus!;
    const entries = entriesOf(ring);
    const records = scannerFor(ring, run, copies);
    this.ring = ring;
    this.capacity = ring.geometry.capacity;
    this.entry = role === "consumer" ? entries[consumerIndex!] : undefined;
    this.isEvictable = Boolean(this.entry?.name);
    this.canBeLapped = this.isEvictable || role !== "consumer";
    this.claims = seatCount > 0 ? new Claims(ring) : undefined;
    this.published = ring.cursor("published")!;
    this.claimed = ring.cursor("claimed")!;
    this.scanner = this.claims ? new GapScanner(records, this.claims.gaps) : records;

    // An observer starts where the consumer that it names is, or else the slowest.
    const followed =
      consumerIndex === undefined ? entries.filter((entry) => !entry.isEvicted) : [entries[consumerIndex]!];
    const starts = followed.map(({ consumed }) => consumed.count());
    const start = starts.reduce(
      (a, b) => (a < b ? a : b),
      starts[0] ?? this.claims?.frontier() ?? this.published.count(),
    );
    this.position = new Position(this.capacity, start);
    const lead = this.lead();
    if (lead < 0 || !this.isAligned() || (lead > this.capacity && !this.canBeLapped)) throw this.impossibility();
    if (from === "latest") this.position.set(start + BigInt(lead));
    this.release(0);
    this.entry?.comeBack();
  }

  available(): number {
    this.entry?.comeBack();
    const lead = this.leadAfterRecovery();
    if (lead < 0 || !this.isAligned()) return IMPOSSIBLE;
    return lead <= this.capacity ? lead : this.canBeLapped ? LAPPED : IMPOSSIBLE;
  }

  scan(available: number, limit: number): number {
    return this.scanner.scan(this.position.index, available, limit);
  }

  isIntact(distance: number): boolean {
    if (!this.canBeLapped) return true;
    fence();
    const reach = this.claims === undefined ? this.claimed.aheadOf(this.position) : this.claims.load(this.position);
    return reach - distance <= this.capacity;
  }

  isSound(distance: number): boolean {
    return this.resetCause() === undefined && this.isIntact(distance);
  }

  release(distance: number): void {
    const { entry, position } = this;
    position.advance(distance);
    // After a reset the cursor is no longer ours to store, and the next look reports it.
    if (entry !== undefined && !entry.consumed.hasMoved()) entry.consumed.store(position);
  }

  rejoin(): number | string {
    const lost = this.lead();
    if (lost < 0) return this.movedBack();
    this.position.set(this.position.count + BigInt(lost));
    return lost;
  }

  resetCause(): string | undefined {
    fence();
    if (this.ring.wasTruncated()) return "was truncated";
    if (this.entry?.consumed.hasMoved()) return "had its consumed cursor moved by someone else";
    return this.reach() < 0 ? this.movedBack() : undefined;
  }

  impossibility(): Error {
    const { position, capacity, ring } = this;
    const cursors = `${this.frontierName} is ${this.reach()} ahead of a reader at ${position.count}`;
    return ring.error("CORRUPT_RING", `has impossible cursors for a capacity of ${capacity} ${ring.unit}: ${cursors}`);
  }

  /** It counts open claims, so that a feed is not finished until they are settled. */
  lag(): number {
    return Math.max(0, this.reach());
  }

  isReadable(): boolean {
    return this.leadAfterRecovery() !== 0 || this.resetCause() !== undefined;
  }

  watch(ms: number): WatchedWord | undefined {
    const { claims, ring } = this;
    if (this.lead() !== 0) return undefined;
    const flagAt = ring.storage.writable ? WAITER_FIELD.at : -1;
    // With a value of its own, it does not take another's flag for the one that the writer has just cleared.
    const flagValue = (ring.layout.bus!.consumerIndex ?? 0) + 1;
    const cursor = claims === undefined ? this.published : claims.blocker?.from;
    const word = cursor
      ? { wordAt: cursor.lowAt, seen: cursor.seenWord }
      : { wordAt: CLAIMED_FIELD.at, seen: claims!.end.low };
    // Nobody rings for a producer that has died.
    const watch = { ...word, flagAt, flagValue, ms: claims?.blocker ? Math.min(ms, RECOVERY_MS) : ms };
    return this.resetCause() === undefined ? [ring.data, watch] : undefined;
  }

  /** How much can be read. Negative if the producers' cursor has moved back. */
  private lead(): number {
    return this.claims === undefined ? this.published.aheadOf(this.position) : this.claims.readable(this.position);
  }

  private leadAfterRecovery(): number {
    const lead = this.lead();
    return lead === 0 && this.claims?.blocker !== undefined && this.claims.recover() ? this.lead() : lead;
  }

  /** As `lead`, with the open claims. */
  private reach(): number {
    return this.claims === undefined ? this.published.aheadOf(this.position) : this.claims.load(this.position);
  }

  private isAligned(): boolean {
    return this.ring.unit === "slots" || this.position.low % PREFIX_SIZE === 0;
  }

  private get frontierName(): string {
    return this.claims ? "claimed" : "published";
  }

  private movedBack(): string {
    return `had its ${this.frontierName} cursor moved back`;
  }
}
