import { roundUp } from "../../model/bounds.js";
import { printable } from "../../source/wording.js";
import { field, type Keys, type Value } from "../draft.js";
import { alignmentOf } from "./attributes.js";
import type { Element } from "./xml.js";

export function docOf(element: Element): string | undefined {
  const text = element.get("description")?.replace(/\s+/g, " ");
  return text && text !== element.get("name") ? printable(text) : undefined;
}

interface Member {
  readonly keys: Keys;
  readonly size: number;
  /** What its start must be a multiple of, for the `alignment` of its own members to hold. */
  readonly align?: number | undefined;
}

/** Fields that follow one another, except where an `offset` or an `alignment` leaves a gap. */
export class Block {
  readonly fields = new Map<string, Value>();
  end: number;
  /** What its own start must be a multiple of, since `alignment` counts from the start of the buffer. */
  align = 1;
  readonly #start: number;

  /** `start` is what the XML's offsets count from. */
  constructor(start = 0) {
    this.end = this.#start = start;
  }

  add(name: string, element: Element, { keys, size, align = 1 }: Member): void {
    const [stated, alignment] = size === 0 ? [undefined, 1] : [element.count("offset"), alignmentOf(element)];
    const offset = stated === undefined ? roundUp(this.end, alignment) : this.#start + stated;
    if (offset < this.end) {
      element.refuse(`this overlaps the field before it, which ends at ${this.end - this.#start}`, "offset");
    }
    if (offset % align !== 0) element.refuse(`its members have an alignment, so it needs alignment="${align}" too`);
    const { repr, ...rest } = keys;
    // With `at`, a field that is absent keeps its place.
    const at = offset > this.end || rest["if"] !== undefined ? offset : undefined;
    this.fields.set(name, field({ repr, at, ...rest, doc: docOf(element) }));
    this.end = offset + size;
    this.align = Math.max(this.align, alignment, align);
  }
}
