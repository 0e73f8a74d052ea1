import type { Cursor } from "../../../memory/cursor.js";
import * as ordering from "../../../memory/ordering.js";
import { Stepper } from "../../../memory/stepper.js";
import { copy } from "../../../records/memory.js";
import { RUN_BYTES } from "../../framings/framing.js";
import { framesOf } from "../../framings/index.js";
import { small } from "../../integers.js";
import type { Ring } from "../../ring.js";
import { RingSink, type SinkOptions } from "../../sink.js";
import { lagOf, SoleConsumer } from "../consumers.js";
import type { WatchedWord } from "../subscriber.js";
import { Stamps, stampsOf } from "./stamps.js";

const { loadAcquire, storeOrdered } = ordering;

const DRAFT_BYTES = RUN_BYTES / 4;
/** Up to this size, a loop beats the call that copies longer frames. */
const LONG_FRAME = 256;

/** Fills each slot that is free, and then stores its `ready`. */
export class StampSink extends RingSink {
  protected readonly stamps: Stamps;
  protected readonly isShared: boolean;
  /** What an offset in `data` lacks of the same place in the ring. */
  protected toRing = 0;
  protected readonly words: Int32Array;
  private readonly perRecord: number;
  private readonly unready: number;
  private readonly claimed: Cursor | undefined;
  private readonly published: Stepper | undefined;
  /** Whether the window's stamps differ only in their low words. If not, the head is kept up to date. */
  private isPlain = false;
  /** The window's first `ready`, and how far a slot's stamp in the ring is from its payload in `data`. */
  private firstReady = 0;
  private toStamp = 0;
  private isFull = false;

  constructor(ring: Ring, options: SinkOptions, data = ring.data.data) {
    const stamps = new Stamps(ring);
    const frames = framesOf(ring);
    const isShared = stampsOf(ring.layout).producers === "many";
    // Memory that the caller provides has no creator, unless the layout has a header.
    if (isShared ? stamps.isUnused : stamps.isBlank) stamps.storeFirst();
    stamps.moveToHead();
    stamps.checkInStep();
    const consumers = ring.layout.overflow === "backpressure" ? new SoleConsumer(ring) : undefined;
    const largestPayload = frames.largestPayloadWithin(1);
    super(ring, options, { frames, data, head: stamps.position, consumers, largestPayload });
    this.stamps = stamps;
    this.isShared = isShared;
    this.words = ring.data.words;
    this.perRecord = stamps.perRecord;
    this.unready = stamps.unready;
    this.claimed = ring.cursor("claimed");
    // Several producers would move a hint back and forth.
    const published = isShared ? undefined : ring.cursor("published");
    this.published = published && new Stepper(published, stamps.position.capacity);
  }

  protected claim(): boolean {
    if (this.isPlain !== true) return this.isHeadFree();
    const free = this.firstReady + this.written * this.perRecord + this.unready;
    return loadAcquire(this.words, (this.at + this.toStamp) >> 2) === (free | 0);
  }

  protected publish(at: number): void {
    if (this.isPlain === true) {
      const ready = this.firstReady + (this.written - 1) * this.perRecord;
      storeOrdered(this.words, (at + this.toStamp) >> 2, ready | 0);
    } else this.publishAtHead();
    this.published?.store(this.written);
  }

  protected findWindow(): boolean {
    if (!this.hasRoom()) return false;
    const { frames, head, stamps } = this;
    const count = Math.min(frames.unitsToEnd(head.index), this.mostSlots());
    const slotAt = frames.offsetOf(head.index);
    this.toRing = this.data === this.ring.data.data ? 0 : small(slotAt);
    this.openWindow(slotAt - this.toRing, count * frames.unitSize);
    this.isPlain = this.consumers !== undefined && stamps.arePlain(count);
    this.firstReady = stamps.low;
    this.toStamp = small(stamps.lowWordAt - this.at);
    this.published?.align(head, 0);
    return true;
  }

  protected mostSlots(): number {
    return this.head.capacity;
  }

  protected cancel(): void {}

  protected override advance(count: number): void {
    this.stamps.advance(count);
  }

