import type { Eventfd, SharedMemory } from "../shared-memory.js";
import { type Bed, Bell, type Waiters } from "./bell.js";

/** Reading an eventfd is a system call, so what is owed is taken only before a sleep and at the close. */
export class EventfdBell extends Bell {
  private readonly memory: SharedMemory;
  private readonly eventfd: Eventfd;
  private isListening = false;

  constructor(memory: SharedMemory, fd: number, waiters: Waiters | undefined) {
    super(waiters);
    this.memory = memory;
    this.eventfd = memory.openEventfd(fd);
  }

  ring(count: number): void {
    if (this.waiters === undefined || this.waiters.areThere(this.record)) this.eventfd.add(Math.max(count, 1));
  }

  override close(): void {
    super.close();
    this.eventfd.close();
  }

  /** With `EFD_SEMAPHORE` a read takes one, and otherwise all. */
  protected override takeSignals(most: number): number {
    let taken = 0;
    for (let more; taken < most && (more = this.eventfd.take()) > 0;) taken += more;
    if (taken > most) this.eventfd.add(taken - most);
    return Math.min(taken, most);
  }

  protected lieDown(): Bed {
    if (!this.isListening) this.eventfd.listen();
    this.isListening = true;
    return { memory: this.memory };
  }
}
