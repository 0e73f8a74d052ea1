import { AtomicMemory, type AtomicSize, type Operation } from "../records/atomics/memory.js";
import type { SharedMemory, Watch } from "./shared-memory.js";

const futex = (at: number, bits: number, ms: number): Watch => ({
  wordAt: at,
  seen: bits,
  flagAt: at,
  flagValue: bits,
  isRaised: true,
  ms,
});

/** The atomic fields of memory that other processes share. Each of 32 bits is a futex. */
export class LiveAtomics extends AtomicMemory {
  private readonly memory: SharedMemory;
  private readonly refuseTruncated: (() => never) | undefined;

  constructor(memory: SharedMemory, refuseTruncated?: () => never) {
    super(memory.data, true);
    this.memory = memory;
    this.refuseTruncated = refuseTruncated;
  }

  override load(at: number, size: AtomicSize): void {
    super.load(at, size);
    this.checkIsWhole();
  }

  override store(at: number, size: AtomicSize): void {
    super.store(at, size);
    this.checkIsWhole();
  }

  override modify(operation: Operation, at: number, size: AtomicSize, expected?: number): void {
    super.modify(operation, at, size, expected);
    this.checkIsWhole();
  }

  override sleep(at: number, bits: number, ms: number): void {
    this.memory.sleep(futex(at, bits, ms));
  }

  override park(at: number, bits: number, ms: number): Promise<void> {
    return this.memory.parkApart(futex(at, bits, ms));
  }

  override wake(at: number): void {
    this.memory.wake(at);
  }

  private checkIsWhole(): void {
    if (this.memory.wasTruncated()) this.refuseTruncated?.();
  }
}
