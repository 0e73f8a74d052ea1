// What was seen of the owner's ring, before any conclusion is drawn.
import { ImportError } from "../import-error.js";
import type { Member } from "../native/flatten.js";
import type { Trace, Word } from "./trace.js";

export type Values = ReadonlyMap<Word, bigint>;

/** How things stood after a call. */
export interface Sample {
  /** The record's number. */
  readonly n: number;
  readonly values: Values;
  /** The `LEAD` bytes before its payload. */
  readonly lead: Buffer;
}

export interface Call extends Sample {
  readonly trace: Trace;
}

export interface Push extends Call {
  readonly length: number;
  /** Where the payload is, unless it is not in one piece. */
  readonly at: number | undefined;
  /** The memory from the start of the previous payload on, where a pad would be. */
  readonly behind: Buffer;
}

export interface Observation {
  readonly size: number;
  readonly leaves: readonly Member[];
  /** The integers among them, and those that were stored to in the other byte order too. */
  readonly words: readonly Word[];
  readonly initial: Values;
  /** The first two or three pushes. */
  readonly first: readonly Push[];
  /** The pop that follows them. */
  readonly pop: Call | undefined;
  readonly firstAt: number;
  readonly stride: number;
  /** How many records it holds, unless it overwrites. */
  readonly held: number | undefined;
  /** Of a push that finds no room. */
  readonly whenFull: Trace;
  /** Without `--pop`: the word that makes room when it is moved up to another. */
  readonly makesRoom: { readonly word: Word; readonly after: Word } | undefined;
  /** The number of the first record that does not follow the one before it. */
  readonly lap: number;
  /** Shorter records, each the first of a ring, and how far it is from each to the next. */
  readonly shorter: readonly (Push & { readonly stride: number })[];
  /** Where cursors count bytes: a second push, whose frame was full of `FILLER`. */
  readonly overFiller: Push | undefined;
  /** Pushes across the end of the data. In all but the first, they have been shifted by a few bytes. */
  readonly crossings: readonly (readonly Push[])[];
  /** Over three laps: after each batch of pushes, and after it was consumed. */
  readonly laps: readonly { readonly pushed: Sample; readonly drained: Values }[];
}

export const LEAD = 1024;
export const FILLER = 0xee;

export const noLayout = (message: string, details = ""): ImportError => new ImportError(message, "NO_LAYOUT", details);
