import type { Cursor } from "../../memory/cursor.js";
import { Position } from "../../memory/position.js";
import { zero } from "../../records/memory.js";
import { ByteFrames } from "../byte-frames.js";
import { roundUp } from "../integers.js";
import type { ByteFraming } from "../layout.js";
import { padOpenClaim } from "../open-claim.js";
import { startingPoint } from "../read/starting-point.js";
import type { Ring } from "../ring.js";
import { largestPayloadOf, refusePadding } from "./frames.js";
import { RingSink, type SinkOptions } from "./ring-sink.js";

/** How long a consumer may take between zeroing frames and storing its cursor, in ms. */
const CLEARING_MS = 50;

/** For `commit: length`: claims a frame by moving `claimed`, and commits it by storing its length. */
export class ClaimSink extends RingSink {
  protected readonly hasUnpublished = false;
  private readonly frames: ByteFrames;
  private readonly claimed: Cursor;
  private readonly isShared: boolean;
  /** How much of the next frame is zeroed with each claim. */
  private readonly clearSize: number;
  private readonly next: Position;
  private frameAt = 0;
  private claimedLength = 0;

  constructor(ring: Ring, framing: ByteFraming, options: SinkOptions) {
    super(ring, options);
    const { clear, producers } = framing.commitByLength!;
    this.frames = new ByteFrames(ring, framing);
    this.claimed = ring.cursor("claimed")!;
    this.isShared = producers === "many";
    this.clearSize = clear === "producer" ? Math.min(framing.headerSize, framing.align) : 0;
    this.next = new Position(this.capacity);
    this.largestPayload = largestPayloadOf(this.frames, Math.min(this.capacity - this.clearSize, 2 ** 31 - 1));
    this.checkAligned();
    if (!this.isShared) this.padOpenClaims();
  }

  protected claim(length: number): number {
    const { frames, head, capacity } = this;
    const stride = frames.strideOf(length);
    for (;;) {
      if (this.isShared) this.followOthers();
      this.checkAligned();
      const frameAt = frames.dataAt + head.index;
      const toEnd = capacity - head.index;
      const isPad = stride > toEnd;
      const size = isPad ? toEnd : stride;
      // Looking for room may move the head, when others have been faster.
      const low = head.low;
      if (!this.hasRoom(size + this.clearSize)) return -1;
      const claimedLength = isPad ? toEnd : length + frames.headerSize;
      if (head.low !== low || !this.moveClaimed(frameAt, size, claimedLength)) continue;
      if (isPad) frames.commitPadding(frameAt, toEnd);
      else {
        this.frameAt = frameAt;
        this.claimedLength = claimedLength;
        return frameAt + frames.headerSize;
      }
    }
  }

  protected seal(length: number): void {
    const { frames, frameAt, claimedLength } = this;
    const header = this.header!;
    if (frames.isPadding(header.data, 0)) refusePadding(this.ring, frames);
    if (this.ring.wasTruncated()) this.flush();
    const stride = frames.strideOf(length);
    const unused = roundUp(claimedLength, frames.align) - stride;
    if (unused > 0) frames.commitPadding(frameAt + stride, unused);
    frames.length.set(header.data, 0, -claimedLength);
    header.sumPayload(frames.data, frameAt + frames.headerSize, length);
    header.copyTo(frames.data, frameAt);
    frames.storeCommit(frameAt, length + frames.headerSize);
  }

  protected abandon(): void {
    this.frames.commitPadding(this.frameAt, this.claimedLength);
  }

  /** Each frame was visible as soon as it was sealed. */
  protected publish(): void {}

  protected override followOthers(): boolean {
    const { claimed, head } = this;
    const ahead = this.isShared ? claimed.aheadOf(head) : 0;
    if (ahead === 0) return false;
    if (ahead > 0 && ahead <= this.room) {
      head.advance(ahead);
      this.room -= ahead;
    } else {
      if (ahead > 0 && ahead <= this.capacity) head.advance(ahead);
      else head.set(claimed.count());
      this.room = 0;
    }
    return true;
  }

  /** False if another producer moved it first. */
  private moveClaimed(frameAt: number, size: number, length: number): boolean {
    const { frames, head, next, claimed } = this;
    next.moveTo(head);
    next.advance(size);
    if (this.isShared && !claimed.compareAndStore(next)) return false;
    // A sole producer marks the frame first, so that each of its claims shows its size even if it dies.
    frames.storeCommit(frameAt, -length);
    if (!this.isShared) {
      zero(frames.data, frames.dataAt + next.index, this.clearSize);
      claimed.store(next);
    }
    head.moveTo(next);
    this.room -= size;
    return true;
  }

  private checkAligned(): void {
    const { align } = this.frames;
    if ((this.head.low & (align - 1)) === 0) return;
    throw this.ring.error("CORRUPT_RING", `has claimed ${this.head.count} bytes, which is no multiple of ${align}`);
  }

  /** Finishes what the previous writer left open, while the consumer may be running. */
  private padOpenClaims(): void {
    const { ring, frames, claimed } = this;
    const consumed = ring.cursor("consumed")!;
    let position = startingPoint(ring, "earliest", false);
    for (let left = claimed.aheadOf(position); left > 0; left = claimed.aheadOf(position)) {
      const length = frames.loadCommit(frames.dataAt + position.index);
      if (length === 0 && this.clearSize === 0 && consumed.aheadOf(position) <= 0) {
        consumed.region.sleep({ wordAt: consumed.lowAt, seen: consumed.seenWord, flagAt: -1, ms: CLEARING_MS });
      }
      const stride = roundUp(length, frames.align);
      if (consumed.aheadOf(position) > 0) position = startingPoint(ring, "earliest", false);
      else if (length <= 0) padOpenClaim(ring, frames, position.index, left);
      else if (stride <= Math.min(left, this.capacity - position.index)) position.advance(stride);
      else throw ring.error("CORRUPT_RING", `has a frame of ${length} bytes where ${left} were claimed`);
    }
  }
}
