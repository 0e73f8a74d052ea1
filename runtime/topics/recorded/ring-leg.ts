import { positionIn, ringAt, countAt } from "../../journal/positions.js";
import { Position } from "../../memory/position.js";
import type { RingSource } from "../../rings/source.js";
import { Tap } from "../../rings/tap.js";

/** A ring's source, in the positions of a journal. */
export class RingLeg {
  readonly source: RingSource;
  readonly tap: Tap;
  /** Where it was after the last record that it gave, since a source that is lapped moves before it says so. */
  private readonly kept = new Position(1);
  private keptRing: Tap["ring"] | undefined = undefined;
  private keptBase = 0n;

  constructor(source: RingSource) {
    this.source = source;
    this.tap = new Tap(source);
  }

  /** Of the first record that has not been lent. */
  get next(): bigint {
    return this.positionAt(this.tap.next);
  }

  /** Of the end of all that has been written. */
  get end(): bigint {
    return this.next + BigInt(this.source.backlog().lag);
  }

  get lastKept(): bigint {
    return this.keptBase + this.kept.count;
  }

  positionAt(count: bigint): bigint {
    return positionIn(this.tap.identity, count);
  }

  keep(): void {
    const { ring, position } = this.source.subscriber;
    this.kept.moveTo(position);
    if (ring === this.keptRing) return;
    this.keptRing = ring;
    this.keptBase = this.positionAt(this.tap.origin);
  }

  /** Goes as near as it can to the start of a record, through the rings that were replaced or removed before that. */
  moveTo(position: bigint): void {
    const { source, tap } = this;
    for (let last; tap.ring !== last;) {
      const { ring, identity } = tap;
      const isOwn = identity === ringAt(position);
      last = ring;
      if (!source.isStale) {
        if (!isOwn && !(identity < ringAt(position) && ring.storage.wasReplaced())) return;
        tap.moveTo(isOwn ? countAt(position) : tap.end);
        if (isOwn && tap.next >= countAt(position)) return;
      }
      source.checkSoon();
      source.begin();
    }
  }
}
