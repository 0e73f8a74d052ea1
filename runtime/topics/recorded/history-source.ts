// Reads a journal and then its ring, with no gap and no repeat. It goes through up to three legs:
//
// 1. The journal, until it comes to where the reader's own cursor is in the ring, or has no more.
// 2. If the recorder is behind that cursor, the ring in between, as an observer. The recorder's cursor holds it.
// 3. The ring, as the reader that was asked for.
//
// Whenever the ring has lost what comes next, it goes back to the journal. Only what neither has is a loss.
import { sleep } from "../../host/host.js";
import { distanceBetween, inOneRing, positionIn, ringAt } from "../../journal/positions.js";
import { nap } from "../../memory/shared-memory.js";
import type { RingSource } from "../../rings/source.js";
import { Run } from "../../transport/run.js";
import type { Backlog, LossReason, ReportLoss, Source, Unit } from "../../transport/seam.js";
import type { History } from "./history.js";
import type { RecordedLosses } from "./losses.js";
import type { Point } from "./options.js";
import { RingLeg } from "./ring-leg.js";

export interface Legs {
  readonly history: History;
  readonly losses: RecordedLosses;
  /** Opens the ring as the reader that was asked for, or as an observer of all that it still holds. */
  open(role: "own" | "observer", report: ReportLoss): RingSource;
  /** How long a recorder that runs is given for records that only it can still have, in ms. */
  readonly patience: number;
}

/** Whether there is a run, or that it has to look again. */
type Outcome = boolean | typeof AGAIN;
const AGAIN = undefined;

/** How often it looks at a journal that it waits for. */
const NAP_MS = 5;
/** After these the ring has moved the reader past records that a journal may have. */
const OVERTAKEN: readonly LossReason[] = ["lapped", "evicted", "reset"];

export class HistorySource implements Source {
  readonly run: Run = new Run();
  readonly unit: Unit;
  readonly volatile = false;
  readonly own: RingLeg;
  private readonly legs: Legs;
  private readonly history: History;
  /** The one that is being read, unless that is the journal. */
  private leg: RingLeg | undefined = undefined;
  /** The source of the run that is lent, or was last. */
  private lender: Source;
  /** In a ring, where the reader starts, until it has come there. It is only compared, since it may not be the start of a record. */
  private floor: bigint | undefined = undefined;
  /** Where this poll ends, while it reads the journal. */
  private horizon = 0n;
  /** A ring that is gone, and of which this reader has had all, or has been told that it has not. */
  private settledRing: bigint | undefined = undefined;
  /** What it was last to read next when the ring turned out not to have that. */
  private deadEnd: bigint | undefined = undefined;
  /** Since when it has waited for the recorder. */
  private stalledAt: number | undefined = undefined;

  constructor(legs: Legs, from: "earliest" | "latest" | Point) {
    this.legs = legs;
    this.history = legs.history;
    this.own = this.openLeg("own");
    this.lender = this.own.source;
    this.unit = this.own.source.unit;
    try {
      this.start(from);
    } catch (error) {
      this.close();
      throw error;
    }
  }

  /** Of the record that is being lent, or else of the next. */
  get position(): bigint {
    const { leg } = this;
    this.lender.run.next = this.run.next;
    return leg ? (this.floor ?? leg.positionAt(leg.source.position)) : this.history.source.position;
  }

  begin(): void {
    if (this.leg) this.leg.source.begin();
    else this.horizon = this.own.end;
  }

  read(limit: number): boolean {
    let outcome;
    while ((outcome = this.leg ? this.readRing(this.leg, limit) : this.readJournal(limit)) === AGAIN);
    return outcome;
  }

  consume(count: number): void {
    this.lender.consume(count);
  }

  release(count: number): void {
    this.lender.run.next = count;
    this.lender.release(count);
    this.leg?.keep();
  }

  extentOf(record: number): number {
    return this.lender.extentOf(record);
  }

  isIntact(): boolean {
    return true;
  }

