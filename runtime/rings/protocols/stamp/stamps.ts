import * as ordering from "../../../memory/ordering.js";
import { Position } from "../../../memory/position.js";
import { adviceOn } from "../../advice.js";
import { firstSlotOf } from "../../framings/slots.js";
import type { RingLayout, StampProtocolSpec } from "../../layout.js";
import { notYet } from "../../open/location.js";
import type { Ring } from "../../ring.js";
import type { WatchedWord } from "../subscriber.js";

const { fence, hasTotalStoreOrder, loadAcquire, storeOrdered, swapBytes } = ordering;

/** The lead of a slot whose stamp is a constant `busy`, which does not say for which record. */
export const BUSY = -Infinity;

/** Leads up to this are exact, and so are the counts of records that follow from them. */
const NEAR = 2 ** 22;

const SUSPECT_KEYS = ["stamp", "slot_size", "slot_count", "data_at", "each cursor's at"];

const staged = new BigUint64Array(1);
const stagedHalves = new Int32Array(staged.buffer);

export const stampsOf = (layout: RingLayout): StampProtocolSpec => layout.protocol as StampProtocolSpec;

/**
 * A ring's stamps as seen from one record, whatever their width, byte order and expressions. It deals in leads, which
 * are small numbers: how far a slot's stamp is beyond the `ready` of its record. A whole record has a lead of 0.
 */
export class Stamps {
  readonly position: Position;
  /** What a record and a lap add to a stamp. */
  readonly perRecord: number;
  readonly perLap: number;
  /** The lead while a record is free to be written, or is being written. */
  readonly unready: number;
  private readonly ring: Ring;
  private readonly spec: StampProtocolSpec;
  private readonly capacity: number;
  private readonly firstSlot: number;
  private readonly words: Int32Array;
  /** The index of slot 0's low word, the distance to the next slot's, and that to its own high word, if it has one. */
  private readonly firstWord: number;
  private readonly step: number;
  private readonly toHigh: number;
  private readonly wide: BigUint64Array | undefined;
  private readonly bigEndian: boolean;
  private readonly busyLow: number;
  private readonly busyHigh: number;
  /** The halves of the position's `ready`. */
  low = 0;
  private high = 0;
  /** The low word that the last lead was of, as it lies in memory. */
  private seenWord = 0;

  constructor(ring: Ring) {
    const spec = stampsOf(ring.layout);
    const { field, scale, unready } = spec;
    const { dataAt, slotSize, capacity } = ring.geometry;
    const { buffer, byteOffset, byteLength } = ring.data.data;
    const isWide = field.size === 8;
    const busy = typeof unready === "number" ? 0n : unready.constant;
    this.position = new Position(capacity);
    this.perRecord = spec.counts === "records" ? scale : 0;
    this.perLap = spec.counts === "records" ? scale * capacity : scale;
    this.unready = typeof unready === "number" ? unready - spec.ready : BUSY;
    this.ring = ring;
    this.spec = spec;
    this.capacity = capacity;
    this.firstSlot = firstSlotOf(ring);
    this.words = ring.data.words;
    this.bigEndian = field.bigEndian ?? false;
    this.toHigh = !isWide ? 0 : this.bigEndian ? -1 : 1;
    this.firstWord = (dataAt + field.at) / 4 + (this.toHigh < 0 ? 1 : 0);
    this.step = slotSize / 4;
    this.wide = isWide ? new BigUint64Array(buffer, byteOffset, Math.floor(byteLength / 8)) : undefined;
    this.busyLow = Number(BigInt.asIntN(32, busy));
    this.busyHigh = isWide ? Number(BigInt.asIntN(32, busy >> 32n)) : 0;
    this.moveTo(0n);
  }

  moveTo(record: bigint): void {
    const { counts, scale, ready } = this.spec;
    const stamp = BigInt(scale) * (counts === "records" ? record : record / BigInt(this.capacity)) + BigInt(ready);
    this.position.set(record);
    this.low = Number(BigInt.asIntN(32, stamp));
    this.high = Number(BigInt.asIntN(32, stamp >> 32n));
  }

  /** By at most the capacity. */
  advance(distance: number): void {
    const sum = (this.low >>> 0) + this.riseOver(distance);
    if (sum > 0xffffffff) this.high = (this.high + 1) | 0;
    this.low = sum | 0;
    this.position.advance(distance);
  }