  protected override lag(): number {
    return this.isShared ? lagOf(this.ring, "claimed") : super.lag();
  }

  protected override watch(ms: number): WatchedWord {
    return this.isFull ? this.stamps.watch(ms) : super.watch(ms);
  }

  private isHeadFree(): boolean {
    return this.consumers === undefined || this.stamps.lead(0) === this.unready;
  }

  private publishAtHead(): void {
    this.stamps.store(0);
    this.catchUp();
  }

  private hasRoom(): boolean {
    const { stamps, unready } = this;
    if (this.consumers === undefined) return true;
    if (this.isShared) this.followOthers();
    for (;;) {
      const lead = stamps.lead(0);
      this.isFull = lead < unready;
      if (lead === unready) return true;
      if (this.isFull && stamps.isPossible(lead)) return false;
      // A stamp that is further on than a free one is another producer's, who took its ticket before that.
      if (this.isShared && this.followOthers()) continue;
      this.guard.check();
      throw stamps.impossibility();
    }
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

/**
 * For a slot that must be filled once it is taken, by a ticket or by `busy`. A fill may throw, so the window is a draft
 * of the ring's slots, and each record takes its slot only when it is committed.
 */
export class DraftingStampSink extends StampSink {
  private readonly draft: Int32Array;
  private readonly tickets: Stepper | undefined;
  private readonly marksBusy: boolean;
  private readonly hasLength: boolean;
  private readonly stampAt: number;
  private readonly stampEnd: number;

  constructor(ring: Ring, options: SinkOptions) {
    const { layout, geometry } = ring;
    super(ring, options, new DataView(new ArrayBuffer(Math.max(DRAFT_BYTES, geometry.slotSize))));
    const { field, unmarked } = stampsOf(layout);
    const claimed = ring.cursor("claimed");
    this.draft = new Int32Array(this.data.buffer);
    this.tickets = claimed && new Stepper(claimed, geometry.capacity);
    this.marksBusy = layout.overflow === "lap_detect" && !unmarked;
    this.hasLength = layout.framing.length !== undefined;
    this.stampAt = field.at;
    this.stampEnd = field.at + field.size;
  }

  override commit(length: number, insist: boolean): boolean {
    const { at } = this;
    if (!this.takeTicket() && !this.takeLaterTicket(length, insist)) return false;
    if (this.marksBusy) this.stamps.store(this.stamps.unready);
    this.copyToSlot(at - this.frames.headerSize, length);
    return super.commit(length, insist);
  }

  protected override findWindow(): boolean {
    if (!super.findWindow()) return false;
    this.tickets?.align(this.head, 0);
    return true;
  }

  protected override mostSlots(): number {
    return Math.floor(this.data.byteLength / this.frames.unitSize);
  }

  /** All of the frame but its stamp. */
  private copyToSlot(frameAt: number, length: number): void {
    const { draft, words, stampAt, stampEnd, frames } = this;
    const size = this.hasLength ? frames.headerSize + length : frames.unitSize;
    const from = frameAt >> 2;
    const to = (this.at - frames.headerSize + this.toRing) / 4;
    for (let word = 0; word < stampAt >> 2; word++) words[to + word] = draft[from + word]!;
    if (size > LONG_FRAME)
      return copy(this.data, frameAt + stampEnd, this.ring.data.data, 4 * to + stampEnd, size - stampEnd);
    for (let word = stampEnd >> 2; word << 2 < size; word++) words[to + word] = draft[from + word]!;
  }

  private takeTicket(): boolean {
    const { tickets, written } = this;
    if (this.isShared) return tickets!.swap(written, written + 1);
    tickets?.store(written + 1);
    return true;
  }

  /** Another producer was faster. Unless this gives true, the record is given up. */
  private takeLaterTicket(length: number, insist: boolean): boolean {
    let hasTicket = false;
    try {
      while (!hasTicket && this.claimAnew(length, insist)) hasTicket = this.takeTicket();
      return hasTicket;
    } finally {
      if (!hasTicket) this.abort();
    }
  }
}
