// A view is written by copying its bytes, so that nothing which the schema does not know of is lost.
import type { Placed } from "./codec.js";
import { move, zeroUpTo } from "./memory.js";
import { aligned } from "./tail.js";

/** A record of a newer version may end in parts that are not known, so it takes all that its view was given. */
export function forwardedSize({ $codec: { size, variable }, $lease: { data }, $at: at, $end: end }: Placed): number {
  if (variable === undefined) return size;
  const known = variable.end(data, at, end) - at;
  if (variable.setSize !== undefined) return known;
  return variable.isNewer?.(data, at) ? end - at : aligned(0, known, variable.endAlign ?? 1);
}

export function forward({ $lease, $at, $end }: Placed, data: DataView, at: number, end: number): void {
  const held = Math.min(end - at, $end - $at);
  move($lease.data, $at, data, at, held);
  zeroUpTo(data, at + held, end);
}
