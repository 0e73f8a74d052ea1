import { copyAcrossEnd, type Frames } from "../../framings/framing.js";
import { IndexedEntries } from "../../framings/indexed.js";
import type { IndexedFraming } from "../../layout.js";
import type { Ring } from "../../ring.js";
import type { SinkOptions } from "../../sink.js";
import type { Consumers } from "../consumers.js";
import { CursorSink } from "./sink.js";

/** Payloads lie back to back, and their headers are elsewhere. */
const payloadFrames = ({ payloadAt, bufferSize }: IndexedEntries): Frames => ({
  headerSize: 0,
  unitSize: 1,
  strideOf: (length) => length,
  offsetOf: (offset) => payloadAt + offset,
  unitsToEnd: (offset) => bufferSize - offset,
  wholeWithin: (size) => size,
  largestPayloadWithin: (size) => size,
});

/** The cursors count entries. The window is in the payloads, and ends early if the entries do. */
export class IndexedSink extends CursorSink {
  private readonly entries: IndexedEntries;
  /** Where the window's first entry is, and how many it has. */
  private firstEntryAt = 0;
  private windowEntries = 0;
  /** Where the payload at the head goes, in the payloads and in `data`. */
  private offset = 0;
  private headAt = 0;
  /** How many of the newest entries may be unread, and the bytes of their payloads. */
  private heldEntries = 0;
  private heldBytes = 0;
  /** Written since the last flush, and so at least what is unpublished. */
  private unflushedBytes = 0;

  constructor(ring: Ring, options: SinkOptions, consumers: Consumers | undefined, framing: IndexedFraming) {
    const entries = new IndexedEntries(ring, framing);
    const largestPayload = Math.min(entries.bufferSize, entries.length.largest);
    super(ring, options, consumers, { frames: payloadFrames(entries), data: entries.payloads.data, largestPayload });
    this.entries = entries;
    this.forgetConsumed();

    const newestAt = entries.entryAt(this.head.index - 1);
    const offset = entries.offset.get(entries.region.data, newestAt);
    const length = entries.length.get(entries.region.data, newestAt);
    if (entries.isInBounds(offset, length)) this.offset = (offset + length) % entries.bufferSize;
    else if (this.heldEntries > 0) {
      const found = `${length} bytes at ${offset}, outside its ${entries.bufferSize}`;
      throw ring.error("CORRUPT_RING", `has a newest entry of ${found}`);
    }
  }

  override get headers(): DataView {
    return this.entries.region.data;
  }

  override headerAt(): number {
    return this.firstEntryAt + this.written * this.entries.slotSize;
  }

  override offsetOf(at: number): number {
    return this.offset + at - this.headAt;
  }

  protected override claim(): boolean {
    return this.written < this.windowEntries;
  }

  protected override findWindow(length: number): boolean {
    const { entries, frames, head, offset } = this;
    if (this.lacksRoom(length)) this.forgetConsumed();
    if (this.lacksRoom(length)) return false;
    if (this.unflushedBytes + length > entries.bytesInFlight) {
      this.flush();
      this.unflushedBytes = 0;
    }
    this.windowEntries = this.take(1, entries.slotCount - Math.max(head.index, this.heldEntries));
    if (this.windowEntries === 0) return false;
    this.firstEntryAt = entries.entryAt(head.index);
    const free = entries.bufferSize - Math.max(offset, this.heldBytes);
    if (length > frames.unitsToEnd(offset)) this.openSplit(length);
    else this.openWindow(frames.offsetOf(offset), Math.min(free, entries.bytesInFlight - this.unflushedBytes));
    this.headAt = this.at;
    return true;
  }

  protected override joinSplit(length: number): void {
    const { payloads, payloadAt, bufferSize } = this.entries;
    copyAcrossEnd(this.data, length, payloads.data, payloadAt, this.offset, bufferSize);
  }

  protected override advance(count: number): void {
    const bytes = this.at - this.headAt;
    super.advance(count);
    this.headAt = this.at;
    this.offset = (this.offset + bytes) % this.entries.bufferSize;
    this.heldEntries += count;
    this.heldBytes += bytes;
    this.unflushedBytes += bytes;
  }

  /** An entry is not reused while it is held, because its length is read when it is let go. */
  private lacksRoom(length: number): boolean {
    return length > this.entries.bufferSize - this.heldBytes || this.heldEntries === this.entries.slotCount;
  }

  private forgetConsumed(): void {
    const { entries, heldEntries } = this;
    const unread = this.findRoom();
    const { index } = this.head;
    // It adds up whichever are fewer: the entries that are still held, or those that were let go.
    if (unread > heldEntries || 2 * unread <= heldEntries) this.heldBytes = entries.bytesOf(index - unread, unread);
    else this.heldBytes = Math.max(0, this.heldBytes - entries.bytesOf(index - heldEntries, heldEntries - unread));
    this.heldEntries = unread;
  }
}
