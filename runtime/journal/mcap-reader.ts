// The library's readers copy each message twice, cannot seek without a promise, and cannot follow a chunk that grows.
// So this finds chunks and messages where they lie, and leaves the other records to the library.
import { isDeepStrictEqual } from "node:util";
import { type Channel, MCAP_MAGIC, McapStreamReader, Opcode, type Schema } from "@mcap/core";
import { crc32 } from "../host/host.js";
import { nap } from "../memory/shared-memory.js";
import { type ErrorCode, LayoutError } from "../records/layout-error.js";
import { CHUNK, FILLER, LONGEST_MESSAGE, MESSAGE, RECORD_HEAD } from "./format.js";
import { Tally } from "./tally.js";
import type { Window } from "./window.js";

/** Room for the longest message, in a chunk that another tool has put more into. */
const LONGEST_RECORD = 2 * LONGEST_MESSAGE;
/** What the header of a file of ours names as its library. */
const LIBRARY = /^layoutgen \S+$/;
/** A read can meet a chunk's header as it is being rewritten. These are the pauses before each further read, in ms. */
const PATIENCE = [0, 1, 10, 100];

export const MAGIC: Buffer = Buffer.from(MCAP_MAGIC);

/** Exact up to 2^53, which is past every limit. */
export const getSize = (data: DataView, at: number): number =>
  data.getUint32(at, true) + 2 ** 32 * data.getUint32(at + 4, true);

/** Goes through the messages of an MCAP file. It needs no index, so a pipe will do, and a file that was cut short. */
export class McapReader {
  readonly window: Window;
  readonly schemas: Map<number, Schema> = new Map();
  readonly channels: Map<number, Channel> = new Map();
  /** Other tools may cut a recording down, or add records of their own. */
  isOurs = false;
  /** Whether it has come to the footer. */
  isComplete = false;
  /** The current message's channel, the offset of its record, and the length of its data. */
  channel = 0;
  messageAt = 0;
  length = 0;
  /** Where the chunk that was entered last starts and ends. */
  chunkAt = 0;
  chunkEnd = 0;
  /** Where the next record starts, inside that chunk or after it. */
  offset = 0;
  /** Whether a recorder may be adding to the last chunk, or cutting off what follows it. */
  private readonly mayGrow: boolean;
  private tally = new Tally(true);

  constructor(window: Window, mayGrow: boolean) {
    this.window = window;
    this.mayGrow = mayGrow;
  }

  /** When the current message was recorded, in ns since 1970. */
  get time(): bigint {
    return this.window.data.getBigUint64(this.messageAt - this.window.start + MESSAGE.logTime, true);
  }

  get message(): Uint8Array {
    return this.window.bytes(this.messageAt + MESSAGE.data, this.length);
  }

  /** Moves to the next message. False at the end of what the input has so far. */
  next(): boolean {
    for (let tries = 0; ; tries++) {
      try {
        if (this.findMessage()) return true;
        if (this.mayGrow) this.rewind();
        return false;
      } catch (error) {
        if (error instanceof LayoutError) throw error;
        if (!this.mayGrow || this.offset < this.chunkEnd || tries === PATIENCE.length) throw this.damage(error);
        nap(PATIENCE[tries]!);
        this.rewind();
      }
    }
  }

  restart(): void {
    this.jumpTo(0);
  }

  /** Goes on from the chunk at this offset. */
  jumpTo(offset: number): void {
    this.offset = this.chunkEnd = offset;
    this.chunkAt = 0;
    this.isComplete = false;
    this.tally = new Tally(offset === 0);
  }

  /** Gives the opcode and the end of the record at this offset, and notes it if it is a schema or a channel. */
  examine(offset: number): [opcode: Opcode, end: number] | undefined {
    const length = this.lengthAt(offset);
    if (length === undefined) return undefined;
    const opcode: Opcode = this.window.data.getUint8(offset - this.window.start);
    const isDefinition = opcode === Opcode.SCHEMA || opcode === Opcode.CHANNEL;
    return isDefinition && !this.parse(offset, length) ? undefined : [opcode, offset + length];
  }

  /** Whether the input ends as a complete file does. */
  seemsComplete(): boolean {
    return this.window.size() > MAGIC.length && MAGIC.equals(this.window.last(MAGIC.length));
  }

  damage(cause: unknown): LayoutError {
    const text = cause instanceof Error ? cause.message : String(cause);
    return this.refusal(`is damaged: ${text.replace(/ \[(library=.*|no header)\]$/s, "")}`);
  }

  refusal(cause: string, code: ErrorCode = "CORRUPT_RECORDING"): LayoutError {
    return new LayoutError(code, `${this.window.label} ${cause}`);
  }

  private rewind(): void {
    if (this.chunkEnd > 0 && !this.isComplete) this.offset = this.chunkEnd;
    this.window.forget();
  }

  private findMessage(): boolean {
    const { window } = this;
    if (this.offset === 0 && !this.passMagic()) return false;
    while (!this.isComplete) {
      const { offset } = this;
      const isInChunk = offset < this.chunkEnd;
      const length = isInChunk ? this.lengthInChunk() : this.lengthAt(offset);
      if (length === undefined) return false;
      const opcode: Opcode = window.data.getUint8(offset - window.start);
      if (opcode === Opcode.MESSAGE && !isInChunk && this.mayGrow && offset === this.chunkEnd && this.chunkAt > 0) {
        if (!this.reenterChunk()) return false;
      } else if (opcode === Opcode.MESSAGE) return this.takeMessage(length);
      else if (!this.pass(opcode, length, isInChunk)) return false;
    }
    if (window.size() > this.offset) throw new Error("it goes on after its footer");
    return false;
  }

