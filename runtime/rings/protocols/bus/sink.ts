import { loadAcquire } from "../../../memory/ordering.js";
import { Position } from "../../../memory/position.js";
import { framesOf } from "../../framings/index.js";
import { small } from "../../integers.js";
import { GAP_UNUSED, PREFIX_SIZE, SHUTDOWN_FIELD } from "../../own/constants.js";
import type { Ring } from "../../ring.js";
import { RingSink, type SinkOptions } from "../../sink.js";
import { Claims } from "./claims.js";
import { ListedConsumers } from "./consumers.js";

/** The most that a batch claims ahead, in bytes. */
const LONGEST_CLAIM = 65536;

/**
 * One of many producers. In a batch its window is a claim, which readers can pass once it is flushed. Otherwise it
 * claims and commits record by record, and the window is the room that it would have if no other producer took any.
 */
export class SeatedSink extends RingSink {
  declare protected readonly consumers: ListedConsumers;
  private readonly claims: Claims;
  private readonly words: Int32Array;
  /** What positions are multiples of. */
  private readonly step: number;
  private readonly longestClaim: number;
  private readonly claimEnd: Position;
  /** Of the room that it knows of. */
  private readonly roomEnd: Position;
  /** The mark at which its claim ends. */
  private claimedTo = 0;
  /** False once the seat is known to be closed. */
  private mayBeOpen = false;
  /** Whether it goes record by record, and what a mark then lacks of its position's low word and of its index. */
  private isStepping = false;
  private toLow = 0;
  private toIndex = 0;
  /** How much was written since the last flush, and before it. */
  private batched = 0;
  private lastBatch = 0;

  constructor(ring: Ring, options: SinkOptions) {
    const { capacity, slotSize } = ring.geometry;
    const frames = framesOf(ring);
    super(ring, options, {
      frames,
      data: ring.data.data,
      head: new Position(capacity),
      consumers: new ListedConsumers(ring),
      largestPayload: frames.largestPayloadWithin(capacity),
    });
    this.claims = new Claims(ring);
    this.words = ring.data.words;
    // Workers in a browser have no process.
    const seat = this.claims.sitDown(globalThis.process?.pid ?? 1);
    ring.onClose(() => (seat.pid = 0));
    this.step = slotSize > 0 ? 1 : PREFIX_SIZE;
    this.longestClaim = Math.floor(Math.min(capacity / 8, LONGEST_CLAIM / (slotSize || 1)));
    this.claimEnd = new Position(capacity);
    this.roomEnd = new Position(capacity);
    this.claims.load(this.head);
    this.head.moveTo(this.claims.end);
  }

  protected claim(length: number): boolean {
    const { mark, claims, toLow } = this;
    const next = mark + (this.countsBytes ? this.frames.strideOf(length) : 1);
    if (next <= this.claimedTo) return true;
    if (!claims.tryClaimNext((mark + toLow) | 0, (next + toLow) | 0)) return false;
    this.claimedTo = next;
    this.checkNotShutDown();
    claims.gaps.clearOne(mark + this.toIndex);
    return true;
  }

  protected publish(): void {
    if (this.isStepping === true && this.mark === this.claimedTo)
      this.claims.commitUpTo((this.claimedTo + this.toLow) | 0);
    else if (!this.isBatching) this.publishSlowly();
  }

  protected findWindow(length: number): boolean {
    const { frames, head, claims } = this;
    const size = frames.strideOf(length) / frames.unitSize;
    if (size > this.claimedTo - this.mark && !this.claimAtEnd(size)) return false;
    const claimed = this.claimedTo - this.mark;
    const ahead = this.isBatching ? 0 : Math.min(claims.quickReach(head), -claims.aheadOf(this.roomEnd));
    this.isStepping = ahead > claimed;
    this.openWindow(frames.offsetOf(head.index), Math.max(claimed, ahead - (ahead % this.step)) * frames.unitSize);
    this.claimedTo = small(this.mark + claimed);
    this.toLow = (head.low - this.mark) | 0;
    this.toIndex = small(head.index - this.mark);
    return true;
  }

