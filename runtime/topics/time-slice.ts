import { setImmediate } from "node:timers/promises";

/** Half of the promised millisecond, since the clock is read only between steps. */
const SLICE_MS = 0.5;

/** Keeps a busy loop of promises, which would starve the event loop, to a short turn. */
export class TimeSlice {
  private start = performance.now();

  isOver(now: number = performance.now()): boolean {
    return now - this.start >= SLICE_MS;
  }

  async yield(): Promise<void> {
    await setImmediate();
    this.restart();
  }

  restart(): void {
    this.start = performance.now();
  }
}
