import type { Cursor } from "../../../memory/cursor.js";
import { Position } from "../../../memory/position.js";
import { Stepper } from "../../../memory/stepper.js";
import { Scratch } from "../../../transport/scratch.js";
import { ByteFrames } from "../../framings/byte-frames.js";
import { copyAcrossEnd } from "../../framings/framing.js";
import { framesOf } from "../../framings/index.js";
import { claimsAsItPublishes } from "../../open/geometry.js";
import type { Ring } from "../../ring.js";
import { RingSink, type SinkOptions, type SinkParts } from "../../sink.js";
import type { Consumers } from "../consumers.js";
import { impossibleCursors, startingPoint } from "../starting-point.js";

/** In the cursors' unit. */
const LONGEST_WINDOW = 2 ** 20;

type Area = Pick<SinkParts, "frames" | "data" | "largestPayload">;

/** The one producer of a ring that commits by moving `published`. */
export class CursorSink extends RingSink {
  /** How many units are known to be free. */
  protected room = 0;
  /** Whether the frame straddles the end, and so is put together apart from the ring. */
  protected isSplit = false;
  private readonly area: DataView;
  private readonly splitFrame = new Scratch();
  private readonly published: Cursor;
  protected readonly stepper: Stepper;
  private readonly claimed: Cursor | undefined;
  private readonly inFlight: number;
  private readonly longestWindow: number;
  /** Whether what is written waits for `flush`, and whether `publish` has only to store the cursor. */
  private defers = false;
  private isDirect = false;
  private unpublished = 0;
  /** Where `claimed` stands, and how far beyond the head that is. */
  private readonly claimEnd: Position;
  private claimedAhead: number;
  /** The size of a pad before the head that is to be published with the next record. */
  private joinedPad = 0;

  constructor(ring: Ring, options: SinkOptions, consumers: Consumers | undefined, area = areaOf(ring, consumers)) {
    super(ring, options, { ...area, consumers, head: startingPoint(ring, "latest", false) });
    const { capacity, inFlight } = ring.geometry;
    this.area = area.data;
    this.published = ring.cursor("published")!;
    this.stepper = new Stepper(this.published, capacity);
    this.claimed = claimsAsItPublishes(ring.layout) ? undefined : ring.cursor("claimed");
    this.inFlight = inFlight;
    // What is claimed ahead is lost to readers that the writer does not wait for, so it is a small part of the ring.
    const share = this.claimed === undefined ? 1 : consumers === undefined ? 64 : 8;
    this.longestWindow = Math.min(Math.floor(capacity / share), LONGEST_WINDOW);
    this.claimEnd = new Position(capacity);
    this.claimedAhead = Math.max(0, this.claimed?.aheadOf(this.head) ?? 0);
    if (this.claimedAhead > capacity) {
      const claimed = `${this.claimedAhead} ${ring.unit}`;
      throw ring.error("CORRUPT_RING", `has claimed ${claimed} that it has not published, more than it holds`);
    }
  }

  protected claim(): boolean {
    return true;
  }

  protected publish(_at: number, length: number): void {
    if (this.isDirect !== true && !this.completeSplit(length)) return;
    this.stepper.store(this.countsBytes ? this.at : this.written);
    this.doorbell.ring();
  }

  protected findWindow(length: number): boolean {
    const { frames, head } = this;
    const size = frames.strideOf(length) / frames.unitSize;
    const toEnd = frames.unitsToEnd(head.index);
    this.joinedPad = 0;
    if (size > toEnd) return this.findWindowAtEnd(length, size, toEnd);
    const units = this.take(size, toEnd);
    if (units > 0) this.openWindow(frames.offsetOf(head.index), frames.wholeWithin(units * frames.unitSize));
    return units > 0;
  }

  protected override openWindow(frameAt: number, size: number): void {
    super.openWindow(frameAt, size);
    this.defers = this.mayDefer();
    this.isDirect = !this.defers && !this.isSplit;
    this.stepper.align(this.head, this.mark);
  }

  /** Makes from `least` to `most` units at the head writable, and gives how many. Without room it gives 0. */
  protected take(least: number, most: number): number {
    if (least > this.room) this.findRoom();
    if (least > this.room) return 0;
    if (this.unpublished + least > this.inFlight) this.flush();
    if (this.mayDefer()) most = Math.min(most, this.inFlight - this.unpublished);
    const units = Math.max(least, Math.min(most, this.room, this.longestWindow));
    if (this.claimed !== undefined && units > this.claimedAhead) {
      this.claimedAhead = units;
      this.claimEnd.moveTo(this.head);
      this.claimEnd.advance(units);
      this.claimed.store(this.claimEnd);
    }
    return units;
  }

