import { LayoutError } from "./layout-error.js";
import { refuseBounds } from "./refusals.js";

const DONE = { done: true, value: undefined } as const;

export type Step<View> = IteratorResult<View, undefined>;

/** An iterator over records that lie back to back. */
abstract class Scan<View> implements IterableIterator<View> {
  abstract next(): Step<View>;

  [Symbol.iterator](): this {
    return this;
  }
}

/** Each flat record generates its own `next`. */
export abstract class FlatScan<View extends { readonly $at: number }> extends Scan<View> {
  declare protected readonly view: View;
  declare protected readonly step: Step<View>;
  declare protected readonly end: number;
  declare protected at: number;

  constructor(view: View, end: number) {
    super();
    this.view = view;
    this.step = { done: false, value: view };
    this.end = end;
    this.at = view.$at;
  }

  /** Ends the scan, which must have used every byte. */
  protected finish(record: string, size: number, left: number): Step<View> {
    if (left > 0) refuseBounds(`the last ${record}`, size, left);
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
