// A schema's bit ranges belong to an integer, so bit-fields must be gathered into words.
import type { NativeMember } from "./native-type.js";

export type BitField = NativeMember & Required<Pick<NativeMember, "bits">>;

export interface Extent {
  readonly offset: number;
  readonly size: number;
}

export interface Word<T extends BitField = BitField> extends Extent {
  readonly fields: readonly T[];
}

export const isIntegerSize = (size: number): boolean => (size >= 1 && size <= 8) || size === 16;

const endOf = ({ offset, size }: Extent): number => offset + size;
const bitEnd = ({ bits }: BitField): number => bits.start + bits.width;
/** The fewest bytes that hold some fields, which are in order. */
function tightWord<T extends BitField>(fields: readonly T[]): Word<T> {
  const { offset } = fields[0]!;
  return { offset, size: Math.ceil(bitEnd(fields.at(-1)!) / 8) - offset, fields };
}

/** Splits `items` before each one that does not `join` those before it. */
function split<T>(items: readonly T[], joins: (group: readonly T[], next: T) => boolean): T[][] {
  const groups: T[][] = [];
  for (const item of items) {
    const group = groups.at(-1);
    if (group && joins(group, item)) group.push(item);
    else groups.push([item]);
  }
  return groups;
}

/** The storage unit that the source declares for a field, if the field is within it. */
function unitOf(field: BitField): Extent | undefined {
  const { size } = field.type;
  const unit = { offset: field.offset - (field.offset % size), size };
  return bitEnd(field) <= 8 * endOf(unit) ? unit : undefined;
}

/**
 * Words for bit-fields that follow one another within `room`. A word is the declared storage unit where that is free,
 * and otherwise as few bytes as will do. Packed fields can form a chain that no integer holds, and their words then
 * share a byte. One field that needs nine bytes gets a word of that size, which is no integer.
 */
export function wordsFor<T extends BitField>(fields: readonly T[], room: Extent): Word<T>[] {
  const chains = split(fields, (chain, next) => next.bits.start < 8 * Math.ceil(bitEnd(chain.at(-1)!) / 8));
  const groups = split(chains, ([first], next) => {
    const unit = unitOf(first![0]!);
    return unit !== undefined && unit.size <= 8 && bitEnd(next.at(-1)!) <= 8 * endOf(unit);
  }).map((group) => tightWord(group.flat()));

  const words: Word<T>[] = [];
  for (const [index, word] of groups.entries()) {
    const from = words.length > 0 ? endOf(words.at(-1)!) : room.offset;
    const to = groups[index + 1]?.offset ?? endOf(room);
    const fits = (wider: Extent): boolean => wider.offset >= from && endOf(wider) >= endOf(word) && endOf(wider) <= to;
    const units = word.fields.flatMap((field) => unitOf(field) ?? []).filter(({ offset }) => offset <= word.offset);
    const choices = [...units, word, { offset: word.offset, size: 16 }];
    const chosen = choices.find((choice) => isIntegerSize(choice.size) && fits(choice));
    if (chosen) words.push({ offset: chosen.offset, size: chosen.size, fields: word.fields });
    else words.push(...split(word.fields, (part, next) => tightWord([...part, next]).size <= 8).map(tightWord));
  }
  return words;
}
