// Brings records of an older schema up to the reader's, by filling in the fields that they lack.
import { fromHex } from "../records/hex.js";
import { copy, zero } from "../records/memory.js";
import type { Comparison, FieldName } from "./compare.js";

/** What a field reads as in a payload that is too old to have it. Generated code spells these out. */
export interface Fallback extends FieldName {
  /** The field's default, in hex. */
  readonly bytes: string;
  /** Where it goes in the payload, `count` times. Without this it goes at the end, at a multiple of `stride`. */
  readonly at?: number;
  readonly count?: number;
  readonly stride?: number;
  /** For a field of the payload's own record: the size of that record's fixed part. */
  readonly size?: number;
  /** For a union: the bytes, in hex, that the case has at `tagAt`. */
  readonly tag?: string;
  readonly tagAt?: number;
}

interface Fill extends Required<Omit<Fallback, "bytes" | "tag" | keyof FieldName>> {
  readonly bytes: DataView;
  readonly tag: Uint8Array;
  /** A shorter payload is damaged, and is left for the reader to refuse. */
  readonly least: number;
}

const AT_END = -1;

const isFor = ({ record, field }: FieldName, other: FieldName): boolean =>
  record === other.record && field === other.field;

/** Why a reader cannot open a ring of the stored schema, as a clause, if it cannot. */
export function refusalOf({ conflict, lacking }: Comparison, fallbacks: readonly Fallback[]): string | undefined {
  const name = lacking.find((field) => !fallbacks.some((fallback) => isFor(fallback, field)));
  return conflict ?? (name && `it lacks ${name.record}.${name.field}, which has no default that could stand in for it`);
}

export class Upgrade {
  /** The most that a payload grows. */
  readonly growth: number;
  private readonly fills: readonly Fill[];

  constructor({ lacking }: Comparison, fallbacks: readonly Fallback[]) {
    this.fills = fallbacks.flatMap((fallback) => {
      const { field, at = AT_END, count = 1, stride = 0, size = 0, tag = "", tagAt = 0 } = fallback;
      const storedSize = lacking.find((name) => isFor(name, fallback))?.storedSize;
      if (storedSize === undefined) return [];
      const bytes = new DataView(fromHex(field, fallback.bytes).buffer);
      const least = size > 0 || at === AT_END ? storedSize : at + (count - 1) * stride + bytes.byteLength;
      return { bytes, at, count, stride, size, least, tagAt, tag: fromHex(field, tag) };
    });
    const appended = this.fills.reduce(
      (sum, { at, bytes, stride }) => sum + (at === AT_END ? stride + bytes.byteLength : 0),
      0,
    );
    this.growth = this.fills.reduce((most, { size }) => Math.max(most, size), 0) + appended;
  }

  /** Copies a payload with its defaults filled in, and gives its new length. */
  apply(from: DataView, start: number, length: number, to: DataView, toAt: number): number {
    const { fills } = this;
    let end = length;
    copy(from, start, to, toAt, length);
    for (let n = 0; n < fills.length; n++) {
      const { bytes, at, count, stride, size, least, tag, tagAt } = fills[n]!;
      let applies = length >= least && length >= tagAt + tag.length;
      for (let index = 0; applies && index < tag.length; index++) {
        applies = to.getUint8(toAt + tagAt + index) === tag[index];
      }
      if (!applies) continue;
      if (end < size) zero(to, toAt + end, size - end);
      end = Math.max(end, size);
      if (at === AT_END) for (; stride > 0 && end % stride > 0; end++) to.setUint8(toAt + end, 0);
      const first = toAt + (at === AT_END ? end : at);
      for (let index = 0; index < count; index++) copy(bytes, 0, to, first + index * stride, bytes.byteLength);
      if (at === AT_END) end += bytes.byteLength;
    }
    return end;
  }
}
