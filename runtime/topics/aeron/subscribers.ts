import { loadAcquire } from "../../memory/ordering.js";
import type { Position } from "../../memory/position.js";
import type { Consumers } from "../../rings/protocols/consumers.js";
import type { WatchedWord } from "../../rings/protocols/subscriber.js";
import type { ReportLoss } from "../../transport/seam.js";
import type { Client } from "./client.js";
import type { Counter } from "./counters.js";
import type { Log } from "./log.js";
import { CounterType, LogMetadata } from "./structures.js";

/** Those who take from a publication's log: the subscribers on this driver, and its sender to others. */
export class Subscribers implements Consumers {
  readonly usable: number;
  /** The driver moves it on as they read, and back when the last has left. */
  readonly limit: Counter;
  private readonly client: Client;
  private readonly log: Log;
  private readonly report: ReportLoss;
  private readonly start: bigint;
  /** Each with the registration that its value has until the counter is used again. */
  private known: [Counter, bigint][] = [];
  /** How far those who have left had got, or what has been reported as unread. */
  private settled: bigint;

  constructor(client: Client, log: Log, limit: Counter, start: Position, report: ReportLoss) {
    this.usable = log.termLength;
    this.limit = limit;
    this.client = client;
    this.log = log;
    this.report = report;
    this.start = this.settled = start.count;
  }

  /** The driver says so a moment before it lets the first record in. */
  get areConnected(): boolean {
    const isConnected = loadAcquire(this.log.metadata, LogMetadata.fields.is_connected.at / 4) === 1;
    return isConnected && this.limit.read().value > this.start;
  }

  /** Finds one of them at least, so that its last position can be read after it has left. */
  keepInSight(): void {
    const [first] = this.known;
    if (!first?.[0].isHeld()) this.positions();
  }

  behind(head: Position): number {
    return Number(head.count - this.slowestOf(this.positions()));
  }

  mark(head: Position): () => boolean {
    const end = head.count;
    return () => {
      // In this order, since a subscriber reads its last record before it leaves.
      const wereConnected = this.areConnected;
      const positions = this.positions();
      const slowest = this.slowestOf(positions);
      if (slowest >= end || (this.settled >= end && !wereConnected)) return true;
      this.client.check();
      if (wereConnected && positions.length > 0) return false;
      this.settled = end;
      this.report("reset", Number(end - slowest), "the last subscriber left before it had read everything");
      return true;
    };
  }

  watch(ms: number): WatchedWord {
    const { region, lowAt, seenWord } = this.limit.cursor;
    // `drained` does not load it, and would otherwise never sleep again once it had moved.
    this.limit.cursor.load();
    return [region, { wordAt: lowAt, seen: seenWord, flagAt: -1, ms }];
  }

  blame(): string {
    return this.areConnected ? "" : ", as it has no subscriber";
  }

  private slowestOf(positions: readonly bigint[]): bigint {
    return positions.length === 0 ? this.settled : positions.reduce((least, each) => (each < least ? each : least));
  }

  private positions(): bigint[] {
    const { control, registration } = this.client;
    const { session, stream } = this.limit.key;
    const sender = control.counters.find(CounterType.sender_position, registration);
    const readers = control.counters
      .ofType(CounterType.subscriber_position)
      .filter((counter) => counter.key.session === session && counter.key.stream === stream)
      .filter((counter) => [registration, 0n].includes(counter.read().reference));
    for (const [counter, owner] of this.known) {
      const { value, registration } = counter.read();
      if (!counter.isHeld() && registration === owner && value > this.settled) this.settled = value;
    }
    this.known = [...readers, ...(sender ? [sender] : [])].map((counter) => [counter, counter.read().registration]);
    return this.known.map(([{ cursor }]) => cursor.count());
  }
}
