// The parts of claims that hold no records. A slot has a mark for that, after the data, and a frame has its length.
import { fence } from "../../../memory/ordering.js";
import { DAMAGED, PADDING, type Scanner } from "../../framings/framing.js";
import { GAP_ABANDONED, GAP_UNUSED, LIMIT_POSITION_BITS, PREFIX_SIZE } from "../../own/constants.js";
import type { Ring } from "../../ring.js";
import { ABANDONED } from "../subscriber.js";

const CAUSE_SHIFT = LIMIT_POSITION_BITS - 32;

export class Gaps {
  /** Of the gap that `measure` found, or 0. */
  cause = 0;
  private readonly data: DataView;
  private readonly dataAt: number;
  private readonly capacity: number;
  private readonly marks: Uint8Array | undefined;

  constructor({ data, geometry: { dataAt, capacity, slotSize } }: Ring) {
    const marksAt = dataAt + capacity * slotSize;
    this.data = data.data;
    this.dataAt = dataAt;
    this.capacity = capacity;
    this.marks = slotSize > 0 ? data.bytes.subarray(marksAt, marksAt + capacity) : undefined;
  }

  mark(index: number, units: number, cause: number): void {
    const size = Math.min(units, this.capacity - index);
    if (this.marks !== undefined) this.marks.fill(cause, index, index + size);
    else if (index % PREFIX_SIZE === 0) {
      this.data.setUint32(this.dataAt + index, size % 2 ** 32, true);
      this.data.setUint32(this.dataAt + index + 4, (size / 2 ** 32) | (cause << CAUSE_SHIFT), true);
    }
    fence();
  }

  /** For a new claim. Marks are rare, and a store would take their cache line from the readers. */
  clear(index: number, units: number): void {
    const { marks } = this;
    if (marks === undefined) return;
    let any = 0;
    for (let at = index; at < index + units; at++) any |= marks[at]!;
    if (any !== 0) marks.fill(0, index, index + units);
  }

  clearOne(index: number): void {
    const { marks } = this;
    if (marks !== undefined && marks[index] !== 0) marks[index] = 0;
  }

  /** Gives how many units from the index on are one gap, or how many a scan for `limit` records may cover. */
  measure(index: number, available: number, limit: number): number {
    const { marks, data } = this;
    const span = Math.min(available, this.capacity - index);
    if (marks !== undefined) {
      const cause = (this.cause = marks[index]!);
      const end = index + (cause === 0 ? Math.min(span, limit) : span);
      let at = index + 1;
      while (at < end && marks[at] === cause) at++;
      return at - index;
    }
    const high = data.getUint32(this.dataAt + index + 4, true);
    const size = (high % 2 ** CAUSE_SHIFT) * 2 ** 32 + data.getUint32(this.dataAt + index, true);
    // What cannot be a gap is left for the framing to refuse.
    this.cause = size > 0 && size <= span && size % PREFIX_SIZE === 0 ? high >>> CAUSE_SHIFT : 0;
    return this.cause === 0 ? available : size;
  }
}

/** Finds the records between the gaps. */
export class GapScanner implements Scanner {
  skip = 0;
  damage = "";
  private readonly records: Scanner;
  private readonly gaps: Gaps;

  constructor(records: Scanner, gaps: Gaps) {
    this.records = records;
    this.gaps = gaps;
  }

  scan(index: number, available: number, limit: number): number {
    const { records, gaps } = this;
    const size = gaps.measure(index, available, limit);
    if (gaps.cause !== 0) {
      this.skip = size;
      this.damage = "a gap has no known cause";
      return gaps.cause === GAP_UNUSED ? PADDING : gaps.cause === GAP_ABANDONED ? ABANDONED : DAMAGED;
    }
    const found = records.scan(index, size, limit);
    this.skip = records.skip;
    this.damage = records.damage;
    return found;
  }

  distanceTo(record: number): number {
    return this.records.distanceTo(record);
  }
}
