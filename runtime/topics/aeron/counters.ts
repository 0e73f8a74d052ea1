// The driver's counters: positions, limits and heartbeats. It gives the place of one that it has freed to another.
import { type Cursor, cursorAt } from "../../memory/cursor.js";
import { loadAcquire } from "../../memory/ordering.js";
import type { SharedMemory } from "../../memory/shared-memory.js";
import { decode, type Values } from "./fields.js";
import { CounterMetadata, CounterState, CounterValue } from "./structures.js";

export const lowWordOf = (id: bigint): number => Number(BigInt.asIntN(32, id));

export class Counter {
  readonly cursor: Cursor;
  readonly key: Values<typeof CounterMetadata>;
  readonly valueAt: number;
  /** A word that has the value `keyWord` until the counter is freed. */
  readonly keyAt: number;
  readonly keyWord: number;
  private readonly sessionAt: number;
  private readonly memory: SharedMemory;

  constructor(memory: SharedMemory, metadataAt: number, valueAt: number) {
    this.cursor = cursorAt(memory, valueAt, { size: 8 }, 0);
    this.key = decode(CounterMetadata, memory.data, metadataAt, memory.length)!;
    this.valueAt = valueAt;
    this.keyAt = metadataAt + CounterMetadata.fields.registration.at;
    this.keyWord = lowWordOf(this.key.registration);
    this.sessionAt = metadataAt + CounterMetadata.fields.session.at;
    this.memory = memory;
  }

  /** Whether it still counts what it did when it was found. */
  isHeld(): boolean {
    const { words } = this.memory;
    return loadAcquire(words, this.keyAt >> 2) === this.keyWord && words[this.sessionAt >> 2] === this.key.session;
  }

  read(): Values<typeof CounterValue> {
    return decode(CounterValue, this.memory.data, this.valueAt, this.memory.length)!;
  }
}

export class Counters {
  private readonly memory: SharedMemory;
  private readonly metadataAt: number;
  private readonly valuesAt: number;
  private readonly count: number;

  constructor(memory: SharedMemory, metadataAt: number, metadataLength: number, valuesLength: number) {
    this.memory = memory;
    this.metadataAt = metadataAt;
    this.valuesAt = metadataAt + metadataLength;
    this.count = Math.floor(Math.min(metadataLength / CounterMetadata.size, valuesLength / CounterValue.size));
  }

  has(id: number): boolean {
    return id >= 0 && id < this.count;
  }

  /** Gives nothing if it is free. */
  get(id: number): Counter | undefined {
    if (!this.has(id) || this.wordOf(id, "state") !== CounterState.allocated) return undefined;
    return new Counter(
      this.memory,
      this.metadataAt + id * CounterMetadata.size,
      this.valuesAt + id * CounterValue.size,
    );
  }

  ofType(type: number): Counter[] {
    const found: Counter[] = [];
    for (let id = 0; id < this.count && this.wordOf(id, "state") !== CounterState.unused; id++) {
      const counter = this.wordOf(id, "type") === type && this.get(id);
      if (counter) found.push(counter);
    }
    return found;
  }

  find(type: number, registration: bigint): Counter | undefined {
    return this.ofType(type).find(({ key }) => key.registration === registration);
  }

  private wordOf(id: number, field: "state" | "type"): number {
    const at = this.metadataAt + id * CounterMetadata.size + CounterMetadata.fields[field].at;
    return loadAcquire(this.memory.words, at >> 2);
  }
}