  /** The lead of the record at this distance from the position, which may be negative. */
  lead(distance: number): number {
    const { words, toHigh } = this;
    const at = this.wordOf(distance);
    let high = 0;
    if (this.wide === undefined) this.seenWord = loadAcquire(words, at);
    else if (hasTotalStoreOrder) {
      // A low half read between two equal high halves belongs to them, and reading it so makes no BigInt.
      do {
        high = loadAcquire(words, at + toHigh);
        this.seenWord = loadAcquire(words, at);
      } while (high !== loadAcquire(words, at + toHigh));
    } else {
      staged[0] = Atomics.load(this.wide, Math.floor(at / 2));
      this.seenWord = stagedHalves[at & 1]!;
      high = stagedHalves[(at + toHigh) & 1]!;
    }
    const low = this.ordered(this.seenWord);
    high = this.ordered(high);
    const rise = this.riseOver(distance);
    if (this.unready === BUSY && low === this.busyLow && high === this.busyHigh) {
      // No producer stores an unmarked ring's first stamp, except as a `ready` that has overflowed.
      if (!this.spec.unmarked || this.wide !== undefined || low !== ((this.low + rise) | 0)) return BUSY;
    }
    const lead =
      this.wide === undefined
        ? (low - this.low - rise) | 0
        : ((high - this.high) | 0) * 2 ** 32 + ((low >>> 0) - (this.low >>> 0)) - rise;
    return (low | high) === 0 && this.startsAsZeros && !this.isPossible(lead) ? this.leadOfUnwritten(distance) : lead;
  }

  /** Whether 0 is no record's stamp, so that an overwriting ring's creator may leave its slots so. */
  private get startsAsZeros(): boolean {
    return this.ring.layout.overflow === "lap_detect" && this.perRecord > 0 && this.spec.ready + this.unready > 0;
  }

  /** As if it were whole, with a record of the lap before the first. */
  private leadOfUnwritten(distance: number): number {
    return -this.perLap * (Math.floor((Number(this.position.count) + distance) / this.capacity) + 1);
  }

  /** Whether a working ring ever has this lead within a lap of its first unwritten record, or before that. */
  isPossible(lead: number): boolean {
    const { perLap } = this;
    const unready = this.unready === BUSY ? 0 : this.unready;
    return lead === BUSY || (lead >= unready - perLap && (lead % perLap === 0 || (lead - unready) % perLap === 0));
  }

  /** That all slots are in step with the one that is furthest on. A wrong description often gets a few of them right. */
  checkInStep(): void {
    let furthest = 0;
    for (let distance = 0; distance < this.capacity; distance++) furthest = Math.max(furthest, this.lead(distance));
    // Stamps only rise, so this holds however fast the ring is running.
    const passed = this.perLap * Math.ceil(furthest / this.perLap);
    this.checkEach((lead) => this.isPossible(lead - passed));
  }

  /** Of the lap that starts at the position. */
  checkEach(isRight: (lead: number) => boolean): void {
    for (let distance = 0; distance < this.capacity; distance++) {
      if (isRight(this.lead(distance))) continue;
      this.advance(distance);
      const isBeingMade = this.firstLead() !== undefined && this.isUnused;
      throw isBeingMade ? notYet(this.ring.storage.location, `is not ready: ${this.describe()}`) : this.impossibility();
    }
  }

  /**
   * How many records from the position on have the lead that the first was found to have, 0 or `other`. It stops at
   * the end of the slots. The caller has checked the first at its full width, so the low words are enough.
   */
  countAlike(most: number, other = 0): number {
    const { words, step, perRecord, bigEndian } = this;
    const { index } = this.position;
    let expected = this.low;
    most = Math.min(most, this.capacity - Math.max(index, this.slotOf(0)));
    if (this.unready === BUSY) most = Math.min(most, this.recordsBeforeBusy());
    let count = 1;
    for (let at = this.wordOf(0) + step; count < most; count++, at += step) {
      const word = words[at]!;
      const lead = ((bigEndian ? swapBytes(word) : word) - (expected = (expected + perRecord) | 0)) | 0;
      if (lead !== 0 && lead !== other) break;
    }
    fence();
    return count;
  }

