import type { Writable } from "node:stream";
import type { RecordBatch } from "apache-arrow";
import { causeOf, reworded } from "../../generator/common/failure.js";

/** Bytes on their way to a stream. One write goes on while the next is prepared, and no more. */
export class Sink {
  bytes = 0;
  private readonly stream: Writable;
  private readonly label: string;
  private last: Promise<Error | null | undefined> = Promise.resolve(undefined);

  constructor(stream: Writable, label: string) {
    this.stream = stream;
    this.label = label;
  }

  async write(bytes: Uint8Array): Promise<void> {
    await this.flushed();
    this.last = new Promise((resolve) => this.stream.write(bytes, resolve));
    this.bytes += bytes.length;
  }

  async flushed(): Promise<void> {
    const error = await this.last;
    if (error) throw reworded(error, `cannot write ${this.label}: ${causeOf(error)}`);
  }
}

/** Writes one table in some format. */
export interface Encoder {
  /** It copies the batch before it first waits. */
  write(batch: RecordBatch): Promise<void>;
  end(): Promise<void>;
  /** Lets go of what it holds, if it has not ended. */
  abandon?(): void;
}
