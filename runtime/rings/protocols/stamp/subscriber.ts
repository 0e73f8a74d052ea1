import type { Cursor } from "../../../memory/cursor.js";
import { fence } from "../../../memory/ordering.js";
import type { Position } from "../../../memory/position.js";
import { PADDING, RUN_BYTES, type Scanner, UNFINISHED } from "../../framings/framing.js";
import { scannerFor } from "../../framings/index.js";
import type { Ring } from "../../ring.js";
import { IMPOSSIBLE, LAPPED, type Subscriber, type SubscriberOptions, type WatchedWord } from "../subscriber.js";
import { BUSY, Stamps, stampsOf } from "./stamps.js";

abstract class StampSubscriber implements Subscriber {
  readonly ring: Ring;
  readonly position: Position;
  readonly scanner: Scanner;
  readonly canSkipDamage = false;
  protected readonly stamps: Stamps;
  /** A lead besides 0 at which a record can be read. */
  protected alsoWhole = 0;
  /** How many records from the position on have been read and not released. */
  protected scanned = 0;
  private readonly longestRun: number;

  constructor(ring: Ring, { run, copies }: SubscriberOptions) {
    this.ring = ring;
    this.stamps = new Stamps(ring);
    this.position = this.stamps.position;
    this.scanner = scannerFor(ring, run, copies);
    this.longestRun = Math.ceil(RUN_BYTES / ring.geometry.slotSize);
  }

  /** What `available` gives when the position's record cannot be read. */
  protected abstract whenNotWhole(lead: number): number;
  abstract isIntact(distance: number): boolean;
  abstract release(distance: number): void;
  abstract rejoin(): number | string;
  abstract resetCause(): string | undefined;

  /** Nothing says where the whole records end, so a poll stops at the first that is not, or after a lap. */
  available(): number {
    const lead = this.stamps.lead(0);
    return this.isWhole(lead) ? this.position.capacity : this.whenNotWhole(lead);
  }

  scan(available: number, limit: number): number {
    const { stamps, scanner } = this;
    this.scanned = 0;
    if (!this.isWhole(stamps.lead(0))) return UNFINISHED;
    const whole = stamps.countAlike(Math.min(available, limit, this.longestRun), this.alsoWhole);
    const found = scanner.scan(this.position.index, whole, limit);
    this.scanned = found === PADDING ? scanner.skip : found;
    return found;
  }

  isSound(distance: number): boolean {
    return this.resetCause() === undefined && this.isIntact(distance);
  }

  impossibility(): Error {
    return this.stamps.impossibility();
  }

  lag(): number {
    return Math.max(0, this.stamps.distanceToHead());
  }

  isReadable(): boolean {
    return this.available() !== 0 || this.resetCause() !== undefined;
  }

  watch(ms: number): WatchedWord | undefined {
    this.stamps.lead(0);
    const watched = this.stamps.watch(ms);
    // Looked at after the word, so that whatever this misses changes the word.
    return this.isReadable() ? undefined : watched;
  }

  protected isWhole(lead: number): boolean {
    return lead === 0 || lead === this.alsoWhole;
  }
}

/** The one reader that a lossless ring's producers wait for. */
export class StampConsumer extends StampSubscriber {
  private readonly consumed: Cursor;

  constructor(ring: Ring, options: SubscriberOptions) {
    super(ring, options);
    const { stamps, position } = this;
    this.consumed = ring.cursor("consumed")!;
    stamps.refuseBlank();
    stamps.moveTo(this.consumed.count());
    this.findOldestUnfreed();
    stamps.checkEach((lead) => lead === 0 || lead === stamps.unready);
    if (options.from === "latest") {
      for (let left = position.capacity; left > 0 && stamps.lead(0) === 0; left--) stamps.free(1);
    }
    if (this.consumed.aheadOf(position) !== 0) this.consumed.store(position);
  }

  protected whenNotWhole(lead: number): number {
    return lead === this.stamps.unready ? 0 : IMPOSSIBLE;
  }

  isIntact(): boolean {
    return true;
  }

  release(distance: number): void {
    const { stamps, consumed } = this;
    // After a reset the stamps are no longer ours to store, and the next look reports it.
    if (consumed.hasMoved()) return stamps.advance(distance);
    stamps.free(distance);
    consumed.store(this.position);
  }

  rejoin(): number {
    return 0;
  }

  resetCause(): string | undefined {
    fence();
    if (this.ring.wasTruncated()) return "was truncated";
    return this.consumed.hasMoved() ? "had its consumed cursor moved by someone else" : undefined;
  }

  unblock(): boolean {
    const { stamps, position } = this;
    const isTaken = (this.ring.cursor("claimed")?.aheadOf(position) ?? 0) > 0;
    if (!isTaken || stamps.lead(0) !== stamps.unready) return false;
    this.release(1);
    return true;
  }

