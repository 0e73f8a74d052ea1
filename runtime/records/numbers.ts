// Arrays of numbers, to and from typed arrays in one copy.
import { type ArrayEditor, type ArrayInput, arrayLength, ArrayView, elementsOf } from "./array-view.js";
import { borrow } from "./borrow.js";
import { LayoutError } from "./layout-error.js";
import { addHooks } from "./lent.js";
import { refuseOffset } from "./locate.js";
import { getBytes, move, moveArray, windowOf } from "./memory.js";
import { FLOAT32_OVERFLOW, refuseType } from "./refusals.js";

export type TypedArray =
  | Int8Array
  | Uint8Array
  | Int16Array
  | Uint16Array
  | Int32Array
  | Uint32Array
  | Float32Array
  | Float64Array
  | BigInt64Array
  | BigUint64Array;

interface TypedArrayClass<Typed> {
  new (length: number): Typed;
  new (buffer: ArrayBufferLike, byteOffset?: number, length?: number): Typed;
  readonly BYTES_PER_ELEMENT: number;
  readonly name: string;
}

/** How the numbers of an array are stored. */
export interface Numbers<Typed extends TypedArray = TypedArray> {
  readonly Array: TypedArrayClass<Typed>;
  /** The bytes that each takes. */
  readonly size: number;
  readonly isBigEndian?: true;
  /** For numbers that no typed array stores as they are, such as a `u24`. */
  load?(data: DataView, at: number): number | bigint;
}

/** An array of numbers, read in place. One of several dimensions gives all its numbers, row after row. */
export interface NumbersView<Element, Typed> extends ArrayView<Element> {
  /** A copy that is safe to keep. */
  toTypedArray(): Typed;
  /** Copies the numbers to `target` from its index `offset` on, and gives their count. */
  copyTo(target: Typed, offset?: number): number;
  /** Lends the numbers until `use` returns: in place if that is safe, and else as a copy, which an editor stores. */
  borrow<Result>(use: (numbers: Typed) => Result): Result;
}

/** An array of numbers, read and written in place. */
export interface NumbersEditor<Element, Typed, Input = Element>
  extends NumbersView<Element, Typed>, ArrayEditor<Element, Input> {}

/** The base of generated arrays of numbers. */
export abstract class NumberArray<Element = unknown> extends ArrayView<Element> {
  abstract get $numbers(): Numbers;

  /** For an array of several dimensions: how many numbers each element has. */
  get $row(): number | undefined {
    return undefined;
  }

  get $count(): number {
    return this.length * (this.$row ?? 1);
  }
}

addHooks(NumberArray, {
  toTypedArray() {
    return getNumbers(this.$lease.data, this.$at, this.$count, this.$numbers);
  },
  copyTo(target: TypedArray, offset = 0) {
    const { $numbers: numbers, $count: count } = this;
    if (kindOf(target) !== numbers.Array.name) refuseType("the target", `a ${numbers.Array.name}`, target);
    if (!Number.isInteger(offset) || offset < 0) refuseOffset("the copy", offset, 0, target.length);
    if (offset + count > target.length) {
      const room = Math.max(0, target.length - offset);
      throw new LayoutError("OUT_OF_BOUNDS", `the copy needs room for ${count} numbers, found ${room}`);
    }
    loadNumbers(this.$lease.data, this.$at, numbers, target.subarray(offset, offset + count));
    return count;
  },
  borrow(use: (numbers: TypedArray) => unknown) {
    const { $lease: lease, $at: at, $numbers: numbers, $count: count } = this;
    const InPlace = numbers.load || numbers.isBigEndian ? undefined : numbers.Array;
    const copy = (): TypedArray => getNumbers(lease.data, at, count, numbers);
    const store = (values: TypedArray): void => {
      if (numbers.load) storeChanged(this as Editable, values, copy());
      else setNumbers(lease.data, at, values, numbers);
    };
    const length = count * numbers.size;
    return borrow({ lease, at, length, InPlace, copy, store: "set" in this ? store : undefined }, use);
  },
});

type Editable = NumberArray & ArrayEditor<unknown>;

/** For numbers that are converted, and so must be checked, and may not come back as they were. */
function storeChanged(editor: Editable, values: TypedArray, before: TypedArray, start = 0): void {
  const row = editor.$row;
  for (let index = 0; index < editor.length; index++) {
    const at = start + index * (row ?? 1);
    if (row !== undefined) storeChanged(editor.at(index) as Editable, values, before, at);
    else if (!Object.is(values[at], before[at])) editor.set(index, values[at]);
  }
}

/** The class of a typed array, even of another realm's. A `Buffer` is a `Uint8Array`. */
const kindOf = (value: unknown): string | undefined =>
  ArrayBuffer.isView(value) ? (value as TypedArray)[Symbol.toStringTag] : undefined;

const bytesOf = (array: TypedArray): Uint8Array => new Uint8Array(array.buffer, array.byteOffset, array.byteLength);