  protected cancel(): void {}

  protected override advance(size: number): void {
    super.advance(size);
    if (!this.isStepping) this.batched += size;
  }

  protected override flush(): void {
    if (this.batched > 0) this.lastBatch = this.batched;
    this.batched = 0;
    this.settle();
  }

  private publishSlowly(): void {
    this.closeWindow();
    this.flush();
  }

  /** Gives up what is left of the claim, so that readers can pass it. */
  private settle(): void {
    const { claims, claimEnd, head } = this;
    const left = this.claimedTo - this.mark;
    if (!this.mayBeOpen) return;
    if (left > 0) claims.gaps.mark(head.index, left, GAP_UNUSED);
    this.mayBeOpen = false;
    this.claimedTo = this.mark;
    claimEnd.moveTo(head);
    claimEnd.advance(left);
    claims.commit(claimEnd);
    this.guard.check();
  }

  /** After a claim: a reader that saw the shutdown before it may have finished. */
  private checkNotShutDown(): void {
    if (loadAcquire(this.words, SHUTDOWN_FIELD.at >> 2) !== 0) this.refuseShutDown();
  }

  private refuseShutDown(): never {
    this.publishSlowly();
    throw this.ring.error("CLOSED", "has been shut down");
  }

  /** Claims at least this much after the newest claim, and moves the head there. */
  private claimAtEnd(size: number): boolean {
    const { claims, head, claimEnd, roomEnd } = this;
    const { end } = claims;
    for (this.settle(); ; this.settle()) {
      if (claims.load(head) < 0 || end.index % this.step !== 0) throw this.impossibility();
      if (claims.aheadOf(roomEnd) + this.claimSize(size) > 0) this.findRoom();
      const toLapEnd = end.capacity - end.index;
      const taken = Math.min(this.claimSize(size), toLapEnd, -claims.aheadOf(roomEnd));
      if (taken < Math.min(size, toLapEnd)) {
        if (claims.recover()) continue;
        return false;
      }
      claimEnd.moveTo(end);
      claimEnd.advance(taken);
      if (!claims.tryClaim(claimEnd)) continue;
      head.moveTo(end);
      this.mayBeOpen = true;
      this.claimedTo = small(this.mark + taken);
      this.checkNotShutDown();
      if (taken < size) continue;
      claims.gaps.clear(head.index, taken);
      return true;
    }
  }

  /** A batch claims ahead: as much as the last one wrote, and past that, as much again as it has written itself. */
  private claimSize(size: number): number {
    if (!this.isBatching) return size;
    const { batched, lastBatch, step } = this;
    const guess = Math.min(batched < lastBatch ? lastBatch - batched : batched, this.longestClaim);
    return Math.max(size, guess - (guess % step));
  }

  /** Moves `roomEnd` to a lap after the oldest position that must be left alone. It may load `claimed` again. */
  private findRoom(): void {
    const { claims, consumers, roomEnd } = this;
    const { capacity } = roomEnd;
    roomEnd.moveTo(claims.end);
    const behind = consumers.behind(roomEnd);
    // With every consumer evicted, only the oldest open claim is in the way.
    if (consumers.slowest === undefined) roomEnd.set(claims.frontier());
    else if (behind >= 0) roomEnd.retreat(behind);
    // A consumer may have read what others have claimed since, but no more.
    else if (claims.load(roomEnd) >= -behind) roomEnd.set(roomEnd.count - BigInt(behind));
    else throw this.impossibility();
    roomEnd.advance(capacity);
  }

  private impossibility(): Error {
    this.guard.check();
    const cursors = `claimed is ${this.claims.end.count}, and this producer was at ${this.head.count}`;
    return this.ring.error("CORRUPT_RING", `has impossible cursors: ${cursors}`);
  }
}
