// A position says which ring a record was in, and where. Its last 20 decimal digits are the ring's own count, and
// those before them are when the ring was made. So whoever has the ring can tell it, with or without a journal.

/** More than any cursor counts. */
const SPAN = 10n ** 20n;

export const positionIn = (ring: bigint, count: bigint): bigint => ring * SPAN + count;

export const ringAt = (position: bigint): bigint => position / SPAN;

export const countAt = (position: bigint): bigint => position % SPAN;

export const inOneRing = (position: bigint, other: bigint): boolean => ringAt(position) === ringAt(other);

/** Across rings, only the later one's part is known. */
export const distanceBetween = (from: bigint, to: bigint): number =>
  Math.max(0, Number(inOneRing(from, to) ? to - from : countAt(to)));

/** How far a record moves the position: by its length and `overhead`, rounded up to a multiple of `align`, or else by `step`. */
export type Stride = { readonly step: number } | { readonly overhead: number; readonly align: number };

export const BY_RECORD: Stride = { step: 1 };

export function strideOf(stride: Stride, length: number): number {
  if ("step" in stride) return stride.step;
  return Math.ceil((stride.overhead + length) / stride.align) * stride.align;
}
