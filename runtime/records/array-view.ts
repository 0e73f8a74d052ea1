import { Elements } from "./elements.js";
import { weigh } from "./heap.js";
import {
  addHooks,
  INSPECT,
  type Inspect,
  type InspectOptions,
  Lent,
  readForDisplay,
  refuseIndexing,
  refuseOtherKeys,
} from "./lent.js";
import { refuseIndex, refuseRange, refuseType } from "./refusals.js";

/** An array field, read in place. */
export abstract class ArrayView<Element> extends Lent {
  /** How many elements it has. */
  declare length: number;

  /** Throws `OUT_OF_BOUNDS` unless the index is from 0 to `length - 1`. */
  abstract at(index: number): Element;

  /** Gives each element in turn. */
  [Symbol.iterator](): IterableIterator<Element> {
    // Generated arrays have a quicker one of their own.
    return new Elements(this.length, (index) => this.at(index));
  }
}

function copyOf<Element>(field: string, view: ArrayView<Element>): Element[] {
  if (view.length > 0) weigh(field, view.length, typeof view.at(0) === "number" ? 12 : 64);
  return [...view];
}

addHooks(ArrayView, {
  /** The elements, which is what `Buffer.from(view)` takes. */
  valueOf() {
    return copyOf("the array", this);
  },
  toJSON() {
    return copyOf("the array", this).map((element) => (typeof element === "bigint" ? String(element) : element));
  },
  [INSPECT](depth: number | null, options: InspectOptions, inspect: Inspect): string {
    const shown = Math.min(this.length, options.maxArrayLength ?? Infinity);
    const elements = Array.from({ length: shown }, (_, index) => readForDisplay(() => this.at(index)));
    elements.length = this.length;
    return inspect(elements, { ...options, depth });
  },
});

refuseIndexing(ArrayView.prototype, "at(index), or [...view] for a copy");
refuseOtherKeys(
  ArrayView.prototype,
  ["length", "$stride", "$end", "$outer", "$around", "$index", "$start", "$next"],
  () => {
    return "a view is not an array and cannot be indexed; use set(index, value)";
  },
);

/** What the iterators of generated arrays have as their `Symbol.iterator`. */
export function itself<Self>(this: Self): Self {
  return this;
}

/** An array whose elements differ in size. It remembers where it was, so that `at` in order takes linear time. */
export interface ListView<Element> extends ArrayView<Element> {
  $end: number;
  /** The element that `at` last gave, or -1, where it starts, and where the one after it does. */
  $index: number;
  $start: number;
  $next: number;
  /** Where the element at `next` ends. */
  $skip(next: number): number;
}

/** Where an element starts. */
export function seek(field: string, list: ListView<unknown>, index: number): number {
  if (!Number.isInteger(index) || index < 0 || index >= list.length) refuseIndex(field, index, list.length);
  if (index === list.$index) return list.$start;
  const isAhead = index > list.$index;
  let next = isAhead ? list.$next : list.$at;
  for (let passed = isAhead ? list.$index + 1 : 0; passed < index; passed++) next = list.$skip(next);
  return next;
}

/** Finding an earlier element afresh costs next to nothing, and is right even if the bytes have changed. */
const FIRST_RESUMED = 16;

/**
 * Takes up the walk of the list that the same getter gave last, so that `view.items.at(index)` is linear too. Then it
 * counts the elements, if their number is not stated and `length` is -1.
 */
export function resume(list: ListView<unknown>, last: ListView<unknown> | undefined): void {
  if (last !== undefined && continues(list, last)) {
    list.length = last.length;
    list.$index = last.$index;
    list.$start = last.$start;
    list.$next = last.$next;
  } else if (list.length < 0) {
    list.length = 0;
    for (let next = list.$at; next < list.$end; next = list.$skip(next)) list.length++;
  }
}

function continues(list: ListView<unknown>, { $at, $end, $index, length }: ListView<unknown>): boolean {
  const isSameList = $at === list.$at && $end === list.$end && (list.length < 0 || length === list.length);
  return isSameList && $index >= FIRST_RESUMED && $index < length - 1;
}

/** An array field, read and written in place. */
export interface ArrayEditor<Element, Input = Element> extends ArrayView<Element> {
  /** Stores one element. Throws `OUT_OF_BOUNDS` as `at` does. */
  set(index: number, value: Input): void;
}

/** What an array field is assigned from: an array, a typed array or another array field. */
export type ArrayInput<Input> = ArrayLike<Input> | ArrayView<Input>;

/** The length of a value, which must be an array. */
export function arrayLength(field: string, value: ArrayInput<unknown>): number {
  if (Array.isArray(value) || value instanceof ArrayView) return value.length;
  const isArray = typeof value === "object" && value !== null && !(value instanceof Lent);
  if (!isArray || !Number.isInteger(value.length) || value.length < 0) refuseType(field, "an array", value);
  return value.length;
}

/** Checks that a value is an array, and of this length if one is given. */
export function elementsOf<Input>(field: string, value: ArrayInput<Input>, length?: number): ArrayLike<Input> {
  return Array.isArray(value) && value.length === length ? value : checkElements(field, value, length);
}

function checkElements<Input>(field: string, value: ArrayInput<Input>, length?: number): ArrayLike<Input> {
  const found = arrayLength(field, value);
  if (length !== undefined && found !== length) refuseRange(field, `${length} elements`, String(found));
  return value instanceof ArrayView ? copyOf(field, value) : value;
}
