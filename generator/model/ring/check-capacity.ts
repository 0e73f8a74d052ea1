// Sizes that a layout or a topic fixes. Those that only the ring knows meet the same rules when it is opened.
import type { RingLayout } from "../../../runtime/rings/layout.js";
import { misalignedInTrailer, SCHEMA_KEYS, unmetBy, unmetForOwner } from "../../../runtime/rings/rules.js";
import { complain, forbid } from "../../source/refusal.js";
import type { Span } from "../../source/source-file.js";
import { fixedSize } from "./check-placement.js";

export type SizeKey = keyof typeof SCHEMA_KEYS;

function trailerFault(ring: RingLayout, key: SizeKey, size: number): string | undefined {
  const unitSize = key === "slotCount" ? fixedSize(ring.slotSize) : key === "bufferSize" ? 1 : undefined;
  if (unitSize === undefined || "name" in ring.dataAt) return undefined;
  const start = ring.dataAt.at + size * unitSize;
  const word = misalignedInTrailer(ring, start);
  if (word === undefined) return undefined;
  return `that puts the trailer at ${start}, where its cursors of ${word} bytes are misaligned`;
}

export function checkSize(ring: RingLayout, key: SizeKey, size: number, at: Span): void {
  const subject = `${SCHEMA_KEYS[key]} is ${size}, but`;
  const unmet = unmetBy(ring, key, size);
  const fault = unmet === undefined ? trailerFault(ring, key, size) : `it must be ${unmet}`;
  const breach = unmetForOwner(ring, key, size);
  if (fault !== undefined) complain(at, `${subject} ${fault}`);
  else if (breach !== undefined) forbid(at, `${subject} it must be ${breach}`);
}
