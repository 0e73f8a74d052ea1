// What the one reader and the one writer need of a transport.
import type { Run } from "./run.js";

/** Rings count in their cursors' unit, and other transports in records. */
export type Unit = "bytes" | "slots" | "records";

/** Why records were lost. docs/guarantees.md and docs/journal.md say what each one means. */
export type LossReason =
  "lapped" | "overrun" | "corrupt" | "checksum" | "reset" | "evicted" | "abandoned" | "pruned" | "missing";

/** What `onLoss` is told when records were lost or skipped. */
export interface Loss {
  readonly reason: LossReason;
  /** How much was skipped, in `unit`. It is 0 when that cannot be known, as after a reset. */
  readonly lost: number;
  readonly unit: Unit;
  /** The file of a recording that is damaged or missing, if that is the cause. */
  readonly file?: string;
}

/** May throw, or close the source, so a source calls it only once its own state is sound again. */
export type ReportLoss = (reason: LossReason, lost: number, detail: string) => void;

export interface Backlog {
  /** Published and not yet consumed. */
  readonly lag: number;
  readonly capacity: number;
}

export interface Source {
  readonly run: Run;
  readonly unit: Unit;
  /** Whether a producer can overwrite a record while it is lent. */
  readonly volatile: boolean;
  /** What may be wrong if records are damaged, to end a sentence. */
  readonly advice?: string;
  /** Notes how much there is now. `read` goes no further, so that a poll ends however fast the producer is. */
  begin(): void;
  /** Sets the run's `data`, `bounds`, `count` (from 1 to `limit`) and `shortest`. False if there is nothing. */
  read(limit: number): boolean;
  /** Consumes the run's first `count` records, and goes on lending the rest. */
  consume(count: number): void;
  /** The same, but it ends the run. The next `read` starts with the rest. */
  release(count: number): void;
  /** The size of one of the run's records, in `unit`. */
  extentOf(record: number): number;
  /** Whether the run is still as the producer wrote it, from this record on. */
  isIntact(record: number): boolean;
  /** Whether the producer has finished and everything has been read. */
  isFinished(): boolean;
  /** Settles when there may be something to read, and keeps the process alive until then. One call at a time. */
  whenReadable(afterRecords: boolean): Promise<void>;
  /** Settles a pending `whenReadable` now. */
  interrupt(): void;
  /** Called between polls by those who wait anyway. It may take two microseconds. */
  pace?(): void;
  backlog(): Backlog;
  /** Called once, and never between `read` and `release`. */
  close(): void;
}

/** What every record is written through: `reserve`, then one of `commit` and `abort`. */
export interface Outlet {
  /** The memory that `reserve` last gave an offset into. It is not zeroed. */
  readonly data: DataView;
  /**
   * Gives the payload's offset. Without room it gives -1, unless `insist` is set: the topic's overflow policy then
   * applies. Throws if the sink is closed, is already lent, or can never hold that much.
   */
  reserve(length: number, insist: boolean): number;
  /** Publishes the first `length` bytes of the reservation. False if another producer took the room first. */
  commit(length: number, insist: boolean): boolean;
  abort(): void;
}

/** Records that were accepted and are waiting for room. */
export interface WaitingWrites {
  readonly isEmpty: boolean;
  /** Writes them, so that a later record may follow. False if some remain, which they cannot with `insist`. */
  letPass(insist: boolean): boolean;
}

export interface Sink extends Outlet {
  readonly unit: Unit;
  /** How many records were committed. */
  readonly records: number;
  /** Settles when `reserve(length)` may succeed, or after a short while. One call at a time. */
  whenWritable(length: number): Promise<void>;
  /** Why there is no room, to end a sentence. */
  blame?(): string;
  backlog(): Backlog;
  /** May be called twice. During a reservation it takes effect after the commit or abort. */
  close(): void;
}
