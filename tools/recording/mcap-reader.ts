import { crc32 } from "node:zlib";
import { McapStreamReader, MCAP_MAGIC, type TypedMcapRecord, type TypedMcapRecords } from "@mcap/core";
import { causeOf } from "../../generator/common/failure.js";
import { LayoutError } from "../../runtime/records/index.js";
import { type Input, InputBytes } from "../open/input.js";
import { Tally } from "./mcap-tally.js";
import { LONGEST_MESSAGE } from "./runs.js";

const READ_BYTES = 2 ** 20;
/** Room for the longest message, in a chunk that another tool has put more into. */
const LONGEST_RECORD = 2 * LONGEST_MESSAGE;
const MAGIC = Buffer.from(MCAP_MAGIC);

export type Entry = TypedMcapRecords["Channel" | "Message"];

/** Reads an MCAP file from start to end. It uses no index, so a pipe will do, and a file that was cut short. */
export class McapReader implements AsyncIterable<Entry> {
  /** How messages name the file. */
  readonly label: string;
  bytesRead = 0;
  private readonly input: InputBytes;
  private readonly signal: AbortSignal;
  // Checksums are left to zlib, which is several times as fast.
  private readonly parser = new McapStreamReader({ includeChunks: true, validateCrcs: false });
  private readonly tally = new Tally();
  private start = Buffer.alloc(0);
  private end = Buffer.alloc(0);

  constructor(input: Input, signal: AbortSignal) {
    this.input = new InputBytes(input);
    this.signal = signal;
    this.label = this.input.label;
  }

  /** How much of it has been read, from 0 to 1, unless it is a pipe. */
  get share(): number | undefined {
    return this.input.size && Math.min(1, this.bytesRead / this.input.size);
  }

  /** Once everything is read: whether the file ended before its footer. */
  get isCutShort(): boolean {
    return !this.parser.done();
  }

  /** It ends early at the signal. */
  async *[Symbol.asyncIterator](): AsyncGenerator<Entry> {
    for await (const bytes of this.input.chunks(this.signal, { highWaterMark: READ_BYTES })) {
      if (bytes.length > 0) this.take(bytes);
      for (let entry; !this.signal.aborted && (entry = this.nextEntry());) yield entry;
    }
    if (this.signal.aborted) return;
    if (this.bytesRead < MAGIC.length) throw this.refusal("is not an MCAP recording");
    if (this.isCutShort && this.bytesRead > MAGIC.length && this.end.equals(MAGIC)) {
      throw this.damage("it is complete, but a part of it states a wrong length");
    }
  }

  damage(cause: unknown): LayoutError {
    return this.refusal(`is damaged: ${causeOf(cause).replace(/ \[(library=.*|no header)\]$/s, "")}`);
  }

  refusal(cause: string, code: LayoutError["code"] = "CORRUPT_RECORDING"): LayoutError {
    return new LayoutError(code, `${this.label} ${cause}`);
  }

  private take(bytes: Buffer): void {
    this.start = Buffer.concat([this.start, bytes.subarray(0, MAGIC.length - this.start.length)]);
    this.end = Buffer.concat([this.end, bytes.subarray(-MAGIC.length)]).subarray(-MAGIC.length);
    if (this.start.some((byte, at) => byte !== MAGIC[at])) throw this.refusal("is not an MCAP recording");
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
        this.check(record);
        if (record.type === "Message" || record.type === "Channel") return record;
      }
      return undefined;
    } catch (error) {
      throw error instanceof LayoutError ? error : this.damage(error);
    }
  }

  private check(record: TypedMcapRecord): void {
    this.tally.add(record);
    if (record.type !== "Chunk") return;
    const { compression, records, uncompressedCrc } = record;
    if (compression !== "") {
      throw this.refusal(
        `is compressed with ${compression}; undo that first, as with \`mcap decompress\``,
        "UNSUPPORTED",
      );
    }
    if (uncompressedCrc !== 0 && crc32(records) !== uncompressedCrc)
      throw new Error("a chunk does not match its checksum");
  }
}
