// V8 ends the process when an array outgrows its limit or the heap is full, so a plain value that large is refused first.
import { LayoutError } from "./layout-error.js";

const MOST_BYTES = 2 ** 30;

/** About how much heap all the plain arrays so far have taken. */
const heap = { spent: 0 };

export const spent = (): number => heap.spent;

/** Before a plain array is made of `count` elements that take about `weight` bytes each. Gives the count. */
export function weigh(field: string, count: number, weight: number): number {
  if (count * weight > MOST_BYTES) refuseHeavy(field);
  heap.spent += count * weight;
  return count;
}

/** The same for one more element of a list, with all the arrays that it has made since `spent()` gave `before`. */
export function weighNext(field: string, weight: number, before: number): void {
  if ((heap.spent += weight) - before > MOST_BYTES) refuseHeavy(field);
}

function refuseHeavy(field: string): never {
  const advice = "read it through a view, or give an array of numbers as: typed";
  throw new LayoutError("OUT_OF_RANGE", `${field} would take more than 1 GiB as a plain array; ${advice}`);
}