  /** A consumer that died may have moved its cursor and not freed the slots, as Vyukov's does, or the reverse. */
  private findOldestUnfreed(): void {
    const { stamps, position } = this;
    const isUnfreed = (lead: number) => lead === 0 || lead === stamps.unready;
    const isFreed = (lead: number) => lead === stamps.perLap || lead === stamps.perLap + stamps.unready;
    let behind = 0;
    while (behind < position.capacity && behind < position.count && isUnfreed(stamps.lead(-behind - 1))) behind++;
    stamps.moveTo(position.count - BigInt(behind));
    for (let left = position.capacity; left > 0 && isFreed(stamps.lead(0)); left--) stamps.advance(1);
  }
}

/** A reader that no producer waits for. It checks the stamps again after it has read. */
abstract class StampFollower extends StampSubscriber {
  /** Whether the record before the position is known to have been written. */
  private followsRecord = false;

  protected whenNotWhole(lead: number): number {
    if (!this.stamps.isPossible(lead)) return IMPOSSIBLE;
    return lead > 0 || this.isPassedOver() ? LAPPED : 0;
  }

  isIntact(distance: number): boolean {
    const { stamps, scanned } = this;
    fence();
    if (distance >= scanned) return true;
    if (stamps.lead(distance) !== 0) return false;
    // Producers need not overwrite in order, so the first record does not speak for the rest.
    return distance > 0 || stamps.countAlike(scanned) === scanned;
  }

  release(distance: number): void {
    this.stamps.advance(distance);
    this.scanned -= distance;
    this.followsRecord = true;
  }

  rejoin(): number {
    const lost = this.isPassedOver() ? 1 : Math.max(1, this.lag());
    this.startAt(this.position.count + BigInt(lost));
    // One damaged stamp can claim any lap, but the slots around it do not agree.
    if (!this.stamps.isPossible(this.stamps.lead(0)) || this.resetCause() !== undefined) throw this.impossibility();
    return lost;
  }

  resetCause(): string | undefined {
    const { stamps } = this;
    fence();
    if (this.ring.wasTruncated()) return "was truncated";
    const previous = this.followsRecord ? stamps.lead(-1) : 0;
    // While a slot is busy with an earlier lap, its record may already be two laps from whole.
    const lead = previous === BUSY ? stamps.lead(0) + 2 * stamps.perLap : previous;
    return lead < 0 && lead !== BUSY ? "had its stamps moved back" : undefined;
  }

  protected startAt(record: bigint): void {
    this.stamps.moveTo(record);
    this.scanned = 0;
    this.followsRecord = record > 0n && this.stamps.lead(-1) >= 0;
  }

  private isPassedOver(): boolean {
    const { stamps } = this;
    return stamps.isAmbiguous && stamps.lead(0) === BUSY && stamps.lead(1) >= 0;
  }
}

/** Any reader of an overwriting ring. */
export class StampListener extends StampFollower {
  /** Only where the stamps of a ring that is made again would all look busy. */
  private readonly claimed: Cursor | undefined;
  private readonly isUnmarked: boolean;

  constructor(ring: Ring, options: SubscriberOptions) {
    super(ring, options);
    const { stamps, position } = this;
    this.claimed = stamps.unready === BUSY ? ring.cursor("claimed") : undefined;
    this.isUnmarked = stampsOf(ring.layout).unmarked === true;
    stamps.moveToHead();
    stamps.checkInStep();
    let behind = options.from === "latest" ? 0 : Math.min(position.capacity, Number(position.count));
    // The oldest may be being overwritten, and a producer need not start from 0.
    while (behind > 0 && (stamps.lead(-behind) !== 0 || this.isReclaimed(-behind))) behind--;
    this.startAt(position.count - BigInt(behind));
    if (this.claimed !== undefined && this.claimed.aheadOf(position) < -1) throw stamps.impossibility();
  }

  override isIntact(distance: number): boolean {
    // In this order, since the first has the fence that follows the copy.
    return super.isIntact(distance) && !this.isReclaimed(distance);
  }

  /** Where no stamp says that a slot is busy: whether the producer has taken it again. */
  private isReclaimed(distance: number): boolean {
    return this.isUnmarked && this.claimed!.aheadOf(this.position) - distance > this.position.capacity;
  }

  override resetCause(): string | undefined {
    const isBehind = this.claimed !== undefined && this.claimed.aheadOf(this.position) < -1;
    return super.resetCause() ?? (isBehind ? "had its claimed cursor moved back" : undefined);
  }
}

/** Reads a lossless ring beside its consumer. With `claimed`, a record stays intact until its slot's next ticket. */
export class StampObserver extends StampFollower {
  private readonly claimed: Cursor | undefined;

  constructor(ring: Ring, options: SubscriberOptions) {
    super(ring, options);
    const { stamps } = this;
    this.claimed = ring.cursor("claimed");
    if (this.claimed) this.alsoWhole = stamps.perLap + stamps.unready;
    stamps.moveToHead();
    stamps.checkInStep();
    this.startAt(options.from === "latest" ? this.position.count : ring.cursor("consumed")!.count());
  }

  override isIntact(distance: number): boolean {
    const { claimed, position } = this;
    fence();
    return (
      (claimed !== undefined && claimed.aheadOf(position) - distance <= position.capacity) || super.isIntact(distance)
    );
  }
}
