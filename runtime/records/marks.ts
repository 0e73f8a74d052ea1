// Arrays that end at a value. The mark is that value's bytes, which lie where the next element would start.
import { LayoutError } from "./layout-error.js";
import { refuseShort } from "./refusals.js";

export type Mark = readonly number[];

function holdsMark(data: DataView, at: number, mark: Mark): boolean {
  for (let index = 0; index < mark.length; index++) if (data.getUint8(at + index) !== mark[index]) return false;
  return true;
}

export function isAtMark(field: string, data: DataView, at: number, end: number, mark: Mark): boolean {
  if (at + mark.length > end) refuseShort(`the end of ${field}`, mark.length, at, end);
  return holdsMark(data, at, mark);
}

/** How many elements of one size lie before the mark. */
export function countUntil(field: string, data: DataView, at: number, end: number, size: number, mark: Mark): number {
  let count = 0;
  while (!isAtMark(field, data, at + count * size, end, mark)) count++;
  return count;
}

/** Readers would end the array at such an element. */
export function checkUnmarked(field: string, data: DataView, at: number, mark: Mark): void {
  if (!holdsMark(data, at, mark)) return;
  throw new LayoutError("OUT_OF_RANGE", `${field} has an element that starts with the value that ends it`);
}

export function setMark(data: DataView, at: number, mark: Mark): void {
  for (let index = 0; index < mark.length; index++) data.setUint8(at + index, mark[index]!);
}

/** Checks the elements of one size that were just written, and ends them. */
export function endWithMark(field: string, data: DataView, at: number, count: number, size: number, mark: Mark): void {
  for (let index = 0; index < count; index++) checkUnmarked(field, data, at + index * size, mark);
  setMark(data, at + count * size, mark);
}
