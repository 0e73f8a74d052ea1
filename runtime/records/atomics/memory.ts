// Atomic access to the bytes of a DataView. Each value passes through `latch`, where ordinary accessors convert it.
import { LayoutError } from "../layout-error.js";
import { copy } from "../memory.js";

export type AtomicSize = 1 | 2 | 4 | 8;
export type Operation = "add" | "exchange" | "compareExchange";

/** TypeScript has no overload of `Atomics` for an array of either kind, so bits of every size pass for a number. */
function cellsOver(buffer: ArrayBufferLike, size: AtomicSize): Int32Array {
  const Cells = { 1: Uint8Array, 2: Uint16Array, 4: Int32Array, 8: BigInt64Array }[size] as Int32ArrayConstructor;
  return new Cells(buffer, 0, Math.floor(buffer.byteLength / size));
}

/** Holds one value at offset 0, until the next atomic access. */
export const latch: DataView = /* @__PURE__ */ new DataView(/* @__PURE__ */ new ArrayBuffer(8));
const latched: Int32Array[] = [];
const latchedAs = (size: AtomicSize): Int32Array => (latched[size] ??= cellsOver(latch.buffer, size));

/** What the latch holds, for a later comparison. */
export const latchedBits = (size: AtomicSize): number => latchedAs(size)[0]!;

const isSharedBuffer = ({ buffer }: DataView): boolean => buffer[Symbol.toStringTag] === "SharedArrayBuffer";

/** For any buffer. Mapped memory and the draft of an update have their own. */
export class AtomicMemory {
  /** Whether others may change it at any time. They do not change a record that a ring has lent. */
  readonly isLive: boolean;
  readonly data: DataView;
  private readonly start: number;
  private readonly cells: Int32Array[] = [];

  constructor(data: DataView, isLive = isSharedBuffer(data)) {
    this.data = data;
    this.start = data.byteOffset;
    this.isLive = isLive;
  }

  /** Into the latch. Nothing after it is seen before it. */
  load(at: number, size: AtomicSize): void {
    if (!this.isLive && (this.start + at) % size !== 0) return copy(this.data, at, latch, 0, size);
    const index = this.indexOf(at, size);
    latchedAs(size)[0] = Atomics.load(this.cells[size]!, index);
  }

  /** From the latch. On arm64 it takes the load to keep later stores behind it. */
  store(at: number, size: AtomicSize): void {
    if (!this.isLive && (this.start + at) % size !== 0) return copy(latch, 0, this.data, at, size);
    const index = this.indexOf(at, size);
    Atomics.store(this.cells[size]!, index, latchedBits(size));
    Atomics.load(this.cells[size]!, index);
  }

  /** Takes its operand from the latch, and leaves the old value there. */
  modify(operation: Operation, at: number, size: AtomicSize, expected = 0): void {
    const index = this.indexOf(at, size);
    const cells = this.cells[size]!;
    latchedAs(size)[0] =
      operation === "compareExchange"
        ? Atomics.compareExchange(cells, index, expected, latchedBits(size))
        : Atomics[operation](cells, index, latchedBits(size));
  }

  /** These three are for a word of 32 bits. A sleep lasts while it has those bits, and may end early. */
  sleep(at: number, bits: number, ms: number): void {
    Atomics.wait(...this.sharedWord(at), bits, ms);
  }

  async park(at: number, bits: number, ms: number): Promise<void> {
    const { value } = Atomics.waitAsync(...this.sharedWord(at), bits, ms);
    // `waitAsync` alone would let the process exit.
    const keepAlive = setInterval(() => undefined, ms);
    await value;
    clearInterval(keepAlive);
  }

  wake(at: number): void {
    Atomics.notify(...this.sharedWord(at));
  }

  check(at: number, size: AtomicSize): void {
    const address = this.start + at;
    if (address % size === 0) return;
    const rule = `an atomic field of ${size} bytes must lie at a multiple of ${size}`;
    throw new LayoutError("INVALID_ARGUMENT", `${rule}, and this one is at byte ${address}`);
  }

  private sharedWord(at: number): [words: Int32Array, index: number] {
    if (!isSharedBuffer(this.data)) {
      const places = "a region, the bytes of mapFile or a SharedArrayBuffer";
      throw new LayoutError("UNSUPPORTED", `waiting and notifying need memory that is shared: ${places}`);
    }
    const index = this.indexOf(at, 4);
    return [this.cells[4]!, index];
  }

  /** It makes the cells too, and again once a buffer has grown. */
  private indexOf(at: number, size: AtomicSize): number {
    this.check(at, size);
    const index = (this.start + at) / size;
    if (index >= (this.cells[size]?.length ?? 0)) this.cells[size] = cellsOver(this.data.buffer, size);
    return index;
  }
}

const known = /* @__PURE__ */ new WeakMap<DataView, AtomicMemory>();

/** Says how the atomic fields in that DataView are reached. */
export function setAtomicMemory(data: DataView, memory: AtomicMemory): void {
  known.set(data, memory);
}

export function atomicMemoryOf(data: DataView): AtomicMemory {
  let memory = known.get(data);
  if (memory === undefined) known.set(data, (memory = new AtomicMemory(data)));
  return memory;
}

export const isLive = (data: DataView): boolean => known.get(data)?.isLive ?? isSharedBuffer(data);

/** The getter of an atomic field reads the latch after this, and its setter writes the latch before the next. */
export const acquire = (data: DataView, at: number, size: AtomicSize): void => atomicMemoryOf(data).load(at, size);
export const release = (data: DataView, at: number, size: AtomicSize): void => atomicMemoryOf(data).store(at, size);
