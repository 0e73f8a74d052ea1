import { createReadStream, statSync } from "node:fs";
import { addAbortSignal } from "node:stream";
import { crc32 } from "node:zlib";
import { McapStreamReader, MCAP_MAGIC, type TypedMcapRecords } from "@mcap/core";
import { causeOf, Failure } from "../../cli/support/failure.js";
import { LONGEST_MESSAGE } from "./runs.js";

const READ_BYTES = 2 ** 20;
/** Room for the longest message, in a chunk that another tool has put more into. */
const LONGEST_RECORD = 2 * LONGEST_MESSAGE;

export type Entry = TypedMcapRecords["Channel" | "Message"];

/** Reads an MCAP file from start to end. It uses no index, so a pipe will do, and a file that was cut short. */
export class McapReader implements AsyncIterable<Entry> {
  /** How messages name the file. */
  readonly label: string;
  bytesRead = 0;
  private readonly file: string;
  private readonly signal: AbortSignal;
  private size = 0;
  // Checksums are left to zlib, which is several times as fast.
  private readonly parser = new McapStreamReader({ includeChunks: true, validateCrcs: false });
  private start = Buffer.alloc(0);

  constructor(file: string, signal: AbortSignal = new AbortController().signal) {
    this.file = file;
    this.signal = signal;
    this.label = file === "-" ? "standard input" : file;
  }

  /** How much of it has been read, from 0 to 1, unless it is a pipe. */
  get share(): number | undefined {
    return this.size > 0 ? Math.min(1, this.bytesRead / this.size) : undefined;
  }

  /** Once everything is read: whether the file ended before its footer. */
  get isCutShort(): boolean {
    return !this.parser.done();
  }

  async *[Symbol.asyncIterator](): AsyncGenerator<Entry> {
    for await (const bytes of this.pieces()) {
      this.take(bytes);
      for (let entry; (entry = this.nextEntry());) yield entry;
    }
    if (this.bytesRead < MCAP_MAGIC.length) throw this.notMcap();
  }

  damage(cause: unknown): Failure {
    return new Failure(`${this.label} is damaged: ${causeOf(cause).replace(/ \[(library=.*|no header)\]$/s, "")}`);
  }

  private async *pieces(): AsyncGenerator<Buffer> {
    try {
      const { file, signal } = this;
      if (file !== "-") this.size = statSync(file).size;
      yield* addAbortSignal(
        signal,
        file === "-" ? process.stdin : createReadStream(file, { highWaterMark: READ_BYTES }),
      );
    } catch (error) {
      throw new Failure(`cannot read ${this.label}: ${causeOf(error)}`);
    }
  }

  private take(bytes: Buffer): void {
    this.start = Buffer.concat([this.start, bytes.subarray(0, MCAP_MAGIC.length - this.start.length)]);
    if (this.start.some((byte, at) => byte !== MCAP_MAGIC[at])) throw this.notMcap();
    if (this.parser.done()) throw this.damage("it goes on after its footer");
    if (this.parser.bytesRemaining() > LONGEST_RECORD) {
      throw this.damage(`a part of it is longer than the limit of ${LONGEST_RECORD >> 20} MiB`);
    }
    this.bytesRead += bytes.length;
    this.parser.append(bytes);
  }

  private nextEntry(): Entry | undefined {
    try {
      for (let record; (record = this.parser.nextRecord());) {
        if (record.type === "Message" || record.type === "Channel") return record;
        if (record.type === "Chunk") this.check(record);
      }
      return undefined;
    } catch (error) {
      throw error instanceof Failure ? error : this.damage(error);
    }
  }

  private check({ compression, records, uncompressedCrc }: TypedMcapRecords["Chunk"]): void {
    if (compression !== "") {
      throw new Failure(
        `${this.label} is compressed with ${compression}; undo that first, as with \`mcap decompress\``,
      );
    }
    if (uncompressedCrc !== 0 && crc32(records) !== uncompressedCrc) {
      throw this.damage("a chunk does not match its checksum");
    }
  }

  private notMcap(): Failure {
    return new Failure(`${this.label} is not an MCAP recording`);
  }
}
