// A framing finds and places bytes. It trusts nothing that it reads, and knows nothing of how records are committed.
import type { SharedMemory } from "../../memory/shared-memory.js";
import { copy } from "../../records/memory.js";

/** The next `skip` units are padding, or frames that are to be skipped. */
export const PADDING = 0;
/** The next record is not yet whole. */
export const UNFINISHED = -1;
/** Nothing can be made of what comes next, as `damage` says. */
export const DAMAGED = -2;

/** A run ends once it is this long, so that its copy stays in the cache and the producer soon gets room back. */
export const RUN_BYTES = 32 * 1024;

/** Finds records. */
export interface Scanner {
  readonly skip: number;
  readonly damage: string;
  /** Fills the run from the `available` units at `index`, copying them if it copies. Gives the count, or one of the above. */
  scan(index: number, available: number, limit: number): number;
  /** How many units into the run a record starts. For the run's count, where the run ends. */
  distanceTo(record: number): number;
  /** Present if a producer may publish part of a record. */
  readonly partial?: PartialRecords | undefined;
}

export interface PartialRecords {
  /** How many of the `available` units, counted from the start of a record, can be passed without cutting one. */
  wholeOf(available: number): number;
  isUnfinished(index: number, available: number): boolean;
  /** The offset of the word that changes when the record at this index is finished, unless that is the cursor. */
  wordAt?(index: number): number;
}

/** Where a writer's frames go. An index counts the cursors' units, and an offset or a size counts bytes. */
export interface Frames {
  readonly headerSize: number;
  /** How many bytes one of the cursors' units is. */
  readonly unitSize: number;
  /** How far apart a frame with a payload of this length and the next one are. */
  strideOf(length: number): number;
  offsetOf(index: number): number;
  /** How many units follow the index with no wrap. */
  unitsToEnd(index: number): number;
  /** The size, rounded down to where a frame can end. */
  wholeWithin(size: number): number;
  /** Of a frame that takes at most so many units. */
  largestPayloadWithin(units: number): number;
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

/** The reverse. */
export function joinAcrossEnd(
  from: SharedMemory,
  size: number,
  to: DataView<ArrayBuffer>,
  areaAt: number,
  index: number,
  capacity: number,
): void {
  const beforeEnd = Math.min(size, capacity - index);
  from.copyOut(areaAt + index, beforeEnd, to, 0);
  from.copyOut(areaAt, size - beforeEnd, to, beforeEnd);
}
