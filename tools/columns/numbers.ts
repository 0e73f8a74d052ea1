// Columns whose values all have one size.
import type { DataType } from "apache-arrow";
import { LayoutError, type NumbersView } from "../../runtime/records/index.js";
import { type FloatRepr, type IntRepr, spellDecimal } from "../internals.js";
import { arrow } from "./arrow.js";
import { Bits, Column, type Loading, Store } from "./column.js";

/** In place of the low half of a null, where there is none. */
const RARE = 0x2f6b_91c3;
const WORD = 2 ** 32;
/** The most that Arrow's decimals of 128 bits have, and that DuckDB reads as other than a float. */
const MOST_DIGITS = 38;
const PAST_DECIMALS = 10n ** BigInt(MOST_DIGITS);
const PAST_TIMES = 2n ** 63n;

interface ArrayClass {
  new (buffer: ArrayBuffer, at: number, length: number): ArrayBufferView;
  readonly BYTES_PER_ELEMENT: number;
}

export class BoolColumn extends Column {
  private readonly values = new Bits();

  constructor() {
    super(new (arrow().Bool)());
  }

  add(value: boolean): void {
    this.values.set(this.length++, Number(value));
  }

  protected skip(): void {
    this.length++;
  }

  protected takeParts(): object {
    return { data: this.values.take(this.length) };
  }
}

export abstract class NumberColumn extends Column {
  protected readonly values = new Store();
  protected readonly size: number;

  constructor(type: DataType, size: number) {
    super(type);
    this.size = size;
  }

  /** Copies the numbers of an array that has no nulls. False if they are not laid out as the column's are. */
  addAll(numbers: NumbersView<unknown, unknown> & { readonly $numbers?: { readonly Array: unknown } }): boolean {
    const Values = this.type.ArrayType as ArrayClass;
    if (numbers.$numbers?.Array !== Values) return false;
    const { buffer } = this.values.reserve(this.size * (this.length + numbers.length));
    this.length += numbers.copyTo(new Values(buffer, this.size * this.length, numbers.length));
    return true;
  }

  protected skip(): void {
    const at = this.size * this.length++;
    const data = this.values.reserve(at + this.size);
    for (let byte = 0; byte < this.size; byte++) data.setUint8(at + byte, 0);
  }

  protected takeParts(): object {
    const Values = this.type.ArrayType as ArrayClass;
    const size = this.size * this.length;
    return { data: new Values(this.values.reserve(size).buffer, 0, size / Values.BYTES_PER_ELEMENT) };
  }
}

export class FloatColumn extends NumberColumn {
  constructor({ bits }: FloatRepr) {
    super(bits > 32 ? new (arrow().Float64)() : new (arrow().Float32)(), bits > 32 ? 8 : 4);
  }

  add(value: number): void {
    const at = this.size * this.length++;
    const data = this.values.reserve(at + this.size);
    if (this.size === 8) data.setFloat64(at, value, true);
    else data.setFloat32(at, value, true);
  }
}

/** Integers of up to 32 bits. */
export class IntColumn extends NumberColumn {
  constructor({ bits, signed }: IntRepr) {
    const width = bits > 16 ? 32 : bits > 8 ? 16 : 8;
    super(new (arrow().Int)(signed === true, width), width / 8);
  }

  add(value: number): void {
    const at = this.size * this.length++;
    const data = this.values.reserve(at + this.size);
    if (this.size === 4) data.setInt32(at, value, true);
    else if (this.size === 2) data.setInt16(at, value, true);
    else data.setInt8(at, value);
  }
}

function wideType({ bits, signed, time }: IntRepr, decimals: number): DataType {
  const { Decimal, Int, Timestamp, TimeUnit } = arrow();
  if (decimals > 0) {
    const digits = String(2n ** BigInt(signed ? bits - 1 : bits)).length;
    return new Decimal(decimals, Math.min(Math.max(digits, decimals), MOST_DIGITS), 128);
  }
  if (time === undefined) return new Int(signed === true, 64);
  // Parquet has no seconds. With a zone, even UTC, DuckDB would cut nanoseconds to microseconds.
  return new Timestamp({ us: TimeUnit.MICROSECOND, ns: TimeUnit.NANOSECOND }[time as string] ?? TimeUnit.MILLISECOND);
}

function refuseValue(label: string, value: string, what: string): never {
  const advice = "if it stands for none, make it the field's null_value";
  throw new LayoutError("OUT_OF_RANGE", `${label} is ${value}, which is beyond ${what}; ${advice}`);
}

/** Integers of up to 64 bits, as such, as timestamps or as decimals. It deals in halves, since a bigint is an object. */
export class WideColumn extends NumberColumn implements Loading {
  protected readonly label: string;
  /** -1 if a negative high half is a negative number, and 0 if not. */
  private readonly signMask: number;
  private readonly refusesTopBit: boolean;
  private readonly isBigEndian: boolean;
  /** The low and the high half of each value that reads as null. */
  private readonly nullHalves: Int32Array;

