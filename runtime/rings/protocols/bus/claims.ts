// The claims of many producers. Each announces in its seat what it is about to claim, and then moves `claimed`, whose
// top byte names the seat that won. Readers stop at the first seat that is open. test/model/claims.pml checks this.
import type { Cursor } from "../../../memory/cursor.js";
import { fence, hasTotalStoreOrder, loadAcquire, storeOrdered } from "../../../memory/ordering.js";
import { Position } from "../../../memory/position.js";
import * as format from "../../own/constants.js";
import type { Ring } from "../../ring.js";
import { Doorbell } from "../../signals.js";
import { positionAt } from "./consumers.js";
import { Gaps } from "./gaps.js";

const SEAT_SHIFT = format.LIMIT_POSITION_BITS - 32;
const HIGH_MASK = 2 ** SEAT_SHIFT - 1;
const CLAIMED_INDEX = format.CLAIMED_FIELD.at >> 2;
const SEATS_USED_INDEX = format.SEATS_USED_FIELD.at >> 2;
/** How often an end that is held up looks for dead producers, in ms. */
export const RECOVERY_MS = 10;

const staged = new BigUint64Array(2);
const stagedHalves = new Int32Array(staged.buffer);

/** It holds an open claim, or an attempt at one, while `from` is less than `to`. */
export class Seat {
  readonly index: number;
  readonly from: Cursor;
  readonly to: Cursor;
  /** The end of the last claim that it is known to have won. */
  readonly won: Cursor;
  private readonly words: Int32Array;
  private readonly pidIndex: number;

  constructor(ring: Ring, index: number, seatCount: number) {
    const at = ring.geometry.dataAt - (seatCount - index) * format.SEAT_SIZE;
    this.index = index;
    this.from = positionAt(ring, at + format.SEAT_FROM_FIELD.at);
    this.to = positionAt(ring, at + format.SEAT_TO_FIELD.at);
    this.won = positionAt(ring, at + format.SEAT_WON_FIELD.at);
    this.words = ring.data.words;
    this.pidIndex = (at + format.SEAT_PID_FIELD.at) / 4;
  }

  /** 0 while nobody sits in it. */
  get pid(): number {
    return loadAcquire(this.words, this.pidIndex);
  }

  set pid(pid: number) {
    storeOrdered(this.words, this.pidIndex, pid);
  }

  takeIfEmpty(pid: number): boolean {
    return Atomics.compareExchange(this.words, this.pidIndex, 0, pid) === 0;
  }
}

export class Claims {
  readonly gaps: Gaps;
  /** What `load` last saw in `claimed`. */
  readonly end: Position;
  /** The seat at which `readable` last stopped. */
  blocker: Seat | undefined = undefined;
  private winner = 0;
  /** This end's own, if it is a producer. */
  private seat: Seat | undefined = undefined;
  /** The low words of that seat's positions, and the high word of `claimed` after its last whole claim. */
  private fromIndex = 0;
  private toIndex = 0;
  private wonIndex = 0;
  private ownHigh = 0;
  private nextRecovery = 0;
  private readonly ring: Ring;
  private readonly words: Int32Array;
  private readonly wide: BigUint64Array;
  private readonly doorbell: Doorbell;
  private readonly seatCount: number;
  private readonly seats: Seat[] = [];

  constructor(ring: Ring) {
    this.gaps = new Gaps(ring);
    this.end = new Position(ring.geometry.capacity);
    this.ring = ring;
    this.words = ring.data.words;
    this.wide = ring.data.wideWord(format.CLAIMED_FIELD.at);
    this.doorbell = new Doorbell(ring);
    this.seatCount = ring.layout.bus!.seatCount;
  }

  /** Loads `claimed`, and gives how far it is ahead of the position. */
  load(position: Position): number {
    const { words, end } = this;
    let low: number;
    let high: number;
    // Every claim changes the low half, so a high half that is read between two equal ones belongs to them.
    do {
      low = loadAcquire(words, CLAIMED_INDEX);
      high = loadAcquire(words, CLAIMED_INDEX + 1);
    } while (low !== loadAcquire(words, CLAIMED_INDEX));
    this.winner = high >>> SEAT_SHIFT;
    high &= HIGH_MASK;
    const moved = distance(end, low, high);
    if (moved >= 0 && moved <= end.capacity) end.advance(moved);
    else end.set((BigInt(high) << 32n) | BigInt(low >>> 0));
    return this.aheadOf(position);
  }

  /** How far `end` is ahead. */
  aheadOf(position: Position): number {
    return distance(position, this.end.low, this.end.high);
  }

  /** Where the oldest open claim starts, or else `claimed`. */
  frontier(): bigint {
    const start = new Position(this.end.capacity);
    this.load(start);
    // From near by, so that the distance is exact.
    if (this.end.count > start.capacity) start.set(this.end.count - BigInt(start.capacity));
    return start.count + BigInt(this.readable(start));
  }

  /** How much can be read from the position on. A seat that starts before it holds an attempt that came too late. */
  readable(position: Position): number {
    let lead = this.load(position);
    const floor = Math.max(0, lead - position.capacity);
    this.blocker = undefined;
    for (let index = 0, used = lead > 0 ? this.seatsUsed() : 0; index < used; index++) {
      const seat = this.seatAt(index);
      const from = seat.from.aheadOf(position);
      if (from < floor || from >= lead || from >= seat.to.aheadOf(position)) continue;
      lead = from;
      this.blocker = seat;
    }
    return lead;
  }

