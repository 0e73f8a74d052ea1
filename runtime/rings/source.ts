import { RunUpgrader } from "../evolution/upgrade-run.js";
import { LayoutError } from "../records/layout-error.js";
import type { WakeOptions } from "../memory/bells/wake.js";
import type { Sleeper, Watch } from "../memory/shared-memory.js";
import { Run } from "../transport/run.js";
import type { Backlog, ReportLoss, Source, Unit } from "../transport/seam.js";
import { adviceOnFrames } from "./advice.js";
import { Bells } from "./bells.js";
import { markBadChecksums } from "./framings/checksum.js";
import { FrameInteger } from "./framings/frame-integer.js";
import { DAMAGED, PADDING } from "./framings/framing.js";
import { type Idle, LONGEST_SLEEP_MS, LOOKS_PER_CLOCK } from "./idle.js";
import { Lifecycle, type WatchdogOptions } from "./lifecycle.js";
import { attachReader, type ReaderAttachOptions } from "./open/attach.js";
import { refuseUnstatedWraps } from "./open/cursors.js";
import type { RingShape } from "./open/geometry.js";
import type { Location } from "./open/location.js";
import type { Lineage } from "./open/shape.js";
import { protocolOf } from "./protocols/index.js";
import { ABANDONED, type From, LAPPED, type Role, type Subscriber } from "./protocols/subscriber.js";
import type { Ring } from "./ring.js";
import { Waiting } from "./waiting.js";

export interface SourceOptions extends ReaderAttachOptions, WatchdogOptions, WakeOptions {
  readonly role: Role;
  readonly from: From;
  /** Whether handlers see the ring's own memory. */
  readonly live: boolean;
  readonly idle: Idle;
  /** Whether the ring has appeared since the reader began to open it, so that all of it is news. */
  readonly isNew?: boolean;
}

/** A producer that restarts rebuilds its ring in steps, so for this long a ring that makes no sense is no error. */
const REBUILD_MS = 250;
const REATTACH_MS = 5;
/** How soon a reader that polls only now and then notices a ring that was replaced. */
const SLOW_POLL_MS = 1000;
const REPLACED = "was replaced by another file";

/** Reads runs of records from a ring, and reports whatever it has to skip. */
export class RingSource implements Source {
  readonly run: Run = new Run();
  readonly role: Role;
  readonly unit: Unit;
  readonly volatile: boolean;
  readonly lifecycle: Lifecycle;
  readonly waiting: Waiting;
  subscriber: Subscriber;
  /** The run as the ring has it, with no defaults filled in. */
  storedRun: Run = this.run;
  /** Whether the subscriber is on a ring that was reset, while the new one is not there yet. */
  isStale = false;
  closed = false;
  /** Told of padding before that is consumed, so that a recorder can account for every unit that the cursor has passed. */
  beforePadding: ((distance: number) => void) | undefined = undefined;
  /** Those of the subscriber's ring. */
  bells: Bells | undefined = undefined;
  private readonly shape: RingShape;
  private readonly location: Location;
  private readonly options: SourceOptions;
  private readonly report: ReportLoss;
  private readonly copies: boolean;
  /** What a run needs between its scan and its loan, if anything. */
  private amend: (() => void) | undefined = undefined;
  /** The generation to go on with, while it is between a retired ring and the next. */
  private nextGeneration: number | undefined = undefined;
  /** To be reported, if it could not start at the start. */
  private missed: Parameters<ReportLoss> | undefined = undefined;
  private available = 0;
  private isLent = false;
  /** How much of the run has been consumed. */
  private consumed = 0;
  private isReplaced = false;
  private staleSince = 0;
  private emptyLooks = 0;
  /** When to look for another file under the ring's name, or to attach again. */
  private nextCheck = 0;
  private readonly checkTimer: NodeJS.Timeout | undefined;
  private lastBacklog: Backlog | undefined = undefined;

