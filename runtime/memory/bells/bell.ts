// How another program wakes its sleepers. We keep to its protocol on either side.
import { fullFence, loadAcquire } from "../ordering.js";
import { nap, type SharedMemory, type Sleeper, type Watch } from "../shared-memory.js";

/** What a sleeper sleeps on: a futex while it has this value, or else the events of `memory`. */
export interface Bed {
  readonly memory: SharedMemory;
  readonly futex?: { readonly at: number; readonly value: number };
}

/** A peer signals just after it has stored its cursor. This is how long a close waits for that, in ms. */
const LAST_SIGNAL_MS = 10;

/** A count or a flag of those who sleep. */
export class Waiters {
  private readonly array: Uint8Array | Uint16Array | Int32Array;
  private readonly at: number;
  private readonly size: number;

  /** Of a wider integer it takes the low word. */
  constructor({ bytes, halves, words }: SharedMemory, at: number, size: number) {
    this.array = size === 1 ? bytes : size === 2 ? halves : words;
    this.at = at;
    this.size = Math.min(size, 4);
  }

  areThere(record: number): boolean {
    fullFence();
    return this.array[(record + this.at) / this.size] !== 0;
  }

  join(record: number): void {
    Atomics.add(this.array, (record + this.at) / this.size, 1);
  }

  /** A waker may have cleared it. */
  leave(record: number): void {
    const index = (record + this.at) / this.size;
    for (let count; (count = Atomics.load(this.array, index)) !== 0;) {
      if (Atomics.compareExchange(this.array, index, count, count - 1) === count) return;
    }
  }
}

export abstract class Bell {
  /** Where its words are counted from. In an array of records, each has its own. */
  record = 0;
  protected readonly waiters: Waiters | undefined;
  /** Signals for what has been used, which are yet to be taken. */
  protected owed = 0;
  private sleepers = 0;

  constructor(waiters: Waiters | undefined) {
    this.waiters = waiters;
  }

  /** Says that so many more records are there, or so much more room. */
  abstract ring(count: number): void;
  protected abstract lieDown(): Bed;

  /** Takes up to so many signals, where they are counted, and gives how many it got. */
  protected takeSignals?(most: number): number;

  /** The sleeping side has used so many. Whoever takes its place must find as many signals as there are records. */
  used(count: number): void {
    if (this.takeSignals) this.owed += count;
  }

  /** For a region, which has only its latest value. */
  usedAll(): void {
    this.takeSignals?.(Infinity);
  }

  /** Sleeps in the stead of the memory that a watch is on. */
  sleeperFor(memory: SharedMemory): Sleeper {
    const isOver = ({ wordAt, seen }: Watch) => loadAcquire(memory.words, wordAt / 4) !== seen;
    let parkedOn: SharedMemory | undefined;
    return {
      sleep: (watch) => {
        const bed = this.join();
        try {
          if (!isOver(watch)) bed.memory.sleep(watchOn(bed, watch.ms, bed.memory === memory ? watch : undefined));
        } finally {
          this.leave();
        }
      },
      park: (watch) =>
        this.parkUnless(
          () => isOver(watch),
          (bed) => (parkedOn = bed.memory).park(watchOn(bed, watch.ms, bed.memory === memory ? watch : undefined)),
        ),
      unpark: () => parkedOn?.unpark(),
    };
  }

  /** `hasNews` is asked once a waker is sure to see that somebody sleeps. */
  async parkUnless(hasNews: () => boolean, park: (bed: Bed) => Promise<void>): Promise<void> {
    const bed = this.join();
    try {
      if (!hasNews()) await park(bed);
    } finally {
      this.leave();
    }
  }

  /** Before its memory is closed. */
  close(): void {
    while (this.sleepers > 0) this.leave();
    for (let waited = 0; this.settle() > 0 && waited < LAST_SIGNAL_MS; waited++) nap(1);
    this.owed = 0;
  }

  protected settle(): number {
    return this.owed === 0 ? 0 : (this.owed -= this.takeSignals!(this.owed));
  }

  private join(): Bed {
    this.settle();
    this.sleepers++;
    this.waiters?.join(this.record);
    const bed = this.lieDown();
    fullFence();
    return bed;
  }

  private leave(): void {
    if (this.sleepers === 0) return;
    this.sleepers--;
    this.waiters?.leave(this.record);
  }
}

/** A watch that also ends when `word` changes, if that is in the same memory. */
export function watchOn({ memory, futex }: Bed, ms: number, word?: Pick<Watch, "wordAt" | "seen">): Watch {
  const wordAt = word?.wordAt ?? futex?.at ?? 0;
  const seen = word?.seen ?? futex?.value ?? loadAcquire(memory.words, 0);
  return { wordAt, seen, flagAt: futex?.at ?? -1, flagValue: futex?.value ?? 0, isRaised: true, ms };
}
