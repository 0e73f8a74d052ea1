import { constants } from "node:buffer";
import { constants as os } from "node:os";
import { lenders } from "../records/borrow.js";
import { LayoutError } from "../records/layout-error.js";
import { addon, type Addon, type MappingHandle } from "./addon.js";
import { Loans } from "./loans.js";
import { loadAcquire } from "./ordering.js";
import { Parking } from "./parking.js";
import { type Eventfd, type MapOptions, SharedMemory, type Watch } from "./shared-memory.js";
import { succeed, systemError } from "./system-error.js";

/** Prefaulting takes about a millisecond for this many bytes. */
const PREFAULT_AT_ONCE = 4 * 2 ** 20;

let attention: Int32Array | undefined;

export function checkMappable(label: string, length: number): void {
  if (length <= constants.MAX_LENGTH) return;
  throw new LayoutError(
    "UNSUPPORTED",
    `${label} is ${length} bytes, and this version of Node maps at most ${constants.MAX_LENGTH}`,
  );
}

export class MappedMemory extends SharedMemory {
  readonly attention: Int32Array;
  private readonly native: Addon = addon();
  private readonly mapping: MappingHandle;
  private attentionSeen = -1;
  private parking: Parking | undefined;
  private loans: Loans | undefined;
  private closed = false;

  static map(label: string, fd: number, offset: number, length: number, options: MapOptions): MappedMemory {
    checkMappable(label, length);
    const mapping = addon().mapFile(fd, offset, length, options.writable, options.hugePages);
    return MappedMemory.adopt(label, mapping, length, options);
  }

  static mapSegment(label: string, id: number, offset: number, length: number, options: MapOptions): MappedMemory {
    checkMappable(label, length);
    const mapping = addon().mapSegment(id, offset, length, options.writable, options.hugePages);
    return MappedMemory.adopt(label, mapping, length, options);
  }

  private static adopt(label: string, mapping: MappingHandle | number, length: number, options: MapOptions) {
    const native = addon();
    if (typeof mapping === "number") throw systemError(-mapping, `map ${length} bytes of ${label}`);
    const buffer = native.bufferOf(mapping);
    if (buffer === undefined) {
      native.unmap(mapping, undefined);
      throw new LayoutError(
        "UNSUPPORTED",
        `cannot map ${label}: this JavaScript runtime refuses external buffers, as Electron does; ` +
          "read it in a plain Node process and forward it over a Unix socket",
      );
    }
    const memory = new MappedMemory(mapping, buffer, (attention ??= new Int32Array(native.attention()!)));
    if (options.writable) lenders.set(buffer, (memory.loans = new Loans(mapping, length)));
    if (options.prefault) {
      native.prefault(mapping, Math.min(length, PREFAULT_AT_ONCE));
      if (length > PREFAULT_AT_ONCE) memory.prefaulted = native.prefaultInBackground(mapping);
    }
    return memory;
  }

  private constructor(mapping: MappingHandle, buffer: ArrayBuffer, word: Int32Array) {
    super(buffer, 0, buffer.byteLength);
    this.mapping = mapping;
    this.attention = word;
  }

  protected copyLong(at: number, length: number, target: ArrayBuffer, targetAt: number): void {
    // The addon trusts its arguments, and these derive from what a peer wrote.
    if (this.closed || at < 0 || at + length > this.length || targetAt + length > target.byteLength) {
      throw new LayoutError("OUT_OF_BOUNDS", `cannot copy ${length} bytes at ${at} of ${this.length} that are mapped`);
    }
    this.native.copyOut(this.mapping, at, length, target, targetAt);
  }

  wasTruncated(): boolean {
    return loadAcquire(this.attention, 0) !== this.attentionSeen && this.askIfTruncated();
  }

  private askIfTruncated(): boolean {
    const seen = loadAcquire(this.attention, 0);
    if (this.closed || this.native.faulted(this.mapping)) return true;
    this.attentionSeen = seen;
    return false;
  }

  /** For a device that lets only its first pages be written, in memory that was mapped read-only from its start. */
  makeHeadWritable(fd: number, length: number): void {
    succeed(this.native.makeHeadWritable(this.mapping, fd, length), `map descriptor ${fd} to write`);
  }

  /** From now on, a watch without a flag waits for this descriptor to announce input, instead of polling. */
  listenTo(fd: number): void {
    succeed(this.native.listenTo(this.mapping, fd), `wait on descriptor ${fd}`);
  }

  sleep({ wordAt, seen, flagAt, flagValue = 1, isRaised = false, ms }: Watch): void {
    if (!this.closed) this.native.sleep(this.mapping, wordAt, seen, flagAt, flagValue, isRaised, ms * 1000);
  }

  park(watch: Watch): Promise<void> {
    return this.closed ? Promise.resolve() : (this.parking ??= new Parking(this.mapping)).park(watch);
  }

  unpark(): void {
    this.parking?.cancel();
  }

  async parkApart(watch: Watch): Promise<void> {
    if (this.closed) return;
    const parking = new Parking(this.mapping);
    await parking.park(watch);
    parking.cancel();
  }

  wake(flagAt: number): void {
    if (!this.closed) this.native.wake(this.mapping, flagAt);
  }

  openEventfd(given: number): Eventfd {
    const { native } = this;
    const outcome = native.openEventfd(given);
    if (outcome === -os.errno.EBADF) throw new LayoutError("INVALID_ARGUMENT", `descriptor ${given} is not an eventfd`);
    const fd = succeed(outcome, `duplicate descriptor ${given}`);
    return {
      add: (count) => native.addEvents(fd, count),
      take: () => native.takeEvents(fd),
      listen: () => this.listenTo(fd),
      close: () => native.close(fd),
    };
  }

  keepTime(at: number, bigEndian: boolean, mark = { at: -1, value: 0 }): void {
    if (this.closed) return;
    succeed(this.native.keepTime(this.mapping, at, bigEndian, mark.at, mark.value), "start a thread for heartbeats");
  }

  keepAttentive(): void {
    if (!this.closed) succeed(this.native.keepAttentive(this.mapping), "start a thread for heartbeats");
  }

  close(): void {
    if (this.closed) return;
    this.closed = true;
    this.unpark();
    this.loans?.takeAllBack();
    this.native.unmap(this.mapping, this.data.buffer as ArrayBuffer);
  }
}