  constructor(shape: RingShape, location: Location, options: SourceOptions, report: ReportLoss) {
    const from = options.isNew ? "earliest" : options.from;
    const ring = attachReader(shape, location, options.role, options, from === "earliest" ? 0 : undefined);
    try {
      this.shape = shape;
      this.location = location;
      this.options = options;
      this.role = options.role;
      this.report = report;
      this.copies = !options.live;
      this.unit = ring.unit;
      this.volatile = options.live && options.role !== "consumer";
      this.subscriber = this.subscribe(ring, from, false);
      this.lifecycle = new Lifecycle(ring, options.role, protocolOf(ring.layout), options);
      this.lifecycle.join(ring);
      if (ring.shape.lineage?.isEarly) this.detach();
      else if (options.isNew) this.startAtStart();
      else this.awaitNextFeed();
    } catch (error) {
      ring.close();
      throw error;
    }
    this.waiting = new Waiting(this, options.idle);
    this.checkTimer =
      (location.path ?? location.sysv) ? setInterval(() => this.checkSoon(), SLOW_POLL_MS).unref() : undefined;
  }

  begin(): void {
    this.available = 0;
    if ((this.isStale || this.missed !== undefined) && !this.resume()) return;
    const available = this.subscriber.available();
    if (available > 0) this.available = available;
    else this.lookAround(available);
  }

  read(limit: number): boolean {
    while (this.available > 0) {
      const { subscriber } = this;
      const found = subscriber.scan(this.available, limit);
      if (found > 0 && subscriber.isSound(0)) {
        if (this.amend !== undefined) this.amend();
        this.consumed = 0;
        return (this.isLent = true);
      }
      if (!this.passOver(found)) break;
    }
    return false;
  }

  consume(count: number): void {
    const { subscriber } = this;
    const distance = subscriber.scanner.distanceTo(count) - this.consumed;
    if (distance <= 0) return;
    this.consumed += distance;
    this.available -= distance;
    subscriber.release(distance);
  }

  release(count: number): void {
    this.isLent = false;
    if (this.volatile) this.releaseVolatile(count);
    else this.consume(count);
  }

  extentOf(record: number): number {
    const { scanner } = this.subscriber;
    return scanner.distanceTo(record + 1) - scanner.distanceTo(record);
  }

  isIntact(record: number): boolean {
    return this.copies || (!this.closed && this.subscriber.isSound(this.distanceTo(record)));
  }

  /** Where the record that is being lent starts, or else where the next read will. */
  get position(): bigint {
    return this.positionOf(this.run.next - 1);
  }

  /** Where one of the run's records starts, while a run is lent. */
  positionOf(record: number): bigint {
    const { position, ring } = this.subscriber;
    const count = position.count + (ring.shape.lineage?.origin ?? 0n);
    return this.isLent && record > 0 ? count + BigInt(this.distanceTo(record)) : count;
  }

  get advice(): string {
    const { ring, position } = this.subscriber;
    return adviceOnFrames(ring, position.count + BigInt(this.available) >= position.capacity);
  }

  /** The canonical schema of the records as they are lent, on layoutgen's own format. */
  get schema(): string | undefined {
    const { shape } = this.subscriber.ring;
    return (shape.upgrade ? this.shape : shape).schema;
  }

  isFinished(): boolean {
    // In this order, since the producer publishes its last record before it shuts down.
    return !this.isStale && this.lifecycle.isShutdown() && this.backlog().lag === 0 && !this.hasNews();
  }

  whenReadable(afterRecords: boolean): Promise<void> {
    return this.waiting.whenReadable(afterRecords);
  }

  pace(): void {
    this.waiting.pace();
  }

  watch(ms: number): [Sleeper, Watch] | undefined {
    const watched = this.subscriber.watch(ms);
    return watched && (this.bells?.sleepOn(watched) ?? watched);
  }

  interrupt(): void {
    this.waiting.interrupt();
  }

  backlog(): Backlog {
    if (this.lastBacklog) return this.lastBacklog;
    const { subscriber } = this;
    const { lineage } = subscriber.ring.shape;
    const later = lineage?.isEarly === false ? lineage.unreadAfter() : 0;
    return { lag: (this.isStale ? 0 : subscriber.lag()) + later, capacity: subscriber.position.capacity };
  }

  /** Whether a poll would deliver or report something. */
  hasNews(): boolean {
    if (this.closed) return false;
    if (this.isStale) return this.reattach() && this.hasNews();
    return this.subscriber.isReadable() || this.missed !== undefined || this.wasReplaced();
  }

  /** Counts one in the ring, if its format has a place for that. */
  shareLoss(lost: number): void {
    if (this.sharesLosses && !this.closed) this.subscriber.ring.shape.lineage?.countLoss(lost);
  }

  /** Makes the next look that finds nothing read the clock. */
  checkSoon(): void {
    this.emptyLooks = LOOKS_PER_CLOCK;
  }

