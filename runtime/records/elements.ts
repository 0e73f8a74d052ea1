import { DONE } from "./lent.js";

/** Iterates over whatever has an index. */
export class Elements<Element> implements IterableIterator<Element> {
  readonly #length: number;
  readonly #at: (index: number) => Element;
  #index = 0;

  constructor(length: number, at: (index: number) => Element) {
    this.#length = length;
    this.#at = at;
  }

  next(): IteratorResult<Element, undefined> {
    return this.#index < this.#length ? { done: false, value: this.#at(this.#index++) } : DONE;
  }

  [Symbol.iterator](): this {
    return this;
  }
}
