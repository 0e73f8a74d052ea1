import type { Cursor } from "../../memory/cursor.js";
import { Position } from "../../memory/position.js";
import type { Ring } from "../ring.js";
import { RingSink, type SinkOptions } from "./ring-sink.js";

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
