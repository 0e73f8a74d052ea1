import type { Run } from "../../transport/run.js";
import { Frame } from "./structures.js";

const HEADER = Frame.size;

/** Fills a run's bounds. A stream of equal frames has the same ones in every run, so it stores those only once. */
export class FrameBounds {
  private readonly bounds: Run["bounds"];
  /** So many of the first records have the bounds of frames of `length`. */
  private alike = 0;
  private length = 0;

  constructor({ bounds }: Run) {
    this.bounds = bounds;
  }

  /** From record `first` on, which is at the offset `at`, there are `count` frames of one length. */
  add(first: number, count: number, at: number, length: number): void {
    if (first === 0 && length === this.length && count <= this.alike) return;
    const { bounds } = this;
    const stride = (length + HEADER - 1) & -HEADER;
    for (let record = first; record < first + count; record++, at += stride) {
      bounds[2 * record] = at + HEADER;
      bounds[2 * record + 1] = at + length;
    }
    if (first === 0) this.length = length;
    this.alike = first === 0 ? count : Math.min(this.alike, first);
  }
}