  /** Gives the record at the position this lead. */
  store(lead: number): void {
    const sum = (this.low >>> 0) + lead;
    const at = this.wordOf(0);
    if (lead === BUSY) this.storeHalves(at, this.busyLow, this.busyHigh);
    else this.storeHalves(at, sum | 0, (this.high + Math.floor(sum / 2 ** 32)) | 0);
  }

  /** Frees this many records for the next lap, and moves past them. */
  free(count: number): void {
    const { words, step, perRecord } = this;
    const lead = this.perLap + this.unready;
    const isContiguous = count <= this.capacity - Math.max(this.position.index, this.slotOf(0));
    const keepsHigh = this.wide === undefined || (this.low >>> 0) + lead + count * perRecord <= 0xffffffff;
    if (hasTotalStoreOrder && !this.bigEndian && isContiguous && keepsHigh) {
      let stamp = (this.low + lead) | 0;
      for (let left = count, at = this.wordOf(0); left > 0; left--, at += step) {
        storeOrdered(words, at, stamp);
        stamp = (stamp + perRecord) | 0;
      }
      return this.advance(count);
    }
    for (; count > 0; count--) {
      this.store(lead);
      this.advance(1);
    }
  }

  /** Where the low word of the position's stamp is. */
  get lowWordAt(): number {
    return 4 * this.wordOf(0);
  }

  /** Whether so many slots from the position on go from `free` to `ready` by a store of that word, as it is. */
  arePlain(count: number): boolean {
    if (this.bigEndian || this.ring.data.length >= 2 ** 31) return false;
    const low = this.low >>> 0;
    const keepsHigh = low + this.unready >= 0 && low + count * this.perRecord <= 0xffffffff;
    return this.wide === undefined || (hasTotalStoreOrder && keepsHigh);
  }

  /** For a wait until the position's stamp differs from what `lead(0)` last saw. */
  watch(ms: number): WatchedWord {
    return [this.ring.data, { wordAt: this.lowWordAt, seen: this.seenWord, flagAt: -1, ms }];
  }

  /** How far it is to the first record that has not been written. Negative if the position is beyond that. */
  distanceToHead(): number {
    const first = this.datedLead(0);
    if (first === BUSY) return 0;
    const laps = Math.floor(first / this.perLap);
    let [written, unwritten] = [0, this.capacity];
    while (unwritten - written > 1) {
      const middle = Math.floor((written + unwritten) / 2);
      if (this.datedLead(middle) >= laps * this.perLap) written = middle;
      else unwritten = middle;
    }
    return laps * this.capacity + unwritten;
  }

  /** Finds the first record that has not been written. A cursor only tells it where to start looking. */
  moveToHead(): void {
    const { ring, capacity, perLap } = this;
    this.refuseBlank();
    const hint = (ring.cursor("consumed") ?? ring.cursor("claimed") ?? ring.cursor("published"))?.count() ?? 0n;
    let record = hint > 0n ? hint - 1n : 0n;
    for (let round = 0; round < 3; round++) {
      this.moveTo(record);
      const laps = Math.floor(this.datedLead(0) / perLap);
      if (laps < NEAR) break;
      if (round < 2) record += BigInt(laps) * BigInt(capacity);
    }
    record += BigInt(this.distanceToHead());
    // 32 bits do not say how often they have overflowed.
    if (record < 0n && this.wide === undefined) record += BigInt(this.perRecord > 0 ? 1 : capacity) << 32n;
    if (record < 0n) throw this.impossibility();
    this.moveTo(record);
    if (!this.isPossible(this.lead(0))) throw this.impossibility();
  }

  /** Whether the position's `ready` is also the constant `busy`, as happens once in each 2^32. It cannot be read. */
  get isAmbiguous(): boolean {
    return this.unready === BUSY && this.wide === undefined && this.low === this.busyLow;
  }

  /** In zeroed memory. Where several producers do so at once, none undoes what another has gone on to write. */
  storeFirst(): void {
    const lead = this.firstLead();
    if (lead === undefined) return;
    this.moveTo(0n);
    for (let left = this.capacity; left > 0; left--, this.advance(1)) {
      const stamp = (this.low >>> 0) + lead;
      const at = this.wordOf(0);
      if (this.spec.producers === "one") this.store(lead);
      else if (this.wide === undefined) Atomics.compareExchange(this.words, at, 0, this.ordered(stamp | 0));
      else {
        const wideStamp = this.stage(at, stamp | 0, this.high + Math.floor(stamp / 2 ** 32));
        Atomics.compareExchange(this.wide, Math.floor(at / 2), 0n, wideStamp);
      }
    }
  }

