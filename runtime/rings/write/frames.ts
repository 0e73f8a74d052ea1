// What the writers of byte records share, however they commit.
import { copy } from "../../records/memory.js";
import type { ByteFrames } from "../byte-frames.js";
import type { Ring } from "../ring.js";

export function largestPayloadOf(frames: ByteFrames, largestFrame: number): number {
  const { align, headerSize, length, lengthBias } = frames;
  return Math.min(largestFrame - (largestFrame % align) - headerSize, length.largest - lengthBias);
}

export function refusePadding(ring: Ring, frames: ByteFrames): never {
  const { name } = frames.marker!.field;
  throw ring.error("OUT_OF_RANGE", `cannot take this record: its ${name} is the value that marks padding`);
}

/** Copies from the start of `from` to an index of a circular area. */
export function copyAcrossEnd(
  from: DataView,
  size: number,
  to: DataView,
  areaAt: number,
  index: number,
  capacity: number,
): void {
  const beforeEnd = Math.min(size, capacity - index);
  copy(from, 0, to, areaAt + index, beforeEnd);
  copy(from, beforeEnd, to, areaAt, size - beforeEnd);
}
