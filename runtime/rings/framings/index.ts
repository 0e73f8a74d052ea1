import { BOUNDS_LENGTH, type Run } from "../../transport/run.js";
import type { FramingSpec, IndexedFraming } from "../layout.js";
import type { Ring } from "../ring.js";
import { ByteFrames } from "./byte-frames.js";
import { ByteScanner } from "./byte-scanner.js";
import { type Frames, RUN_BYTES, type Scanner } from "./framing.js";
import { IndexedScanner } from "./indexed.js";
import { SlotFrames, SlotScanner } from "./slots.js";
import { SplitSlotScanner } from "./split-slots.js";

export function scannerFor(ring: Ring, run: Run, copies: boolean): Scanner {
  const { framing } = ring.layout;
  const isHuge = [...ring.storage.regions.values()].reduce((sum, { length }) => sum + length, RUN_BYTES) >= 2 ** 31;
  run.bounds = new (isHuge ? Float64Array : Int32Array)(BOUNDS_LENGTH);
  switch (framing.kind) {
    case "slots":
      return new SlotScanner(ring, framing, run, copies);
    case "split_slots":
      return new SplitSlotScanner(ring, framing, run, copies);
    case "byte_records":
      return new ByteScanner(ring, framing, run, copies);
    case "indexed":
      return new IndexedScanner(ring, framing, run);
  }
}

/** For every framing whose frames hold their payloads. */
export function framesOf(ring: Ring): Frames {
  const framing = ring.layout.framing as Exclude<FramingSpec, IndexedFraming>;
  return framing.kind === "byte_records" ? new ByteFrames(ring, framing) : new SlotFrames(ring, framing);
}