  /** Whether no cursor has ever moved. */
  get isUnused(): boolean {
    return !(["consumed", "claimed", "published"] as const).some((role) => this.ring.cursor(role)?.count());
  }

  /** Whether the slots lack their first stamps. A working ring may have two stamps of 0 in a row, but not three. */
  get isBlank(): boolean {
    const { words, step, toHigh } = this;
    if (this.firstLead() === undefined || !this.isUnused) return false;
    const firstWords = [0, 1, 2].map((slot) => this.firstWord + (slot % this.capacity) * step);
    return firstWords.every((at) => words[at] === 0 && words[at + toHigh] === 0);
  }

  /** Memory that its creator has yet to stamp could pass for whole records. */
  refuseBlank(): void {
    const { ring } = this;
    if (this.capacity < 3 || !this.isBlank) return;
    throw notYet(ring.storage.location, `is not ready: its slots have no stamps${adviceOn(ring, SUSPECT_KEYS)}`);
  }

  impossibility(): Error {
    return this.ring.error("CORRUPT_RING", `has an impossible stamp: ${this.describe()}`);
  }

  private describe(): string {
    const { ring, spec } = this;
    const width = 8 * spec.field.size;
    const ready = BigInt.asUintN(width, (BigInt(this.high) << 32n) | BigInt(this.low >>> 0));
    const lead = this.lead(0);
    const found = lead === BUSY ? "is busy" : `has the stamp ${BigInt.asUintN(width, ready + BigInt(lead))}`;
    return `the slot of record ${this.position.count}, whose ready is ${ready}, ${found}${adviceOn(ring, SUSPECT_KEYS)}`;
  }

  /** The lead that a creator gives every slot, unless zeros will do. */
  private firstLead(): number | undefined {
    const { unready, perRecord, perLap } = this;
    const { ready } = this.spec;
    if (unready === BUSY) return this.busyLow === 0 && this.busyHigh === 0 ? undefined : BUSY;
    if (perRecord > 0) return this.startsAsZeros ? undefined : unready;
    // A seqlock starts out whole, with the lap before the first.
    const isOverwriting = this.ring.layout.overflow === "lap_detect";
    return ready + unready === 0 || (isOverwriting && ready === perLap) ? undefined : unready;
  }

  /** A slot that is `BUSY` takes its date from the next. */
  private datedLead(distance: number): number {
    const lead = this.lead(distance);
    return lead === BUSY ? this.lead(distance + 1) : lead;
  }

  /** At least 1. Beyond them, a low word would not tell `ready` from the constant `busy`. */
  private recordsBeforeBusy(): number {
    const rise = (this.busyLow - this.low) >>> 0;
    if (rise === 0) return 1;
    return this.perRecord === 0 ? this.capacity : Math.ceil(rise / this.perRecord);
  }

  /** How much more `ready` is at this distance from the position. */
  private riseOver(distance: number): number {
    if (this.perRecord > 0) return this.perRecord * distance;
    const index = this.position.index + distance;
    return index >= 0 && index < this.capacity ? 0 : this.perLap * Math.floor(index / this.capacity);
  }

  private slotOf(distance: number): number {
    const { capacity } = this;
    const slot = this.position.index + this.firstSlot + distance;
    return slot >= 0 && slot < capacity ? slot : (slot + capacity) % capacity;
  }

  private wordOf(distance: number): number {
    return this.firstWord + this.slotOf(distance) * this.step;
  }

  private storeHalves(at: number, low: number, high: number): void {
    const { words, wide, toHigh } = this;
    // While the high half stays, a store of the low half is a store of the whole on x86-64.
    if (wide === undefined || (hasTotalStoreOrder && words[at + toHigh] === this.ordered(high))) {
      return storeOrdered(words, at, this.ordered(low));
    }
    Atomics.store(wide, Math.floor(at / 2), this.stage(at, low, high));
    fence();
  }

  private stage(at: number, low: number, high: number): bigint {
    stagedHalves[at & 1] = this.ordered(low);
    stagedHalves[(at + this.toHigh) & 1] = this.ordered(high);
    return staged[0]!;
  }

  private ordered(word: number): number {
    return this.bigEndian ? swapBytes(word) : word;
  }
}