/** Turns the byte order of each number round, in place. */
function swap(data: DataView, at: number, length: number, size: number): void {
  const end = at + length;
  if (size === 2) for (; at < end; at += 2) data.setUint16(at, data.getUint16(at), true);
  else if (size === 4) for (; at < end; at += 4) data.setInt32(at, data.getInt32(at), true);
  else {
    for (; at < end; at += 8) {
      const high = data.getInt32(at);
      data.setInt32(at, data.getInt32(at + 4), true);
      data.setInt32(at + 4, high, true);
    }
  }
}

function loadNumbers(data: DataView, at: number, { size, isBigEndian, load }: Numbers, target: TypedArray): void {
  if (load) {
    for (let index = 0; index < target.length; index++) target[index] = load(data, at + size * index);
    return;
  }
  bytesOf(target).set(windowOf(data, at, target.byteLength));
  if (isBigEndian) swap(new DataView(target.buffer), target.byteOffset, target.byteLength, size);
}

export function getNumbers<Typed extends TypedArray>(
  data: DataView,
  at: number,
  count: number,
  numbers: Numbers<Typed>,
): Typed {
  if (!numbers.load && !numbers.isBigEndian) return new numbers.Array(getBytes(data, at, count * numbers.size).buffer);
  const target = new numbers.Array(count);
  loadNumbers(data, at, numbers, target);
  return target;
}

/** Whether the value is the numbers' own typed array, or a view of such numbers, so that none can be refused. */
export function isCopied(value: unknown, numbers: Numbers): value is TypedArray | NumberArray {
  if (!(value instanceof NumberArray)) return kindOf(value) === numbers.Array.name;
  const { Array, load } = value.$numbers;
  return Array === numbers.Array && !load && value.$row === undefined;
}

/** The least and the greatest value of each typed array of integers that gives numbers. */
const RANGES: Partial<Record<string, readonly [number, number]>> = {
  Int8Array: [-0x80, 0x7f],
  Uint8Array: [0, 0xff],
  Uint8ClampedArray: [0, 0xff],
  Int16Array: [-0x8000, 0x7fff],
  Uint16Array: [0, 0xffff],
  Int32Array: [-0x80000000, 0x7fffffff],
  Uint32Array: [0, 0xffffffff],
};

/** Whether a typed array of that class takes every one of the values. */
function takesAll(kind: string, values: Float64Array): boolean {
  const [own, given] = [RANGES[kind], RANGES[values[Symbol.toStringTag]]];
  if (kind === "Float64Array" || (given && (!own || (given[0] >= own[0] && given[1] <= own[1])))) return true;
  const [least, most] = own ?? [0, 0];
  for (let index = 0; index < values.length; index++) {
    const value = values[index]!;
    const misfits = own
      ? !(value >= least && value <= most && Math.floor(value) === value)
      : Math.abs(value) >= FLOAT32_OVERFLOW && Number.isFinite(value);
    if (misfits) return false;
  }
  return true;
}

/** Stores a typed array of another class, unless one of its values would be refused. */
function convert(data: DataView, at: number, values: unknown, { Array: Typed, size }: Numbers): boolean {
  const kind = kindOf(values);
  if (kind === undefined || kind.startsWith("Big") || Typed.name.startsWith("Big")) return false;
  const source = values as Float64Array;
  if (!takesAll(Typed.name, source)) return false;
  const start = data.byteOffset + at;
  const isAligned = start % size === 0;
  const target = isAligned ? new Typed(data.buffer, start, source.length) : new Typed(source.length);
  (target as Float64Array).set(source);
  if (!isAligned) moveArray(bytesOf(target), data, at);
  return true;
}

/** Stores a typed array or a view at once. False, with nothing stored, if its numbers must go one at a time. */
export function setNumbers(data: DataView, at: number, values: ArrayInput<unknown>, numbers: Numbers): boolean {
  if (Array.isArray(values)) return false;
  const { size, isBigEndian } = numbers;
  let swaps = isBigEndian === true;
  if (!isCopied(values, numbers)) {
    if (!convert(data, at, values, numbers)) return false;
  } else if (values instanceof NumberArray) {
    move(values.$lease.data, values.$at, data, at, size * values.length);
    swaps = isBigEndian !== values.$numbers.isBigEndian;
  } else moveArray(bytesOf(values), data, at);
  if (swaps) swap(data, at, size * values.length, size);
  return true;
}

/** The same as `elementsOf`, but a view that `setNumbers` will take stays as it is. */
export function numbersOf<Input>(
  field: string,
  value: ArrayInput<Input>,
  length: number,
  numbers: Numbers,
): ArrayLike<Input> {
  const isTaken = !Array.isArray(value) && isCopied(value, numbers) && arrayLength(field, value) === length;
  return isTaken ? (value as ArrayLike<Input>) : elementsOf(field, value, length);
}
