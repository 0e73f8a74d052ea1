// One publisher's log: three terms, which are written in turn, and then what describes them.
import { basename, dirname, join } from "node:path";
import { loadAcquire } from "../../memory/ordering.js";
import { Position } from "../../memory/position.js";
import type { SharedMemory } from "../../memory/shared-memory.js";
import { LayoutError } from "../../records/layout-error.js";
import { isPowerOfTwo } from "../../rings/integers.js";
import { locate } from "../../rings/open/location.js";
import { Storage } from "../../rings/open/storage.js";
import type { DriverPlace } from "./control-file.js";
import { decode, type Values } from "./fields.js";
import { Frame, FrameFlag, FrameType, LogMetadata } from "./structures.js";

/** Which of a frame's 32-bit words each field is. `kind` is the version, the flags and the type together. */
export const WORD = {
  kind: Frame.fields.version.at / 4,
  termOffset: Frame.fields.term_offset.at / 4,
  termId: Frame.fields.term_id.at / 4,
} as const;

export const BEGIN = FrameFlag.begin << 8;
export const END = FrameFlag.end << 8;
export const DATA = FrameType.data << 16;
export const PADDING = FrameType.padding << 16;

/** Aeron's own limit. */
export const LONGEST_MESSAGE = 16 * 2 ** 20;

const TERMS = 3;
const SHORTEST_TERM = 64 * 1024;
const LARGEST_MTU = 65504;
const { fields } = LogMetadata;

/** Where a term's tail is among the words of the metadata. The term's id follows it. */
export const tailIndexOf = (termCount: number): number => fields.tail_offset.at / 4 + 2 * ((termCount >>> 0) % TERMS);

export class Log {
  readonly storage: Storage;
  readonly memory: SharedMemory;
  /** As it was when the log was opened. */
  readonly facts: Values<typeof LogMetadata>;
  readonly metadata: Int32Array;
  readonly metadataAt: number;
  readonly termLength: number;
  private readonly shift: number;

  /** `file` is as the driver sees it, which may be in another container. */
  constructor({ topic, dir }: DriverPlace, file: string, writable: boolean) {
    const kind = basename(dirname(file)) === "images" ? "images" : "publications";
    const location = locate(topic, { path: join(dir, kind, basename(file)) });
    // The files are sparse, and touching all of one would take memory that a quiet stream never needs.
    this.storage = Storage.open(location, undefined, { writable, prefault: false, hugePages: false });
    const { data, length } = (this.memory = this.storage.regions.get(undefined)!);
    this.metadataAt = length - LogMetadata.size;
    const facts = decode(LogMetadata, data, this.metadataAt, length);
    const fault = facts ? faultOf(facts, length) : `it has only ${length} bytes`;
    if (fault) {
      this.close();
      throw this.damage(fault);
    }
    const termLength = facts!.term_length | 0;
    this.facts = facts!;
    this.metadata = new Int32Array(data.buffer, this.metadataAt, LogMetadata.size / 4);
    this.termLength = termLength;
    this.shift = Math.log2(termLength) | 0;
  }

  get activeTermCount(): number {
    return loadAcquire(this.metadata, fields.active_term_count.at / 4);
  }

  /** Its `index` is its offset in the file. */
  positionAt(count: bigint): Position {
    if (BigInt.asIntN(64, count) < 0n || count % BigInt(Frame.size) !== 0n) {
      throw this.damage(`no frame can be at position ${BigInt.asIntN(64, count)}`);
    }
    return new Position(TERMS * this.termLength, count);
  }

  offsetAt({ low }: Position): number {
    return low & (this.termLength - 1);
  }

  termCountAt({ low, high }: Position): number {
    return (low >>> this.shift) | (high << (32 - this.shift));
  }

  termIdAt(position: Position): number {
    return (this.facts.initial_term_id + this.termCountAt(position)) | 0;
  }

  /** How far a publisher on this machine has got beyond the position. */
  tailAheadOf(position: Position): number {
    const count = this.activeTermCount;
    // Publishers that share a log add to the tail even when the term is full.
    const offset = Math.min(loadAcquire(this.metadata, tailIndexOf(count)) >>> 0, this.termLength);
    return (count - this.termCountAt(position)) * this.termLength + offset - this.offsetAt(position);
  }

  /** Where the stream ends, once its publisher has said so. */
  end(): bigint | undefined {
    const end = Atomics.load(this.memory.wideWord(this.metadataAt + fields.end_position.at), 0);
    return end === 2n ** 63n - 1n ? undefined : end;
  }

  damage(cause: string): LayoutError {
    return new LayoutError("CORRUPT_RING", `${this.storage.location.subject} is damaged: ${cause}`);
  }

  close(): void {
    this.storage.close();
  }
}

function faultOf({ term_length: term, page_size: page, mtu }: Values<typeof LogMetadata>, length: number) {
  const isSound = term >= SHORTEST_TERM && isPowerOfTwo(term) && page >= LogMetadata.size && isPowerOfTwo(page);
  if (!isSound || Math.ceil((TERMS * term + LogMetadata.size) / page) * page !== length) {
    return `terms of ${term} bytes in pages of ${page} do not make its ${length}`;
  }
  return mtu <= Frame.size || mtu > LARGEST_MTU || mtu % Frame.size !== 0 ? `its MTU is ${mtu}` : undefined;
}
