// What differs between layoutgen's own tables and other programs' regions.
import type { AtomicParts } from "../records/atomics/parts.js";
import type { Location } from "../storage/location.js";
import type { Attachment, Draft } from "../storage/provider.js";
import type { Seqlock } from "./seqlock.js";

export type Count = number | "rest";

/** Where the records are in memory that has been checked. */
export interface Arrangement {
  readonly count: number;
  /** The offset of the first record. */
  readonly first: number;
  readonly stride: number;
  readonly seqlock: Seqlock | undefined;
  /** The fields that a copy must load before the others. */
  readonly atomics?: AtomicParts | undefined;
  /** The offset of a 32-bit word that changes at every update, if there is one. */
  readonly updatesAt: number | undefined;
  /** Whether the record at this offset has never been given a value. */
  isBlank(record: number): boolean;
  /** Whether what never changes is still there. It is not after the file was emptied and extended again. */
  isIntact(): boolean;
}

/** A writer's side of an update. Each call takes the offset of a record. */
export interface Updater {
  /** What the editor is lent. */
  readonly data: DataView;
  /** Locks the record, and gives its place in `data`. */
  begin(record: number): number;
  commit(record: number): void;
  /** Leaves the record with the value that it had. */
  abandon(record: number): void;
}

export interface Format {
  /** The byte that the only writer locks, unless there may be many. */
  readonly writerLockAt: number | undefined;
  byteLength(count: number): number;
  /** Gets zeroed memory of that length. */
  create(draft: Draft, count: number): Promise<void>;
  /** A writer first sets up what is still blank. */
  check(location: Location, attachment: Attachment, count: Count, isWriter: boolean): Arrangement;
  /** It first repairs what a writer that died has left, where it can. */
  updater(location: Location, attachment: Attachment, arrangement: Arrangement): Updater;
}
