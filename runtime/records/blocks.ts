// Fixed parts that are shorter on the wire than in the schema.
import { LayoutError } from "./layout-error.js";
import { type Lease, privateLease } from "./lease.js";
import { copy } from "./memory.js";

/** For a block of `size` bytes that ends before the field does. It must end before the field starts too. */
export function endsBefore(field: string, size: number, offset: number): true {
  if (size <= offset) return true;
  const advice = "if the rest is meant to read as zeros, the record needs truncated: zeros";
  throw new LayoutError("OUT_OF_BOUNDS", `the stated length of ${size} bytes ends inside ${field}; ${advice}`);
}

/** A copy of `size` bytes, of which only the first `held` are there. */
export const zeroExtended = (data: DataView, at: number, held: number, size: number): Lease =>
  privateLease(size, (draft) => copy(data, at, draft, 0, Math.max(0, held)));

/** Stores what `zeroExtended` gave once it has been changed. The bytes that are not there must still be zeros. */
export function storeTruncated(field: string, { data: draft }: Lease, data: DataView, at: number, held: number): void {
  for (let index = Math.max(0, held); index < draft.byteLength; index++) {
    if (draft.getUint8(index) === 0) continue;
    throw new LayoutError("OUT_OF_BOUNDS", `the record is truncated before the end of ${field}; encode it anew`);
  }
  copy(draft, 0, data, at, Math.max(0, held));
}

/** The block to write: the shorter one that an input states, as a decoded older record does, or else a whole one. */
export function shortBlock(given: unknown, scale: number, addend: number, least: number, size: number): number {
  const stated = typeof given === "bigint" || Number.isInteger(given) ? scale * Number(given) + addend : size;
  return stated >= least && stated < size ? stated : size;
}