  close(): void {
    this.lastBacklog = this.backlog();
    this.closed = true;
    clearInterval(this.checkTimer);
    this.lifecycle.close();
    this.subscriber.ring.close();
  }

  private get sharesLosses(): boolean {
    return this.role !== "observer" && this.subscriber.ring.storage.writable;
  }

  /** Whether reading can go on, after a reset or a replacement. */
  private resume(): boolean {
    if (this.isStale && !this.reattach()) return false;
    const { missed } = this;
    this.missed = undefined;
    if (missed !== undefined) this.report(...missed);
    return missed === undefined;
  }

  /** There is nothing to read, which may have a cause. */
  private lookAround(available: number): void {
    const { subscriber } = this;
    if (available === LAPPED) return this.skipAhead();
    const wasReset = !subscriber.isSound(0) && subscriber.resetCause() !== undefined;
    if (available < 0 || wasReset || this.wasReplaced()) this.recover();
  }

  /** Deals with whatever a scan found but sound records, and tells whether to scan again. */
  private passOver(found: number): boolean {
    const { subscriber } = this;
    const resetCause = subscriber.resetCause();
    if (resetCause !== undefined) this.reset(resetCause);
    else if (!subscriber.isIntact(0)) this.skipAhead();
    else if (found === PADDING) {
      this.beforePadding?.(subscriber.scanner.skip);
      this.advance(subscriber.scanner.skip);
      return true;
    } else if (found === DAMAGED) this.skipDamage();
    else if (found === ABANDONED) this.skipClaim();
    else if (this.wasReplaced()) this.reset(REPLACED);
    return false;
  }

  private subscribe(ring: Ring, from: From, afterReset: boolean): Subscriber {
    const { report, options, copies } = this;
    // While the ring's records lack fields, the subscriber finds them in a run of their own.
    const run = (this.storedRun = ring.shape.upgrade ? new Run() : this.run);
    this.amend = amendmentOf(ring, run, this.run);
    const role = ring.shape.lineage?.isEarly ? "observer" : options.role;
    const subscribe = (): Subscriber =>
      protocolOf(ring.layout).subscribe(ring, { ...options, role, from, afterReset, run, report, copies });
    const bells = Bells.of(ring, role, options);
    const subscriber = bells?.follow(ring, subscribe) ?? subscribe();
    this.bells = bells;
    return subscriber;
  }

  /** From the position to one of the run's records. */
  private distanceTo(record: number): number {
    return this.subscriber.scanner.distanceTo(record) - this.consumed;
  }

  private releaseVolatile(count: number): void {
    const { subscriber } = this;
    if (count > 0 && this.distanceTo(count) === 0) return;
    const wasOverrun = !subscriber.isIntact(0);
    this.consume(count);
    if (!wasOverrun) return;
    // The next read would find the same, but a poll could go round for as long as the producer keeps just ahead.
    if (count === 0) return this.skipAhead();
    const detail = "the producer overwrote records while they were lent";
    if (subscriber.isIntact(0)) this.report("overrun", 0, detail);
    else this.skipAhead("overrun", detail);
  }

  private advance(distance: number): void {
    this.available -= distance;
    this.subscriber.release(distance);
  }

  private skipAhead(reason: "lapped" | "overrun" = "lapped", detail = "the producer lapped the reader"): void {
    const { subscriber } = this;
    const lost = subscriber.resetCause() ?? subscriber.rejoin();
    if (typeof lost === "string") return this.reset(lost);
    this.available = 0;
    if (!subscriber.isEvictable) return this.report(reason, lost, detail);
    try {
      this.report("evicted", lost, "records were overwritten while this consumer was evicted");
    } finally {
      // Only now, so that one which dies first is told again.
      subscriber.release(0);
    }
  }

  private skipClaim(): void {
    const { skip } = this.subscriber.scanner;
    this.advance(skip);
    this.report("abandoned", skip, "a producer died before it committed its claim");
  }

  private skipDamage(): void {
    const { scanner, position, canSkipDamage, ring } = this.subscriber;
    const detail = `${scanner.damage} at position ${position.count}${this.advice}`;
    if (!canSkipDamage) throw ring.error("CORRUPT_RING", `is damaged: ${detail}`);
    const lost = this.available;
    this.advance(lost);
    this.report("corrupt", lost, detail);
  }

