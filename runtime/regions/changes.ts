// Follows a region's records as they change. Without a bell to sleep on it polls, as seldom as it can.
import { nextTurn } from "../host/host.js";
import { sleepersFields } from "../memory/bells/wake.js";
import type { RecordShape } from "../records/codec.js";
import { LayoutError } from "../records/layout-error.js";
import type { Link } from "./link.js";
import { Patience, unfinished } from "./patience.js";
import { isSame, RecordCopy } from "./record-copy.js";
import { type Records, TRIES_PER_LOOK } from "./records.js";

/** A record of a region that has changed: its index, and its latest value. */
export interface Change<Plain> {
  readonly index: number;
  readonly value: Plain;
}

/** What a region's `changes` takes. */
export interface ChangesOptions {
  /** Ends the iteration. */
  readonly signal?: AbortSignal | undefined;
  /** With `"earliest"`, the default, it begins with every record that has a value. */
  readonly from?: "earliest" | "latest" | undefined;
  /** With false, it looks at each record once and then ends. Default: true. */
  readonly follow?: boolean | undefined;
}

/** How long it keeps the thread before the event loop gets a turn. */
const TURN_MS = 1;
const BYTES_PER_SLICE = 256 * 1024;
/** When nothing changes, it rests this many times as long as a pass takes. */
const REST_PER_PASS = 100;
const SHORTEST_REST_MS = 1;
const USUAL_REST_MS = 20;
/** For so long after a change a thread watches for the next, which is quicker than a timer and costs more. */
const WATCH_MS = 250;
const IDLE_PASS_MS = 500;

/** Remembers what was last seen of each record. */
interface Tracker {
  /** The records that were passed over because they were being updated. */
  readonly waits: ReadonlyMap<number, Patience>;
  hasChanged(index: number): boolean;
  /** Copies the record if it has a new value. */
  take(index: number, copy: RecordCopy): boolean;
  skipPresentValues(): void;
}

class VersionTracker implements Tracker {
  readonly waits = new Map<number, Patience>();
  private readonly records: Records;
  private readonly seen: Float64Array;

  constructor(records: Records) {
    this.records = records;
    this.seen = new Float64Array(records.count).fill(NaN);
  }

  hasChanged(index: number): boolean {
    const { records } = this;
    return records.seqlock!.begin.load(records.offsetOf(index)) !== this.seen[index];
  }

  take(index: number, copy: RecordCopy): boolean {
    const { records, seen, waits } = this;
    const seqlock = records.seqlock!;
    const record = records.offsetOf(index);
    if (!this.hasChanged(index)) {
      // A writer may have withdrawn its update.
      if (waits.size > 0) waits.delete(index);
      return false;
    }
    for (let tries = 0; tries < TRIES_PER_LOOK; tries++) {
      const ticket = seqlock.ticket(record);
      if (!seqlock.holds(record, ticket)) continue;
      const isBlank = records.arrangement.isBlank(record);
      if (!(isBlank || records.tryCopy(record, copy)) || !seqlock.holds(record, ticket)) continue;
      waits.delete(index);
      const isNew = ticket !== seen[index];
      seen[index] = ticket;
      return isNew && !isBlank;
    }
    return this.wait(index, seqlock.begin.load(record));
  }

  skipPresentValues(): void {
    const { records, seen } = this;
    for (let index = 0; index < seen.length; index++) {
      const record = records.offsetOf(index);
      const ticket = records.seqlock!.ticket(record);
      if (records.seqlock!.holds(record, ticket)) seen[index] = ticket;
    }
  }

  private wait(index: number, version: number): false {
    const { location, updateTimeout } = this.records.plan;
    const patience = this.waits.get(index) ?? new Patience(version);
    this.waits.set(index, patience);
    patience.look(version);
    if (patience.stuckMs > updateTimeout) throw unfinished(location.subject, index, updateTimeout);
    return false;
  }
}

/** For a region without a lock, whose bytes alone tell. */
class ByteTracker implements Tracker {
  readonly waits = new Map<number, Patience>();
  private readonly records: Records;
  private readonly seen: RecordCopy;
  private readonly size: number;
  /** The fields that sleepers store to, by offset. They are no news. */
  private readonly ignored: readonly { at: number; size: number }[];

  constructor(records: Records, size: number) {
    this.records = records;
    this.seen = new RecordCopy(records.count * size);
    this.seen.at = records.offsetOf(0) % 8;
    this.size = size;
    this.ignored = sleepersFields(records.plan.wake).sort((a, b) => a.at - b.at);
  }

  hasChanged(index: number): boolean {
    const { records, seen, size } = this;
    const record = records.offsetOf(index);
    const at = seen.at + index * size;
    let start = 0;
    for (const field of this.ignored) {
      if (!isSame(records.memory, record + start, seen, at + start, field.at - start)) return true;
      start = field.at + field.size;
    }
    return !isSame(records.memory, record + start, seen, at + start, size - start);
  }

  take(index: number, copy: RecordCopy): boolean {
    const { records, seen } = this;
    if (!this.hasChanged(index)) return false;
    records.tryCopy(records.offsetOf(index), copy);
    seen.bytes.set(copy.bytes.subarray(copy.at, copy.at + copy.size), seen.at + index * copy.size);
    return true;
  }

