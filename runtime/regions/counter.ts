// The counters of seqlocks. Each call takes the offset of a record.
import * as ordering from "../memory/ordering.js";
import type { SharedMemory } from "../memory/shared-memory.js";
import type { CounterField } from "./spec.js";

const { fence, loadAcquire, storeOrdered, swapBytes } = ordering;

type Field = Omit<CounterField, "name">;

/** A counter's *version* is its low 16 or 32 bits as they are stored, which is all that a reader needs. */
export interface Counter {
  /** From the start of the record to the version. */
  readonly at: number;
  /** The bit of a version that makes it odd. */
  readonly oddBit: number;
  readonly isShort: boolean;
  load(record: number): number;
  /** Adds 1, or takes it back. */
  step(record: number, by: 1 | -1): void;
  /** Takes the whole value of another counter of the same kind. */
  follow(record: number, other: Counter): void;
}

/** Of 32 or 64 bits. */
class WordCounter implements Counter {
  readonly at: number;
  readonly oddBit: number;
  readonly isShort = false;
  private readonly words: Int32Array;
  private readonly bigEndian: boolean;
  /** From the version to the high half of a 64-bit counter in words, or 0. */
  private readonly toHigh: number;

  constructor({ words }: SharedMemory, { at, size, bigEndian }: Field) {
    this.words = words;
    this.bigEndian = bigEndian ?? false;
    this.toHigh = size < 8 ? 0 : bigEndian ? -1 : 1;
    this.at = this.toHigh < 0 ? at + 4 : at;
    this.oddBit = this.ordered(1);
  }

  load(record: number): number {
    return loadAcquire(this.words, (record + this.at) / 4);
  }

  /** A carry goes first, so that the counter never passes through a value that looks settled. */
  step(record: number, by: 1 | -1): void {
    const { words } = this;
    const low = (record + this.at) / 4;
    const before = this.bigEndian ? swapBytes(words[low]!) : words[low]!;
    if (before === (by > 0 ? -1 : 0) && this.toHigh !== 0) this.carry(low + this.toHigh, by);
    fence();
    storeOrdered(words, low, this.bigEndian ? swapBytes(before + by) : (before + by) | 0);
  }

  follow(record: number, other: Counter): void {
    const { words, toHigh } = this;
    const low = (record + this.at) / 4;
    if (toHigh !== 0) words[low + toHigh] = words[(record + other.at) / 4 + toHigh]!;
    storeOrdered(words, low, other.load(record));
  }

  private carry(high: number, by: number): void {
    this.words[high] = this.ordered(this.ordered(this.words[high]!) + by);
  }

  private ordered(version: number): number {
    return this.bigEndian ? swapBytes(version) : version;
  }
}

/** Of 16 bits. */
class ShortCounter implements Counter {
  readonly at: number;
  readonly oddBit: number;
  readonly isShort = true;
  private readonly halves: Uint16Array;
  private readonly bigEndian: boolean;

  constructor({ halves }: SharedMemory, { at, bigEndian }: Field) {
    this.halves = halves;
    this.bigEndian = bigEndian ?? false;
    this.at = at;
    this.oddBit = this.ordered(1);
  }

  load(record: number): number {
    const version = this.halves[(record + this.at) / 2]!;
    fence();
    return version;
  }

  step(record: number, by: 1 | -1): void {
    this.store(record, this.ordered((this.ordered(this.load(record)) + by) & 0xffff));
  }

  follow(record: number, other: Counter): void {
    this.store(record, other.load(record));
  }

  private store(record: number, version: number): void {
    fence();
    this.halves[(record + this.at) / 2] = version;
    fence();
  }

  private ordered(version: number): number {
    return this.bigEndian ? swapBytes(version) >>> 16 : version;
  }
}

export const counterIn = (memory: SharedMemory, field: Field): Counter =>
  field.size === 2 ? new ShortCounter(memory, field) : new WordCounter(memory, field);