  /** Gives how much the consumers have yet to read. */
  protected findRoom(): number {
    const { consumers, head } = this;
    const unread = this.lag();
    const usable = consumers?.usable ?? head.capacity;
    if (unread < 0 || unread > usable) {
      this.guard.check();
      throw impossibleCursors(this.ring);
    }
    consumers?.remember?.(head, unread);
    this.room = usable - unread;
    return unread;
  }

  protected mayDefer(): boolean {
    return this.isBatching;
  }

  protected override advance(units: number): void {
    super.advance(units);
    this.room -= units;
    if (this.defers) this.unpublished += units;
    if (this.claimed !== undefined) this.claimedAhead -= units;
  }

  /** `claimed` stays where it is, since the frame may have been touched. */
  protected cancel(): void {
    const { joinedPad } = this;
    this.leaveSplit();
    if (joinedPad === 0) return;
    this.head.retreat(joinedPad);
    this.claimedAhead += joinedPad;
    if (this.defers) this.unpublished -= joinedPad;
  }

  protected override flush(): void {
    if (this.unpublished === 0) return;
    this.guard.check();
    this.unpublished = 0;
    this.published.store(this.head);
    this.doorbell.ring();
  }

  protected openSplit(size: number): void {
    this.isSplit = true;
    this.data = this.splitFrame.reserve(size);
    this.openWindow(0, 0);
  }

  /** Copies the start of `data` to its place, which is at the head. */
  protected joinSplit(length: number): void {
    const { frames, head } = this;
    const size = frames instanceof ByteFrames ? frames.headerSize + length : frames.strideOf(length);
    copyAcrossEnd(this.data, size, this.area, frames.offsetOf(0), head.index, head.capacity);
  }

  /** Puts a frame that is split in its place, and tells whether that has to be published now. */
  protected completeSplit(length: number): boolean {
    if (!this.isSplit) return false;
    this.joinSplit(length);
    this.leaveSplit();
    return !this.defers;
  }

  private leaveSplit(): void {
    if (this.isSplit) this.data = this.area;
    this.isSplit = false;
  }

  private findWindowAtEnd(length: number, size: number, toEnd: number): boolean {
    const { frames } = this;
    if (!(frames instanceof ByteFrames) || frames.splits) {
      if (this.take(size, size) === 0) return false;
      this.openSplit(size);
      return true;
    }
    const joins = joinsPad(this.ring);
    if (this.take(joins ? toEnd + size : toEnd, 0) === 0) return false;
    frames.writePadding(frames.offsetOf(this.head.index), toEnd);
    this.defers = !joins || this.mayDefer();
    this.advance(toEnd);
    if (!joins) {
      this.flush();
      return this.findWindow(length);
    }
    this.joinedPad = toEnd;
    this.openWindow(frames.offsetOf(0), 0);
    return true;
  }
}

/** For a ring with `newest`, which says where each record starts before it is published. */
export class NewestSink extends CursorSink {
  private readonly newest = new Stepper(this.ring.cursor("newest")!, this.head.capacity);

  protected override publish(at: number, length: number): void {
    this.completeSplit(length);
    this.newest.store(this.countsBytes ? at : this.written - 1);
    this.stepper.store(this.mark);
  }

  protected override openWindow(frameAt: number, size: number): void {
    super.openWindow(frameAt, size);
    this.newest.align(this.head, this.mark);
  }

  protected override mayDefer(): boolean {
    return false;
  }
}

/** Whether a pad is published together with the record after it, which readers that join at `newest` need. */
const joinsPad = ({ layout: { overflow, cursors } }: Ring): boolean =>
  overflow === "lap_detect" && cursors.claimed !== undefined;

function areaOf(ring: Ring, consumers: Consumers | undefined): Area {
  const frames = framesOf(ring);
  const most = consumers?.usable ?? ring.geometry.inFlight;
  // A joined pad can be almost as long as its frame.
  const isHalved = joinsPad(ring) && frames instanceof ByteFrames && !frames.splits;
  const largestPayload = frames.largestPayloadWithin(isHalved ? Math.floor(most / 2) : most);
  return { frames, data: ring.data.data, largestPayload };
}
