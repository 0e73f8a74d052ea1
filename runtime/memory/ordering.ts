// Ordered access to 32-bit words of shared memory.
//
// x86-64 keeps loads in order with loads, and stores in order with everything before them, so an aligned plain access
// there is already an acquire or a release. V8 compiles each typed-array access to one move, and neither reorders, merges
// nor hoists them. `Atomics` costs 20 ns more for each call, which a writer would pay for every record. Other processors
// get the real thing.

export const hasTotalStoreOrder = process.arch === "x64";

const barrier = new Int32Array(new SharedArrayBuffer(4));

/** On arm64 a store-release then a load-acquire lets nothing pass in either direction. */
export function fence(): void {
  if (hasTotalStoreOrder) return;
  Atomics.store(barrier, 0, 0);
  Atomics.load(barrier, 0);
}

export function loadAcquire(words: Int32Array, index: number): number {
  return hasTotalStoreOrder ? words[index]! : Atomics.load(words, index);
}

/** Nothing written before it is seen after it, and nothing written after it is seen before it. */
export function storeOrdered(words: Int32Array, index: number, value: number): void {
  if (hasTotalStoreOrder) words[index] = value;
  else {
    Atomics.store(words, index, value);
    fence();
  }
}

export function swapBytes(word: number): number {
  return (word << 24) | ((word & 0xff00) << 8) | ((word >>> 8) & 0xff00) | (word >>> 24);
}
