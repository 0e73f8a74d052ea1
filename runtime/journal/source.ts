import { compareSchemas } from "../evolution/compare.js";
import { type Fallback, refusalOf, Upgrade } from "../evolution/upgrade.js";
import { LayoutError } from "../records/layout-error.js";
import { Run } from "../transport/run.js";
import type { Backlog, Source, Unit } from "../transport/seam.js";
import type { Playhead } from "./playhead.js";
import type { Feed } from "./recording.js";

/** What a reader takes its records for. */
export interface Expected {
  readonly name: string;
  readonly payload: { readonly name: string };
  readonly schema: string;
  readonly fallbacks?: readonly Fallback[];
  /** The canonical schema of its record header, if it has one. */
  readonly headerSchema?: string | undefined;
}

/** What a feed's records need before the reader can take them, if anything. Throws if it would misread them. */
function upgradeOf(feed: Feed, reader: Expected): Upgrade | undefined {
  const { name, payload, schema, fallbacks = [], headerSchema } = reader;
  const refuse = (cause: string): never => {
    throw new LayoutError("LAYOUT_MISMATCH", `${name}: the recording has another schema: ${cause}`);
  };
  if (headerSchema !== undefined) {
    const recorded = feed.metadata.get("header_schema") ?? refuse("its records have no record header");
    if (recorded !== headerSchema) refuse("its record header is another");
  }
  // Raw bytes can be anything.
  if (payload.name === "bytes") return undefined;
  const comparison = compareSchemas(schema, feed.schema);
  const refusal = refusalOf(comparison, fallbacks);
  if (refusal !== undefined) refuse(refusal);
  return comparison.lacking.length > 0 ? new Upgrade(comparison, fallbacks) : undefined;
}

/** Lends the records of a playhead's current run. Whoever has it moves the playhead on. */
export class RunSource implements Source {
  readonly run: Run = new Run();
  readonly unit: Unit;
  readonly volatile = false;
  protected readonly playhead: Playhead;
  private readonly expected: Expected;
  private feed: Feed | undefined = undefined;
  private upgrade: Upgrade | undefined = undefined;
  private isLent = false;
  /** How many of the run's records have been consumed. */
  private consumed = 0;

  constructor(playhead: Playhead, expected: Expected) {
    this.playhead = playhead;
    this.expected = expected;
    this.unit = playhead.feed?.unit ?? "records";
    if (playhead.feed) this.adapt(playhead.feed);
  }

  /** Of the record that is being lent, or else of the next. */
  get position(): bigint {
    return this.isLent ? this.positionOf(Math.max(this.consumed, this.run.next - 1)) : this.playhead.resumption;
  }

  begin(): void {}

  read(limit: number): boolean {
    const { records, feed } = this.playhead;
    if (records.left === 0) return false;
    if (feed !== this.feed) this.adapt(feed!);
    records.find(Math.min(limit, records.left), this.run, this.upgrade);
    this.consumed = 0;
    return (this.isLent = true);
  }

  consume(count: number): void {
    this.playhead.records.pass(count - this.consumed);
    this.consumed = count;
  }

  release(count: number): void {
    this.consume(count);
    this.isLent = false;
  }

  extentOf(record: number): number {
    return Number(this.positionOf(record + 1) - this.positionOf(record));
  }

  isIntact(): boolean {
    return true;
  }

  isFinished(): boolean {
    return this.playhead.records.left === 0;
  }

  whenReadable(): Promise<void> {
    return Promise.resolve();
  }

  interrupt(): void {}

  backlog(): Backlog {
    const { span, passed } = this.playhead.records;
    return { lag: span - passed, capacity: span };
  }

  close(): void {}

  private positionOf(record: number): bigint {
    const { position, records } = this.playhead;
    return record === this.consumed ? position : position + BigInt(records.spanOf(record - this.consumed));
  }

  private adapt(feed: Feed): void {
    this.upgrade = upgradeOf(feed, this.expected);
    this.feed = feed;
  }
}
