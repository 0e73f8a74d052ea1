import type { Cursor } from "../../memory/cursor.js";
import { fence } from "../../memory/ordering.js";
import type { Position } from "../../memory/position.js";
import type { Scanner } from "../framings/framing.js";
import { scannerFor } from "../framings/index.js";
import { cursorAlignOf } from "../open/geometry.js";
import type { Ring } from "../ring.js";
import { impossibleCursors } from "./starting-point.js";
import { IMPOSSIBLE, LAPPED, type Subscriber, type SubscriberOptions, type WatchedWord } from "./subscriber.js";

/** The common part of subscribers that read up to a cursor which the producer moves: the frontier. */
export abstract class Follower implements Subscriber {
  readonly ring: Ring;
  readonly position: Position;
  readonly scanner: Scanner;
  abstract readonly canSkipDamage: boolean;
  protected readonly capacity: number;
  protected readonly frontier: Cursor;
  /** The cursor that this reader moves, if it is a consumer. */
  protected readonly consumed: Cursor | undefined;
  /** The consumer's cursor, if this reader is an observer. */
  protected readonly observed: Cursor | undefined;
  private readonly waiterAt: number;
  /** The bits that no position has. */
  private readonly misalignment: number;

  constructor(ring: Ring, { role, run, copies }: SubscriberOptions, position: Position) {
    const { overflow, doorbellAt = -1 } = ring.layout;
    const consumed = overflow === "backpressure" ? ring.cursor("consumed") : undefined;
    this.ring = ring;
    this.position = position;
    this.scanner = scannerFor(ring, run, copies);
    this.capacity = ring.geometry.capacity;
    this.frontier = ring.cursor(ring.frontierRole)!;
    this.consumed = role === "consumer" ? consumed : undefined;
    this.observed = role === "consumer" ? undefined : consumed;
    this.waiterAt = ring.storage.writable ? doorbellAt : -1;
    this.misalignment = cursorAlignOf(ring.layout) - 1;
    const passed = this.scanner.partial && consumed ? consumed.behind(position) : 0;
    if (passed > 0 && passed <= this.capacity) position.retreat(passed - this.wholeOf(passed));
    if (this.consumed && this.consumed.aheadOf(position) !== 0) this.consumed.store(position);
  }

  abstract scan(available: number, limit: number): number;
  abstract isIntact(distance: number): boolean;

  available(): number {
    const { position } = this;
    const lead = this.frontier.aheadOf(position);
    const isAligned = (position.low & this.misalignment) === 0;
    return isAligned && lead >= 0 && lead <= this.capacity ? lead : this.whenOutOfStep(lead);
  }

  isSound(distance: number): boolean {
    const { consumed } = this;
    if (consumed === undefined) return this.resetCause() === undefined && this.isIntact(distance);
    fence();
    return !consumed.hasMoved() && !this.ring.wasTruncated();
  }

  release(distance: number): void {
    const { consumed, position } = this;
    position.advance(distance);
    // After a reset the cursor is no longer ours to store, and the next look reports it.
    if (consumed !== undefined && !consumed.hasMoved()) consumed.store(position);
  }

  rejoin(): number | string {
    const lead = this.lead();
    if (lead < 0) return this.movedBack();
    if (lead === Infinity) throw this.impossibility();
    const lost = this.wholeOf(lead);
    this.position.set(this.position.count + BigInt(lost));
    return lost;
  }

  resetCause(): string | undefined {
    fence();
    if (this.ring.wasTruncated()) return "was truncated";
    if (this.consumed !== undefined && this.consumed.hasMoved()) return "had its consumed cursor moved by someone else";
    return this.lead() < 0 ? this.movedBack() : undefined;
  }

  impossibility(): Error {
    return impossibleCursors(this.ring);
  }

  lag(): number {
    const lead = this.lead();
    return lead > 0 && lead !== Infinity ? lead : 0;
  }

  isReadable(): boolean {
    const lead = this.lead();
    return (lead !== 0 && !this.awaitsRecord(lead)) || this.resetCause() !== undefined;
  }

  watch(ms: number): WatchedWord | undefined {
    const { data } = this.ring;
    const wordAt = this.lead() === 0 ? undefined : this.unfinishedWordAt();
    const { region, lowAt, seenWord } = this.frontier;
    const watched: WatchedWord =
      wordAt === undefined
        ? [region, { wordAt: lowAt, seen: seenWord, flagAt: this.waiterAt, ms }]
        : [data, { wordAt, seen: data.words[wordAt / 4]!, flagAt: -1, ms }];
    fence();
    // Looked at after the word, so that whatever this misses changes the word.
    return this.isReadable() ? undefined : watched;
  }

  /** Whether the record at the position is behind the frontier, and not yet whole. */
  protected isUnfinished(available: number): boolean {
    return this.scanner.partial?.isUnfinished(this.position.index, available) === true;
  }

  /** The word that changes when that ends, unless it is the frontier. */
  protected unfinishedWordAt(): number | undefined {
    return this.scanner.partial?.wordAt?.(this.position.index);
  }

  /** How far the frontier is ahead. Negative if it has moved back. */
  protected lead(): number {
    return this.frontier.aheadOf(this.position);
  }

  private awaitsRecord(lead: number): boolean {
    const isSound = lead > 0 && lead <= this.capacity && (this.position.low & this.misalignment) === 0;
    return isSound && this.isUnfinished(lead) && this.isIntact(0);
  }

  private wholeOf(available: number): number {
    return this.scanner.partial?.wholeOf(available) ?? available;
  }

  private movedBack(): string {
    return `had its ${this.ring.frontierRole} cursor moved back`;
  }

  /** A working producer is further ahead than the ring holds only of a reader that it does not wait for. */
  private whenOutOfStep(lead: number): number {
    const { consumed, observed, position } = this;
    fence();
    if (consumed !== undefined || lead < 0 || lead === Infinity) return IMPOSSIBLE;
    if ((position.low & this.misalignment) !== 0) return IMPOSSIBLE;
    return observed === undefined || lead - observed.aheadOf(position) <= this.capacity ? LAPPED : IMPOSSIBLE;
  }
}
