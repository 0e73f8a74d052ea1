import { addon } from "./addon.js";

const HUGE_FROM = 4 * 2 ** 20;

/** Zeros that are about to be filled. In pages of the usual size, the faults cost several times as much as a copy. */
export function largeBytes(length: number): Uint8Array<ArrayBuffer> {
  const bytes = new Uint8Array(length);
  try {
    if (length >= HUGE_FROM) addon().askForHugePages(bytes.buffer);
  } catch {
    // It is only a hint, for which nobody should need the addon.
  }
  return bytes;
}
