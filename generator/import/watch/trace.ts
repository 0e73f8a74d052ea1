// What one call of the owner's did to the ring's memory, in order.

/** An integer in the ring's memory or in a frame. */
export interface Word {
  readonly name: string;
  readonly at: number;
  readonly size: number;
  readonly bigEndian: boolean;
  readonly signed: boolean;
}

export interface Span {
  readonly at: number;
  readonly size: number;
}

/** Eight aligned bytes. */
export interface Change {
  readonly at: number;
  readonly before: Buffer;
  readonly after: Buffer;
}

/** One instruction. Where the driver cannot step, all of a call's stores are one access, and it has no loads. */
export interface Access {
  readonly at: number;
  /** None for a load. */
  readonly changes?: Change[];
}

export type Trace = readonly Access[];

export const holds = ({ at, size }: Span, offset: number): boolean => offset >= at && offset < at + size;

export const overlap = (a: Span, b: Span): boolean => a.at < b.at + b.size && b.at < a.at + a.size;

/** Unsigned. `bytes` starts at the offset `start`. */
export function valueIn(bytes: Buffer, { at, size, bigEndian }: Word, start = 0): bigint {
  const own = Buffer.from(bytes.subarray(at - start, at - start + size));
  return BigInt(`0x0${(bigEndian ? own : own.reverse()).toString("hex")}`);
}

export function bytesOf({ size, bigEndian }: Word, value: bigint): Buffer {
  const bytes = Buffer.from(
    BigInt.asUintN(8 * size, value)
      .toString(16)
      .padStart(2 * size, "0"),
    "hex",
  );
  return bigEndian ? bytes : bytes.reverse();
}

/** The offsets of the bytes that a store changed. */
export function changedBy({ changes = [] }: Access): number[] {
  const offsets = [];
  for (const { at, before, after } of changes)
    for (let n = 0; n < 8; n++) if (before[n] !== after[n]) offsets.push(at + n);
  return offsets;
}

/** Those too, and the first that it stored even if that stayed as it was. */
export function storedBy(access: Access): number[] {
  const isSeen = access.changes?.some(({ at }) => access.at - at >= 0 && access.at - at < 8);
  return isSeen ? [access.at, ...changedBy(access)] : changedBy(access);
}

const storesTo = (span: Span) => (access: Access) =>
  access.changes?.some(({ at }) => at < span.at + span.size && span.at < at + 8) === true &&
  storedBy(access).some((at) => holds(span, at));

/** Each of these is a place in the trace, or -1. */
export const firstStoreTo = (trace: Trace, span: Span): number => trace.findIndex(storesTo(span));
export const lastStoreTo = (trace: Trace, span: Span): number => trace.findLastIndex(storesTo(span));
export const lastLoadFrom = (trace: Trace, span: Span): number =>
  trace.findLastIndex(({ at, changes }) => !changes && holds(span, at));

export const touches = (trace: Trace, span: Span): boolean =>
  lastLoadFrom(trace, span) >= 0 || lastStoreTo(trace, span) >= 0;

/** What each store to an aligned word left in it. */
export const valuesStored = (trace: Trace, word: Word): bigint[] =>
  trace
    .filter(storesTo(word))
    .flatMap(({ changes }) => changes!.filter(({ at }) => holds({ at, size: 8 }, word.at)))
    .map(({ at, after }) => valueIn(after, word, at));
