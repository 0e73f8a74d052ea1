// The readers that a writer waits for.
import type { Cursor } from "../../memory/cursor.js";
import { Position } from "../../memory/position.js";
import type { Ring } from "../ring.js";
import type { WatchedWord } from "./subscriber.js";

export interface Consumers {
  /** All that the ring holds, which with wrapping cursors is one unit less than its capacity. */
  readonly usable: number;
  /** How far the slowest is behind the head. Negative if it is ahead. */
  behind(head: Position): number;
  /** Notes the result of `behind` where other producers look first. */
  remember?(head: Position, behind: number): void;
  /** Gives a test of whether all of them have got as far as the head is now. */
  mark(head: Position): () => boolean;
  /** The word that the slowest moves, as `behind` last saw it. */
  watch(ms: number): WatchedWord;
  blame?(): string;
}

/** The one that owns the layout's `consumed`. */
export class SoleConsumer implements Consumers {
  readonly usable: number;
  private readonly consumed: Cursor;
  private readonly cache: Cursor | undefined;
  private readonly lastSeen: Position;

  constructor(ring: Ring) {
    const { capacity, usable } = ring.geometry;
    this.consumed = ring.cursor("consumed")!;
    this.cache = ring.cursor("consumedCache");
    this.lastSeen = new Position(capacity);
    this.usable = usable;
  }

  behind(head: Position): number {
    return this.consumed.behind(head);
  }

  remember(head: Position, behind: number): void {
    if (this.cache === undefined) return;
    this.lastSeen.moveTo(head);
    this.lastSeen.retreat(behind);
    this.cache.store(this.lastSeen);
  }

  mark(head: Position): () => boolean {
    // An index cannot show that it has passed a place, so it has to catch up with the head itself.
    if (this.consumed.wraps) return () => this.behind(head) <= 0;
    const end = new Position(head.capacity, head.count);
    return () => this.behind(end) <= 0;
  }

  watch(ms: number): WatchedWord {
    const { region, lowAt, seenWord } = this.consumed;
    return [region, { wordAt: lowAt, seen: seenWord, flagAt: -1, ms }];
  }
}

/** How much is written and not yet consumed, as one who is neither sees it. */
export function lagOf(ring: Ring, frontier = ring.frontierRole): number {
  const consumed = new Position(ring.geometry.capacity, ring.cursor("consumed")!.count());
  return ring.cursor(frontier)!.aheadOf(consumed);
}
