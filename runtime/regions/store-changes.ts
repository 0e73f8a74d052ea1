// Stores what an editor has changed in a draft: each number in one access, and nothing else, since other programs may be
// writing the rest.
import type { RecordCopy, Words } from "./record-copy.js";

/** The draft's second room holds the record as it was. */
export type StoreChanges = (draft: RecordCopy, to: Words, record: number) => void;

/** Where a record has numbers of 2, 4 or 8 bytes: `count` of them in a row, or of records that have some. */
export type RecordNumbers = readonly (readonly [at: number, count: number, size: number, within?: RecordNumbers])[];

/** The width of a byte that no editor may change. */
const RESERVED = 255;

/** For each byte of a record, the size of the number that starts there, or 0. */
function markWidths(widths: Uint8Array, numbers: RecordNumbers, start: number): void {
  for (const [first, count, size, within] of numbers) {
    for (let n = 0, at = start + first; n < count; n++, at += size) {
      if (within) markWidths(widths, within, at);
      else widths[at] = Math.max(widths[at]!, size);
    }
  }
}

/** For any record at any place. One that is short and aligned has a function generated, which takes a third of the time. */
export function changeStorer(
  size: number,
  numbers: RecordNumbers,
  reserved: readonly (readonly [at: number, size: number])[],
): StoreChanges {
  let widths: Uint8Array | undefined;
  return (draft, to, record) => {
    if (widths === undefined) {
      markWidths((widths = new Uint8Array(size)), numbers, 0);
      for (const [at, length] of reserved) widths.fill(RESERVED, at, at + length);
    }
    const { words, at: lead } = draft;
    const toOld = 2 * draft.wideRoom;
    for (let at = 0, end = lead + size; at < end; at += 8) {
      const low = at >> 2;
      if (words[low] === words[low + toOld] && words[low + 1] === words[low + 1 + toOld]) continue;
      if (at >= lead && widths[at - lead] === 8) to.wide[(record - lead + at) / 8] = draft.wide[at >> 3]!;
      else storePieces(draft, to, record - lead, widths, Math.max(at, lead), Math.min(at + 8, end));
    }
  };
}

/** The same within one word of 8 bytes. */
function storePieces(draft: RecordCopy, to: Words, start: number, widths: Uint8Array, at: number, end: number): void {
  const { words, halves, bytes } = draft;
  while (at < end) {
    const width = widths[at - draft.at];
    const old = at + 8 * draft.wideRoom;
    if (width === 4 && (at & 3) === 0) {
      if (words[at >> 2] !== words[old >> 2]) to.words[(start + at) / 4] = words[at >> 2]!;
      at += 4;
    } else if (width === 2 && (at & 1) === 0) {
      if (halves[at >> 1] !== halves[old >> 1]) to.halves[(start + at) / 2] = halves[at >> 1]!;
      at += 2;
    } else {
      if (width !== RESERVED && bytes[at] !== bytes[old]) to.bytes[start + at] = bytes[at]!;
      at++;
    }
  }
}
