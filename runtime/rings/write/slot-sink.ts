import { zero } from "../../records/memory.js";
import { FrameInteger } from "../frame-integer.js";
import type { SlotFraming } from "../layout.js";
import type { Ring } from "../ring.js";
import { CursorSink } from "./cursor-sink.js";
import type { SinkOptions } from "./ring-sink.js";
import { Streak } from "./streak.js";

export class SlotSink extends CursorSink {
  private readonly firstPayloadAt: number;
  private readonly slotSize: number;
  private readonly headerSize: number;
  private readonly firstSlot: number;
  private readonly length: FrameInteger | undefined;
  private payloadAt = 0;

  constructor(ring: Ring, framing: SlotFraming, options: SinkOptions) {
    super(ring, options);
    const { dataAt, slotSize } = ring.geometry;
    this.firstPayloadAt = dataAt + framing.headerSize;
    this.slotSize = slotSize;
    this.headerSize = framing.headerSize;
    this.firstSlot = (framing.firstSlot ?? 0) % this.capacity;
    this.length = framing.length && new FrameInteger(framing.length);
    this.largestPayload = Math.min(slotSize - framing.headerSize, this.length?.largest ?? slotSize);
    if (!this.header && Streak.suits(ring)) this.streak = new Streak(this, slotSize, 1);
  }

  protected claim(): number {
    if (!this.take(1)) return -1;
    const slot = this.head.index + this.firstSlot;
    return (this.payloadAt =
      this.firstPayloadAt + (slot < this.capacity ? slot : slot - this.capacity) * this.slotSize);
  }

  protected seal(length: number): void {
    if (this.header !== undefined || length < this.largestPayload) this.completeSlot(length);
    this.advancePastRecord(1);
  }

  protected override offerStreak(): void {
    const { slotSize } = this;
    const at = this.payloadAt + slotSize;
    this.startStreak(at, slotSize, 1, this.capacity - (at - this.firstPayloadAt) / slotSize);
  }

  private completeSlot(length: number): void {
    const { header, target, payloadAt, largestPayload } = this;
    // Without a length the whole slot is the payload, and must hold nothing of an earlier record.
    if (this.length === undefined) zero(target, payloadAt + length, largestPayload - length);
    if (header === undefined) return;
    this.length?.set(header.data, 0, length);
    header.sumPayload(target, payloadAt, this.length === undefined ? largestPayload : length);
    header.copyTo(target, payloadAt - this.headerSize);
  }
}
