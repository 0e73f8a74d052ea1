// The one way in which records are written to a ring. `reserve` and `commit` are the whole of a steady write.
import type { WakeOptions } from "../memory/bells/wake.js";
import type { Position } from "../memory/position.js";
import type { Sleeper, Watch } from "../memory/shared-memory.js";
import type { LayoutError } from "../records/layout-error.js";
import { zero } from "../records/memory.js";
import { outOfLine } from "../records/out-of-line.js";
import type { Backlog, Sink, Unit, WaitingWrites } from "../transport/seam.js";
import { Bells } from "./bells.js";
import type { Frames } from "./framings/framing.js";
import { HeaderFills } from "./framings/header-fills.js";
import { newestHeader } from "./framings/newest-header.js";
import { type Idle, LONGEST_SLEEP_MS, LOOKS_PER_CLOCK, SPIN_MS } from "./idle.js";
import { small } from "./integers.js";
import type { Lifecycle } from "./lifecycle.js";
import type { Consumers } from "./protocols/consumers.js";
import type { WatchedWord } from "./protocols/subscriber.js";
import type { Ring } from "./ring.js";
import { ownersPayloadLimit } from "./rules.js";
import { Doorbell } from "./signals.js";
import { WriteGuard } from "./write-guard.js";

export interface SinkOptions extends WakeOptions {
  readonly lifecycle: Lifecycle;
  readonly blocks: boolean;
  readonly blockTimeout: number;
  readonly idle: Idle;
}

/** What a protocol's sink is made of. */
export interface SinkParts {
  readonly frames: Frames;
  /** What payloads are written in. */
  readonly data: DataView;
  /** Where the first record goes. */
  readonly head: Position;
  /** Those that it waits for. Without them it overwrites. */
  readonly consumers: Consumers | undefined;
  readonly largestPayload: number;
}

/** Values of `stop`, which no payload ends before. */
const NO_WINDOW = 0;
const LENT = -1;

/** A `send` that waits looks at its time-out this often, in ms. */
const PARK_MS = 10;

const nothingWaits: WaitingWrites = { isEmpty: true, letPass: () => true };

const refill = /* @__PURE__ */ outOfLine((sink: RingSink, length: number, insist: boolean) =>
  sink.refill(length, insist),
);

/**
 * Writes through a *window*: a stretch of the ring that is known to be free and that has no wrap in it. A protocol finds
 * one in `findWindow`, once for many records, and for each record it adds only `claim` and `publish`.
 */
export abstract class RingSink implements Sink {
  data: DataView;
  readonly unit: Unit;
  readonly ring: Ring;
  readonly lifecycle: Lifecycle;
  /** They go before any other record. */
  waiting: WaitingWrites = nothingWaits;
  protected readonly frames: Frames;
  protected readonly consumers: Consumers | undefined;
  protected readonly guard: WriteGuard;
  protected readonly doorbell: Doorbell;
  /** The end of what was committed, as of the last `catchUp`. */
  protected readonly head: Position;
  /** Where the next payload goes. */
  protected at = 0;
  /** How many records were committed in this window. */
  protected written = 0;
  protected readonly countsBytes: boolean;
  /** Where the window ends. */
  private end = NO_WINDOW;
  /** The same, but while a record is lent. So one comparison stands for every state that needs `refill`. */
  private stop = NO_WINDOW;
  private readonly largestPayload: number;
  private readonly attention: Int32Array;
  /** While `attention` has this value, a commit has nothing more to do. With `bells` it never has. */
  private calm: number;
  private readonly bells: Bells | undefined;
  private headMark = 0;
  private writtenBefore = 0;
  private readonly options: SinkOptions;
  private readonly fills: HeaderFills;
  /** It is `closing` until the record that is lent has been committed. */
  private state: "open" | "shutDown" | "closing" | "closed" = "open";
  private batchDepth = 0;
  private parked: Promise<void> | undefined = undefined;
  private lastBacklog: Backlog | undefined = undefined;