  constructor(label: string, repr: IntRepr, decimals = 0) {
    super(wideType(repr, decimals), decimals > 0 ? 16 : 8);
    this.label = label;
    this.signMask = repr.signed ? -1 : 0;
    this.refusesTopBit = repr.time !== undefined && !repr.signed;
    this.isBigEndian = repr.isBigEndian === true;
    this.nullHalves = new Int32Array(BigInt64Array.from(repr.nulls ?? []).buffer);
  }

  add(value: number | bigint): void {
    if (typeof value === "number") this.put(value | 0, Math.floor(value / WORD) | 0);
    else this.put(Number(BigInt.asIntN(32, value)), Number(BigInt.asIntN(32, value >> 32n)));
  }

  load(data: DataView, at: number): void {
    const { isBigEndian, nullHalves } = this;
    const low = isBigEndian ? data.getInt32(at + 4) : data.getInt32(at, true);
    const high = isBigEndian ? data.getInt32(at) : data.getInt32(at + 4, true);
    for (let half = 0; half < nullHalves.length; half += 2) {
      if (low === nullHalves[half] && high === nullHalves[half + 1]) return this.addNull();
    }
    this.put(low, high);
  }

  loadAll(data: DataView, origin: number, bounds: ArrayLike<number>, from: number, to: number): void {
    const words = this.values.words((this.size >> 2) * (this.length + to - from));
    for (let index = from; (index = this.copyUsual(words, data, origin, bounds, index, to)) < to; index++) {
      this.load(data, origin + bounds[2 * index]!);
    }
  }

  /** Stops at a value that may be null or refused, and gives its index. A call in this loop would slow all of it. */
  private copyUsual(
    words: Int32Array,
    data: DataView,
    origin: number,
    bounds: ArrayLike<number>,
    from: number,
    to: number,
  ): number {
    const isLittle = !this.isBigEndian;
    const lowAt = isLittle ? origin : origin + 4;
    const highAt = isLittle ? origin + 4 : origin;
    const step = this.size >> 2;
    const signMask = this.signMask | 0;
    const refused = this.refusesTopBit ? -1 : 0;
    const oneNull = (this.nullHalves[0] ?? RARE) | 0;
    const otherNull = (this.nullHalves[2] ?? RARE) | 0;
    let index = from;
    for (let word = step * this.length; index < to; index++, word += step) {
      const start = bounds[2 * index]!;
      const low = data.getInt32(lowAt + start, isLittle);
      const high = data.getInt32(highAt + start, isLittle);
      if (low === oneNull || low === otherNull || (high & refused) < 0) break;
      words[word] = low;
      words[word + 1] = high;
      if (step === 4) words[word + 2] = words[word + 3] = (high >> 31) & signMask;
    }
    this.length += index - from;
    return index;
  }

  protected put(low: number, high: number): void {
    if (high < 0 && this.refusesTopBit) refuseValue(this.label, String(this.join(low, high)), "what a timestamp holds");
    this.store(low, high);
  }

  protected store(low: number, high: number): void {
    const { size } = this;
    const at = size * this.length++;
    const data = this.values.reserve(at + size);
    data.setInt32(at, low, true);
    data.setInt32(at + 4, high, true);
    if (size === 8) return;
    data.setInt32(at + 8, (high >> 31) & this.signMask, true);
    data.setInt32(at + 12, (high >> 31) & this.signMask, true);
  }

  protected join(low: number, high: number): bigint {
    return (BigInt(this.signMask === 0 ? high >>> 0 : high) << 32n) + BigInt(low >>> 0);
  }
}

/** Times in seconds, as milliseconds. */
export class SecondsColumn extends WideColumn {
  override addAll(): boolean {
    return false;
  }

  override loadAll(data: DataView, origin: number, bounds: ArrayLike<number>, from: number, to: number): void {
    for (let index = from; index < to; index++) this.load(data, origin + bounds[2 * index]!);
  }

  protected override put(low: number, high: number): void {
    if (high >= 0 && high < 2048) {
      const milliseconds = 1000 * (high * WORD + (low >>> 0));
      return this.store(milliseconds | 0, Math.floor(milliseconds / WORD));
    }
    const exact = 1000n * this.join(low, high);
    if (exact >= PAST_TIMES || exact < -PAST_TIMES)
      refuseValue(this.label, `${exact / 1000n}`, "what a timestamp holds");
    this.store(Number(BigInt.asIntN(32, exact)), Number(exact >> 32n));
  }
}

/** Integers of 128 bits with decimals. */
export class HugeDecimalColumn extends NumberColumn {
  private readonly label: string;
  private readonly decimals: number;

  constructor(label: string, repr: IntRepr, decimals: number) {
    super(wideType(repr, decimals), 16);
    this.label = label;
    this.decimals = decimals;
  }

  add(value: number | bigint): void {
    const units = BigInt(value);
    if (units >= PAST_DECIMALS || units <= -PAST_DECIMALS) {
      refuseValue(this.label, spellDecimal(this.label, units, this.decimals), `a decimal's ${MOST_DIGITS} digits`);
    }
    const at = 16 * this.length++;
    const data = this.values.reserve(at + 16);
    data.setBigInt64(at, units, true);
    data.setBigInt64(at + 8, units >> 64n, true);
  }
}
