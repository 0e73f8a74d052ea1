import { createServer, type Server, type Socket } from "node:net";
import { forgetAtExit, lookAtExit } from "../../host/host.js";
import { LayoutError } from "../../records/layout-error.js";
import type { MessageWriterOptions } from "../messages/options.js";
import { Outbox, type PayloadLimit } from "../messages/outbox.js";
import type { OpenOptions } from "../options.js";
import type { TopicSpec, TopicTypes } from "../payload.js";
import type { SchemaFile } from "./schema-file.js";
import { errnoOf, listenAt, socketFailure } from "./socket-file.js";

const READER_LEFT = "the last reader left before it had read every record";

/**
 * Writes the same bytes to every reader. A record is confirmed when the kernel has taken it for each that is left, and is
 * lost if they have all gone without it. While there is no reader, there is no room.
 */
export class UnixSink extends Outbox {
  readonly readers: Set<Socket> = new Set();
  protected readonly limit: PayloadLimit;
  protected override readonly isLossless = true;
  protected override lacksReader = true;
  private readonly server: Server = createServer({ allowHalfOpen: true }, (socket) => this.accept(socket));
  private schemaFile: SchemaFile | undefined;
  /** Readers that left with records unconfirmed. */
  private readonly cutShort = new WeakSet<Socket>();
  private transmitted = 0;

  /** A process that exits with everything confirmed has finished, whether or not it has closed the writer. */
  private readonly leave = (isFailing: boolean): undefined => void this.disconnect(!isFailing && this.isSettled);

  constructor(spec: TopicSpec<TopicTypes>, options: MessageWriterOptions, maxPayload: number) {
    super(spec, options);
    this.limit = { bytes: maxPayload, source: "maxPayload" };
  }

  async listen(path: string, mode: number, schemaFile: SchemaFile): Promise<void> {
    await listenAt(this.topic, this.server, path, mode, schemaFile);
    this.schemaFile = schemaFile;
    lookAtExit(this.leave);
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
    let waiting = this.readers.size;
    let taken = false;
    if (waiting === 0) return this.abandon(records, bytes.length, READER_LEFT);
    for (const reader of this.readers) {
      // Node also calls back for a socket that is destroyed first, though not always with an error.
      reader.write(bytes, (error) => {
        if (error || reader.destroyed) this.cutShort.add(reader);
        else taken = true;
        if (--waiting > 0) return;
        if (taken) this.confirm(records, bytes.length);
        else this.abandon(records, bytes.length, READER_LEFT);
      });
    }
  }

  /** This removes the socket's file, so that the next writer can start while slow readers finish. */
  protected override stopListening(): void {
    if (!this.server.listening) return;
    this.schemaFile?.remove();
    this.server.close();
  }

  protected disconnect(isComplete: boolean): void {
    forgetAtExit(this.leave);
    this.stopListening();
    this.schemaFile?.close(isComplete);
    for (const reader of this.readers) reader.destroy();
  }

  private accept(reader: Socket): void {
    const forget = (): void => {
      this.readers.delete(reader);
      this.lacksReader = this.readers.size === 0;
    };
    reader.on("close", forget);
    reader.on("error", (error) => {
      forget();
      // Linux gives this error for a peer that closed with bytes still in its queue.
      const leftRecords = errnoOf(error) === "ECONNRESET" && this.readers.size === 0;
      const isCounted = this.cutShort.has(reader) || reader.writableLength > 0;
      if (leftRecords && !isCounted && !this.stopped) this.lose(0, READER_LEFT);
    });
    // A reader that only shut down its sending half is still reading. An empty write fails if it has really gone.
    reader.on("end", () => reader.write(new Uint8Array(0))).resume();
    this.readers.add(reader);
    this.lacksReader = false;
    this.progress.wake();
  }
}
