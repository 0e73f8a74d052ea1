import { LayoutError } from "../records/layout-error.js";
import type { Head, Journal } from "./journal.js";
import { inOneRing, positionIn, ringAt } from "./positions.js";
import type { Moment } from "./recording.js";

/** A time or a position. */
export type Point = Date | bigint;

/** Where reading starts or stops. */
export class Bound {
  /** One of the two. */
  readonly time: bigint | undefined;
  position: bigint | undefined;
  /** Whether it was only a ring's own count, as a plain reader gives it. */
  private readonly isBare: boolean;
  /** A file that has the position's ring. Rings are in the order of their numbers only while no clock is set back. */
  private file: number | undefined = undefined;

  constructor(point: Point) {
    this.position = typeof point === "bigint" ? point : undefined;
    this.time = typeof point === "bigint" ? undefined : BigInt(point.getTime()) * 1_000_000n;
    this.isBare = this.position !== undefined && ringAt(this.position) === 0n;
  }

  /** Takes each ring of the input. A bare count is of the first, and is refused if there is another. */
  meet(ring: bigint, label: string): void {
    if (!this.isBare) return;
    if (ringAt(this.position!) === 0n) this.position = positionIn(ring, this.position!);
    if (ringAt(this.position!) === ring) return;
    throw new LayoutError(
      "INVALID_ARGUMENT",
      `${label} has had several rings, and the position ${this.position! - positionIn(ringAt(this.position!), 0n)} does not say which is meant; ` +
        "take it from a reader that has `history` or `recording`, or from `decode --positions`",
    );
  }

  /** The file from which a reader comes to it, unless it is before them all. */
  findIn(journal: Journal, files: readonly number[]): Head | undefined {
    if (this.time !== undefined) return journal.search(files, ({ time }) => time < this.time!);
    const last = this.isBare ? journal.search(files, () => true) : undefined;
    for (const ring of last ? [last.firstRing, ringAt(last.position)] : []) this.meet(ring, journal.folder);
    const head = journal.fileOf(files, this.position!);
    if (head && inOneRing(head.position, this.position!)) this.file = head.file;
    return head;
  }

  isReachedAt({ time, position }: Moment, file: number): boolean {
    if (this.time !== undefined) return time >= this.time;
    return this.file === undefined || inOneRing(position, this.position!)
      ? position >= this.position!
      : file > this.file;
  }

  /** How far it is ahead of a place that has not reached it. */
  distanceFrom(position: bigint): number {
    return this.position !== undefined && inOneRing(position, this.position)
      ? Number(this.position - position)
      : Infinity;
  }
}
