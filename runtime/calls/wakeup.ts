/** Lets any number of callers wait for the next change of some state. */
export class Wakeup {
  private promise: Promise<void> | undefined;
  private resolve: (() => void) | undefined;

  next(): Promise<void> {
    return (this.promise ??= new Promise((resolve) => (this.resolve = resolve)));
  }

  /** Like `next`, but it also wakes everyone after `ms`, or when the signal aborts. */
  async within(ms: number, signal?: AbortSignal): Promise<void> {
    const wake = (): void => this.wake();
    const timer = setTimeout(wake, Math.min(ms, LONGEST_TIMER_MS));
    signal?.addEventListener("abort", wake);
    await this.next();
    signal?.removeEventListener("abort", wake);
    clearTimeout(timer);
  }

  wake(): void {
    if (!this.resolve) return;
    this.resolve();
    this.promise = this.resolve = undefined;
  }
}

/** Node fires a longer timer at once. */
export const LONGEST_TIMER_MS = 2 ** 31 - 1;
