// Records from chunks of bytes, which may end anywhere.
import { atOffset, LayoutError } from "./layout-error.js";
import { type Bytes, bytesLength, setBytes } from "./locate.js";
import { checkLength, refuseType, Shortage } from "./refusals.js";
import { refuseEndless } from "./scan.js";
import { unpadded } from "./tail.js";

/** A Node or web stream of bytes, or any other iterable of them. */
export type Chunks = AsyncIterable<Bytes> | Iterable<Bytes>;

/** What `stream` takes. */
export interface StreamOptions {
  /** A longer record is refused, so that one corrupt length cannot pull all the input into memory. Default: 64 MiB. */
  readonly maxRecordBytes?: number;
}

/** How a record or union is found in a stream. */
export interface Cuttable {
  readonly name: string;
  /** Where the record at `at` ends, or `Infinity` if it takes all the input and `isAll` is false. */
  cut(data: DataView, at: number, end: number, isAll: boolean): number;
}

const MIB = 2 ** 20;
const ALWAYS_TRIED = 4096;
/** Less than a try gets through, so that waiting for a source takes longer than trying does. */
const BYTES_PER_MS = 100_000;
const NO_BYTES = /* @__PURE__ */ new Uint8Array(0);

function comesWithin(coming: Promise<unknown>, milliseconds: number): Promise<boolean> {
  return new Promise((resolve) => {
    const timer = setTimeout(resolve, milliseconds, false);
    const came = (): void => resolve((clearTimeout(timer), true));
    coming.then(came, came);
  });
}

/** Cuts records out of chunks, holding no more than the last chunk and the record that it left unfinished. */
export class Cutter {
  data: DataView = new DataView(new ArrayBuffer(0));
  /** Where the record that `next` found lies in `data`. */
  start = 0;
  end = 0;
  readonly #type: Cuttable;
  readonly #limit: number;
  #filled = 0;
  /** There is no use in another try until `#filled` is here. */
  #needed = 0;
  /** How much of the unfinished record the last try went through. */
  #tried = 0;
  #dropped = 0;
  #isAll = false;

  constructor(type: Cuttable, { maxRecordBytes = 64 * MIB, ...others }: StreamOptions = {}) {
    for (const key of Object.keys(others)) refuseType("an option of stream", "maxRecordBytes", key);
    checkLength("maxRecordBytes", maxRecordBytes, 1);
    this.#type = type;
    this.#limit = maxRecordBytes;
  }

  /** Where the record that was found, or refused, starts in the input. */
  get offset(): number {
    return this.#dropped + this.start;
  }

  /**
   * Each try starts at the record's first byte, so a long one is tried again only once it has grown by an eighth. Its
   * end may have come meanwhile, which `pacing` sees to.
   */
  get #isPutOff(): boolean {
    const held = this.#filled - this.end;
    return this.#tried > ALWAYS_TRIED && held > this.#tried && held < 1.125 * this.#tried && held <= this.#limit;
  }

  /** The chunks, with an empty one wherever the source pauses while a try is put off. Append each, and call `next`. */
  async *pacing(chunks: Chunks): AsyncGenerator<Bytes, undefined> {
    const source = (async function* () {
      yield* chunks;
    })();
    let isWaiting = false;
    try {
      for (;;) {
        const coming = source.next();
        if (this.#isPutOff && !(await comesWithin(coming, this.#tried / BYTES_PER_MS))) {
          this.#tried = 0;
          isWaiting = true;
          yield NO_BYTES;
          isWaiting = false;
        }
        const { done, value } = await coming;
        if (done) return;
        yield value;
      }
    } finally {
      // A source cannot be ended until it has answered.
      const ending = source.return();
      if (isWaiting) ending.catch(() => {});
      else await ending;
    }
  }

  append(chunk: Bytes): void {
    const length = bytesLength("each chunk", chunk);
    if (this.#filled + length > this.data.byteLength) this.#makeRoom(length);
    setBytes("a chunk", this.data, this.#filled, length, chunk);
    this.#filled += length;
  }

  /** There are no more chunks, so an unfinished record is an error. */
  finish(): void {
    this.#isAll = true;
  }

  /** Finds the next record. False until more has been appended. */
  next(): boolean {
    const start = (this.start = this.end);
    const filled = this.#filled;
    if (start === filled || (!this.#isAll && (filled < this.#needed || this.#isPutOff))) return false;
    const end = this.#cut(start, filled);
    if ((Number.isFinite(end) ? end : filled) - start > this.#limit) this.#refuseLong();
    if (end === start) refuseEndless(this.#type.name);
    if (end <= filled) this.end = end;
    else this.#needed = Number.isFinite(end) ? end : filled + 1;
    this.#tried = end <= filled ? 0 : filled - start;
    return end <= filled;
  }

  /** The record's end, or how far the bytes must go for another try. */
  #cut(start: number, filled: number): number {
    try {
      unpadded.end = -1;
      const end = this.#type.cut(this.data, start, filled, this.#isAll);
      return end === filled && unpadded.end === filled && !this.#isAll ? filled + 1 : end;
    } catch (error) {
      const needed = Shortage.neededEnd(error, filled);
      if (needed === undefined) throw error;
      if (!this.#isAll) return needed;
      const held = `${filled - start} byte${filled - start === 1 ? "" : "s"}`;
      const message = `it is truncated: the input ends after ${held}, of ${needed - start}; ${(error as Error).message}`;
      throw new LayoutError("OUT_OF_BOUNDS", message);
    }
  }

  #refuseLong(): never {
    const limit = this.#limit % MIB === 0 ? `${this.#limit / MIB} MiB` : `${this.#limit} bytes`;
    throw new LayoutError("OUT_OF_BOUNDS", `it is longer than the limit of ${limit}`);
  }

  #makeRoom(length: number): void {
    const held = new Uint8Array(this.data.buffer, this.end, this.#filled - this.end);
    const size = held.length + length;
    if (2 * size > this.data.byteLength) this.data = new DataView(new ArrayBuffer(2 * size));
    new Uint8Array(this.data.buffer).set(held);
    this.#dropped += this.end;
    this.#needed -= this.end;
    this.#filled = held.length;
    this.start = this.end = 0;
  }
}

export async function* stream<Plain>(
  type: Cuttable,
  read: (data: DataView, at: number, end: number) => Plain,
  chunks: Chunks,
  options: StreamOptions | undefined,
): AsyncGenerator<Plain, undefined> {
  const isIterable = Symbol.asyncIterator in Object(chunks) || Symbol.iterator in Object(chunks);
  if (!isIterable || ArrayBuffer.isView(chunks)) refuseType("the source", "a stream or an iterable of chunks", chunks);
  const cutter = new Cutter(type, options);
  const next = (): Plain | undefined => {
    try {
      return cutter.next() ? read(cutter.data, cutter.start, cutter.end) : undefined;
    } catch (error) {
      throw atOffset(error, cutter.offset);
    }
  };
  for await (const chunk of cutter.pacing(chunks)) {
    cutter.append(chunk);
    for (let record; (record = next());) yield record;
  }
  cutter.finish();
  for (let record; (record = next());) yield record;
}
