// Finds a record's variable-length fields. Counts are read from untrusted bytes, so each use checks them afresh.
import type { RecordShape } from "./codec.js";
import { getInteger } from "./integers.js";
import { LayoutError } from "./layout-error.js";
import { refuseBounds } from "./refusals.js";

export interface CountSpec {
  readonly size: number;
  readonly signed?: boolean;
  readonly bigEndian?: boolean;
  /** The offset of the fixed field that holds it. Without one it is a prefix. */
  readonly at?: number;
}

export interface VariableFieldSpec {
  readonly name: string;
  /** Bytes for each element. */
  readonly stride: number;
  /** Absent for `rest`. */
  readonly count?: CountSpec;
  /** The record that its elements are made of, if that has `expect` constants. */
  readonly constants?: RecordShape;
}

/** A spec with every member present, so that all have one hidden class. */
export class VariableField {
  readonly label: string;
  readonly stride: number;
  /** 0 for `rest`. */
  readonly countSize: number;
  readonly signed: boolean;
  readonly little: boolean;
  /** -1 unless a fixed field holds the count. */
  readonly countAt: number;
  readonly prefixSize: number;
  readonly maxCount: number;
  readonly constants: RecordShape | undefined;

  constructor(record: string, { name, stride, count, constants }: VariableFieldSpec) {
    this.label = `${record}.${name}`;
    this.stride = stride;
    this.countSize = count?.size ?? 0;
    this.signed = count?.signed ?? false;
    this.little = !count?.bigEndian;
    this.countAt = count?.at ?? -1;
    this.prefixSize = this.countAt < 0 ? this.countSize : 0;
    this.maxCount = count ? 2 ** (8 * count.size - Number(this.signed)) - 1 : Infinity;
    this.constants = constants;
  }

  /** The count of a field whose elements begin at `start`, or -1 if they do not lie before `end`. */
  countOrNone(data: DataView, at: number, end: number, start: number): number {
    if (start > end) return -1;
    const count = this.claimedCount(data, at, end, start);
    return count >= 0 && Number.isInteger(count) && count * this.stride <= end - start ? count : -1;
  }

  count(data: DataView, at: number, end: number, start: number): number {
    const count = this.countOrNone(data, at, end, start);
    return count < 0 ? this.refuse(data, at, end, start) : count;
  }

  private claimedCount(data: DataView, at: number, end: number, start: number): number {
    if (this.countSize === 0) return (end - start) / this.stride;
    const countAt = this.countAt < 0 ? start - this.prefixSize : at + this.countAt;
    return getInteger(data, countAt, this.countSize, this.signed, this.little);
  }

  private refuse(data: DataView, at: number, end: number, start: number): never {
    if (start > end) refuseBounds(`the length of ${this.label}`, this.prefixSize, end - start + this.prefixSize);
    const count = this.claimedCount(data, at, end, start);
    if (count < 0) throw new LayoutError("OUT_OF_BOUNDS", `${this.label} has a negative length, ${count}`);
    refuseBounds(this.label, Math.ceil(count) * this.stride, end - start);
  }
}

/** The variable fields of one record, which starts at `at` and may not pass `end`. */
export class VariableFields {
  readonly fixedSize: number;
  readonly fields: readonly VariableField[];
  readonly hasConstants: boolean;

  constructor(record: string, fixedSize: number, specs: readonly VariableFieldSpec[]) {
    this.fixedSize = fixedSize;
    this.fields = specs.map((spec) => new VariableField(record, spec));
    this.hasConstants = specs.some((spec) => spec.constants !== undefined);
  }

  /** Where a field's elements begin. Only `count` says whether they are in bounds. */
  start(data: DataView, at: number, end: number, index: number): number {
    let start = at + this.fixedSize;
    for (let earlier = 0; earlier < index; earlier++) {
      const field = this.fields[earlier]!;
      start += field.prefixSize;
      start += field.stride * field.count(data, at, end, start);
    }
    return start + this.fields[index]!.prefixSize;
  }

  count(data: DataView, at: number, end: number, index: number, start: number): number {
    return this.fields[index]!.count(data, at, end, start);
  }

  /** Where the record ends. Throws unless every field is in bounds and holds its constants. */
  end(data: DataView, at: number, end: number): number {
    let next = at + this.fixedSize;
    for (const field of this.fields) {
      const { constants } = field;
      let start = next + field.prefixSize;
      next = start + field.stride * field.count(data, at, end, start);
      if (constants) for (; start < next; start += constants.size) constants.checkConstants?.(data, start);
    }
    return next;
  }
}
