import { loadAcquire } from "../ordering.js";
import type { SharedMemory } from "../shared-memory.js";
import { type Bed, Bell, type Waiters } from "./bell.js";

/** A word that changes before each wake: a cursor or a field that moves anyway, or else a count that `ring` moves. */
export class FutexBell extends Bell {
  private readonly memory: SharedMemory;
  private readonly at: number;
  private readonly counts: boolean;

  constructor(memory: SharedMemory, at: number, counts: boolean, waiters: Waiters | undefined) {
    super(waiters);
    this.memory = memory;
    this.at = at;
    this.counts = counts;
  }

  ring(count: number): void {
    const { memory, waiters, record } = this;
    if (this.counts) Atomics.add(memory.words, (record + this.at) / 4, count);
    if (waiters === undefined || waiters.areThere(record)) memory.wake(record + this.at);
  }

  protected lieDown(): Bed {
    const { memory } = this;
    const at = this.record + this.at;
    return { memory, futex: { at, value: loadAcquire(memory.words, at / 4) } };
  }
}

/** A word in which a sleeper stores `asleep`, and a waker `awake`. */
export class FlagBell extends Bell {
  private readonly memory: SharedMemory;
  private readonly at: number;
  private readonly asleep: number;
  private readonly awake: number;

  constructor(memory: SharedMemory, at: number, asleep: number, awake: number) {
    super(undefined);
    this.memory = memory;
    this.at = at;
    this.asleep = asleep;
    this.awake = awake;
  }

  ring(): void {
    const at = this.record + this.at;
    if (Atomics.exchange(this.memory.words, at / 4, this.awake) === this.asleep) this.memory.wake(at);
  }

  protected lieDown(): Bed {
    const { memory, asleep } = this;
    const at = this.record + this.at;
    Atomics.store(memory.words, at / 4, asleep);
    return { memory, futex: { at, value: asleep } };
  }
}