  get usedSeats(): Seat[] {
    return Array.from({ length: this.seatsUsed() }, (_, index) => this.seatAt(index));
  }

  /** Takes the seat whose lock this end holds. Where memory has no locks, it takes the first that is empty. */
  sitDown(pid: number): Seat {
    const { seatIndex } = this.ring.layout.bus!;
    let index = seatIndex ?? 0;
    while (seatIndex === undefined && !this.seatAt(index).takeIfEmpty(pid)) {
      if (++index === this.seatCount)
        throw this.ring.error("RING_BUSY", "already has as many producers as it can take");
    }
    for (let used; (used = loadAcquire(this.words, SEATS_USED_INDEX)) <= index;) {
      Atomics.compareExchange(this.words, SEATS_USED_INDEX, used, index + 1);
    }
    const seat = this.seatAt(index);
    if (seatIndex !== undefined) this.clear(seat);
    seat.pid = pid;
    this.fromIndex = seat.from.lowAt >> 2;
    this.toIndex = seat.to.lowAt >> 2;
    this.wonIndex = seat.won.lowAt >> 2;
    return (this.seat = seat);
  }

  /** Claims from `end` up to `to`, unless another producer has moved `claimed` since `load`. */
  tryClaim(to: Position): boolean {
    const { end } = this;
    const seat = this.seat!;
    this.confirm();
    seat.from.store(end);
    seat.to.store(to);
    stagedHalves[0] = end.low;
    stagedHalves[1] = end.high | (this.winner << SEAT_SHIFT);
    stagedHalves[2] = to.low;
    stagedHalves[3] = this.ownHigh = to.high | (seat.index << SEAT_SHIFT);
    const seen = staged[0]!;
    if (Atomics.compareExchange(this.wide, 0, seen, staged[1]!) !== seen) {
      seat.to.store(end);
      this.doorbell.ring();
      return false;
    }
    fence();
    seat.won.store(to);
    return true;
  }

  commit(end: Position): void {
    this.seat!.from.store(end);
    this.doorbell.ring();
  }

  /** How far the next two can go from the start of a whole claim: only low words may change, and within one lap. */
  quickReach({ low, index, capacity }: Position): number {
    return hasTotalStoreOrder ? Math.min(capacity - index, 0xffffffff - (low >>> 0)) : 0;
  }

  /** `tryClaim` for the producer that made the newest claim and has committed it. It takes low words. */
  tryClaimNext(from: number, to: number): boolean {
    const { words } = this;
    if (words[CLAIMED_INDEX + 1] !== this.ownHigh) return false;
    storeOrdered(words, this.toIndex, to);
    if (Atomics.compareExchange(words, CLAIMED_INDEX, from, to) !== from) return this.withdraw(from);
    storeOrdered(words, this.wonIndex, to);
    return true;
  }

  commitUpTo(low: number): void {
    storeOrdered(this.words, this.fromIndex, low);
    this.doorbell.ring();
  }

  private withdraw(from: number): false {
    storeOrdered(this.words, this.toIndex, from);
    this.doorbell.ring();
    return false;
  }

  /** For an end that an open claim may be holding up. A producer that is only stopped still has its lock. */
  recover(): boolean {
    const { locks, writable } = this.ring.storage;
    const now = performance.now();
    if (locks === undefined || !writable || now < this.nextRecovery) return false;
    this.nextRecovery = now + RECOVERY_MS;
    let hasRecovered = false;
    for (const seat of this.usedSeats) {
      const lock = format.LOCK_SEAT + seat.index;
      if (seat === this.seat || seat.from.count() >= seat.to.count() || !locks.tryLock(lock)) continue;
      this.clear(seat);
      locks.unlock(lock);
      hasRecovered = true;
    }
    return hasRecovered;
  }

  /** Ends whatever the seat's last producer left open. The caller holds the seat's lock, so that producer is dead. */
  clear(seat: Seat): void {
    const [from, to] = [new Position(this.end.capacity, seat.from.count()), seat.to.count()];
    seat.pid = 0;
    this.load(from);
    this.confirm();
    const hasWon = seat.won.count() === to;
    if (from.count >= to) return;
    if (hasWon) this.gaps.mark(from.index, Number(to - from.count), format.GAP_ABANDONED);
    seat.to.store(from);
    this.doorbell.ring();
  }

  /** Only `claimed` says who won the newest claim, so whoever is about to overwrite that notes it in the winner's seat. */
  private confirm(): void {
    const { won } = this.seatAt(this.winner % this.seatCount);
    if (won.aheadOf(this.end) < 0) won.compareAndStore(this.end);
  }

  private seatsUsed(): number {
    return Math.min(loadAcquire(this.words, SEATS_USED_INDEX) >>> 0, this.seatCount);
  }

  private seatAt(index: number): Seat {
    const { seats } = this;
    while (seats.length <= index) seats.push(new Seat(this.ring, seats.length, this.seatCount));
    return seats[index]!;
  }
}

function distance(from: Position, low: number, high: number): number {
  if (high === from.high && (low ^ from.low) >= 0) return (low - from.low) | 0;
  return (high - from.high) * 2 ** 32 + ((low >>> 0) - (from.low >>> 0));
}