  constructor(ring: Ring, options: SinkOptions, { frames, data, head, consumers, largestPayload }: SinkParts) {
    this.data = data;
    this.unit = ring.unit;
    this.ring = ring;
    this.lifecycle = options.lifecycle;
    this.frames = frames;
    this.consumers = consumers;
    this.guard = new WriteGuard(ring, options.lifecycle);
    this.doorbell = new Doorbell(ring);
    this.head = head;
    this.countsBytes = ring.unit === "bytes";
    this.largestPayload = small(Math.min(largestPayload, this.ownersLimit?.most ?? largestPayload));
    this.attention = ring.data.attention;
    this.bells = Bells.of(ring, "writer", options);
    this.calm = this.bells ? ~this.guard.seen : this.guard.seen;
    this.options = options;
    this.fills = new HeaderFills(ring.layout.framing.fills);
    const newest = this.fills.hasSequence ? newestHeader(ring, head) : undefined;
    if (newest) this.fills.continueAfter(newest);
  }

  reserve(length: number, insist: boolean): number {
    const { at } = this;
    if (at + length < this.stop && length <= this.largestPayload && this.claim(length)) {
      this.stop = LENT;
      return at;
    }
    return refill(this, length, insist);
  }

  commit(length: number, insist: boolean): boolean;
  commit(length: number): boolean {
    const { at } = this;
    this.at = at + this.frames.strideOf(length);
    this.written++;
    this.stop = this.end;
    this.publish(at, length);
    if (this.attention[0] !== this.calm) this.attend();
    return true;
  }

  abort(): void {
    this.stop = this.end = NO_WINDOW;
    this.catchUp();
    this.cancel();
    if (this.state === "closing") this.close();
    else if (!this.isBatching) this.flush();
  }

  /** Calls `openWindow` with room for this payload at least, or gives false. The head is up to date. */
  protected abstract findWindow(length: number): boolean;
  /** Takes the next frame of the window. If it cannot, another window is found. */
  protected abstract claim(length: number): boolean;
  /** Makes the payload that was at `at` visible, unless `flush` will. The window has moved past it. */
  protected abstract publish(at: number, length: number): void;
  /** Gives up the frame that was claimed at the head. */
  protected abstract cancel(): void;
  /** Makes everything before the head visible. */
  protected flush(): void {}

  /** Accounts for what was written at the head. */
  protected advance(units: number): void {
    this.head.advance(units);
  }

  /** How much is committed and not yet consumed. */
  protected lag(): number {
    return this.consumers?.behind(this.head) ?? 0;
  }

  /** What to sleep on until there may be more room. */
  protected watch(ms: number): WatchedWord {
    return this.consumers!.watch(ms);
  }

  /** Goes up by one for each of the cursors' units that is written in a window. */
  protected get mark(): number {
    return this.countsBytes ? this.at : this.written;
  }

  protected get isBatching(): boolean {
    return this.batchDepth > 0;
  }

  /** The window is so many bytes of `data`, and the head is at its start. */
  protected openWindow(frameAt: number, size: number): void {
    this.writtenBefore += this.written;
    this.written = 0;
    this.at = small(frameAt + this.frames.headerSize);
    // Sends that wait go first, so while there are any, each record has to ask.
    this.end = this.waiting.isEmpty ? small(frameAt + size) : NO_WINDOW;
    this.headMark = this.mark;
  }

  protected closeWindow(): void {
    this.end = NO_WINDOW;
    if (this.stop !== LENT) this.stop = NO_WINDOW;
    this.catchUp();
  }

  protected catchUp(): void {
    const { mark, headMark } = this;
    this.headMark = mark;
    if (mark !== headMark) this.advance(mark - headMark);
  }

  /** Claims a frame in a new window. On a full ring it does what `on_overflow` says, if it has to `insist`. */
  protected claimAnew(length: number, insist: boolean): boolean {
    this.closeWindow();
    if (this.tryClaim(length)) return true;
    this.checkWorthWaiting();
    if (!insist) return false;
    if (!this.options.blocks) throw this.fullError(`has no room for ${length} bytes`);
    this.blockUntilClaimed(length);
    return true;
  }

