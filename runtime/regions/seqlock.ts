import * as ordering from "../memory/ordering.js";
import type { Counter } from "./counter.js";

const { fence } = ordering;

/**
 * Both sides of the protocol, for one counter that is odd during an update, or for a pair that differ during one. Each
 * call takes the offset of a record.
 */
export class Seqlock {
  readonly begin: Counter;
  readonly end: Counter;
  readonly oddBit: number;

  constructor(begin: Counter, end = begin) {
    this.begin = begin;
    this.end = end;
    this.oddBit = end === begin ? begin.oddBit : 0;
  }

  /** What a reader takes before it copies the record. */
  ticket(record: number): number {
    return this.end.load(record);
  }

  /** Whether what was loaded since the ticket was taken is one whole value. */
  holds(record: number, ticket: number): boolean {
    fence();
    return (ticket & this.oddBit) === 0 && this.begin.load(record) === ticket;
  }

  isSettled(record: number): boolean {
    return this.holds(record, this.ticket(record));
  }

  /** False if it was already held, which only a writer that died leaves behind. */
  lock(record: number): boolean {
    const { begin, end } = this;
    const version = begin.load(record);
    const wasSettled = end === begin ? (version & this.oddBit) === 0 : version === end.load(record);
    if (wasSettled) begin.step(record, 1);
    return wasSettled;
  }

  unlock(record: number): void {
    if (this.end === this.begin) this.end.step(record, 1);
    else this.end.follow(record, this.begin);
  }

  /** Undoes `lock`, if not a byte of the record has changed since. */
  withdraw(record: number): void {
    this.begin.step(record, -1);
  }
}
