import type { Cursor } from "../../memory/cursor.js";
import * as ordering from "../../memory/ordering.js";
import type { Position } from "../../memory/position.js";
import { RUN_BYTES } from "../../rings/framings/framing.js";
import { roundUp } from "../../rings/integers.js";
import type { WatchedWord } from "../../rings/protocols/subscriber.js";
import type { Run } from "../../transport/run.js";
import { Scratch } from "../../transport/scratch.js";
import type { ReportLoss } from "../../transport/seam.js";
import type { Counter } from "./counters.js";
import type { FrameBounds } from "./frame-bounds.js";
import type { Gaps } from "./gaps.js";
import { BEGIN, DATA, END, type Log, PADDING, WORD } from "./log.js";
import { Frame } from "./structures.js";

const { loadAcquire } = ordering;
const { kind: KIND, termOffset: TERM_OFFSET, termId: TERM_ID } = WORD;
const HEADER = Frame.size;
/** Leaves out the flags that say nothing of the message. */
const KIND_MASK = ~0xff00 | BEGIN | END;
const WHOLE = DATA | BEGIN | END;

/** What all the images of one reader have in common. */
export interface Reading {
  readonly run: Run;
  readonly bounds: FrameBounds;
  readonly copies: Scratch;
  readonly maxPayload: number;
  /** It only takes note, and so neither throws nor closes. */
  readonly report: ReportLoss;
}

export interface ImageParts {
  readonly log: Log;
  /** Where this subscriber's position is kept. The publisher waits for it. */
  readonly counter: Counter;
  /** How far the receiver has got, unless the publisher writes this very log. */
  readonly reach: Cursor | undefined;
  readonly gaps: Gaps | undefined;
}

/** How many frames from the one at `first` on have its length and kind. All but the result count words. */
function countAlike(
  words: Int32Array,
  first: number,
  stop: number,
  step: number,
  length: number,
  kind: number,
): number {
  let count = 1;
  for (let index = first + step; index < stop; index = (index + step) | 0, count = (count + 1) | 0) {
    if (loadAcquire(words, index) !== length || words[(index + KIND) | 0] !== kind) break;
  }
  return count;
}

/** One publisher's messages. It copies them out, since the driver reuses the log of a subscriber that it has dropped. */
export class Image {
  readonly log: Log;
  readonly counter: Counter;
  /** Whether the driver has taken it away. */
  isGone = false;
  isDamaged = false;
  private readonly reading: Reading;
  private readonly reach: Cursor | undefined;
  private readonly gaps: Gaps | undefined;
  private readonly position: Position;
  private readonly mtu: number;
  /** How much more this poll may read. Most need no more than a run, and so never look where the publisher is. */
  private allowance = 0;
  private mayExtend = false;
  /** How much of the log the run takes, and how much of that has been consumed. */
  private runSize = 0;
  private consumed = 0;
  /** The fragments of a message that have been consumed: a receiver's window may be too small for all at once. */
  private readonly fragments = new Scratch();
  private fragmentsLength = 0;
  /** How much of the log they took. */
  private fragmentsSize = 0;
  /** Fragments with no beginning are expected after joining or a loss. */
  private isAdrift = true;

  constructor(reading: Reading, { log, counter, reach, gaps }: ImageParts) {
    this.log = log;
    this.counter = counter;
    this.reading = reading;
    this.reach = reach;
    this.gaps = gaps;
    this.position = log.positionAt(counter.cursor.count());
    this.mtu = log.facts.mtu | 0;
  }

  get session(): number {
    return this.counter.key.session;
  }

  begin(): void {
    this.allowance = RUN_BYTES;
    this.mayExtend = true;
  }

  /** Fills the run, unless there is nothing. Throws if the log is damaged. */
  read(limit: number): boolean {
    for (;;) {
      if (this.allowance <= 0 && this.mayExtend) {
        this.mayExtend = false;
        this.allowance = Math.min(this.lag(), this.log.termLength) | 0;
      }
      if (this.allowance <= 0) return false;
      const length = this.nextLength();
      if (length <= 0) return this.endPoll();
      if (this.readWhole(limit) || this.readOther(length)) return true;
    }
  }

  consume(count: number): void {
    const { run } = this.reading;
    const distance = (count < run.count ? run.bounds[2 * count]! - HEADER : this.runSize) - this.consumed;
    if (distance === 0) return;
    this.consumed += distance;
    this.fragmentsLength = this.fragmentsSize = 0;
    this.isAdrift = false;
    this.advance(distance);
  }

  extentOf(record: number): number {
    const { bounds } = this.reading.run;
    if (this.fragmentsSize > 0) return this.fragmentsSize + this.runSize;
    return roundUp(HEADER + bounds[2 * record + 1]! - bounds[2 * record]!, HEADER);
  }

  /** The length of the next frame, which is positive once that is whole. */
  nextLength(): number {
    return loadAcquire(this.log.memory.words, this.position.index >>> 2);
  }

  watch(seen: number, ms: number): WatchedWord {
    return [this.log.memory, { wordAt: this.position.index, seen, flagAt: -1, ms }];
  }

  get unread(): number {
    return this.fragmentsSize + this.lag();
  }

  private lag(): number {
    return Math.max(0, this.reach?.aheadOf(this.position) ?? this.log.tailAheadOf(this.position));
  }

