// What host.ts offers, for a page or a Web Worker.
import type * as Host from "./host.js";

/** A page cannot tell, so cursors are ordered as on any processor. */
export const architecture: typeof Host.architecture = "unknown";

export const sleep: typeof Host.sleep = (milliseconds, { signal } = {}) =>
  new Promise((resolve, reject) => {
    signal?.throwIfAborted();
    const abort = (): void => {
      clearTimeout(timer);
      reject(signal?.reason as Error);
    };
    const timer = setTimeout(() => {
      signal?.removeEventListener("abort", abort);
      resolve();
    }, milliseconds);
    signal?.addEventListener("abort", abort, { once: true });
  });

/** A message, since browsers delay a nested timer by 4 ms. */
export const nextTurn: typeof Host.nextTurn = () =>
  new Promise((resolve) => {
    const { port1, port2 } = new MessageChannel();
    port1.addEventListener("message", () => {
      port1.close();
      resolve();
    });
    port1.start();
    port2.postMessage(undefined);
  });

export const nextTick: typeof Host.nextTick = (callback) => void nextTurn().then(callback);

/** Each worker counts `now` from its own origin, and their stamps must compare. */
export const monotonicNanoseconds: typeof Host.monotonicNanoseconds = () =>
  BigInt(Math.round((performance.timeOrigin + performance.now()) * 1000)) * 1000n;

export const warn: typeof Host.warn = (message) => console.warn(message);

/** A page has no exit code. */
export const lookAtExit: typeof Host.lookAtExit = () => undefined;
export const forgetAtExit: typeof Host.forgetAtExit = () => undefined;

export const isAnyArrayBuffer: typeof Host.isAnyArrayBuffer = (value): value is ArrayBufferLike =>
  /^\[object (Shared)?ArrayBuffer]$/.test(Object.prototype.toString.call(value));

let remainders: Int32Array | undefined;

function remainderOf(byte: number): number {
  for (let bit = 0; bit < 8; bit++) byte = byte & 1 ? (byte >>> 1) ^ 0xedb88320 : byte >>> 1;
  return byte;
}

/** Browsers have no call for it. */
export function crc32(bytes: Uint8Array, initial = 0): number {
  const table = (remainders ??= Int32Array.from({ length: 256 }, (_, byte) => remainderOf(byte)));
  return ~bytes.reduce((crc, byte) => table[(crc ^ byte) & 0xff]! ^ (crc >>> 8), ~initial) >>> 0;
}
