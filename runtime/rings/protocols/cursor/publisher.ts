import type { Cursor } from "../../../memory/cursor.js";
import { hasTotalStoreOrder } from "../../../memory/ordering.js";
import { Position } from "../../../memory/position.js";
import type { Placer, Space } from "../../framings/framing.js";
import { IndexedPlacer } from "../../framings/indexed-placer.js";
import { placerFor } from "../../framings/index.js";
import { claimsAsItPublishes } from "../../open/geometry.js";
import type { Ring } from "../../ring.js";
import { Doorbell } from "../../signals.js";
import type { WriteGuard } from "../../write-guard.js";
import type { Consumers } from "../consumers.js";
import type { FastPath, Publisher, PublisherOptions, SlowPath, WatchedWord } from "../protocol.js";
import { impossibleCursors, startingPoint } from "../starting-point.js";
import { EntryWindow } from "./entry-window.js";
import { fastPathFor, type WindowOwner } from "./fast-path.js";

export class CursorPublisher implements Publisher, Space, WindowOwner {
  readonly ring: Ring;
  readonly guard: WriteGuard;
  readonly doorbell: Doorbell;
  readonly head: Position;
  readonly joinsPad: boolean;
  readonly largestFrame: number;
  readonly largestPayload: number;
  /** Whether frames at the head have been touched since the fast path prepared them. */
  isHeadDirty = true;
  private readonly consumers: Consumers | undefined;
  private readonly placer: Placer;
  private readonly capacity: number;
  private readonly inFlight: number;
  private readonly published: Cursor;
  private readonly claimed: Cursor | undefined;
  private readonly newest: Cursor | undefined;
  private readonly newestStart: Position;
  /** Where `claimed` stands, and how far beyond `head` that is. */
  private readonly claimEnd: Position;
  private claimedAhead: number;
  /** How many units are known to be free, and how many are committed and not yet visible. */
  private room = 0;
  private unpublished = 0;

  /** Without `consumers` it overwrites. */
  constructor(ring: Ring, { header, guard }: PublisherOptions, consumers: Consumers | undefined) {
    const { capacity, inFlight } = ring.geometry;
    this.ring = ring;
    this.guard = guard;
    this.doorbell = new Doorbell(ring);
    this.head = startingPoint(ring, "latest", false);
    this.consumers = consumers;
    this.capacity = capacity;
    this.inFlight = inFlight;
    this.published = ring.cursor("published")!;
    this.claimed = claimsAsItPublishes(ring.layout) ? undefined : ring.cursor("claimed");
    this.newest = ring.cursor("newest");
    this.newestStart = new Position(capacity, this.newest?.count());
    this.claimEnd = new Position(capacity);
    this.claimedAhead = Math.max(0, this.claimed?.aheadOf(this.head) ?? 0);
    if (this.claimedAhead > capacity) {
      const claimed = `${this.claimedAhead} ${ring.unit}`;
      throw ring.error("CORRUPT_RING", `has claimed ${claimed} that it has not published, more than it holds`);
    }
    // Readers that join at `newest` need that.
    this.joinsPad = consumers === undefined && this.claimed !== undefined;
    this.largestFrame = consumers?.usable ?? inFlight;
    this.placer = placerFor(ring, this, header);
    this.largestPayload = this.placer.largestPayload;
  }

  get target(): DataView {
    return this.placer.target;
  }

  claim(length: number): number {
    this.isHeadDirty = true;
    return this.placer.claim(length);
  }

  commit(length: number): undefined {
    this.placer.seal(length);
  }

  /** Nothing has moved, and `claimed` stays where it is. */
  abort(): void {
    this.placer.abandon();
  }

  flush(): void {
    if (this.unpublished === 0) return;
    this.guard.check();
    this.unpublished = 0;
    if (this.newest !== undefined) this.newest.store(this.newestStart);
    this.published.store(this.head);
    this.doorbell.ring();
  }

  lag(): number {
    return this.consumers?.behind(this.head) ?? 0;
  }

  mark(): () => boolean {
    return this.consumers!.mark(this.head);
  }

  watch(ms: number): WatchedWord {
    return this.consumers!.watch(ms);
  }

  blame(): string {
    return this.consumers?.blame?.() ?? "";
  }

  unread(): number {
    const { consumers, head } = this;
    const unread = this.lag();
    const usable = consumers?.usable ?? this.capacity;
    if (unread < 0 || unread > usable) {
      this.guard.check();
      throw impossibleCursors(this.ring);
    }
    consumers?.remember?.(head, unread);
    this.room = usable - unread;
    return unread;
  }

  take(size: number): boolean {
    if (size > this.room) {
      this.unread();
      if (size > this.room) return false;
    }
    if (this.unpublished + size > this.inFlight) this.flush();
    if (this.claimed !== undefined && size > this.claimedAhead) {
      this.claimedAhead = size;
      this.claimEnd.moveTo(this.head);
      this.claimEnd.advance(size);
      this.claimed.store(this.claimEnd);
    }
    return true;
  }

  advance(size: number): void {
    this.head.advance(size);
    this.room -= size;
    this.unpublished += size;
    if (this.claimed !== undefined) this.claimedAhead -= size;
  }

  advancePastRecord(size: number): void {
    if (this.newest !== undefined) this.newestStart.moveTo(this.head);
    this.advance(size);
  }

  /** It publishes with a plain store of the cursor's low word, for which `ordering.ts` gives the argument. */
  fastPath(sink: SlowPath): FastPath | undefined {
    const { placer } = this;
    const { layout, data } = this.ring;
    if (!hasTotalStoreOrder || this.newest || data.length >= 2 ** 31) return undefined;
    if (placer instanceof IndexedPlacer) {
      return this.consumers && placer.entries.payloads.length < 2 ** 31
        ? new EntryWindow(this, placer, sink)
        : undefined;
    }
    const isPlain = !layout.cursors.published!.bigEndian && !layout.segments;
    return isPlain && placer.plainFrames ? fastPathFor(this, placer.plainFrames, sink) : undefined;
  }

  get low(): number {
    return this.published.wraps ? this.head.index : this.head.low;
  }

  roomForWindow(): number {
    const { head, capacity } = this;
    if (!this.published.sharesHighWord(head)) return 0;
    // What is claimed ahead is lost to readers that the writer does not wait for, so it is a small part of the ring.
    const most = Math.min(this.inFlight - this.unpublished, capacity >> (this.consumers === undefined ? 6 : 3));
    // It stops short of wherever a cursor does more than add to its low word.
    return Math.min(most, this.room, capacity - head.index - 1, 0xffffffff - (this.low >>> 0));
  }

  absorb(size: number, isPublished: boolean): void {
    this.advance(size);
    if (isPublished) this.unpublished = 0;
  }
}