  /** Once it is gone: reports whatever its publisher sent, or may have sent, that was not read. */
  reportRest(): void {
    const end = this.log.end();
    const { count } = this.position;
    if (end === undefined) {
      this.lose("reset", 0, "was cut off before its end: its driver fell silent, or ours left this reader behind");
    } else if (end > count) this.lose("reset", Number(end - count), "was taken away before all of it was read");
    else this.abandonFragments();
  }

  /** Takes the unfragmented messages that are next, if any are, a row of equal ones at a time. */
  private readWhole(limit: number): boolean {
    if (this.fragmentsSize > 0) return false;
    const { log, reading, position } = this;
    const { words } = log.memory;
    const start = log.offsetAt(position);
    const termId = log.termIdAt(position);
    const most = Math.min(log.termLength - start, this.allowance, RUN_BYTES);
    const longest = Math.min(this.mtu, HEADER + reading.maxPayload);
    let size = 0;
    let count = 0;
    let shortest = longest;
    while (size < most && count < limit) {
      const index = (position.index + size) >>> 2;
      const length = loadAcquire(words, index);
      if (length <= 0) this.endPoll();
      const kind = words[index + KIND]!;
      const stride = (length + HEADER - 1) & -HEADER;
      const room = log.termLength - start - size;
      if (length < HEADER || length > longest || length > room || (kind & KIND_MASK) !== WHOLE) break;
      if (words[index + TERM_OFFSET] !== start + size || words[index + TERM_ID] !== termId) break;
      // Each starts before `most`, and ends within the term.
      const span = Math.min(most - size, room - stride + 1, (limit - count) * stride);
      const row = countAlike(words, index, index + ((span + 3) >> 2), stride >> 2, length, kind);
      reading.bounds.add(count, row, size, length);
      count += row;
      size += row * stride;
      if (length < shortest) shortest = length;
    }
    if (count === 0) return false;
    const copies = reading.copies.reserve(size);
    log.memory.copyOut(position.index, size, copies, 0);
    return this.lend(copies, count, shortest - HEADER, size);
  }

  /** Passes one frame of any other kind, or gives true if that completes a message. */
  private readOther(length: number): boolean {
    const { log, position } = this;
    const { words } = log.memory;
    const [index, start] = [position.index >>> 2, log.offsetAt(position)];
    const kind = words[index + KIND]! & KIND_MASK;
    const type = kind & ~(BEGIN | END);
    const isInPlace = words[index + TERM_OFFSET] === start && words[index + TERM_ID] === log.termIdAt(position);
    const fits = length >= HEADER && length <= log.termLength - start;
    if (!isInPlace || !fits || !(type === PADDING || (type === DATA && length <= this.mtu))) {
      throw log.damage(
        `what lies at position ${position.count} is no frame of that place, or not one of ${length} bytes`,
      );
    }
    const size = roundUp(length, HEADER);
    const [begins, isLast] = [(kind & BEGIN) !== 0, (kind & END) !== 0];
    if (type === DATA && begins) this.abandonFragments();
    if (type === DATA && (begins || this.fragmentsSize > 0)) return this.addFragment(position.index, length, isLast);

    const isGap = type === PADDING && this.gaps?.isGap(start + size === log.termLength);
    if (isGap) this.lose("lapped", size, "has a gap that was not sent again");
    else if (type === PADDING) this.abandonFragments();
    else if (!this.isAdrift) this.lose("corrupt", size, "has the rest of a message that never began");
    this.advance(size);
    return false;
  }

  private addFragment(frameAt: number, length: number, isLast: boolean): boolean {
    const { maxPayload } = this.reading;
    const size = roundUp(length, HEADER);
    const total = this.fragmentsLength + length - HEADER;
    if (total <= maxPayload) {
      // After room for a header, like any other record of a run.
      const data = this.fragments.reserve(HEADER + total);
      this.log.memory.copyOut(frameAt + HEADER, length - HEADER, data, HEADER + this.fragmentsLength);
    }
    if (isLast && total <= maxPayload) {
      this.reading.bounds.add(0, 1, 0, HEADER + total);
      return this.lend(this.fragments.data, 1, total, size);
    }
    this.fragmentsLength = total;
    this.fragmentsSize += size;
    this.advance(size);
    if (isLast) this.lose("corrupt", 0, `has a message of ${total} bytes, and maxPayload is ${maxPayload}`);
    return false;
  }

  private lend(data: DataView, count: number, shortest: number, size: number): true {
    const { run } = this.reading;
    run.data = data;
    run.count = count;
    run.shortest = shortest;
    this.runSize = size;
    this.consumed = 0;
    return true;
  }

  private endPoll(): false {
    this.allowance = 0;
    return (this.mayExtend = false);
  }

  private advance(distance: number): void {
    const { counter, position } = this;
    position.advance(distance);
    this.allowance -= distance;
    // The driver may have given the counter to someone else, or moved it to where this subscriber is to join again.
    if (counter.isHeld() && !counter.cursor.hasMoved()) counter.cursor.store(position);
  }

  private abandonFragments(): void {
    if (this.fragmentsSize > 0) this.lose("abandoned", 0, "has a message that its publisher never finished");
  }

  /** The message that was being put together is lost too. */
  private lose(reason: Parameters<ReportLoss>[0], size: number, predicate: string): void {
    const lost = size + this.fragmentsSize;
    this.fragmentsLength = this.fragmentsSize = 0;
    this.isAdrift = true;
    this.reading.report(reason, lost, `session ${this.session} ${predicate}`);
  }
}
