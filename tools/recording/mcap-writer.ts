// The library's own writer keeps a chunk in memory until it is full, and every index until the end. A recorder must have
// each message in the file before it consumes its records, and may run for days, so this uses only the library's records.
import { closeSync, fdatasyncSync, mkdtempSync, openSync, readSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { crc32 } from "node:zlib";
import { type Channel, McapRecordBuilder, type MessageIndex, type Schema } from "@mcap/core";
import { version } from "../../generator/package-file.js";
import { writeAll } from "./write-all.js";

const CHUNK_BYTES = 64 * 1024;
/** Past this, the indexes of chunks wait for the end in a temporary file. */
const HELD_INDEX_BYTES = 64 * 1024;
const PAGE = 4096;
/** An opcode that MCAP leaves to applications, and that readers pass over. */
export const FILLER = 0x80;

/** What the header of such a file names as its library. */
export const LIBRARY = /^layoutgen \S+$/;

const NO_BYTES = new Uint8Array(0);

/** Every record starts with its opcode, and the length of what follows these two. */
const RECORD_HEAD = 9;
/** Where a chunk record keeps what changes as it grows, when it has no compression. */
const chunkFields = { endTime: 17, size: 25, crc: 33, recordsLength: 41, records: 49 } as const;

interface OpenChunk {
  readonly offset: number;
  readonly header: Buffer;
  readonly startTime: bigint;
  readonly indexes: Map<number, MessageIndex>;
  endTime: bigint;
  size: number;
  crc: number;
}

function setLength(record: Buffer, wholeLength: number): void {
  record.writeUInt32LE(wholeLength - RECORD_HEAD, 1);
}

function grow(chunk: OpenChunk, time: bigint, length: number, crc: number): void {
  const { header } = chunk;
  chunk.endTime = time;
  chunk.size += length;
  chunk.crc = crc;
  setLength(header, header.length + chunk.size);
  header.writeBigUInt64LE(time, chunkFields.endTime);
  header.writeUInt32LE(chunk.size, chunkFields.size);
  header.writeUInt32LE(crc, chunkFields.crc);
  header.writeUInt32LE(chunk.size, chunkFields.recordsLength);
}

/** Writes an indexed MCAP file that is whole, but for its summary, whenever a call has returned. */
export class McapWriter {
  private readonly fd: number;
  /** The last chunk of a file grows in place. A pipe gets a chunk for each message. */
  private readonly isFile: boolean;
  private readonly unwritten = new McapRecordBuilder();
  private readonly heads = new McapRecordBuilder();
  private readonly chunkIndexes = new McapRecordBuilder();
  private readonly schemas: Schema[] = [];
  private readonly channels: Channel[] = [];
  private readonly counts = new Map<number, bigint>();
  private spool: number | undefined;
  private chunk: OpenChunk | undefined;
  private written = 0;
  private chunkCount = 0;
  private times: [first: bigint, last: bigint] | undefined;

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
    this.append();
    return id;
  }

  /** Times must not go back. */
  addMessage(channelId: number, time: bigint, data: Uint8Array): void {
    const count = this.counts.get(channelId) ?? 0n;
    const sequence = Number(count & 0xffffffffn);
    const head = this.headOf((heads) =>
      heads.writeMessage({ channelId, sequence, logTime: time, publishTime: time, data: NO_BYTES }),
    );
    const length = head.length + data.length;
    setLength(head, length);
    if (!this.isFile || (this.chunk?.size ?? 0) + length > CHUNK_BYTES) this.sealChunk();
    const chunk = (this.chunk ??= this.startChunk(time));
    const at = chunk.size;
    grow(chunk, time, length, crc32(data, crc32(head, chunk.crc)));
    if (at === 0) this.append(chunk.header, head, data);
    else {
      // Between these two writes the message follows the chunk, where MCAP allows it too.
      this.append(head, data);
      writeAll(this.fd, [chunk.header], chunk.offset);
    }

    if (!chunk.indexes.has(channelId)) chunk.indexes.set(channelId, { channelId, records: [] });
    chunk.indexes.get(channelId)!.records.push([time, BigInt(at)]);
    this.counts.set(channelId, count + 1n);
    this.times = [this.times?.[0] ?? time, time];
  }

  /** Adds the summary, and waits until the disk has everything. */
  end(): void {
    const { unwritten } = this;
    this.sealChunk();
    unwritten.writeDataEnd({ dataSectionCrc: 0 });
    const summaryStart = BigInt(this.position);
    for (const schema of this.schemas) unwritten.writeSchema(schema);
    for (const channel of this.channels) unwritten.writeChannel(channel);
    unwritten.writeStatistics({
      messageCount: [...this.counts.values()].reduce((sum, count) => sum + count, 0n),
      schemaCount: this.schemas.length,
      channelCount: this.channels.length,
      attachmentCount: 0,
      metadataCount: 0,
      chunkCount: this.chunkCount,
      messageStartTime: this.times?.[0] ?? 0n,
      messageEndTime: this.times?.[1] ?? 0n,
      channelMessageCounts: this.counts,
    });
    this.copyChunkIndexes();
    unwritten.writeFooter({ summaryStart, summaryOffsetStart: 0n, summaryCrc: 0 });
    unwritten.writeMagic();
    this.append();
    if (this.isFile) fdatasyncSync(this.fd);
  }

  private get position(): number {
    return this.written + this.unwritten.length;
  }

  /** The library would copy a record's content twice, so it is given none, and the content is written after it. */
  private headOf(write: (heads: McapRecordBuilder) => void): Buffer {
    this.heads.reset();
    write(this.heads);
    return Buffer.from(this.heads.buffer);
  }

  private startChunk(time: bigint): OpenChunk {
    this.avoidPageEnd();
    const empty = { uncompressedSize: 0n, uncompressedCrc: 0, compression: "", records: NO_BYTES };
    const header = this.headOf((heads) => heads.writeChunk({ messageStartTime: time, messageEndTime: time, ...empty }));
    return { offset: this.position, header, startTime: time, endTime: time, size: 0, crc: 0, indexes: new Map() };
  }

  /** A kill can end a write at a page's end, and must not leave a chunk's header half rewritten. */
  private avoidPageEnd(): void {
    if (!this.isFile || (this.position % PAGE) + chunkFields.records <= PAGE) return;
    const filler = Buffer.alloc(chunkFields.records);
    filler[0] = FILLER;
    setLength(filler, filler.length);
    this.append(filler);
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
      messageEndTime: chunk.endTime,
      chunkStartOffset: BigInt(chunk.offset),
      chunkLength: BigInt(chunkFields.records + chunk.size),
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
        this.append(block.subarray(0, size));
      }
      closeSync(this.spool);
    }
    this.append(this.chunkIndexes.buffer);
  }

  /** Writes what is unwritten, and then these. */
  private append(...more: Uint8Array[]): void {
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
