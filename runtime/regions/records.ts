import { refuseArgument } from "../calls/options.js";
import { type Bell, watchOn } from "../memory/bells/bell.js";
import { LiveAtomics } from "../memory/live-atomics.js";
import { loadAcquire } from "../memory/ordering.js";
import { nap, type SharedMemory, type Watch } from "../memory/shared-memory.js";
import { LayoutError } from "../records/layout-error.js";
import type { Attachment } from "../storage/provider.js";
import { attachForBell, type BellPlan, openBell, ringing } from "./bells.js";
import type { Arrangement, Format, Updater } from "./format.js";
import { Patience, unfinished } from "./patience.js";
import { PlainRecords } from "./plain-records.js";
import { isSame, type RecordCopy } from "./record-copy.js";
import type { Seqlock } from "./seqlock.js";

/** All that it takes to attach to a region, again and again. */
export interface Plan extends BellPlan {
  readonly format: Format;
  readonly updateTimeout: number;
}

/** Attempts at a copy between two looks at the clock. */
export const TRIES_PER_LOOK = 256;
/** An update that lasts longer than this has lost its processor, and may need ours. */
const SPIN_MS = 0.05;
/** How long a reader competes with a writer that never pauses. */
const LONGEST_RACE_MS = 5000;

/** The records in one attachment of a region, and the way to copy one whole. */
export class Records {
  readonly plan: Plan;
  readonly attachment: Attachment;
  readonly memory: SharedMemory;
  readonly arrangement: Arrangement;
  readonly count: number;
  readonly seqlock: Seqlock | undefined;
  readonly updater: Updater | undefined;
  readonly first: number;
  readonly stride: number;
  /** The index that a caller may leave out. */
  readonly onlyIndex: 0 | undefined;
  readonly plain: PlainRecords;
  /** What a writer rings, or a reader sleeps on. */
  readonly bell: Bell | undefined;
  private readonly live: LiveAtomics;
  /** The update that was last found unfinished, which is not waited for again. */
  private givenUp: { readonly record: number; readonly version: number } | undefined;
  private parked: Promise<void> | undefined;

  constructor(plan: Plan) {
    const { format, location, write } = plan;
    const [attachment, usesBell] = attachForBell(plan);
    try {
      if (write && format.writerLockAt !== undefined && attachment.locks?.tryLock(format.writerLockAt) === false) {
        throw new LayoutError("RING_BUSY", `${location.subject} already has a writer`);
      }
      this.arrangement = format.check(location, attachment, plan.count, write);
      const updater = write ? format.updater(location, attachment, this.arrangement) : undefined;
      this.bell = usesBell ? openBell(plan, attachment.memory) : undefined;
      this.updater = updater && this.bell ? ringing(updater, this.bell) : updater;
    } catch (error) {
      attachment.close();
      throw error;
    }
    this.plan = plan;
    this.attachment = attachment;
    this.memory = attachment.memory;
    this.live = new LiveAtomics(this.memory);
    this.count = this.arrangement.count;
    this.seqlock = this.arrangement.seqlock;
    this.first = this.arrangement.first;
    this.stride = this.arrangement.stride;
    this.onlyIndex = this.count === 1 ? 0 : undefined;
    this.plain = new PlainRecords(this.memory, this.arrangement);
  }

  offsetOf(index: number): number {
    return this.first + index * this.stride;
  }

  /** The offset of the record that a user asks for. */
  find(index: number | undefined): number {
    const isInRange = typeof index === "number" && index >>> 0 === index && index < this.count;
    return isInRange ? this.first + index * this.stride : this.findOnly(index);
  }

  private findOnly(index: unknown): number {
    if (index === undefined && this.count === 1) return this.first;
    const { owner } = this.plan.location;
    const expected = `an integer from 0 to ${this.count - 1}`;
    if (typeof index !== "number") refuseArgument(owner, "index", expected, index);
    throw new LayoutError("OUT_OF_BOUNDS", `${owner}: expected index to be ${expected}, found ${index}`);
  }

  /** False if an update got in the way. */
  tryCopy(record: number, copy: RecordCopy): boolean {
    const { seqlock, memory } = this;
    const { atomics } = this.arrangement;
    const ticket = seqlock === undefined ? 0 : seqlock.ticket(record);
    atomics?.hold(this.live, record);
    if (seqlock === undefined) copy.load(memory, record);
    else copy.loadAnyhow(memory, record);
    atomics?.putHeld(copy.data, copy.at);
    if (seqlock === undefined) return true;
    if (!seqlock.holds(record, ticket)) return false;
    // While this thread is off its processor, a 16-bit counter can come round to the same value.
    return (
      !seqlock.begin.isShort || (isSame(memory, record, copy, copy.at, copy.size) && seqlock.holds(record, ticket))
    );
  }

  private tryHarder(record: number, copy: RecordCopy): boolean {
    for (let tries = 0; tries < TRIES_PER_LOOK; tries++) {
      if (this.seqlock!.isSettled(record) && this.tryCopy(record, copy)) return true;
    }
    return false;
  }

  /** Blocks the thread until it has a whole copy, within the limits. */
  waitAndCopy(index: number, copy: RecordCopy): void {
    const record = this.offsetOf(index);
    const { location, updateTimeout } = this.plan;
    const { begin } = this.seqlock!;
    let patience: Patience | undefined;
    while (!this.tryHarder(record, copy)) {
      const version = begin.load(record);
      (patience ??= new Patience(version)).look(version);
      const isKnown = this.givenUp?.record === record && this.givenUp.version === version;
      if ((isKnown || patience.stuckMs > updateTimeout) && !this.seqlock!.isSettled(record)) {
        this.givenUp = { record, version };
        throw unfinished(location.subject, index, updateTimeout);
      }
      if (patience.busyMs > LONGEST_RACE_MS) {
        const cause = `changed during every attempt to copy it for ${LONGEST_RACE_MS} ms; its writer must pause`;
        throw new LayoutError("TIMEOUT", `${location.subject}: record ${index} ${cause}`);
      }
      if (patience.stuckMs > SPIN_MS) nap(Math.min(patience.stuckMs / 4, 1));
    }
    if (this.givenUp?.record === record) this.givenUp = undefined;
  }

  /** The word that changes at every update, if there is one. */
  updates(): number | undefined {
    const { updatesAt } = this.arrangement;
    return updatesAt === undefined ? undefined : loadAcquire(this.memory.words, updatesAt / 4);
  }

  /** Resolves once `updates` differs, or earlier. Any number may wait. */
  whenUpdated(seen: number): Promise<void> {
    return this.park({ wordAt: this.arrangement.updatesAt!, seen, flagAt: -1, ms: Infinity });
  }

  /** Resolves at the next ring of a reader's bell, or earlier. Any number may wait. */
  whenRung(hasNews: () => boolean): Promise<void> {
    const bell = this.bell!;
    bell.record = this.first;
    bell.usedAll();
    return bell.parkUnless(hasNews, (bed) => this.park(watchOn(bed, Infinity)));
  }

  private park(watch: Watch): Promise<void> {
    return (this.parked ??= this.memory.park(watch).finally(() => (this.parked = undefined)));
  }

  close(): void {
    this.plain.count = 0;
    this.bell?.close();
    this.attachment.close();
  }

  /** Why this memory is no longer the region, if it is not. It makes a system call. */
  damage(): "truncated" | "replaced" | undefined {
    const fate = this.attachment.fate();
    if (fate === "replaced") return fate;
    return fate === "shortened" || !this.arrangement.isIntact() || this.memory.wasTruncated() ? "truncated" : undefined;
  }
}
