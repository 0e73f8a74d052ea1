import * as ordering from "../memory/ordering.js";
import type { SharedMemory } from "../memory/shared-memory.js";
import type { RecordShape } from "../records/codec.js";
import { LayoutError } from "../records/layout-error.js";
import { defineHeader, type Header } from "../records/record.js";
import type { Location } from "../storage/location.js";
import type { Arrangement, Updater } from "./format.js";
import * as copying from "./record-copy.js";
import { HEAD_SEQUENCE_FIELD, HEAD_SIZE, HEAD_WRITTEN_FIELD } from "./table-constants.js";

const { fence, storeOrdered } = ordering;
const { copyWide } = copying;

/** Where a slot's own words are, from the start of its record. */
export const SEQUENCE = HEAD_SEQUENCE_FIELD.at - HEAD_SIZE;
export const WRITTEN = HEAD_WRITTEN_FIELD.at - HEAD_SIZE;
/** The same in words. V8 folds these in, as it would not an exported binding. */
const SEQUENCE_WORD = SEQUENCE / 4;
const WRITTEN_WORD = WRITTEN / 4;

/** Changes a table's records in place. The undo slot keeps the old value, for this writer or for the next. */
export class TableUpdater implements Updater {
  readonly data: DataView;
  private readonly words: Int32Array;
  private readonly wide: BigUint64Array;
  private readonly wideCount: number;
  private readonly undo: number;
  private readonly updates: number;
  private readonly prepare: Header["prepare"];

  constructor({ subject }: Location, memory: SharedMemory, arrangement: Arrangement, shape: RecordShape) {
    const { first, count, stride, seqlock, updatesAt } = arrangement;
    this.data = memory.data;
    this.words = memory.words;
    this.wide = memory.wide;
    this.wideCount = Math.ceil(shape.size / 8);
    this.undo = first + count * stride;
    this.updates = updatesAt! / 4;
    this.prepare = defineHeader(shape).prepare;

    const unfinished: number[] = [];
    for (let record = first; record < this.undo; record += stride) {
      if (!seqlock!.isSettled(record) && unfinished.push(record) > 1) {
        const cause = "has more than one unfinished update, which no single writer can leave; remove it";
        throw new LayoutError("CORRUPT_RING", `${subject} ${cause}`);
      }
    }
    for (const record of unfinished) this.abandon(record);
  }

  begin(record: number): number {
    const { words, wide, undo } = this;
    const sequence = record / 4 + SEQUENCE_WORD;
    copyWide(wide, record / 8, wide, undo / 8, this.wideCount);
    const written = (words[undo / 4 + WRITTEN_WORD] = words[record / 4 + WRITTEN_WORD]!);
    storeOrdered(words, sequence, words[sequence]! | 1);
    if (written === 0) this.beginFirst(record);
    return record;
  }

  commit(record: number): void {
    const { words, updates } = this;
    const sequence = record / 4 + SEQUENCE_WORD;
    fence();
    storeOrdered(words, sequence, (words[sequence]! + 1) | 0);
    storeOrdered(words, updates, (words[updates]! + 1) | 0);
  }

  abandon(record: number): void {
    const { words, wide, undo } = this;
    copyWide(wide, undo / 8, wide, record / 8, this.wideCount);
    words[record / 4 + WRITTEN_WORD] = words[undo / 4 + WRITTEN_WORD]!;
    this.commit(record);
  }

  private beginFirst(record: number): void {
    this.words[record / 4 + WRITTEN_WORD] = 1;
    this.prepare?.(this.data, record);
  }
}
