// The library's own writer keeps a chunk in memory until it is full, and every index until the end. A recorder must have
// each message in the file before it consumes its records, and may run for days, so this uses only the library's records.
import { closeSync, fdatasyncSync, ftruncateSync, mkdtempSync, openSync, readSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { crc32 } from "node:zlib";
import { type Channel, McapRecordBuilder, type MessageIndex, Opcode, type Schema } from "@mcap/core";
import { version } from "../../generator/package-file.js";
import * as format from "../../runtime/journal/format.js";
import type { McapReader } from "../../runtime/journal/mcap-reader.js";
import { writeAll } from "./write-all.js";

const { CHUNK, FILLER, MESSAGE, RECORD_HEAD } = format;

const CHUNK_BYTES = 64 * 1024;
/** Past this, the indexes of chunks wait for the end in a temporary file. */
const HELD_INDEX_BYTES = 64 * 1024;
const PAGE = 4096;

export type Message = readonly [channel: number, data: Uint8Array];

interface OpenChunk {
  readonly offset: number;
  readonly startTime: bigint;
  readonly indexes: Map<number, MessageIndex>;
  size: number;
  crc: number;
}

/** The first `length` bytes of a record that is `wholeLength` long. */
function headOf(opcode: number, length: number, wholeLength: number): Buffer {
  const head = Buffer.allocUnsafe(length).fill(0);
  head[0] = opcode;
  head.writeUInt32LE(wholeLength - RECORD_HEAD, 1);
  return head;
}

function chunkHeadOf({ startTime, size, crc }: OpenChunk, endTime: bigint): Buffer {
  const head = headOf(Opcode.CHUNK, CHUNK.records, CHUNK.records + size);
  head.writeBigUInt64LE(startTime, CHUNK.startTime);
  head.writeBigUInt64LE(endTime, CHUNK.endTime);
  head.writeUInt32LE(size, CHUNK.size);
  head.writeUInt32LE(crc, CHUNK.crc);
  head.writeUInt32LE(size, CHUNK.length);
  return head;
}

/** Writes an indexed MCAP file that is whole, but for its summary, whenever a call has returned. */
export class McapWriter {
  private readonly fd: number;
  /** The last chunk of a file grows in place. A pipe gets a chunk for each write. */
  private readonly isFile: boolean;
  private readonly unwritten = new McapRecordBuilder();
  private readonly chunkIndexes = new McapRecordBuilder();
  private schemas: Schema[] = [];
  private channels: Channel[] = [];
  private readonly counts = new Map<number, number>();
  private spool: number | undefined;
  private chunk: OpenChunk | undefined;
  private written = 0;
  private chunkCount = 0;
  private firstTime: bigint | undefined;
  private lastTime = 0n;

  constructor(fd: number, isFile: boolean) {
    this.fd = fd;
    this.isFile = isFile;
    this.unwritten.writeMagic();
    this.unwritten.writeHeader({ profile: "", library: `layoutgen ${version}` });
  }

  get size(): number {
    return this.written;
  }

  /** Gives the channel's id. */
  addChannel(channel: Omit<Channel, "id" | "schemaId">, schema: Omit<Schema, "id">): number {
    const id = this.channels.length + 1;
    this.sealChunk();
    this.schemas.push({ ...schema, id });
    this.channels.push({ ...channel, id, schemaId: id });
    this.unwritten.writeSchema(this.schemas.at(-1)!);
    this.unwritten.writeChannel(this.channels.at(-1)!);
    this.append([]);
    return id;
  }

  /** Ends the chunk unless it has room for so much data. Tells whether the next message is a chunk's first. */
  makeRoom(length: number): boolean {
    if (!this.isFile || (this.chunk?.size ?? 0) + MESSAGE.data + length > CHUNK_BYTES) this.sealChunk();
    return this.chunk === undefined;
  }

  /** A reader finds all of them or none. Times must not go back. */
  addMessages(time: bigint, messages: readonly Message[]): void {
    const isFirst = this.chunk === undefined;
    if (isFirst) this.avoidPageEnd();
    const parts: Uint8Array[] = [];
    for (const [channel, data] of messages) {
      const head = headOf(Opcode.MESSAGE, MESSAGE.data, MESSAGE.data + data.length);
      head.writeUInt16LE(channel, MESSAGE.channel);
      head.writeUInt32LE((this.counts.get(channel) ?? 0) >>> 0, MESSAGE.sequence);
      head.writeBigUInt64LE(time, MESSAGE.logTime);
      head.writeBigUInt64LE(time, MESSAGE.publishTime);
      const chunk = this.count(channel, time, data.length);
      chunk.crc = crc32(data, crc32(head, chunk.crc));
      parts.push(head, data);
    }
    const head = chunkHeadOf(this.chunk!, time);
    if (isFirst) return this.append([head, ...parts]);
    // Between these two writes the messages follow the chunk, where MCAP allows them too.
    this.append(parts);
    writeAll(this.fd, [head], this.chunk!.offset);
  }

  /**
   * For a file of ours that was left without its summary, and is open for appending: takes note of the reader's message
   * as if it had written it. `endAdopted` then cuts off whatever follows the chunk of the last.
   */
  adopt({ chunkAt, chunkEnd, channel, time, length, schemas, channels }: McapReader): void {
    if (this.chunk?.offset !== chunkAt) {
      this.unwritten.reset();
      this.sealChunk();
      this.unwritten.reset();
      this.written = chunkAt;
      [this.schemas, this.channels] = [[...schemas.values()], [...channels.values()]];
    }
    this.count(channel, time, length);
    this.written = chunkEnd;
  }

  endAdopted(): void {
    ftruncateSync(this.fd, this.written);
    this.end();
  }

  /** Adds the summary, and waits until the disk has everything. */
  end(): void {
    const { unwritten } = this;
    const counts = new Map([...this.counts].map(([channel, count]) => [channel, BigInt(count)]));
    this.sealChunk();
    unwritten.writeDataEnd({ dataSectionCrc: 0 });
    const summaryStart = BigInt(this.position);
    for (const schema of this.schemas) unwritten.writeSchema(schema);
    for (const channel of this.channels) unwritten.writeChannel(channel);
    unwritten.writeStatistics({
      messageCount: [...counts.values()].reduce((sum, count) => sum + count, 0n),
      schemaCount: this.schemas.length,
      channelCount: this.channels.length,
      attachmentCount: 0,
      metadataCount: 0,
      chunkCount: this.chunkCount,
      messageStartTime: this.firstTime ?? 0n,
      messageEndTime: this.lastTime,
      channelMessageCounts: counts,
    });
    this.copyChunkIndexes();
    unwritten.writeFooter({ summaryStart, summaryOffsetStart: 0n, summaryCrc: 0 });
    unwritten.writeMagic();
    this.append([]);
    if (this.isFile) fdatasyncSync(this.fd);
  }

  /** The file itself stays open. */
  close(): void {
    if (this.spool !== undefined) closeSync(this.spool);
    this.spool = undefined;
  }

  private get position(): number {
    return this.written + this.unwritten.length;
  }

  /** Enters a message in the indexes, and gives its chunk. */
  private count(channelId: number, time: bigint, length: number): OpenChunk {
    const chunk = (this.chunk ??= { offset: this.position, startTime: time, size: 0, crc: 0, indexes: new Map() });
    if (!chunk.indexes.has(channelId)) chunk.indexes.set(channelId, { channelId, records: [] });
    chunk.indexes.get(channelId)!.records.push([time, BigInt(chunk.size)]);
    chunk.size += MESSAGE.data + length;
    this.counts.set(channelId, (this.counts.get(channelId) ?? 0) + 1);
    this.firstTime ??= time;
    this.lastTime = time;
    return chunk;
  }

  /** A kill can end a write at a page's end, and must not leave a chunk's header half rewritten. */
  private avoidPageEnd(): void {
    if (!this.isFile || (this.position % PAGE) + CHUNK.records <= PAGE) return;
    this.append([headOf(FILLER, CHUNK.records, CHUNK.records)]);
  }

  private sealChunk(): void {
    const { chunk, position: indexStart } = this;
    if (!chunk) return;
    this.chunk = undefined;
    this.chunkCount++;
    const messageIndexOffsets = new Map<number, bigint>();
    for (const [channelId, index] of chunk.indexes) {
      messageIndexOffsets.set(channelId, BigInt(this.position));
      this.unwritten.writeMessageIndex(index);
    }
    this.chunkIndexes.writeChunkIndex({
      messageStartTime: chunk.startTime,
      messageEndTime: this.lastTime,
      chunkStartOffset: BigInt(chunk.offset),
      chunkLength: BigInt(CHUNK.records + chunk.size),
      messageIndexOffsets,
      messageIndexLength: BigInt(this.position - indexStart),
      compression: "",
      compressedSize: BigInt(chunk.size),
      uncompressedSize: BigInt(chunk.size),
    });
    if (this.chunkIndexes.length < HELD_INDEX_BYTES) return;
    writeAll((this.spool ??= openNamelessFile()), [this.chunkIndexes.buffer]);
    this.chunkIndexes.reset();
  }

  private copyChunkIndexes(): void {
    if (this.spool !== undefined) {
      const block = new Uint8Array(HELD_INDEX_BYTES);
      for (let at = 0, size; (size = readSync(this.spool, block, 0, block.length, at)) > 0; at += size) {
        this.append([block.subarray(0, size)]);
      }
    }
    this.append([this.chunkIndexes.buffer]);
  }

  /** Writes what is unwritten, and then these. */
  private append(more: readonly Uint8Array[]): void {
    const parts = this.unwritten.length > 0 ? [this.unwritten.buffer, ...more] : more;
    this.written += writeAll(this.fd, parts);
    this.unwritten.reset();
  }
}

function openNamelessFile(): number {
  const folder = mkdtempSync(join(tmpdir(), "layoutgen-"));
  try {
    return openSync(join(folder, "indexes"), "w+");
  } finally {
    rmSync(folder, { recursive: true });
  }
}
