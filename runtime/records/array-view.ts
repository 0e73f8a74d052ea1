import { INSPECT, type Inspect, type InspectOptions, Lent, readForDisplay } from "./lent.js";
import { refuseRange, refuseType } from "./refusals.js";

/** An array field, read in place. */
export abstract class ArrayView<Element> extends Lent {
  declare length: number;

  /** Throws `OUT_OF_BOUNDS` unless the index is from 0 to `length - 1`. */
  abstract at(index: number): Element;

  *[Symbol.iterator](): IterableIterator<Element> {
    for (let index = 0; index < this.length; index++) yield this.at(index);
  }

  [INSPECT](depth: number | null, options: InspectOptions, inspect: Inspect): string {
    const shown = Math.min(this.length, options.maxArrayLength ?? Infinity);
    const elements = Array.from({ length: shown }, (_, index) => readForDisplay(() => this.at(index)));
    elements.length = this.length;
    return inspect(elements, { ...options, depth });
  }
}

/** An array field, read and written in place. */
export interface ArrayEditor<Element, Input = Element> extends ArrayView<Element> {
  set(index: number, value: Input): void;
}

/** What an array field is assigned from: an array, a typed array or another array field. */
export type ArrayInput<Input> = ArrayLike<Input> | ArrayView<Input>;

/** The length of a value, which must be an array. */
export function arrayLength(field: string, value: ArrayInput<unknown>): number {
  if (value instanceof ArrayView) return value.length;
  const isArray = typeof value === "object" && value !== null && !(value instanceof Lent);
  if (!isArray || !Number.isInteger(value.length) || value.length < 0) refuseType(field, "an array", value);
  return value.length;
}

/** Checks that a value is an array, and of this length if one is given. */
export function elementsOf<Input>(field: string, value: ArrayInput<Input>, length?: number): ArrayLike<Input> {
  const found = arrayLength(field, value);
  if (length !== undefined && found !== length) refuseRange(field, `${length} elements`, String(found));
  return value instanceof ArrayView ? [...value] : value;
}
