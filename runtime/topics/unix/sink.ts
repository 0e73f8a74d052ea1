import { createServer, type Server, type Socket } from "node:net";
import { LayoutError } from "../../records/layout-error.js";
import type { MessageWriterOptions } from "../messages/options.js";
import { Outbox, type PayloadLimit } from "../messages/outbox.js";
import type { OpenOptions } from "../options.js";
import type { TopicSpec, TopicTypes } from "../payload.js";
import { listenAt, socketFailure } from "./socket-file.js";

/** Writes the same bytes to every reader. A record is confirmed when the kernel has taken it for the last of them. */
export class UnixSink extends Outbox {
  readonly readers: Set<Socket> = new Set();
  protected readonly limit: PayloadLimit;
  private readonly server: Server = createServer({ allowHalfOpen: true }, (socket) => this.accept(socket));
  private transmitted = 0;

  constructor(spec: TopicSpec<TopicTypes>, options: MessageWriterOptions, maxPayload: number) {
    super(spec, options);
    this.limit = { bytes: maxPayload, source: "maxPayload" };
  }

  async listen(path: string, mode: number): Promise<void> {
    await listenAt(this.topic, this.server, path, mode);
    this.server.on("error", (error) => this.fail(socketFailure(this.topic, "cannot accept a reader", error)));
  }

  async waitForReaders(count: number, { timeout = Infinity, signal }: OpenOptions): Promise<void> {
    const deadline = performance.now() + timeout;
    while (this.readers.size < count) {
      this.checkOpen();
      signal?.throwIfAborted();
      const left = deadline - performance.now();
      if (left <= 0) {
        const found = this.readers.size;
        throw new LayoutError("TIMEOUT", `${this.topic}: expected ${count} readers in ${timeout} ms, found ${found}`);
      }
      await this.progress.within(left, signal);
    }
  }

  protected transmit(): void {
    const bytes = this.unsent.shiftAll();
    const records = this.records - this.transmitted;
    this.transmitted = this.records;
    let waiting = this.readers.size + 1;
    // Node also calls this for a socket that is destroyed first, so a reader that leaves holds nothing up.
    const written = (): void => {
      if (--waiting === 0) this.confirm(records, bytes.length);
    };
    for (const reader of this.readers) reader.write(bytes, written);
    written();
  }

  /** This removes the socket's file, so that the next writer can start while slow readers finish. */
  protected override stopListening(): void {
    if (this.server.listening) this.server.close();
  }

  protected disconnect(): void {
    this.stopListening();
    for (const reader of this.readers) reader.destroy();
  }

  private accept(reader: Socket): void {
    const drop = (): void => void this.readers.delete(reader);
    reader.on("error", drop).on("close", drop);
    // A reader that only shut down its sending half is still reading. An empty write fails if it has really gone.
    reader.on("end", () => reader.write(new Uint8Array(0))).resume();
    this.readers.add(reader);
    this.progress.wake();
  }
}
