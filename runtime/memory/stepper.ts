import type { Cursor } from "./cursor.js";
import * as ordering from "./ordering.js";
import { Position } from "./position.js";

const { fence, storeOrdered } = ordering;

/** Keeps `limit` a small integer. */
const LONGEST_WAY = 2 ** 29;

/**
 * Moves a cursor record by record. It takes a *mark*: any number that goes up by one for each of the cursor's units.
 * For as long as the cursor's low word just counts on, a step is one store.
 */
export class Stepper {
  private readonly cursor: Cursor;
  private readonly words: Int32Array;
  private readonly index: number;
  private readonly start: Position;
  private readonly reached: Position;
  private startMark = 0;
  /** Below this mark, the low word is the mark and the bias. */
  private limit = 0;
  private bias = 0;

  constructor(cursor: Cursor, capacity: number) {
    this.cursor = cursor;
    this.words = cursor.region.words;
    this.index = cursor.lowAt / 4;
    this.start = new Position(capacity);
    this.reached = new Position(capacity);
  }

  /** From now on the mark stands for this position. */
  align(position: Position, mark: number): void {
    const { cursor } = this;
    const low = cursor.wraps ? position.index : position.low;
    const way = cursor.wraps ? position.capacity - low : 2 ** 32 - (low >>> 0);
    this.start.moveTo(position);
    this.startMark = mark;
    this.limit = cursor.isLowWordAt(position) ? mark + (Math.min(way, LONGEST_WAY) | 0) : 0;
    this.bias = (low - mark) | 0;
  }

  /** For the cursor's only writer. */
  store(mark: number): void {
    if (mark < this.limit) storeOrdered(this.words, this.index, (mark + this.bias) | 0);
    else this.storeWhole(mark);
  }

  /** Moves it on from one mark to the other, unless somebody else has moved it. */
  swap(from: number, to: number): boolean {
    if (to >= this.limit || !this.cursor.keepsHighWord()) return this.swapWhole(from, to);
    const seen = (from + this.bias) | 0;
    return Atomics.compareExchange(this.words, this.index, seen, (to + this.bias) | 0) === seen;
  }

  private storeWhole(mark: number): void {
    this.cursor.store(this.positionAt(mark));
  }

  private swapWhole(from: number, to: number): boolean {
    const { cursor } = this;
    const hasSwapped = cursor.aheadOf(this.positionAt(from)) === 0 && cursor.compareAndStore(this.positionAt(to));
    // An observer must see the claim before it sees what is written there.
    fence();
    return hasSwapped;
  }

  private positionAt(mark: number): Position {
    this.reached.moveTo(this.start);
    this.reached.advance(mark - this.startMark);
    return this.reached;
  }
}
