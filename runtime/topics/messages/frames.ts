/** A frame is a `u32_le` length and that many bytes, in memory as on a Unix socket. */
export const PREFIX = 4;

const SMALLEST_BLOCK = 256 * 1024;

/** A queue of frames in one block. Bytes are never moved within it, so what was handed out stays valid. */
export class Frames {
  bytes: Uint8Array = new Uint8Array(0);
  data: DataView = new DataView(this.bytes.buffer);
  head = 0;
  tail = 0;

  get size(): number {
    return this.tail - this.head;
  }

  /** Sees to it that `length` bytes can be written at `tail`, which may change. */
  makeRoom(length: number): void {
    if (this.tail + length <= this.bytes.length) return;
    const queued = this.bytes.subarray(this.head, this.tail);
    this.bytes = new Uint8Array(Math.max(SMALLEST_BLOCK, 2 * queued.length + length));
    this.bytes.set(queued);
    this.data = new DataView(this.bytes.buffer);
    this.head = 0;
    this.tail = queued.length;
  }

  /** Makes a frame of the `length` bytes that were written after the place for its prefix. */
  seal(length: number): void {
    this.data.setUint32(this.tail, length, true);
    this.tail += PREFIX + length;
  }

  /** Removes the first frame, and gives its payload. */
  shift(): Uint8Array {
    const start = this.head + PREFIX;
    this.head = start + this.data.getUint32(this.head, true);
    return this.bytes.subarray(start, this.head);
  }

  /** Removes every frame, and gives them with their prefixes. */
  shiftAll(): Uint8Array {
    const all = this.bytes.subarray(this.head, this.tail);
    this.head = this.tail;
    return all;
  }
}

/** The most records that `bufferSize` bytes of frames can be. One record is always let in. */
export function capacityOf(bufferSize: number, smallestPayload: number): number {
  return Math.max(1, Math.floor(bufferSize / (PREFIX + smallestPayload)));
}
