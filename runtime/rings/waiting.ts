import { sleep } from "../host/host.js";
import { nap, type Sleeper, type Watch } from "../memory/shared-memory.js";
import type { Source } from "../transport/seam.js";
import { type Idle, LONGEST_SLEEP_MS, LOOKS_PER_CLOCK, SPIN_MS } from "./idle.js";
import type { Lifecycle } from "./lifecycle.js";

/** What waiting needs of a source in shared memory. */
export interface Waiter extends Pick<Source, "run" | "isFinished"> {
  readonly lifecycle: Pick<Lifecycle, "period" | "watchIfDue">;
  readonly isStale: boolean;
  readonly closed: boolean;
  /** What to sleep on, unless there is something to read. */
  watch(ms: number): [Sleeper, Watch] | undefined;
  hasNews(): boolean;
  checkSoon(): void;
}

/** How long `idle: "spin"` holds the thread before the event loop gets a look in. */
const SPIN_TURN_MS = 0.25;
/** A ring that is being rebuilt has no word to sleep on. */
const STALE_NAP_MS = 5;
const SHORT_RUN = 128;
const PACE_MS = 0.002;

/** How a ring's reader passes the time until there is something to read. */
export class Waiting {
  private readonly source: Waiter;
  private readonly spins: boolean;
  private parkedOn: Sleeper | undefined;

  constructor(source: Waiter, idle: Idle) {
    this.source = source;
    this.spins = idle === "spin";
  }

  /** Blocks the thread. False at the time-out, or once the producer has finished. */
  wait(timeout: number): boolean {
    const { source } = this;
    if (timeout > 0) this.pace();
    if (source.hasNews()) return true;
    const deadline = performance.now() + timeout;
    let spinMs = this.spins ? SPIN_TURN_MS : SPIN_MS;
    for (;;) {
      if (this.spin(Math.min(spinMs, deadline - performance.now()))) return true;
      const now = performance.now();
      source.lifecycle.watchIfDue(now);
      if (now >= deadline || source.closed || source.isFinished()) return false;
      if (this.spins) continue;
      spinMs = 0;
      const ms = Math.min(deadline - now, LONGEST_SLEEP_MS, source.lifecycle.period);
      if (source.isStale) nap(Math.min(ms, STALE_NAP_MS));
      else {
        const [region, watch] = source.watch(ms) ?? [];
        if (watch) region!.sleep(watch);
      }
      source.checkSoon();
    }
  }

  async whenReadable(afterRecords: boolean): Promise<void> {
    const { source } = this;
    if (source.isStale) return sleep(STALE_NAP_MS);
    if (this.spin(this.spins ? SPIN_TURN_MS : afterRecords ? SPIN_MS : 0) || this.spins) return;
    const [region, watch] = source.watch(LONGEST_SLEEP_MS) ?? [];
    if (!watch) return;
    this.parkedOn = region;
    await region!.park(watch);
    this.parkedOn = undefined;
    source.checkSoon();
  }

  /**
   * A reader that is right behind a busy producer takes the cursor's cache line from it again and again, which can cut
   * the producer's rate to a quarter. After a short run, which shows that, it lets the producer get ahead.
   */
  pace(): void {
    const { run } = this.source;
    if (this.spins || run.next < 2 || run.next > SHORT_RUN) return;
    run.next = 0;
    for (const end = performance.now() + PACE_MS; performance.now() < end;);
  }

  interrupt(): void {
    this.parkedOn?.unpark();
  }

  private spin(ms: number): boolean {
    const { source } = this;
    if (source.hasNews()) return true;
    if (ms <= 0) return false;
    const end = performance.now() + ms;
    do {
      for (let look = 0; look < LOOKS_PER_CLOCK; look++) if (source.hasNews()) return true;
    } while (performance.now() < end);
    return false;
  }
}
