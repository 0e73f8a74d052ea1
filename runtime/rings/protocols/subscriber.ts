// A reader's side of a protocol.
import type { Position } from "../../memory/position.js";
import type { SharedMemory, Watch } from "../../memory/shared-memory.js";
import type { Run } from "../../transport/run.js";
import type { ReportLoss } from "../../transport/seam.js";
import type { Scanner } from "../framings/framing.js";
import type { Ring } from "../ring.js";

/** A listener reads an overwriting ring and may say that it is there. An observer writes nothing at all. */
export type Role = "writer" | "consumer" | "listener" | "observer";

export type From = "earliest" | "latest";

/** A word to sleep on, and the memory that holds it. */
export type WatchedWord = [SharedMemory, Watch];

export interface SubscriberOptions {
  readonly role: Role;
  readonly from: From;
  /** Whether this ring takes the place of one that was reset. */
  readonly afterReset: boolean;
  readonly run: Run;
  /** Whether records are copied out of the ring before they are lent. */
  readonly copies: boolean;
  /** For losses that only the protocol knows of. */
  readonly report: ReportLoss;
}

/** From `available`: the producer has overwritten the position. */
export const LAPPED = -1;
/** From `available`: no working producer leaves the ring like this. */
export const IMPOSSIBLE = -2;
/** From `scan`, beside a scanner's results: the next `skip` units were claimed by a producer that has died. */
export const ABANDONED = -3;

/** One reader's side of a protocol, on one ring. After a reset the reader takes a new one. */
export interface Subscriber {
  readonly ring: Ring;
  /** Where the run starts, or the next one will. */
  readonly position: Position;
  readonly scanner: Scanner;
  /** Whether everything that is available can be skipped when a frame is damaged. */
  readonly canSkipDamage: boolean;
  /** Whether it is a consumer that is lapped only after an eviction. */
  readonly isEvictable?: boolean;
  /** The most that may be read now, or one of the above. */
  available(): number;
  /** As `Scanner.scan` at the position, for committed records only. */
  scan(available: number, limit: number): number;
  /** Whether everything read so far, from `distance` past the position on, is as the producer wrote it. */
  isIntact(distance: number): boolean;
  /** The same, and that there is no `resetCause`. */
  isSound(distance: number): boolean;
  /** Moves past what has been read. */
  release(distance: number): void;
  /** After a lap, moves to where reading can go on, and gives how much was lost, or else why the ring was reset. */
  rejoin(): number | string;
  /** Why the ring is no longer the one that was being read, if it is not. The answer holds for what was read before. */
  resetCause(): string | undefined;
  /** For `IMPOSSIBLE` without a `resetCause`. */
  impossibility(): Error;
  /** Published and not yet read. */
  lag(): number;
  /** Whether a read would find something, or would have something to report. */
  isReadable(): boolean;
  /** What to sleep on, unless there is something to read. */
  watch(ms: number): WatchedWord | undefined;
  /** Gives up a dead producer's claim, and tells whether there was one. */
  unblock?(): boolean;
}
