// Finds where to start reading. An index has no checksum, so it only says where chunks are, and the chunks say the rest.
import { Opcode } from "@mcap/core";
import { RECORD_HEAD } from "./format.js";
import { getSize, MAGIC, type McapReader } from "./mcap-reader.js";

const FOOTER_SIZE = RECORD_HEAD + 20;
/** Where a chunk's index has its fields, and its size without its map of channels. */
const INDEX = { chunkAt: 25, mapLength: 41, size: RECORD_HEAD + 64 } as const;

/** Chunks in their order, under keys from `first` up to `end`. */
interface Chunks {
  readonly first: number;
  readonly end: number;
  /** The first whose key is at least this. */
  from(key: number): { readonly key: number; readonly offset: number } | undefined;
}

/**
 * The offset of the last chunk that `isEarly` holds for, in a file of ours. That gives nothing for a chunk which is
 * damaged. The reader has all of the file's channels by then.
 */
export function findChunk(mcap: McapReader, isEarly: (offset: number) => boolean | undefined): number | undefined {
  const chunks = indexedChunks(mcap) ?? walkedChunks(mcap);
  let found: number | undefined;
  for (let { first: low, end: high } = chunks; low < high;) {
    const middle = Math.floor((low + high) / 2);
    let chunk = chunks.from(middle);
    let verdict;
    while (chunk && chunk.key < high && (verdict = isEarly(chunk.offset)) === undefined) {
      chunk = chunks.from(chunk.key + 1);
    }
    if (verdict) [found, low] = [chunk!.offset, chunk!.key + 1];
    else high = middle;
  }
  return found;
}

/** The key is a byte of the index. Entries differ in length, so one is known by lengths that agree with each other. */
function indexedChunks(mcap: McapReader): Chunks | undefined {
  const { window } = mcap;
  const end = window.size() - MAGIC.length - FOOTER_SIZE;
  if (end < 0 || !mcap.seemsComplete() || !window.reach(end, FOOTER_SIZE)) return undefined;
  const summary = getSize(window.data, end - window.start + RECORD_HEAD);
  if (summary > end || mcap.examine(end)?.[0] !== Opcode.FOOTER) return undefined;
  const first = walk(mcap, summary, (opcode) => opcode !== Opcode.CHUNK_INDEX);
  if (first >= end) return undefined;
  const from: Chunks["from"] = (start) => {
    for (let key = start; key + INDEX.size <= end && window.reach(key, INDEX.size); key++) {
      const { data } = window;
      const at = key - window.start;
      const length = RECORD_HEAD + getSize(data, at + 1);
      if (data.getUint8(at) !== Opcode.CHUNK_INDEX) continue;
      if (length !== INDEX.size + data.getUint32(at + INDEX.mapLength, true)) continue;
      return { key, offset: Math.min(end, getSize(data, at + INDEX.chunkAt)) };
    }
    return undefined;
  };
  return { first, end, from };
}

/** A file that is still being written has no index, so this steps from each record to the next. */
function walkedChunks(mcap: McapReader): Chunks {
  const offsets: number[] = [];
  walk(mcap, MAGIC.length, (opcode, offset) => {
    if (opcode === Opcode.CHUNK) offsets.push(offset);
    return opcode !== Opcode.DATA_END;
  });
  return {
    first: 0,
    end: offsets.length,
    from: (key) => (key < offsets.length ? { key, offset: offsets[key]! } : undefined),
  };
}

/** Gives the offset at which it stopped. Damage only stops it, and is for whoever reads that far to report. */
function walk(mcap: McapReader, offset: number, goesOn: (opcode: Opcode, offset: number) => boolean): number {
  try {
    for (let record; (record = mcap.examine(offset)) && record[0] > 0 && goesOn(record[0], offset);) offset = record[1];
    return offset;
  } catch {
    return Infinity;
  }
}
