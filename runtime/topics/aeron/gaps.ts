import type { Counters } from "./counters.js";
import type { Log } from "./log.js";
import { SystemCounter } from "./structures.js";

/**
 * On a channel with `reliable=false` the driver puts padding in the place of what did not arrive. A publisher's own
 * padding looks the same, and each term ends with some.
 */
export class Gaps {
  private readonly counters: Counters;
  /** The driver's count of the gaps that it has filled on any stream, as far as they are accounted for. */
  private explained: bigint;

  /** Gives nothing for a log that has none. */
  static in(log: Log, channel: string, counters: Counters): Gaps | undefined {
    const { receiver_window, reliable } = log.facts;
    // Older drivers do not say.
    const isUnreliable = receiver_window > 0 ? reliable === 0 : /^aeron:udp.*[?|]reliable=false/.test(channel);
    return isUnreliable ? new Gaps(counters) : undefined;
  }

  private constructor(counters: Counters) {
    this.counters = counters;
    this.explained = this.fills() ?? 0n;
  }

  /** In doubt it is one. */
  isGap(endsTerm: boolean): boolean {
    const fills = this.fills();
    if (endsTerm && fills !== undefined && fills <= this.explained) return false;
    if (fills !== undefined && fills > this.explained) this.explained++;
    return true;
  }

  private fills(): bigint | undefined {
    return this.counters.get(SystemCounter.gap_fills)?.cursor.count();
  }
}