  isFinished(): boolean {
    return this.leg === this.own && this.own.source.isFinished();
  }

  async whenReadable(afterRecords: boolean): Promise<void> {
    if (this.leg === this.own) await this.own.source.whenReadable(afterRecords);
    else await sleep(NAP_MS);
  }

  /** As the ring's. While it waits for the recorder, it gives a poll a look now and then. */
  wait(timeout: number): boolean {
    if (this.leg === this.own) return this.own.source.waiting.wait(timeout);
    if (this.stalledAt !== undefined) nap(Math.min(timeout, NAP_MS));
    return this.stalledAt === undefined || timeout >= NAP_MS;
  }

  pace(): void {
    if (this.leg === this.own) this.own.source.pace();
  }

  interrupt(): void {
    this.own.source.interrupt();
  }

  backlog(): Backlog {
    const { own } = this;
    const backlog = own.source.backlog();
    return this.leg === own ? backlog : { ...backlog, lag: distanceBetween(this.position, own.end) };
  }

  close(): void {
    this.history.close();
    if (this.leg !== this.own) this.leg?.source.close();
    this.own.source.close();
  }

  private start(from: "earliest" | "latest" | Point): void {
    const { own, history } = this;
    const start = history.open(from === "earliest" ? new Date(0) : from === "latest" ? own.next : from).start!;
    start.meet(own.tap.identity, history.path);
    const { position } = start;
    if (position === undefined || own.source.isStale || !inOneRing(position, own.next) || position < own.next) return;
    if (position > own.end) {
      throw own.tap.ring.error("OUT_OF_RANGE", `ends at ${own.end}, and has not come to the position ${position}`);
    }
    this.enter(own, position);
  }

  private readRing(leg: RingLeg, limit: number): Outcome {
    const { source } = leg;
    const isBridge = leg !== this.own;
    if (isBridge && this.join(leg.next, this.floor)) return AGAIN;
    if (source.read(limit))
      return this.floor === undefined || this.reachFloor(leg, this.floor) ? this.lend(source) : AGAIN;
    if (leg !== this.leg) return AGAIN;
    if (!isBridge || !source.hasNews()) return false;
    // It is at the end of a ring that was replaced.
    source.begin();
    return AGAIN;
  }

  /** Whether the run starts there. If not, it passes over what is before. */
  private reachFloor(leg: RingLeg, floor: bigint): boolean {
    const { source } = leg;
    let count = 0;
    while (count < source.run.count && leg.positionAt(source.positionOf(count)) < floor) count++;
    if (count === 0) this.floor = undefined;
    else source.release(count);
    return count === 0;
  }

  private readJournal(limit: number): Outcome {
    const { playhead, source } = this.history;
    this.relieveProducer();
    if (!playhead.advance()) return this.leaveJournal();
    const { position } = playhead;
    this.stalledAt = undefined;
    if (this.join(position)) return AGAIN;
    const isLater = !this.own.source.isStale && inOneRing(position, this.horizon) && position >= this.horizon;
    return !(isLater && this.own.next > position) && source.read(limit) && this.lend(source);
  }

  /** However long the journal is, the producer need not wait for this reader, since the journal has what that passes. */
  private relieveProducer(): void {
    const { own } = this;
    const { subscriber } = own.source;
    const end = this.history.endIfDue(2 * subscriber.lag() >= subscriber.position.capacity);
    if (end !== undefined && end > own.next) own.moveTo(end);
  }

