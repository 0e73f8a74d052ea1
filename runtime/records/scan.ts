import { LayoutError } from "./layout-error.js";
import { refuseBounds } from "./refusals.js";

export const DONE = { done: true, value: undefined } as const;

export type Step<View> = IteratorResult<View, undefined>;

/** An iterator over records that lie back to back. */
abstract class Scan<View> implements IterableIterator<View> {
  abstract next(): Step<View>;

  [Symbol.iterator](): this {
    return this;
  }
}

/** Each flat record generates its own `next`, which moves the view on by one record. */
export abstract class FlatScan<View extends { $at: number }> extends Scan<View> {
  declare protected readonly view: View;
  declare protected readonly step: Step<View>;
  /** Where the last record that fits would start. */
  declare protected readonly last: number;
  declare private readonly end: number;

  /** The view is at the first record. */
  constructor(view: View, size: number, end: number) {
    super();
    view.$at -= size;
    this.view = view;
    this.step = { done: false, value: view };
    this.last = end - size;
    this.end = end;
  }

  /** Ends the scan, which must have used every byte. */
  protected finish(record: string, at: number): Step<View> {
    if (at < this.end) refuseBounds(`the last ${record}`, this.end - this.last, this.end - at);
    return DONE;
  }
}

/** For records whose sizes differ. `place` checks the one at an offset, and gives a view that ends where it does. */
export class MeasuredScan<View extends { readonly $end: number }> extends Scan<View> {
  readonly #name: string;
  readonly #place: (at: number) => View;
  readonly #end: number;
  #at: number;
  #step: { done: false; value: View } | undefined;

  constructor(name: string, at: number, end: number, place: (at: number) => View) {
    super();
    this.#name = name;
    this.#at = at;
    this.#end = end;
    this.#place = place;
  }

  next(): Step<View> {
    if (this.#at >= this.#end) return DONE;
    const view = this.#place(this.#at);
    if (view.$end === this.#at) {
      throw new LayoutError("INVALID_ARGUMENT", `this ${this.#name} takes no bytes, so a scan would never end`);
    }
    this.#at = view.$end;
    this.#step ??= { done: false, value: view };
    this.#step.value = view;
    return this.#step;
  }
}
