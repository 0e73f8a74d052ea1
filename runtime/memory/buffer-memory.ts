import { AtomicMemory, setAtomicMemory } from "../records/atomics/memory.js";
import { LayoutError } from "../records/layout-error.js";
import { HEARTBEAT_MS, SharedMemory, type Watch } from "./shared-memory.js";

/** How long a sleep lasts when nobody will end it. */
const POLL_MS = 1;
/** A writer pays for no fence, so it can miss a flag that is just being raised. A short first nap covers that. */
const FIRST_NAP_MS = 1;

/** Memory in a `SharedArrayBuffer`, which needs no addon. */
export class BufferMemory extends SharedMemory {
  readonly attention = new Int32Array(1);
  private endPark: (() => void) | undefined;
  private heartbeat: NodeJS.Timeout | undefined;
  private beat: (() => void) | undefined;

  constructor(buffer: ArrayBufferLike, offset: number, length: number) {
    super(buffer, offset, length);
    // Records are lent from `data` only while they stand still, and a ring may put them at any offset.
    setAtomicMemory(this.data, new AtomicMemory(this.data, false));
  }

  protected copyLong(at: number, length: number, target: ArrayBuffer, targetAt: number): void {
    new Uint8Array(target).set(this.bytes.subarray(at, at + length), targetAt);
  }

  wasTruncated(): boolean {
    return false;
  }

  sleep(watch: Watch): void {
    this.beat?.();
    for (const [index, value, ms] of this.naps(watch)) Atomics.wait(this.words, index, value, ms);
  }

  async park(watch: Watch): Promise<void> {
    const parked = { ended: false };
    // `waitAsync` alone would let the process exit.
    const keepAlive = setInterval(() => undefined, HEARTBEAT_MS);
    const ended = new Promise<void>((resolve) => {
      this.endPark = () => {
        parked.ended = true;
        resolve();
      };
    });
    for (const [index, value, ms] of this.naps(watch)) {
      await Promise.race([ended, Atomics.waitAsync(this.words, index, value, ms).value]);
      if (parked.ended) break;
    }
    clearInterval(keepAlive);
  }

  private *naps({
    wordAt,
    seen,
    flagAt,
    flagValue = 1,
    isRaised,
    ms,
  }: Watch): Generator<[index: number, value: number, ms: number]> {
    if (flagAt < 0) return yield [wordAt / 4, seen, Math.min(ms, POLL_MS)];
    if (!isRaised) Atomics.store(this.words, flagAt / 4, flagValue);
    for (const nap of [Math.min(ms, FIRST_NAP_MS), ms - FIRST_NAP_MS]) {
      if (nap > 0 && Atomics.load(this.words, wordAt / 4) === seen) yield [flagAt / 4, flagValue, nap];
    }
  }

  unpark(): void {
    this.endPark?.();
  }

  parkApart(watch: Watch): Promise<void> {
    return new BufferMemory(this.data.buffer, this.data.byteOffset, this.length).park(watch);
  }

  wake(flagAt: number): void {
    Atomics.notify(this.words, flagAt / 4);
  }

  openEventfd(): never {
    throw new LayoutError("INVALID_ARGUMENT", "an eventfd is for memory that another process shares, not for a buffer");
  }

  keepTime(at: number, bigEndian: boolean): void {
    const word = this.wideWord(at);
    const staged = new BigUint64Array(1);
    this.beat = () => {
      new DataView(staged.buffer).setBigUint64(0, BigInt(Date.now()), !bigEndian);
      Atomics.store(word, 0, staged[0]!);
    };
    this.heartbeat = setInterval(this.beat, HEARTBEAT_MS);
    // A browser's timer is a number.
    this.heartbeat.unref?.();
  }

  keepAttentive(): void {
    // A buffer is never truncated or replaced.
  }

  close(): void {
    clearInterval(this.heartbeat);
    this.beat = undefined;
    this.unpark();
  }
}
