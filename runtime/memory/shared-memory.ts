export interface MapOptions {
  readonly writable: boolean;
  /** Map every page at once, so that no later access waits for one. */
  readonly prefault: boolean;
  readonly hugePages: boolean;
}

/** A wait for a 32-bit word to change. */
export interface Watch {
  readonly wordAt: number;
  readonly seen: number;
  /** A word to raise and sleep on, which the other side clears and wakes. With -1, the word is polled. */
  readonly flagAt: number;
  /** What the flag is raised to. Default: 1. */
  readonly flagValue?: number;
  /** The flag is another program's futex, which has that value already. Nothing is stored in it. */
  readonly isRaised?: boolean;
  readonly ms: number;
}

export type Sleeper = Pick<SharedMemory, "sleep" | "park" | "unpark">;

export interface Eventfd {
  add(count: number): void;
  /** One read, which does not block. */
  take(): number;
  /** From now on, a watch without a flag waits for it, instead of polling. */
  listen(): void;
  close(): void;
}

export const HEARTBEAT_MS = 100;

/** Up to here a loop beats the call that copies longer stretches. */
const SHORT_COPY = 160;

let nothing: Int32Array | undefined;

/** Blocks the thread, where there is no word to sleep on. */
export function nap(ms: number): void {
  Atomics.wait((nothing ??= new Int32Array(new SharedArrayBuffer(4))), 0, 0, ms);
}

/** A stretch of a mapped file, a System V segment or a `SharedArrayBuffer`. */
export abstract class SharedMemory {
  readonly data: DataView;
  readonly bytes: Uint8Array;
  readonly halves: Uint16Array;
  readonly words: Int32Array;
  /** Empty in a buffer whose offset is no multiple of 8. */
  readonly wide: BigUint64Array;
  readonly length: number;
  /**
   * Word 0 changes when any mapped file turns out to be truncated, and twice a second after `keepAttentive`. So a
   * synchronous loop can tell with one load when to look around.
   */
  abstract readonly attention: Int32Array;
  /** Resolves once `prefault` is done, which for a large mapping goes on in the background. */
  prefaulted: Promise<unknown> = Promise.resolve();

  constructor(buffer: ArrayBufferLike, offset: number, length: number) {
    this.data = new DataView(buffer, offset, length);
    this.bytes = new Uint8Array(buffer, offset, length);
    this.halves = new Uint16Array(buffer, offset, Math.floor(length / 2));
    this.words = new Int32Array(buffer, offset, Math.floor(length / 4));
    this.wide = offset % 8 === 0 ? new BigUint64Array(buffer, offset, Math.floor(length / 8)) : new BigUint64Array();
    this.length = length;
  }

  copyOut(at: number, length: number, target: DataView<ArrayBuffer>, targetAt: number): void {
    if (length > SHORT_COPY) return this.copyLong(at, length, target.buffer, targetAt);
    const data = this.data;
    let done = 0;
    for (; done + 4 <= length; done += 4) target.setInt32(targetAt + done, data.getInt32(at + done, true), true);
    for (; done < length; done++) target.setUint8(targetAt + done, data.getUint8(at + done));
  }

  /** The 64-bit word at this offset, for `Atomics`. */
  wideWord(at: number): BigUint64Array {
    return new BigUint64Array(this.data.buffer, this.data.byteOffset + at, 1);
  }

  protected abstract copyLong(at: number, length: number, target: ArrayBuffer, targetAt: number): void;
  /** Whether the file was cut short under the mapping, which since then holds zeros of its own. */
  abstract wasTruncated(): boolean;
  /** Blocks the thread. It may return early. */
  abstract sleep(watch: Watch): void;
  /** Like `sleep`, while the event loop runs. One at a time. */
  abstract park(watch: Watch): Promise<void>;
  abstract unpark(): void;
  /** Any number of these may go on at once. Nothing but the watch ends them. */
  abstract parkApart(watch: Watch): Promise<void>;
  abstract wake(flagAt: number): void;
  abstract openEventfd(fd: number): Eventfd;
  /** Keeps Unix time in milliseconds in a 64-bit word until the memory is closed, or a file's `mark` changes. */
  abstract keepTime(at: number, bigEndian: boolean, mark?: { at: number; value: number }): void;
  abstract keepAttentive(): void;
  abstract close(): void;
}
