import { once } from "node:events";
import { connect, type Socket } from "node:net";
import { setImmediate } from "node:timers/promises";
import type { Upgrade } from "../../evolution/upgrade.js";
import { LayoutError } from "../../records/layout-error.js";
import { Frames, PREFIX } from "../messages/frames.js";
import { Inbox } from "../messages/inbox.js";
import type { MessageReaderOptions } from "../messages/options.js";
import { upgradeFrom } from "../messages/peer-schema.js";
import type { TopicTypes, UnixTopicSpec } from "../payload.js";
import { identityOf, StatedFile } from "./schema-file.js";
import { errnoOf, socketFailure } from "./socket-file.js";

const READ_BYTES = 64 * 1024;

/** Stops reading its socket while it is full, which holds up the writer. */
export class UnixSource extends Inbox {
  private readonly maxPayload: number;
  private readonly spec: UnixTopicSpec<TopicTypes>;
  /** The records of an older writer wait here until they are whole, and are then brought up to date. */
  private older: { readonly frames: Frames; readonly upgrade: Upgrade } | undefined;
  private socket: Socket | undefined;
  private stated: StatedFile | undefined;
  /** How many bytes have come of a frame that is not yet whole. */
  private partial = 0;
  private paused = false;

  constructor(spec: UnixTopicSpec<TopicTypes>, options: MessageReaderOptions, maxPayload: number) {
    super(spec, options, { lossless: true });
    this.maxPayload = maxPayload;
    this.spec = spec;
  }

  async connect(path: string): Promise<void> {
    // A reader that is refused never connects, so that no record is sent for it.
    const identity = identityOf(path);
    this.checkSchema(path, identity);
    const buffer = new Uint8Array(READ_BYTES);
    const socket = connect({ path, onread: { buffer, callback: (size) => this.receive(buffer.subarray(0, size)) } });
    try {
      await once(socket, "connect");
    } catch (error) {
      if (!["EAGAIN", "ECONNREFUSED", "ENOENT"].includes(errnoOf(error) ?? "")) {
        throw socketFailure(this.topic, `cannot connect to ${path}`, error);
      }
      throw new LayoutError("RING_NOT_FOUND", `${this.topic}: no writer is listening at ${path}`, { cause: error });
    }
    this.socket = socket;
    socket.on("error", (error) => this.lose("reset", 0, `the connection broke: ${error.message}`));
    socket.on("close", (hasBroken) => {
      if (this.partial > 0) this.lose("corrupt", 1, `the connection ended ${this.partial} bytes into a frame`);
      if (!hasBroken && this.stated?.wasCutShort()) this.lose("reset", 0, "the writer ended before it had finished");
      this.forgetStatement();
      this.end();
    });
    if (identityOf(path) !== identity) this.checkSchema(path, identityOf(path));
    // A writer on this thread accepts the connection now, and so before its next record.
    await setImmediate();
  }

  protected override resume(): void {
    if (!this.paused) return;
    this.paused = false;
    this.socket?.resume();
  }

  protected disconnect(): void {
    this.forgetStatement();
    this.socket?.destroy();
  }

  private forgetStatement(): void {
    this.stated?.close();
    this.stated = undefined;
  }

  private checkSchema(path: string, identity: string | undefined): void {
    this.forgetStatement();
    this.stated = identity === undefined ? undefined : StatedFile.beside(path, identity);
    const upgrade = upgradeFrom(this.stated?.statement.schema, this.spec, `the writer at ${path}`);
    this.older = upgrade && { frames: new Frames(), upgrade };
  }

  /** False pauses the socket. */
  private receive(chunk: Uint8Array): boolean {
    const { older, maxPayload } = this;
    const frames = older?.frames ?? this.frames;
    frames.makeRoom(chunk.length);
    frames.bytes.set(chunk, frames.tail);
    let at = frames.tail - this.partial;
    frames.tail += chunk.length;

    const { data, tail } = frames;
    let records = 0;
    let length = 0;
    while (at + PREFIX <= tail) {
      length = data.getUint32(at, true);
      if (length > maxPayload || at + PREFIX + length > tail) break;
      at += PREFIX + length;
      records++;
    }
    this.partial = tail - at;
    if (older) for (; records > 0; records--) this.push(frames.shift(), older.upgrade);
    else if (records > 0) this.arrived(records);
    if (length > maxPayload) this.refuse(length);
    this.paused = this.isFull;
    return !this.paused;
  }

  /** After a length that cannot be trusted, the next frame cannot be found. */
  private refuse(length: number): void {
    this.partial = 0;
    const expected = `expected a length of at most ${this.maxPayload} bytes (maxPayload)`;
    this.lose("corrupt", 0, `${expected}, found ${length}, and closed the connection`);
    this.disconnect();
  }
}
