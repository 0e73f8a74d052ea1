import { type Cursor, cursorAt } from "../../../memory/cursor.js";
import { loadAcquire } from "../../../memory/ordering.js";
import { Position } from "../../../memory/position.js";
import type { Lineage } from "../../open/shape.js";
import { ENTRY_CONSUMED_FIELD, ENTRY_EVICTED_FIELD } from "../../own/constants.js";
import { ofConsumer } from "../../own/header.js";
import type { Ring } from "../../ring.js";
import type { Consumers } from "../consumers.js";
import type { WatchedWord } from "../subscriber.js";

/** The 64-bit position at this offset. */
export const positionAt = ({ data, geometry }: Ring, at: number): Cursor =>
  cursorAt(data, at, { size: 8 }, geometry.capacity);

/** One consumer's part of the header. */
export class Entry {
  readonly name: string;
  readonly consumed: Cursor;
  private readonly words: Int32Array;
  private readonly evictedIndex: number;
  private readonly lineage: Lineage | undefined;

  constructor(ring: Ring, index: number) {
    this.name = ring.layout.bus!.names[index]!;
    this.consumed = positionAt(ring, ofConsumer(ENTRY_CONSUMED_FIELD, index).at);
    this.lineage = ring.shape.lineage;
    this.words = ring.data.words;
    this.evictedIndex = ofConsumer(ENTRY_EVICTED_FIELD, index).at >> 2;
  }

  get isEvicted(): boolean {
    return loadAcquire(this.words, this.evictedIndex) !== 0;
  }

  /** An evicted consumer that reads again holds writers up again. What it lost shows when it checks its copy. */
  comeBack(): void {
    if (!this.isEvicted) return;
    Atomics.store(this.words, this.evictedIndex, 0);
    this.lineage?.comeBack();
  }
}

export const entriesOf = (ring: Ring): Entry[] => ring.layout.bus!.names.map((_, index) => new Entry(ring, index));

/** Those that the header lists, but for the evicted. */
export class ListedConsumers implements Consumers {
  readonly usable: number;
  /** As `behind` last found it. There is none if all are evicted. */
  slowest: Entry | undefined = undefined;
  private readonly entries: readonly Entry[];

  constructor(ring: Ring) {
    this.usable = ring.geometry.capacity;
    this.entries = entriesOf(ring);
  }

  behind(head: Position): number {
    const { entries } = this;
    let most = 0;
    this.slowest = undefined;
    for (let index = 0; index < entries.length; index++) {
      const entry = entries[index]!;
      const behind = entry.consumed.behind(head);
      if ((this.slowest !== undefined && behind <= most) || entry.isEvicted) continue;
      this.slowest = entry;
      most = behind;
    }
    // One that has come back from an eviction can be laps behind.
    return Math.min(most, this.usable);
  }

  mark(head: Position): () => boolean {
    const end = new Position(head.capacity, head.count);
    return () => this.behind(end) <= 0;
  }

  watch(ms: number): WatchedWord {
    const { region, lowAt, seenWord } = (this.slowest ?? this.entries[0]!).consumed;
    return [region, { wordAt: lowAt, seen: seenWord, flagAt: -1, ms }];
  }

  blame(): string {
    return this.slowest?.name ? `; the slowest consumer is ${this.slowest.name}` : "";
  }
}
