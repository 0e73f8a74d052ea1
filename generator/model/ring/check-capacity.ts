// Sizes that a layout or a topic fixes. Those that only the ring knows are checked when it is opened.
import type { Extent, RingLayout } from "../../../runtime/rings/layout.js";
import { isPowerOfTwo } from "../../source/integers.js";
import { complain } from "../../source/refusal.js";
import type { Span } from "../../source/source-file.js";
import { quote } from "../../source/wording.js";
import { largestValue } from "../constants.js";
import { fixedSize } from "./check-placement.js";
import { TRAILER } from "./places.js";
import { widthOf } from "./record-header.js";

export type SizeKey = "buffer_size" | "slot_count";

export const extentOf = (ring: RingLayout, key: SizeKey): Extent | undefined =>
  key === "buffer_size" ? ring.bufferSize : ring.slotCount;

/** Why the cursors cannot run over that many of their units, if they cannot. */
function cursorFault({ cursors, framing, overflow, inFlight }: RingLayout, capacity: number): string | undefined {
  const specs = Object.values(cursors);
  const wraps = specs.some((cursor) => cursor.wraps);
  if (wraps && capacity < 2) return "with wraps, one unit stays empty, so it must be at least 2";
  if (specs.some(({ size }) => size === 4)) {
    if (capacity > 2 ** 31) return "a 32-bit cursor spans at most 2^31";
    if (!wraps && !isPowerOfTwo(capacity)) {
      return "it must be a power of two, or a 32-bit cursor without wraps would lose its place when it overflows";
    }
  }
  if (overflow !== "lap_detect" || cursors.claimed) return undefined;
  const margin = framing.kind === "slots" ? (inFlight ?? 1) : 2 * (inFlight ?? 0);
  if (capacity > margin) return undefined;
  const rule = framing.kind === "slots" ? "in_flight" : "twice in_flight";
  return `it must be more than ${rule}, ${margin}, or no record is ever safe to read`;
}

function trailerFault(ring: RingLayout, dataSize: number | undefined): string | undefined {
  if (dataSize === undefined || "name" in ring.dataAt) return undefined;
  const start = ring.dataAt.at + dataSize;
  const cursor = Object.values(ring.cursors).find(({ base, size }) => base === TRAILER && start % size !== 0);
  return cursor && `that puts the trailer at ${start}, where its cursors of ${cursor.size} bytes are misaligned`;
}

function sizeFault(ring: RingLayout, key: SizeKey, size: number): string | undefined {
  const { framing } = ring;
  const extent = extentOf(ring, key);
  if (typeof extent === "object" && size > largestValue(extent.size * 8, extent.signed)) {
    return `the header field ${quote(extent.name)} holds at most ${largestValue(extent.size * 8, extent.signed)}`;
  }
  if (framing.kind === "indexed" && key === "buffer_size") {
    const most = largestValue(widthOf(framing.offset), !framing.offset.bits && framing.offset.signed);
    return size - 1 > most ? `the offset ${quote(framing.offset.name)} holds at most ${most}` : undefined;
  }
  if (framing.kind !== "byte_records") {
    const slotSize = fixedSize(ring.slotSize);
    return cursorFault(ring, size) ?? trailerFault(ring, slotSize && slotSize * size);
  }
  if (size % framing.align !== 0) return `it must be a multiple of align, ${framing.align}`;
  return cursorFault(ring, size) ?? trailerFault(ring, size);
}

export function checkCapacity(ring: RingLayout, key: SizeKey, size: number, at: Span): void {
  const fault = sizeFault(ring, key, size);
  if (fault !== undefined) complain(at, `${key} is ${size}, but ${fault}`);
}
