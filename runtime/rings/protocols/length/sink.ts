import type { Cursor } from "../../../memory/cursor.js";
import { Stepper } from "../../../memory/stepper.js";
import { zero } from "../../../records/memory.js";
import { adviceOnCursors } from "../../advice.js";
import type { ByteFrames } from "../../framings/byte-frames.js";
import { roundUp } from "../../integers.js";
import type { LengthProtocolSpec } from "../../layout.js";
import type { Ring } from "../../ring.js";
import { RingSink, type SinkOptions } from "../../sink.js";
import { lagOf, SoleConsumer } from "../consumers.js";
import { impossibleCursors, startingPoint } from "../starting-point.js";
import { CommitWords } from "./commit-words.js";

/** How long a consumer may take between zeroing frames and storing its cursor, in ms. */
const CLEARING_MS = 50;

/** Claims each frame by moving `claimed`, and commits it by storing its length. */
abstract class LengthSink extends RingSink {
  declare protected readonly frames: ByteFrames;
  declare protected readonly consumers: SoleConsumer;
  protected readonly commits: CommitWords;
  protected readonly claimed: Cursor;
  protected readonly stepper: Stepper;
  /** How much of the next frame is zeroed with each claim. */
  protected readonly clearSize: number;
  /** How many bytes are known to be free. */
  protected room = 0;
  /** The length of the payload that was claimed. */
  protected reserved = 0;

  constructor(ring: Ring, options: SinkOptions, spec: LengthProtocolSpec) {
    const commits = new CommitWords(ring, spec);
    const { frames } = commits;
    const clearSize = spec.clear === "producer" ? Math.min(frames.headerSize, frames.align) : 0;
    super(ring, options, {
      frames,
      data: frames.data,
      head: startingPoint(ring, "latest", false),
      consumers: new SoleConsumer(ring),
      largestPayload: frames.largestPayloadWithin(Math.min(frames.capacity - clearSize, 2 ** 31 - 1)),
    });
    this.commits = commits;
    this.claimed = ring.cursor("claimed")!;
    this.stepper = new Stepper(this.claimed, frames.capacity);
    this.clearSize = clearSize;
    this.checkAligned();
  }

  protected publish(at: number, length: number): void {
    const { headerSize } = this.frames;
    if (length !== this.reserved) this.padUnused(at);
    this.commits.store(at - headerSize, headerSize + length);
  }

  protected findWindow(length: number): boolean {
    const { frames, head, clearSize } = this;
    const stride = frames.strideOf(length);
    for (;;) {
      this.followOthers();
      this.checkAligned();
      const { low } = head;
      const toEnd = frames.unitsToEnd(head.index);
      if (!this.hasRoom(Math.min(stride, toEnd) + clearSize)) return false;
      // Looking for room moves the head when others have been faster.
      if (head.low !== low) continue;
      this.openWindow(frames.offsetOf(head.index), frames.wholeWithin(Math.min(this.room - clearSize, toEnd)));
      this.stepper.align(head, this.at);
      if (stride <= toEnd) return true;
      if (this.claim(toEnd - frames.headerSize)) this.cancel();
    }
  }

  /** The claim becomes a pad. */
  protected cancel(): void {
    const { frames, reserved } = this;
    this.commits.commitPadding(this.at - frames.headerSize, reserved + frames.headerSize);
    this.advance(frames.strideOf(reserved));
  }

  protected override advance(size: number): void {
    super.advance(size);
    this.room -= size;
  }

  /** Catches the head up with other producers. False if it was current. */
  protected followOthers(): boolean {
    return false;
  }

  private padUnused(at: number): void {
    const claimEnd = at + this.frames.strideOf(this.reserved);
    if (claimEnd > this.at) this.commits.commitPadding(this.at - this.frames.headerSize, claimEnd - this.at);
    this.at = claimEnd;
  }

  private hasRoom(size: number): boolean {
    if (size <= this.room) return true;
    const { consumers, head } = this;
    let unread = consumers.behind(head);
    while (unread < 0 && this.followOthers()) unread = consumers.behind(head);
    if (unread < 0 || unread > head.capacity) {
      this.guard.check();
      throw impossibleCursors(this.ring);
    }
    consumers.remember(head, unread);
    return size <= (this.room = head.capacity - unread);
  }

  private checkAligned(): void {
    const { align } = this.frames;
    if ((this.head.low & (align - 1)) === 0) return;
    const predicate = `has claimed ${this.head.count} bytes, which is no multiple of ${align}`;
    throw this.ring.error("CORRUPT_RING", predicate + adviceOnCursors(this.ring));
  }
}

export class SoleLengthSink extends LengthSink {
  private readonly dataEnd = this.frames.offsetOf(this.frames.capacity);

  constructor(ring: Ring, options: SinkOptions, spec: LengthProtocolSpec) {
    super(ring, options, spec);
    this.padOpenClaims();
  }

  /** It marks the frame first, so that each of its claims shows its size even if it dies. */
  protected claim(length: number): boolean {
    const { at, frames } = this;
    const stride = frames.strideOf(length);
    const frameAt = at - frames.headerSize;
    this.reserved = length;
    this.commits.store(frameAt, -frames.headerSize - length);
    if (this.clearSize === 8 && frameAt + stride < this.dataEnd) this.data.setFloat64(frameAt + stride, 0, true);
    else this.clearHeader(frameAt + stride);
    this.stepper.store(at + stride);
    return true;
  }

  private clearHeader(frameAt: number): void {
    zero(this.data, frameAt < this.dataEnd ? frameAt : this.frames.offsetOf(0), this.clearSize);
  }

  /** Finishes what the previous writer left open, while the consumer may be running. */
  private padOpenClaims(): void {
    const { ring, frames, claimed, commits } = this;
    const consumed = ring.cursor("consumed")!;
    let position = startingPoint(ring, "earliest", false);
    for (let left = claimed.aheadOf(position); left > 0; left = claimed.aheadOf(position)) {
      const length = commits.load(frames.offsetOf(position.index));
      if (length === 0 && this.clearSize === 0 && consumed.aheadOf(position) <= 0) {
        consumed.region.sleep({ wordAt: consumed.lowAt, seen: consumed.seenWord, flagAt: -1, ms: CLEARING_MS });
      }
      const stride = roundUp(length, frames.align);
      if (consumed.aheadOf(position) > 0) position = startingPoint(ring, "earliest", false);
      else if (length <= 0) commits.padOpenClaim(position.index, left);
      else if (stride <= Math.min(left, frames.unitsToEnd(position.index))) position.advance(stride);
      else throw ring.error("CORRUPT_RING", `has a frame of ${length} bytes where ${left} were claimed`);
    }
  }
}

/** Its window is the room that it would have if no other producer took any. */
export class SharedLengthSink extends LengthSink {
  protected claim(length: number): boolean {
    const { at, frames } = this;
    if (!this.stepper.swap(at, at + frames.strideOf(length))) return false;
    this.reserved = length;
    this.commits.store(at - frames.headerSize, -frames.headerSize - length);
    return true;
  }

  protected override followOthers(): boolean {
    const { claimed, head } = this;
    const ahead = claimed.aheadOf(head);
    if (ahead === 0) return false;
    if (ahead > 0 && ahead <= head.capacity) head.advance(ahead);
    else head.set(claimed.count());
    this.room = ahead > 0 && ahead <= this.room ? this.room - ahead : 0;
    return true;
  }

  protected override lag(): number {
    return lagOf(this.ring, "claimed");
  }
}
