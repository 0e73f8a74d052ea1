// Ordered access to 32-bit words of shared memory. Every acquire, release and recheck goes through this file.
//
// x86-64 keeps loads in order with loads, and stores in order with everything before them, so only the compiler has to
// be held back. V8 does move plain loads: TurboFan folds a load into the comparison that uses it, behind later loads, and
// Maglev merges two loads of one word. But no tier moves or merges a load across a store to a typed array, which might
// be the same memory, and all keep such stores in order. So a store to a word of our own is a compiler barrier, at one
// instruction, where `Atomics` costs 20 ns a call. test/faults/ordering.slow.test.js races this rule against C, and
// test/ordering/ traces the runtime to see that it keeps it.
//
// Other processors get `Atomics`.
import { architecture } from "../host/host.js";

export const hasTotalStoreOrder = architecture === "x64";

const barrier = new Int32Array(new ArrayBuffer(4));

// Each of the next three is chosen once, which leaves it so short that V8 always inlines it.

/**
 * Loads before it come before every access after it, and stores before it come before stores after it. It does not keep
 * a store before a later load. To check again after a copy, call this and then `loadAcquire`.
 */
export const fence: () => void = hasTotalStoreOrder ? () => void (barrier[0] = 0) : fenceAnywhere;

/** Nothing after it is seen before it. */
export const loadAcquire: (words: Int32Array, index: number) => number = hasTotalStoreOrder
  ? (words, index) => (barrier[0] = words[index]!)
  : (words, index) => Atomics.load(words, index);

/** Nothing written before it is seen after it, and nothing written after it is seen before it. */
export const storeOrdered: (words: Int32Array, index: number, value: number) => void = hasTotalStoreOrder
  ? (words, index, value) => void (words[index] = value)
  : storeAnywhere;

/** As `fence`, and it keeps a store before a later load too. A waker needs that where its sleeper has no time limit. */
export const fullFence: () => void = hasTotalStoreOrder ? () => void Atomics.exchange(barrier, 0, 0) : fenceAnywhere;

/** On arm64 a store-release then a load-acquire lets nothing pass in either direction. */
function fenceAnywhere(): void {
  Atomics.store(barrier, 0, 0);
  Atomics.load(barrier, 0);
}

function storeAnywhere(words: Int32Array, index: number, value: number): void {
  Atomics.store(words, index, value);
  fenceAnywhere();
}

export function swapBytes(word: number): number {
  return (word << 24) | ((word & 0xff00) << 8) | ((word >>> 8) & 0xff00) | (word >>> 24);
}