  refill(length: number, insist: boolean): number {
    this.checkWritable();
    if (length > this.largestPayload) this.refuseLength(length);
    if (!this.waiting.isEmpty) {
      if (!this.waiting.letPass(insist)) return -1;
      this.checkWritable();
    }
    if (!this.claimAnew(length, insist)) return -1;
    this.stop = LENT;
    return this.at;
  }

  private tryClaim(length: number): boolean {
    while (this.findWindow(length)) if (this.claim(length)) return true;
    return false;
  }

  private blockUntilClaimed(length: number): void {
    const { lifecycle, blockTimeout, idle } = this.options;
    for (const start = performance.now(); ;) {
      for (let look = 0; look < LOOKS_PER_CLOCK; look++) if (this.tryClaim(length)) return;
      const now = performance.now();
      const left = blockTimeout - (now - start);
      if (left <= 0) throw this.fullError(`had no room for ${length} bytes within ${blockTimeout} ms`);
      // It may call back, and the callback may write or close.
      lifecycle.watchIfDue(now);
      this.closeWindow();
      if (this.state !== "open") throw this.refusal();
      this.checkWorthWaiting();
      if (idle === "spin" || now - start < SPIN_MS) continue;
      const [region, watch] = this.bed(Math.min(left, LONGEST_SLEEP_MS, lifecycle.period));
      region.sleep(watch);
    }
  }

  private checkWorthWaiting(): void {
    this.guard.check();
    this.flushAndRing();
    this.bells?.isStuckAt(this.head);
    if (this.lifecycle.isShutdown()) throw this.ring.error("CLOSED", "is full, and has been shut down by its reader");
  }

  /** Twice a second, after a truncation, after a fill that has closed the writer, and always on a ring with `wake`. */
  protected attend(): void {
    try {
      this.guard.check();
      if (this.bells === undefined) this.calm = this.guard.seen;
      else if (!this.isBatching) this.bells.wrote(this.records);
    } finally {
      if (this.state === "closing") this.close();
    }
  }

  // What generated code needs to complete a frame.

  /** The memory of record headers, and the place in it of the one for the payload at this offset. */
  get headers(): DataView {
    return this.data;
  }

  headerAt(at: number): number {
    return at - this.frames.headerSize;
  }

  /** The position of that payload, for a header that points to it. */
  offsetOf(at: number): number {
    return at;
  }

  fillHeader(at: number): void {
    this.fills.write(this.headers, this.headerAt(at), this.records);
  }

  /** A slot with no length is all payload, so it must hold nothing of an earlier record. Gives that payload's size. */
  blankSlot(at: number, length: number): number {
    const size = this.frames.strideOf(length) - this.frames.headerSize;
    if (length < size) zero(this.data, at + length, size - length);
    return size;
  }

  refuseHeader(): never {
    throw this.ring.error("INVALID_ARGUMENT", "takes no header with a record, as its layout has no record_header");
  }

  refuseLess(field: string, found: number | bigint, least: number | bigint): never {
    this.refuse(`its ${field} is ${found}, and the owner of ${this.ring.layout.name} requires at least ${least}`);
  }

  refuse(cause: string): never {
    throw this.ring.error("OUT_OF_RANGE", `cannot take this record: ${cause}`);
  }

  // What a writer does besides writing.

  get records(): number {
    return this.writtenBefore + this.written;
  }

  /** Holds back the cursor until `body` ends, as far as the ring allows. */
  batch<Result>(body: () => Result): Result {
    this.checkWritable();
    if (this.batchDepth++ === 0) this.closeWindow();
    try {
      return body();
    } finally {
      if (--this.batchDepth === 0 && this.state !== "closed") {
        this.closeWindow();
        this.flushAndRing();
      }
    }
  }

