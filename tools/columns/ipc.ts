// Arrow's own two formats: a stream, and a file, which is a stream with an index after it.
import { constants } from "node:buffer";
import type { RecordBatch, RecordBatchWriter, Schema } from "apache-arrow";
import { LayoutError } from "../../runtime/records/index.js";
import { largeBytes } from "../internals.js";
import { arrow } from "./arrow.js";
import type { Encoder, Sink } from "./sink.js";

/** Of the mark that ends a stream. */
const END_BYTES = 8;

function fileWriter(): RecordBatchWriter {
  const { Message, RecordBatchFileWriter } = arrow();
  // The library leaves the schema to the index, but the format has it here too, for those who read from the start.
  return new (class extends RecordBatchFileWriter {
    protected override _writeSchema(schema: Schema): this {
      return super._writeSchema(schema)._writeMessage(Message.from(schema));
    }
  })();
}

/** Gathers the bytes of a stream or a file, starting with the schema. */
export class Ipc {
  private readonly writer: RecordBatchWriter;
  /** These lie in the columns' own memory. */
  private readonly chunks: Uint8Array[] = [];
  private bytes = new Uint8Array(0);
  private used = 0;

  constructor(schema: Schema, isFile = false) {
    const { AsyncByteQueue, RecordBatchStreamWriter } = arrow();
    const queue = Object.assign(new AsyncByteQueue(), { write: (chunk: Uint8Array) => void this.chunks.push(chunk) });
    this.writer = (isFile ? fileWriter() : new RecordBatchStreamWriter()).reset(queue, schema);
  }

  /** Copies the batch. `share` says how much of what comes before the next `take` is then here, if not all. */
  add(batch: RecordBatch, share = 1): this {
    this.writer.write(batch);
    return this.gather(share);
  }

  end(): this {
    this.writer.close();
    return this;
  }

  /** The bytes since the last call. They start a buffer of their own, so their columns are aligned. */
  take(): Uint8Array {
    const bytes = this.gather(1).bytes.subarray(0, this.used);
    [this.bytes, this.used] = [new Uint8Array(0), 0];
    return bytes;
  }

  private gather(share: number): this {
    const size = this.chunks.reduce((sum, { length }) => sum + length, this.used);
    if (size > this.bytes.length) this.grow(size, share);
    for (const chunk of this.chunks.splice(0)) {
      this.bytes.set(chunk, this.used);
      this.used += chunk.length;
    }
    return this;
  }

  /** Memory that is never touched costs nothing, and a copy does, so it guesses high. */
  private grow(size: number, share: number): void {
    if (size > constants.MAX_LENGTH) {
      throw new LayoutError("OUT_OF_RANGE", "the Arrow stream is longer than a Uint8Array can be; use convert");
    }
    const guess = share < 1 ? Math.ceil((1.5 * size) / share) : size + END_BYTES;
    const bytes = largeBytes(Math.min(guess, constants.MAX_LENGTH));
    bytes.set(this.bytes.subarray(0, this.used));
    this.bytes = bytes;
  }
}

export function ipcEncoder(schema: Schema, sink: Sink, isFile: boolean): Encoder {
  const ipc = new Ipc(schema, isFile);
  return { write: (batch) => sink.write(ipc.add(batch).take()), end: () => sink.write(ipc.end().take()) };
}