  /** The journal has no more for now. */
  private leaveJournal(): Outcome {
    const { own, history } = this;
    const { playhead } = history;
    const end = playhead.isPlaced ? playhead.position : undefined;
    if (end !== undefined && end > own.next) own.moveTo(end);
    if (own.source.isStale) own.source.begin();
    if (own.source.isStale) return this.stall();

    const ring = own.tap.identity;
    const start = end !== undefined && ringAt(end) === ring ? end : positionIn(ring, 0n);
    const wanted = (playhead.hasStarted ? undefined : playhead.start!.position) ?? end ?? start;
    const floor = ringAt(wanted) === ring && wanted > start ? wanted : undefined;
    const hasEnded = end !== undefined && inOneRing(wanted, end) && playhead.mark.end === "ring";
    if (ringAt(wanted) !== ring && ringAt(wanted) !== this.settledRing && !hasEnded) {
      if (this.awaitsRecorder()) return false;
      this.settledRing = ringAt(wanted);
      return this.lose("reset", 0, "the ring was made anew, and the journal may lack the end of the last one");
    }
    if (this.join(start, floor) || ((floor ?? start) !== this.deadEnd && this.bridge(start, floor))) return AGAIN;
    // A recorder lets the producer overwrite only what it has written.
    if (playhead.advance()) return AGAIN;
    if (this.awaitsRecorder()) return false;
    const lost = Number(own.next - (floor ?? start));
    this.enter(own, undefined);
    if (lost < 0) return this.lose("reset", 0, "the ring has gone back");
    return this.lose("missing", lost, `neither the ring nor ${history.path} has the records from ${floor ?? start} on`);
  }

  /** Goes on as the reader that was asked for, if that has not passed the start of this record, or the floor. */
  private join(start: bigint, floor?: bigint): boolean {
    const { own } = this;
    if (own.source.isStale || !inOneRing(start, own.next) || own.next > (floor ?? start)) return false;
    if (own.next < start) own.moveTo(start);
    if (own.source.isStale || own.next < start || own.next > (floor ?? start)) return false;
    this.enter(own, floor);
    return true;
  }

  private bridge(start: bigint, floor: bigint | undefined): boolean {
    const leg = this.openLeg("observer");
    leg.moveTo(start);
    const isThere = !leg.source.isStale && leg.next === start;
    if (isThere) this.enter(leg, floor);
    else leg.source.close();
    return isThere;
  }

  /** Without a leg, it goes back to the journal, at the floor. */
  private enter(leg: RingLeg | undefined, floor: bigint | undefined): void {
    const { own, history, leg: last } = this;
    if (leg) history.close();
    else history.open(floor!);
    this.leg = leg;
    this.floor = floor;
    this.stalledAt = undefined;
    if (last !== own) last?.source.close();
    leg?.keep();
    this.begin();
  }

  private openLeg(role: "own" | "observer"): RingLeg {
    const leg: RingLeg = new RingLeg(this.legs.open(role, (...loss) => this.onRingLoss(leg, ...loss)));
    return leg;
  }

  private onRingLoss(leg: RingLeg, ...[reason, lost, detail]: Parameters<ReportLoss>): void {
    // One that is only being moved along loses nothing that the reader wants.
    if (leg !== this.leg) return;
    const { isStale } = leg.source;
    if (isStale && leg.tap.wasReadOut) this.settledRing = leg.tap.identity;
    if (!OVERTAKEN.includes(reason)) {
      leg.keep();
      this.legs.losses.report(reason, lost, detail);
    } else if (isStale || leg.next !== leg.lastKept) this.enter(undefined, (this.deadEnd = this.floor ?? leg.lastKept));
  }

  private lend(source: Source): true {
    const { run } = this;
    const { data, origin, bounds, count, shortest } = source.run;
    this.lender = source;
    run.data = data;
    run.origin = origin;
    run.bounds = bounds;
    run.count = count;
    run.shortest = shortest;
    return true;
  }

  private awaitsRecorder(): boolean {
    this.stall();
    return performance.now() - this.stalledAt! < this.legs.patience && this.history.isBeingRecorded();
  }

  private stall(): false {
    this.stalledAt ??= performance.now();
    return false;
  }

  private lose(reason: LossReason, lost: number, message: string): Outcome {
    this.legs.losses.reportRecorded({ reason, lost, unit: this.unit }, message);
    return AGAIN;
  }
}