  backlog(): Backlog {
    if (this.lastBacklog) return this.lastBacklog;
    const { capacity } = this.ring.geometry;
    this.catchUp();
    return { lag: Math.max(0, Math.min(this.lag(), capacity)) + this.unreadBefore(), capacity };
  }

  whenWritable(): Promise<void> {
    return this.state === "closed" || this.options.idle === "spin" ? Promise.resolve() : this.whenConsumed();
  }

  /** Resolves once the consumers are done with everything that was written. */
  async drained(): Promise<void> {
    const { ring, consumers } = this;
    if (consumers === undefined) throw ring.error("UNSUPPORTED", "is overwriting, so it has no consumer to wait for");
    for (let isDrained; ; await this.whenConsumed()) {
      if (this.state === "closed") throw ring.error("CLOSED", "was closed during drained()");
      this.closeWindow();
      if (this.stop !== LENT) this.flush();
      // A reader that has finished may remove the ring, so a fault counts only if something is unread after it.
      const fault = this.guard.failure ?? this.guard.findFault();
      const wasAbandoned = this.state === "open" && this.lifecycle.wasAbandoned();
      if ((isDrained ??= consumers.mark(this.head))() && !ring.wasTruncated() && this.unreadBefore() === 0) return;
      if (fault) throw fault;
      if (wasAbandoned)
        throw ring.error("CLOSED", "was shut down and left by its reader before it had read everything");
    }
  }

  checkCanShutDown(): void {
    this.lifecycle.checkCanShutDown();
    if (this.stop === LENT) throw this.refusal();
  }

  shutDown(): void {
    this.checkCanShutDown();
    this.flushUnlessFailed();
    this.state = "shutDown";
    this.lifecycle.shutDown();
    this.doorbell.ring();
    this.bells?.shutDown();
  }

  close(): void {
    if (this.state === "closed") return;
    this.state = "closing";
    this.calm = ~this.guard.seen;
    if (this.stop === LENT) return;
    try {
      this.flushUnlessFailed();
    } finally {
      this.lastBacklog = this.backlog();
      this.state = "closed";
      this.lifecycle.close();
      this.ring.close();
    }
  }

  private unreadBefore(): number {
    return this.ring.shape.lineage?.unreadBefore() ?? 0;
  }

  /** Whoever wrote to a ring that has failed was told so then. */
  private flushUnlessFailed(): void {
    this.closeWindow();
    if (this.guard.failure === undefined) this.flushAndRing();
  }

  private flushAndRing(): void {
    this.flush();
    this.bells?.wrote(this.records);
  }

  private bed(ms: number): [Sleeper, Watch] {
    const watched = this.watch(ms);
    return this.bells?.sleepOn(watched) ?? watched;
  }

  private whenConsumed(): Promise<void> {
    if (this.parked) return this.parked;
    const [region, watch] = this.bed(PARK_MS);
    return (this.parked = region.park(watch).finally(() => (this.parked = undefined)));
  }

  private get ownersLimit(): ReturnType<typeof ownersPayloadLimit> {
    return ownersPayloadLimit(this.ring.layout, this.ring.geometry.bufferSize);
  }

  private checkWritable(): void {
    if (this.state !== "open" || this.stop === LENT) throw this.refusal();
  }

  private refuseLength(length: number): never {
    const { largestPayload, ownersLimit } = this;
    if (ownersLimit?.most === largestPayload) this.refuse(ownersLimit.cause(length));
    throw this.ring.error("OUT_OF_RANGE", `takes payloads of at most ${largestPayload} bytes, found ${length}`);
  }

  private fullError(predicate: string): LayoutError {
    return this.ring.error("RING_FULL", predicate + (this.consumers?.blame?.() ?? ""));
  }

  private refusal(): LayoutError {
    const { ring, state } = this;
    if (state === "open") return ring.error("REENTRANT_CALL", "cannot be written from inside one of its own fills");
    const predicate = state === "shutDown" ? "was shut down by this writer" : "has been closed by this writer";
    return ring.error("CLOSED", predicate);
  }
}
