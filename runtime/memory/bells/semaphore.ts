// A `sem_t` of 64-bit glibc or of musl, whichever of them Node itself runs on. In both, the first word has the count and
// is the futex, and the second counts the sleepers. musl's sleepers also set the first word's top bit, or before 1.2.4
// make it -1, and set it again after each wake.
import { loadAcquire } from "../ordering.js";
import type { SharedMemory } from "../shared-memory.js";
import { type Bed, Bell, Waiters } from "./bell.js";

const SEM_VALUE_MAX = 0x7fffffff;

const countIn = (word: number): number => (word === -1 ? 0 : word & SEM_VALUE_MAX);

export class SemaphoreBell extends Bell {
  private readonly memory: SharedMemory;
  private readonly at: number;

  constructor(memory: SharedMemory, at: number) {
    super(new Waiters(memory, at + 4, 4));
    this.memory = memory;
    this.at = at;
  }

  ring(count: number): void {
    const { words } = this.memory;
    const index = (this.record + this.at) / 4;
    let word;
    do word = loadAcquire(words, index);
    while (Atomics.compareExchange(words, index, word, Math.min(countIn(word) + count, SEM_VALUE_MAX)) !== word);
    if (word < 0 || loadAcquire(words, index + 1) !== 0) this.memory.wake(4 * index);
  }

  override used(count: number): void {
    super.used(count);
    this.settle();
  }

  protected override takeSignals(most: number): number {
    const { words } = this.memory;
    const index = (this.record + this.at) / 4;
    for (;;) {
      const word = loadAcquire(words, index);
      const taken = Math.min(countIn(word), most);
      if (taken === 0 || Atomics.compareExchange(words, index, word, word - taken) === word) return taken;
    }
  }

  protected lieDown(): Bed {
    const { memory } = this;
    const at = this.record + this.at;
    return { memory, futex: { at, value: loadAcquire(memory.words, at / 4) } };
  }
}
