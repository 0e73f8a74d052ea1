import type { Cursor } from "../../memory/cursor.js";
import { Position } from "../../memory/position.js";
import { zero } from "../../records/memory.js";
import type { Ring } from "../ring.js";
import { RingSink, type SinkOptions } from "./ring-sink.js";

/** The most that a streak prepares at once, in bytes. */
const STREAK_BYTES = 8192;

/** Commits frames by storing `published`. */
export abstract class CursorSink extends RingSink {
  /** How much is sealed and not yet published. */
  private unpublished = 0;
  private readonly inFlight: number;
  private readonly published: Cursor;
  private readonly claimed: Cursor | undefined;
  /** Where `claimed` stands, and how far beyond `head` that is. */
  private readonly claimEnd: Position;
  private claimedAhead = 0;
  private readonly newest: Cursor | undefined;
  private readonly newestStart: Position;
  private readonly words: Int32Array;
  private readonly waiterIndex: number;

  constructor(ring: Ring, options: SinkOptions) {
    super(ring, options);
    const { ownFormat } = ring.layout;
    this.inFlight = ring.geometry.inFlight;
    this.published = ring.cursor("published")!;
    this.claimed = ring.cursor("claimed");
    this.claimEnd = new Position(this.capacity);
    this.claimedAhead = Math.max(0, this.claimed?.aheadOf(this.head) ?? 0);
    if (this.claimedAhead > this.capacity) {
      throw ring.error(
        "CORRUPT_RING",
        `has claimed ${this.claimedAhead} ${this.unit} that it has not published, more than it holds`,
      );
    }
    this.newest = ring.cursor("newest");
    this.newestStart = new Position(this.capacity, this.newest?.count());
    this.words = ring.data.words;
    this.waiterIndex = ownFormat ? ownFormat.waiterAt / 4 : -1;
  }

  /** Accounts for records that the streak has written. */
  absorb(count: number, step: number, arePublished: boolean): void {
    this.committed += count;
    this.advance(count * step);
    if (arePublished) this.unpublished = 0;
  }

  /**
   * Claims and zeroes the frames from `frameAt` on for the streak, if it can have a few. `toEnd` is how many units there
   * are before the data's end. Gives how many frames.
   */
  protected startStreak(frameAt: number, stride: number, step: number, toEnd: number): number {
    const { head, capacity, ring } = this;
    const low = this.published.wraps ? head.index : head.low;
    // What is claimed ahead is lost to readers that the writer does not wait for, so it is a small part of the ring.
    const most = Math.min(
      this.inFlight - this.unpublished,
      ring.layout.overflow === "lap_detect" ? capacity >> 6 : capacity >> 3,
    );
    // It stops short of wherever a cursor does more than add to its low word.
    const units = Math.min(most, this.room, toEnd - 1, capacity - head.index - 1, 0xffffffff - (low >>> 0));
    const count = Math.min(units / step, STREAK_BYTES / stride) | 0;
    if (count < 2 || !this.published.sharesHighWord(head)) return 0;
    this.take(count * step);
    zero(ring.data.data, frameAt, count * stride);
    this.streak!.begin(frameAt + ring.layout.framing.headerSize, count, low);
    return count;
  }

  protected get hasUnpublished(): boolean {
    return this.unpublished > 0;
  }

  /** Tells readers that the next `size` units are about to be written. False if there is no room for them. */
  protected take(size: number): boolean {
    if (!this.hasRoom(size)) return false;
    if (this.unpublished + size > this.inFlight) this.flush();
    if (this.claimed !== undefined && size > this.claimedAhead) {
      this.claimedAhead = size;
      this.claimEnd.moveTo(this.head);
      this.claimEnd.advance(size);
      this.claimed.store(this.claimEnd);
    }
    return true;
  }

  protected advancePastRecord(size: number): void {
    if (this.newest !== undefined) this.newestStart.moveTo(this.head);
    this.advance(size);
  }

  protected advance(size: number): void {
    this.head.advance(size);
    this.room -= size;
    this.unpublished += size;
    if (this.claimed !== undefined) this.claimedAhead -= size;
  }

  /** Nothing has moved, and `claimed` stays where it is. */
  protected abandon(): void {}

  protected publish(): void {
    if (this.unpublished === 0) return;
    this.unpublished = 0;
    if (this.newest !== undefined) this.newest.store(this.newestStart);
    this.published.store(this.head);
    if (this.waiterIndex >= 0 && this.words[this.waiterIndex] !== 0) this.wakeReaders();
  }
}
