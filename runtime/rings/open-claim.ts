import type { ByteFrames } from "./byte-frames.js";
import { roundUp } from "./integers.js";
import type { ByteFraming } from "./layout.js";
import type { Ring } from "./ring.js";

/**
 * With `commit: length`, turns the claim at this index into padding if it was never committed. `claimed` is how much
 * has been claimed from there on. Its producer must be dead, or it would go on to write over the frames that follow.
 */
export function padOpenClaim(ring: Ring, frames: ByteFrames, index: number, claimed: number): boolean {
  const frameAt = frames.dataAt + index;
  const most = Math.min(claimed, frames.capacity - index);
  const length = frames.loadCommit(frameAt);
  if (length > 0) return false;
  if (roundUp(-length, frames.align) > most || most % frames.align !== 0) {
    throw ring.error("CORRUPT_RING", `has an open claim of ${-length} bytes where at most ${most} were claimed`);
  }
  const size = length < 0 ? -length : sizeOfUnmarkedClaim(ring, frames, frameAt, most);
  if (size > 0) frames.commitPadding(frameAt, size);
  return size > 0;
}

/** The producer died before it wrote a length. Gives 0 if a length turns up after all. */
function sizeOfUnmarkedClaim(ring: Ring, frames: ByteFrames, frameAt: number, most: number): number {
  const { commitByLength } = ring.layout.framing as ByteFraming;
  // A sole producer's open claim is its last.
  if (commitByLength!.clear === "producer") return most;
  let size = frames.align;
  while (size < most && frames.loadCommit(frameAt + size) === 0) size += frames.align;
  // What ended the search could be the payload of a frame whose length was stored after the search passed it.
  for (let offset = size - frames.align; offset >= 0; offset -= frames.align) {
    if (frames.loadCommit(frameAt + offset) !== 0) return 0;
  }
  return size;
}
