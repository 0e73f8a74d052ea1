// A description that fits what was observed, and what those of slots and of bytes have in common.
import { Names } from "../names.js";
import type { RingDescription } from "../ring/description.js";
import type { CursorWords } from "./cursors.js";
import type { FrameHeader, Length } from "./frames.js";
import type { Observation } from "./observation.js";
import type { Word } from "./trace.js";

export interface Candidate {
  readonly ring: RingDescription;
  /** Whether its frames follow the length that `push` is given. */
  readonly lengthsVary: boolean;
  /** Whether frames hold something that our writer would not store. */
  readonly hasUnexplained: boolean;
  /** Whether what a frame does at the end of the data was seen, where that matters. */
  readonly isCrossingSeen: boolean;
}

export interface Extents {
  readonly struct: number;
  readonly memory: number;
}

export interface Context {
  readonly seen: Observation;
  readonly extents: Extents;
  readonly header: FrameHeader;
  readonly words: CursorWords;
  readonly dataAt: number;
  /** If records keep to slots. */
  readonly slotCount: number;
}

export const nameOf = ({ name }: Word): string => new Names().take(name);

/** Those that follow shorter records too, or if none does, those that are right for the whole record. */
export function lengthsOf({ seen, header }: Context): { lengths: Length[]; lengthsVary: boolean } {
  const following = seen.shorter.length > 0 ? header.lengths([...seen.first.slice(0, 2), ...seen.shorter]) : [];
  return following.length > 0
    ? { lengths: following, lengthsVary: true }
    : { lengths: header.lengths(seen.first.slice(0, 2)), lengthsVary: false };
}

export function candidate(
  { seen, extents, header, dataAt }: Context,
  known: (Word | undefined)[],
  ring: Omit<RingDescription, "dataAt" | "end" | "overwrites">,
  lengthsVary: boolean,
  isCrossingSeen = true,
): Candidate {
  const fields = known.filter((field) => field !== undefined);
  const recordHeader = "len_prefix" in ring.framing ? undefined : header.record(fields);
  const common = { dataAt, end: extents.struct, overwrites: seen.held === undefined, recordHeader };
  return { ring: { ...ring, ...common }, lengthsVary, hasUnexplained: header.hasUnexplained(fields), isCrossingSeen };
}

/** What the producer leaves empty, beyond the one unit that an index must. */
export function limitOf(
  spare: number,
  held: number | undefined,
  wraps: RingDescription["wraps"],
): Pick<RingDescription, "rules" | "maxRecords"> {
  if (spare <= Number(wraps === true)) return {};
  return held === undefined || spare <= 2 ? { rules: { spare } } : { maxRecords: held };
}
