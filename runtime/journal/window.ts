import { closeSync, constants, fstatSync, openSync, readSync } from "node:fs";
import { constants as os } from "node:os";
import { attempt } from "../memory/system-error.js";
import { LayoutError } from "../records/layout-error.js";
import { Scratch } from "../transport/scratch.js";

const { ENOENT } = os.errno;

/** Enough for the indexes after a chunk and the start of the next, so that each chunk takes one read. */
const AHEAD = 1024;

/** A part of an input, in memory. Records are lent from it as they lie. */
export abstract class Window {
  /** How messages name the input. */
  readonly label: string;
  /** The offsets in the input of the first byte of `data`, and of the first that it does not have. */
  start = 0;
  end = 0;
  protected readonly scratch = new Scratch();

  constructor(label: string) {
    this.label = label;
  }

  get data(): DataView<ArrayBuffer> {
    return this.scratch.data;
  }

  /** Moves the window to these bytes, unless the input does not have them all yet. */
  abstract reach(offset: number, length: number): boolean;

  /** How long the input is so far. */
  abstract size(): number;

  /** The input's last bytes so far. */
  abstract last(length: number): Uint8Array;

  /** Bytes that it has reached. */
  bytes(offset: number, length: number): Uint8Array {
    return new Uint8Array(this.data.buffer, offset - this.start, length);
  }

  /** For bytes that may have been rewritten. */
  forget(): void {}

  close(): void {}
}

export class FileWindow extends Window {
  private fd: number;

  private constructor(path: string, fd: number) {
    super(path);
    this.fd = fd;
  }

  /** Gives nothing if there is no such file. */
  static open(path: string): FileWindow | undefined {
    // Without O_NONBLOCK, a pipe under that name would hang the process.
    const fd = attempt(`read ${path}`, () => openSync(path, constants.O_RDONLY | constants.O_NONBLOCK), ENOENT);
    if (fd === undefined) return undefined;
    if (fstatSync(fd).isFile()) return new FileWindow(path, fd);
    closeSync(fd);
    throw new LayoutError("CORRUPT_RECORDING", `${path} is not a regular file`);
  }

  reach(offset: number, length: number): boolean {
    if (offset >= this.start && offset + length <= this.end) return true;
    // A length that is damaged must not be given memory.
    if (length > this.data.byteLength && offset + length > this.size()) return false;
    const data = this.scratch.reserve(length + AHEAD);
    this.start = this.end = offset;
    this.end += attempt(`read ${this.label}`, () => readSync(this.fd, data, 0, length + AHEAD, offset))!;
    return offset + length <= this.end;
  }

  size(): number {
    return fstatSync(this.fd).size;
  }

  last(length: number): Uint8Array {
    const offset = Math.max(0, this.size() - length);
    return this.reach(offset, length) ? this.bytes(offset, length) : new Uint8Array(0);
  }

  override forget(): void {
    this.end = this.start;
  }

  override close(): void {
    if (this.fd >= 0) closeSync(this.fd);
    this.fd = -1;
  }
}

/** For a pipe, which is read once from start to end. Whoever reads it adds more when the window has too little. */
export class StreamWindow extends Window {
  hasEnded = false;
  /** Nothing before this is asked for again. */
  private wanted = 0;
  private tail: Uint8Array = new Uint8Array(0);

  add(bytes: Uint8Array): void {
    const first = Math.min(this.wanted, this.end);
    const kept = this.end - first;
    const memory = new Uint8Array(this.scratch.reserve(2 ** Math.ceil(Math.log2(kept + bytes.length))).buffer);
    if (first > this.start) memory.copyWithin(0, first - this.start, this.end - this.start);
    memory.set(bytes, kept);
    this.start = first;
    this.end += bytes.length;
    this.tail = Buffer.concat([this.tail, bytes.subarray(-AHEAD)]).subarray(-AHEAD);
  }

  reach(offset: number, length: number): boolean {
    this.wanted = offset;
    return offset + length <= this.end;
  }

  size(): number {
    return this.end;
  }

  last(length: number): Uint8Array {
    return this.tail.subarray(-length);
  }
}