  private passMagic(): boolean {
    if (!this.window.reach(0, MAGIC.length)) return false;
    if (!MAGIC.equals(this.window.bytes(0, MAGIC.length))) throw this.refusal("is not an MCAP recording");
    this.offset = MAGIC.length;
    return true;
  }

  /** Of the whole record. */
  private lengthAt(offset: number): number | undefined {
    const { window } = this;
    if (!window.reach(offset, RECORD_HEAD)) return undefined;
    const length = RECORD_HEAD + getSize(window.data, offset - window.start + 1);
    if (length > LONGEST_RECORD)
      throw new Error(`a part of it is longer than the limit of ${LONGEST_RECORD >> 20} MiB`);
    return length;
  }

  private lengthInChunk(): number {
    const left = this.chunkEnd - this.offset;
    const length = left < RECORD_HEAD ? Infinity : this.lengthAt(this.offset)!;
    if (length > left) throw new Error("a chunk ends inside one of its records");
    return length;
  }

  private takeMessage(length: number): boolean {
    const { window, offset } = this;
    if (length < MESSAGE.data) throw new Error("a message is too short");
    if (!window.reach(offset, length)) return false;
    const at = offset - window.start;
    const channel = window.data.getUint16(at + MESSAGE.channel, true);
    if (!this.channels.has(channel)) throw new Error(`a message is on the unknown channel ${channel}`);
    this.tally.addMessage(channel, this.isOurs ? window.data.getUint32(at + MESSAGE.sequence, true) : undefined);
    this.channel = channel;
    this.messageAt = offset;
    this.length = length - MESSAGE.data;
    this.offset += length;
    return true;
  }

  /** Any record but a message. False if it is not all there. */
  private pass(opcode: Opcode, length: number, isInChunk: boolean): boolean {
    const { offset } = this;
    const isKnown = opcode >= Opcode.MIN && opcode <= Opcode.MAX;
    if (isInChunk && isKnown && opcode !== Opcode.SCHEMA && opcode !== Opcode.CHANNEL) {
      throw new Error(`a chunk holds a record with the opcode ${opcode}`);
    }
    if (opcode === Opcode.CHUNK) return this.enterChunk(length);
    if (opcode === Opcode.FOOTER) return this.finish(length);
    if (
      opcode === Opcode.HEADER ||
      opcode === Opcode.SCHEMA ||
      opcode === Opcode.CHANNEL ||
      opcode === Opcode.STATISTICS
    ) {
      if (!this.parse(offset, length)) return false;
    } else if (!isKnown && this.isOurs && (opcode as number) !== FILLER) {
      throw new Error(`a part of it has the unknown opcode 0x${opcode.toString(16)}`);
    }
    this.offset += length;
    return true;
  }

  private parse(offset: number, length: number): boolean {
    if (!this.window.reach(offset, length)) return false;
    const parser = new McapStreamReader({ noMagicPrefix: true });
    parser.append(this.window.bytes(offset, length));
    const record = parser.nextRecord();
    if (record?.type === "Header") this.isOurs = LIBRARY.test(record.library);
    else if (record?.type === "Statistics") this.tally.compare(record);
    else if (record?.type === "Schema") define(this.schemas, record);
    else if (record?.type === "Channel") define(this.channels, record);
    return true;
  }

  private enterChunk(length: number): boolean {
    const { offset } = this;
    if (!this.window.reach(offset, length)) return false;
    this.chunkEnd = this.checkChunk(offset, length);
    this.chunkAt = offset;
    this.offset += CHUNK.records;
    this.tally.chunks++;
    return true;
  }

  /** A recorder writes a message after the last chunk, and then makes the chunk take it in. False until it has. */
  private reenterChunk(): boolean {
    const { chunkAt, window } = this;
    window.forget();
    const length = this.lengthAt(chunkAt);
    if (length === undefined || chunkAt + length <= this.chunkEnd || !window.reach(chunkAt, length)) return false;
    this.chunkEnd = this.checkChunk(chunkAt, length);
    return true;
  }

  /** Gives its end. */
  private checkChunk(offset: number, length: number): number {
    const { window } = this;
    const { data } = window;
    const at = offset - window.start;
    const nameLength = length < CHUNK.records ? Infinity : data.getUint32(at + CHUNK.compression, true);
    if (nameLength > 0 && nameLength <= length - CHUNK.records && !this.isOurs) {
      const name = new TextDecoder().decode(window.bytes(offset + CHUNK.length, Math.min(nameLength, 16)));
      throw this.refusal(`is compressed with ${name}; undo that first, as with \`mcap decompress\``, "UNSUPPORTED");
    }
    const size = length - CHUNK.records;
    if (nameLength > 0 || getSize(data, at + CHUNK.length) !== size) throw new Error("a chunk states a wrong length");
    const crc = data.getUint32(at + CHUNK.crc, true);
    if (crc !== 0 && crc32(window.bytes(offset + CHUNK.records, size)) !== crc) {
      throw new Error("a chunk does not match its checksum");
    }
    return offset + length;
  }

  private finish(length: number): boolean {
    const { window, offset } = this;
    if (!window.reach(offset, length + MAGIC.length)) return false;
    if (!MAGIC.equals(window.bytes(offset + length, MAGIC.length))) throw new Error("its footer is not its end");
    if (this.isOurs && !this.tally.hasStatistics) throw new Error("its statistics are missing");
    this.offset += length + MAGIC.length;
    return (this.isComplete = true);
  }
}

/** No checksum covers a schema or a channel, but a complete file has each twice. */
function define<Definition extends { readonly id: number }>(known: Map<number, Definition>, found: Definition): void {
  if (!known.has(found.id)) known.set(found.id, found);
  else if (!isDeepStrictEqual(known.get(found.id), found)) throw new Error("its summary differs from its start");
}