  /** The cursors or the memory are not as a working producer leaves them. */
  private recover(): void {
    const cause = this.subscriber.resetCause() ?? (this.isReplaced ? REPLACED : undefined);
    if (cause === undefined) throw this.subscriber.impossibility();
    const { lineage } = this.subscriber.ring.shape;
    if (cause !== REPLACED || !lineage?.isBeingReplaced()) return this.reset(cause);
    this.nextGeneration = lineage.generation + 1;
    this.detach();
    this.begin();
  }

  /** Only once the old ring has nothing more to read. */
  private wasReplaced(): boolean {
    const { ring } = this.subscriber;
    const { lineage } = ring.shape;
    if (!this.isReplaced && lineage?.isBeingReplaced()) {
      this.isReplaced = lineage.isRetired || ring.storage.wasReplaced();
    } else if (!this.isReplaced && ++this.emptyLooks >= LOOKS_PER_CLOCK && this.checkTimer !== undefined) {
      this.emptyLooks = 0;
      const now = performance.now();
      if (now < this.nextCheck) return false;
      this.nextCheck = now + LONGEST_SLEEP_MS / 2;
      this.isReplaced = ring.storage.wasReplaced();
    }
    return this.isReplaced && !this.subscriber.isReadable();
  }

  private reset(cause: string): void {
    refuseUnstatedWraps(this.subscriber.ring);
    this.detach();
    // It may attach to the same file again.
    this.subscriber.ring.storage.unlock();
    this.report("reset", 0, `the ring ${cause}`);
  }

  private detach(): void {
    this.available = 0;
    this.isStale = true;
    this.isReplaced = false;
    this.staleSince = this.nextCheck = performance.now();
  }

  private awaitNextFeed(): void {
    const { subscriber } = this;
    const start = subscriber.position.count;
    this.lifecycle.awaitNextFeed(() => subscriber.lag() > 0 || subscriber.position.count !== start);
  }

  /** Nothing held the writer back for a reader that is no consumer, so it may have been lapped already. */
  private startAtStart(): void {
    const { position, ring } = this.subscriber;
    if (this.role === "consumer" || position.count === 0n) return;
    // Only of a ring with a lineage is it certain that a frame starts at 0.
    if (ring.shape.lineage) position.set(0n);
    else this.missed = ["lapped", Number(position.count), "the producer was ahead before the reader found the ring"];
  }

  private follow(wanted: number, last: Lineage, { generation: found, created }: Lineage): void {
    const detail = "the ring was replaced again before this reader followed it";
    this.nextGeneration = undefined;
    this.startAtStart();
    const isMadeAnew = found < wanted || (created > 0n && last.created > 0n && created !== last.created);
    if (isMadeAnew) this.missed = ["reset", 0, detail];
    else if (found > wanted && this.role !== "consumer") this.missed = ["lapped", 0, detail];
  }

  private reattach(): boolean {
    const now = performance.now();
    if (now < this.nextCheck) return false;
    const old = this.subscriber.ring;
    this.nextCheck = now + REATTACH_MS;
    if (old.shape.lineage?.isEarly && !old.storage.wasReplaced()) return false;
    let ring: Ring | undefined;
    try {
      old.storage.checkDescriptor();
      ring = attachReader(this.shape, this.location, this.role, this.options, this.nextGeneration ?? 0);
      this.subscriber = this.subscribe(ring, "earliest", true);
    } catch (error) {
      ring?.close();
      const code = error instanceof LayoutError ? error.code : undefined;
      if (code === "RING_NOT_FOUND") this.staleSince = now;
      else if (now - this.staleSince > REBUILD_MS) throw error;
      return false;
    }
    if (this.nextGeneration !== undefined) this.follow(this.nextGeneration, old.shape.lineage!, ring.shape.lineage!);
    this.isStale = ring.shape.lineage?.isEarly === true;
    if (this.sharesLosses) ring.shape.lineage?.carryLosses(old.shape.lineage!);
    old.close();
    this.lifecycle.join(ring);
    return !this.isStale;
  }
}

/** Marks the records whose checksums are wrong, and gives older ones the fields that they lack. */
function amendmentOf({ layout: { framing }, shape }: Ring, found: Run, lent: Run): (() => void) | undefined {
  const checksum = framing.checksum && new FrameInteger(framing.checksum);
  const upgrader = shape.upgrade && new RunUpgrader(shape.upgrade);
  if (!checksum && !upgrader) return undefined;
  return () => {
    if (checksum) markBadChecksums(found, checksum, framing.headerSize);
    upgrader?.convert(found, lent);
  };
}
