// Iterators over records that lie back to back. Each record gets a view of its own, so views may be kept.
import { atOffset, LayoutError } from "./layout-error.js";
import type { Lease } from "./lease.js";
import { DONE, type Step } from "./lent.js";
import { keepOutOfLine } from "./out-of-line.js";
import { Shortage } from "./refusals.js";

abstract class Scan<View> implements IterableIterator<View> {
  abstract next(): Step<View>;

  [Symbol.iterator](): IterableIterator<View> {
    return this;
  }
}

/**
 * Each flat record generates its own `next` and `value`. It is its own result, and makes a view only when `value` is
 * read, since that is the one way in which V8 does without the view in a `for … of`.
 */
export abstract class FlatScan<View> extends Scan<View> {
  declare readonly done: false;
  declare protected readonly lease: Lease;
  declare protected readonly end: number;
  /** Where the current record starts, and the one after it. */
  declare protected at: number;
  declare protected after: number;
  declare private readonly start: number;

  constructor(lease: Lease, at: number, end: number) {
    super();
    this.done = false;
    this.lease = lease;
    this.end = end;
    this.at = this.after = this.start = at;
  }

  abstract get value(): View;

  /** Ends the scan, which must have used every byte. */
  protected finish(record: string, size: number): Step<View> {
    const { after, end } = this;
    if (after < end) throw atOffset(new Shortage(`the last ${record}`, size, after, end), after - this.start);
    // A result of another shape would make V8 keep every view of the loop.
    (this as { done: boolean }).done = true;
    return this;
  }

  protected check(checkConstants: (data: DataView, at: number) => void): void {
    try {
      checkConstants(this.lease.data, this.after);
    } catch (error) {
      throw atOffset(error, this.after - this.start);
    }
  }
}

/** Gives a `FlatScan` to loops, which read each result at once, and results of their own to those who call `next`. */
export class SteadyScan<View> extends Scan<View> {
  readonly #scan: IterableIterator<View>;

  constructor(scan: IterableIterator<View>) {
    super();
    this.#scan = scan;
  }

  next(): Step<View> {
    const { done, value } = this.#scan.next();
    return done ? DONE : { done: false, value };
  }

  override [Symbol.iterator](): IterableIterator<View> {
    return this.#scan;
  }
}

export function refuseEndless(record: string): never {
  throw new LayoutError("INVALID_ARGUMENT", `this ${record} takes no bytes, so the input would never end`);
}

/** For records whose sizes differ. `place` checks the one at an offset, and gives a view that ends where it does. */
export class MeasuredScan<View extends { readonly $end: number }> extends Scan<View> {
  readonly #name: string;
  readonly #place: (at: number) => View;
  readonly #start: number;
  readonly #end: number;
  #at: number;

  constructor(name: string, at: number, end: number, place: (at: number) => View) {
    super();
    this.#name = name;
    this.#start = this.#at = at;
    this.#end = end;
    this.#place = place;
  }

  static {
    keepOutOfLine(this, "take");
  }

  next(): Step<View> {
    const value = this.take();
    return { done: value === undefined, value } as Step<View>;
  }

  /** Inlined, its walk would leave no room for the accessors in the caller's loop. */
  private take(): View | undefined {
    const at = this.#at;
    if (at >= this.#end) return undefined;
    try {
      const view = this.#place(at);
      if (view.$end === at) refuseEndless(this.#name);
      this.#at = view.$end;
      return view;
    } catch (error) {
      throw atOffset(error, at - this.#start);
    }
  }
}
