// That every record of a payload can be written to the ring, as far as the schema gives its sizes.
import type { ByteFraming, RingLayout } from "../../../runtime/rings/layout.js";
import { complain } from "../../source/refusal.js";
import type { Span } from "../../source/source-file.js";
import { quote } from "../../source/wording.js";
import { largestValue } from "../constants.js";
import type { PayloadModel } from "../model.js";
import { roundUp } from "../read-record.js";
import { fixedSize } from "../ring/check-placement.js";
import { widthOf } from "../ring/record-header.js";
import { shapeOf } from "./payload-shape.js";

function lengthFault({ framing }: RingLayout, size: number, isFlat: boolean): string | undefined {
  const { length } = framing;
  if (!length) return undefined;
  const byteFraming = framing.kind === "byte_records" ? framing : undefined;
  const stored = size + (byteFraming?.lengthIncludesHeader ? framing.headerSize : 0);
  const most = largestValue(widthOf(length), !length.bits && length.signed);
  if (stored > most) return `its length is ${stored}, and ${quote(length.name)} holds at most ${most}`;
  const isSentinel = isFlat && byteFraming?.pad?.field === length && byteFraming.pad.value === BigInt(stored);
  return isSentinel ? `its length, ${stored}, is the pad_sentinel` : undefined;
}

function frameFault(ring: RingLayout, framing: ByteFraming, size: number, isFlat: boolean, capacity = Infinity) {
  const frame = roundUp(framing.headerSize + size, framing.align);
  const takes = `its frame takes ${frame} bytes`;
  if (frame > (ring.inFlight ?? Infinity)) return `${takes}, and in_flight is ${ring.inFlight}`;
  if (frame > capacity) return `${takes}, and buffer_size is ${capacity}`;
  if (frame === capacity && ring.cursors.published?.wraps) return `${takes}, and with wraps one byte stays empty`;
  if (ring.overflow === "backpressure" || ring.inFlight !== undefined) return undefined;
  if (ring.cursors.claimed) {
    return ring.ownFormat && 2 * frame > capacity ? `${takes}, more than half of buffer_size, ${capacity}` : undefined;
  }
  if (isFlat)
    return 2 * frame >= capacity ? `${takes}, and buffer_size, ${capacity}, must exceed two frames` : undefined;
  const inFlight = Math.min(Math.floor(capacity / 4), 2 ** 20);
  return frame > inFlight ? `${takes}, and in_flight defaults to ${inFlight}` : undefined;
}

function roomFault(ring: RingLayout, size: number, isFlat: boolean, bufferSize: number | undefined) {
  const { framing } = ring;
  if (framing.kind === "byte_records") return frameFault(ring, framing, size, isFlat, bufferSize);
  const slotSize = fixedSize(ring.slotSize);
  const room = framing.kind === "indexed" ? bufferSize : slotSize && slotSize - framing.headerSize;
  if (room === undefined || size <= room) return undefined;
  return `it takes ${size} bytes, and ${framing.kind === "indexed" ? "buffer_size is" : "a slot has room for"} ${room}`;
}

export function checkFit(ring: RingLayout, payload: PayloadModel, bufferSize: number | undefined, at: Span): void {
  const { largest, size, variable } = shapeOf(payload);
  if (ring.framing.kind === "slots") {
    if (ring.slotSize === undefined && (payload.kind === "bytes" || variable)) {
      const subject = variable ? quote(variable.name) : "bytes";
      complain(at, `${subject} has no largest size, so the layout ${quote(ring.name)} needs a slot_size`);
    } else if (payload.kind !== "bytes" && !variable && size + ring.framing.headerSize === 0) {
      complain(at, `${quote(largest)} has no bytes, so it cannot fill a slot`);
    }
  }
  const isFlat = payload.kind === "record" && !variable;
  const fault = lengthFault(ring, size, isFlat) ?? roomFault(ring, size, isFlat, bufferSize);
  if (fault !== undefined) complain(at, `${quote(largest)} can never fit in this ring: ${fault}`);
}