  skipPresentValues(): void {
    const { records, seen } = this;
    seen.bytes.set(records.memory.bytes.subarray(records.offsetOf(0), records.offsetOf(records.count)), seen.at);
  }
}

/** One iteration of `changes`. */
export class Follower<Plain extends object> {
  private readonly link: Link;
  private readonly shape: RecordShape;
  private readonly signal: AbortSignal | undefined;
  private readonly follows: boolean;
  private readonly copy: RecordCopy;
  private records: Records;
  private tracker: Tracker;
  /** Whether all that is left to do is to take the records that were passed over. */
  private isEnding = false;
  private turnEnd = 0;
  /** The quickest that a pass without changes has been. */
  private passMs = Infinity;
  private restMs = SHORTEST_REST_MS;
  private watchEnd = performance.now() + WATCH_MS;

  constructor(link: Link, shape: RecordShape, { signal, from, follow = true }: ChangesOptions) {
    this.link = link;
    this.shape = shape;
    this.signal = signal;
    this.follows = follow;
    this.copy = new RecordCopy(shape.size);
    this.records = link.current();
    this.tracker = this.newTracker();
    if (from === "latest") this.tracker.skipPresentValues();
  }

  async *changes(): AsyncGenerator<Change<Plain>, void, undefined> {
    const { link, copy, shape } = this;
    const slice = Math.ceil(BYTES_PER_SLICE / this.records.arrangement.stride);
    while (await this.attach()) {
      const { records, tracker } = this;
      const updates = records.updates();
      const start = performance.now();
      let found = false;
      let index = 0;
      while (index < records.count && this.isCurrent()) {
        const end = Math.min(index + slice, records.count);
        index = this.findChange(index, end);
        if (!link.isQuiet() && !this.isCurrent()) break;
        if (index < end) {
          found = true;
          yield { index: index++, value: shape.read(copy.data, copy.at, copy.at + copy.size) as Plain };
        }
        if (performance.now() > this.turnEnd) await this.giveTurn();
      }
      if (index < records.count) continue;
      this.isEnding = !this.follows;
      if (this.isEnding && tracker.waits.size === 0) return;
      if (!found) this.passMs = Math.min(this.passMs, performance.now() - start);
      await this.rest(found, updates);
    }
  }

  private get isOver(): boolean {
    return this.link.closed || this.signal?.aborted === true;
  }

  /** Gives `end` if there is none. */
  private findChange(index: number, end: number): number {
    const { tracker, copy, isEnding } = this;
    while (index < end && ((isEnding && !tracker.waits.has(index)) || !tracker.take(index, copy))) index++;
    return index;
  }

  private hasChange(): boolean {
    for (let index = 0; index < this.records.count; index++) if (this.tracker.hasChanged(index)) return true;
    return false;
  }

  private newTracker(): Tracker {
    const { records } = this;
    return records.seqlock ? new VersionTracker(records) : new ByteTracker(records, this.shape.size);
  }

  /** The region's records, unless it is waiting for a new file. */
  private look(): Records | undefined {
    try {
      return this.link.current();
    } catch (error) {
      if (error instanceof LayoutError && error.code === "RING_RESET" && !this.records.plan.write) return undefined;
      if (this.link.closed) return undefined;
      throw error;
    }
  }

  private isCurrent(): boolean {
    return !this.isOver && this.look() === this.records;
  }

  /** Moves on to a file that has taken the region's place. False once the iteration is over. */
  private async attach(): Promise<boolean> {
    while (!this.isOver) {
      const records = this.look();
      if (records === this.records) return true;
      if (records) {
        this.records = records;
        this.tracker = this.newTracker();
        this.isEnding = false;
      } else if (!this.isOver) await this.link.closing.within(USUAL_REST_MS, this.signal);
    }
    return false;
  }

  private async giveTurn(): Promise<void> {
    await nextTurn();
    this.turnEnd = performance.now() + TURN_MS;
  }

  private async rest(found: boolean, updates: number | undefined): Promise<void> {
    const { records, signal } = this;
    const idleMs = found ? 0 : REST_PER_PASS * this.passMs;
    if (this.isOver) return;
    const hasBell = records.bell !== undefined && !records.plan.write;
    if ((updates === undefined && !hasBell) || this.tracker.waits.size > 0) {
      // A record that its writer hardly ever leaves alone is caught only by looking often.
      const isLively = found || [...this.tracker.waits.values()].some(({ stuckMs }) => stuckMs === 0);
      this.restMs = isLively ? SHORTEST_REST_MS : Math.min(2 * this.restMs, Math.max(USUAL_REST_MS, idleMs));
      return this.link.closing.within(this.restMs, signal);
    }
    if (found) this.watchEnd = performance.now() + WATCH_MS;
    // A writer that dies leaves `updates` as it was, so there is a pass now and then all the same.
    const due = performance.now() + Math.max(idleMs, IDLE_PASS_MS);
    const wake = (): void => records.memory.unpark();
    signal?.addEventListener("abort", wake);
    const hasNews = (): boolean => (updates === undefined ? this.hasChange() : records.updates() !== updates);
    try {
      while (this.isCurrent() && !hasNews() && performance.now() < due) {
        if (hasBell) await records.whenRung(hasNews);
        else if (performance.now() < this.watchEnd) await records.whenUpdated(updates!);
        else await this.link.closing.within(USUAL_REST_MS, signal);
      }
    } finally {
      signal?.removeEventListener("abort", wake);
    }
  }
}
