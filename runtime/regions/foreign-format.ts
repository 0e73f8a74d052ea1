// Other programs' regions: records back to back, each with its own counters or with none.
import type { SharedMemory } from "../memory/shared-memory.js";
import type { RecordShape } from "../records/codec.js";
import { LayoutError } from "../records/layout-error.js";
import { type Location, mismatch, notYet } from "../storage/location.js";
import { counterIn } from "./counter.js";
import { DraftUpdater } from "./draft-updater.js";
import type { Arrangement, Format } from "./format.js";
import { OrderedUpdater } from "./ordered-updater.js";
import { Seqlock } from "./seqlock.js";
import type { CounterField, RegionLock, RegionSpec } from "./spec.js";

type ForeignLock = Exclude<RegionLock, { kind: "table" }>;

export const countersOf = (lock: RegionLock): CounterField[] =>
  lock.kind === "pair" ? [lock.begin, lock.end] : lock.kind === "counter" ? [lock.counter] : [];

/** The bytes of a record that its constants make other than zero, each with its value. */
function marksOf({ size, writeConstants }: RecordShape): [at: number, byte: number][] {
  if (!writeConstants) return [];
  const bytes = new Uint8Array(size);
  writeConstants(new DataView(bytes.buffer), 0);
  const marks: [number, number][] = [];
  bytes.forEach((byte, at) => byte !== 0 && marks.push([at, byte]));
  return marks;
}

export function foreignFormat(spec: RegionSpec, lock: ForeignLock): Format {
  const { record: shape, at: first = 0, storeChanges, align = 1 } = spec;
  const parts = spec.isOrdered && shape.atomics;
  const { size, checkConstants, writeConstants } = shape;
  const marks = marksOf(shape);
  const byteLength = (count: number): number => first + count * size;

  /** Records that have none of their constants yet are passed over. Gives the first that has them. */
  function checkRecords(location: Location, memory: SharedMemory, count: number, isWriter: boolean): number {
    const { data, bytes } = memory;
    const blank: number[] = [];
    let found: number | undefined;
    for (let index = 0, record = first; checkConstants && index < count; index++, record += size) {
      const isMarked = marks.length === 0 || marks.some(([at]) => bytes[record + at] !== 0);
      if (!isMarked && !isWriter) continue;
      try {
        if (!isMarked && isZero(memory, record)) blank.push(record);
        else checkConstants(data, record);
      } catch (error) {
        if (!(error instanceof LayoutError)) throw error;
        throw mismatch(location, count > 1 ? `in record ${index}, ${error.message}` : error.message);
      }
      found ??= record;
    }
    if (checkConstants && found === undefined)
      throw notYet(location, `does not hold the constants of ${shape.name} yet`);
    for (const record of blank) writeConstants!(data, record);
    return found ?? first;
  }

  function isZero({ bytes }: SharedMemory, record: number): boolean {
    for (let at = record; at < record + size; at++) if (bytes[at] !== 0) return false;
    return true;
  }

  return {
    writerLockAt: lock.kind === "none" ? undefined : first,
    byteLength,
    create: () => Promise.resolve(),

    check(location, { memory }, asked, isWriter): Arrangement {
      const count = asked === "rest" ? Math.max(1, Math.floor((memory.length - first) / size)) : asked;
      if (memory.length < byteLength(count)) {
        throw notYet(location, `is too short: expected at least ${byteLength(count)} bytes, found ${memory.length}`);
      }
      const counters = countersOf(lock);
      const isLockAskew = counters.some((counter) => size % Math.min(counter.size, 4) !== 0);
      if (count > 1 && (isLockAskew || size % align !== 0)) {
        const words = isLockAskew ? "seqlock" : "fields";
        const cause = `${shape.name} takes ${size} bytes, so only the first record's ${words} could be read atomically`;
        throw new LayoutError("INVALID_ARGUMENT", `${location.owner}: ${cause}`);
      }
      const marked = checkRecords(location, memory, count, isWriter);
      const [begin, end] = counters.map((counter) => counterIn(memory, counter));
      return {
        count,
        first,
        stride: size,
        seqlock: begin && new Seqlock(begin, end),
        atomics: parts,
        updatesAt: begin && count === 1 ? wordAround(memory, first + begin.at) : undefined,
        isBlank: (record) => isZero(memory, record),
        isIntact: () => marks.every(([at, byte]) => memory.bytes[marked + at] === byte),
      };
    },

    updater(_, { memory }, { seqlock }) {
      if (!parts) return new DraftUpdater(memory, size, seqlock, storeChanges!);
      const counters = countersOf(lock).map(({ at }) => at);
      return new OrderedUpdater(memory, seqlock, { parts, storeChanges: storeChanges!, counters });
    },
  };
}

function wordAround({ length }: SharedMemory, at: number): number | undefined {
  const start = at - (at % 4);
  return start + 4 <= length ? start : undefined;
}
