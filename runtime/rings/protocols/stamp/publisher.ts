import type { Cursor } from "../../../memory/cursor.js";
import { Position } from "../../../memory/position.js";
import { copy, zero } from "../../../records/memory.js";
import { FrameInteger } from "../../framings/frame-integer.js";
import type { HeaderDraft } from "../../framings/header-draft.js";
import type { Ring } from "../../ring.js";
import { largestPayloadOf } from "../../rules.js";
import type { WriteGuard } from "../../write-guard.js";
import { SoleConsumer } from "../consumers.js";
import type { Publisher, PublisherOptions, WatchedWord } from "../protocol.js";
import { Stamps, stampsOf } from "./stamps.js";

/**
 * These rings have no padding, so a slot that is taken must be filled. A record is therefore put together apart from
 * the ring, and takes its slot only when it is committed.
 */
export class StampPublisher implements Publisher {
  readonly largestPayload: number;
  readonly head: Position;
  readonly target: DataView;
  private readonly ring: Ring;
  private readonly guard: WriteGuard;
  private readonly stamps: Stamps;
  private readonly header: HeaderDraft;
  private readonly headerSize: number;
  private readonly length: FrameInteger | undefined;
  private readonly stampAt: number;
  private readonly stampEnd: number;
  private readonly isShared: boolean;
  private readonly consumer: SoleConsumer | undefined;
  private readonly claimed: Cursor | undefined;
  private readonly published: Cursor | undefined;
  private readonly next: Position;
  private isFull = false;

  constructor(ring: Ring, { header, guard }: PublisherOptions) {
    const { layout, geometry } = ring;
    const { field, producers } = stampsOf(layout);
    this.largestPayload = largestPayloadOf(ring.shape, geometry);
    this.target = new DataView(new ArrayBuffer(geometry.slotSize));
    this.ring = ring;
    this.guard = guard;
    this.stamps = new Stamps(ring);
    this.head = this.stamps.position;
    this.header = header!;
    this.headerSize = layout.framing.headerSize;
    this.length = layout.framing.length && new FrameInteger(layout.framing.length);
    this.stampAt = field.at;
    this.stampEnd = field.at + field.size;
    this.isShared = producers === "many";
    this.consumer = layout.overflow === "backpressure" ? new SoleConsumer(ring) : undefined;
    this.claimed = ring.cursor("claimed");
    // Several producers would move a hint back and forth.
    this.published = this.isShared ? undefined : ring.cursor("published");
    this.next = new Position(geometry.capacity);
    // Memory that the caller provides has no creator, unless the layout has a header.
    if (this.isShared ? this.stamps.isUnused : this.stamps.isBlank) this.stamps.storeFirst();
    this.stamps.moveToHead();
    this.stamps.checkInStep();
    if (this.isShared) this.followOthers();
  }

  claim(): number {
    return this.hasRoom() ? this.headerSize : -1;
  }

  commit(length: number): boolean {
    const { stamps, header, target, headerSize, stampAt, stampEnd } = this;
    // Without a length the whole slot is the payload, and must hold nothing of an earlier record.
    const size = this.length === undefined ? target.byteLength - headerSize : length;
    zero(target, headerSize + length, size - length);
    this.length?.set(header.data, 0, length);
    header.sumPayload(target, headerSize, size);
    this.guard.check();
    if (!this.takeTicket()) return false;

    const { data } = this.ring.data;
    const at = stamps.slotAt;
    header.copyTo(target, 0);
    if (this.consumer === undefined && !stampsOf(this.ring.layout).unmarked) stamps.store(stamps.unready);
    copy(target, 0, data, at, stampAt);
    copy(target, stampEnd, data, at + stampEnd, headerSize + size - stampEnd);
    stamps.store(0);
    stamps.advance(1);
    this.published?.store(this.head);
    return true;
  }

  abort(): void {}

  /** Each record is visible as soon as it is committed. */
  flush(): void {
    this.guard.check();
  }

  lag(): number {
    if (this.isShared) this.followOthers();
    return this.consumer?.behind(this.head) ?? 0;
  }

  mark(): () => boolean {
    return this.consumer!.mark(this.head);
  }

  watch(ms: number): WatchedWord {
    return this.isFull ? this.stamps.watch(ms) : this.consumer!.watch(ms);
  }

  private hasRoom(): boolean {
    const { stamps } = this;
    if (this.consumer === undefined) return true;
    if (this.isShared) this.followOthers();
    for (;;) {
      const lead = stamps.lead(0);
      this.isFull = lead < stamps.unready;
      if (lead === stamps.unready) return true;
      if (this.isFull && stamps.isPossible(lead)) return false;
      // A stamp that is further on than a free one is another producer's, who took its ticket before that.
      if (this.isShared && this.followOthers()) continue;
      this.guard.check();
      throw stamps.impossibility();
    }
  }

  private takeTicket(): boolean {
    const { claimed, next } = this;
    if (claimed === undefined) return true;
    do {
      if (this.isShared && !this.hasRoom()) return false;
      next.moveTo(this.head);
      next.advance(1);
    } while (this.isShared && !claimed.compareAndStore(next));
    if (!this.isShared) claimed.store(next);
    return true;
  }

  /** Catches the head up with the next ticket. False if it was current. */
  private followOthers(): boolean {
    const { stamps, head } = this;
    const distance = this.claimed!.aheadOf(head);
    if (distance > 0 && distance <= head.capacity) stamps.advance(distance);
    else if (distance !== 0) {
      const count = this.claimed!.count();
      const isNarrow = this.ring.layout.cursors.claimed!.size === 4;
      const ahead = BigInt.asIntN(32, count - head.count);
      stamps.moveTo(isNarrow && head.count + ahead >= 0n ? head.count + ahead : count);
    }
    return distance !== 0;
  }
}
