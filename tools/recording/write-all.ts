import { writevSync } from "node:fs";

const FIRST_PAUSE_MS = 0.02;
const LONGEST_PAUSE_MS = 10;
const neverChanged = new Int32Array(new SharedArrayBuffer(4));

/** Gives how many bytes that was. It blocks even on a descriptor that does not, as a pipe or socket of Node's does not. */
export function writeAll(fd: number, parts: readonly Uint8Array[], position?: number): number {
  const length = parts.reduce((sum, part) => sum + part.length, 0);
  for (let done = 0, pause = FIRST_PAUSE_MS; done < length;) {
    try {
      // Only the next write says why one fell short.
      done += writevSync(
        fd,
        done === 0 ? parts : after(parts, done),
        position === undefined ? undefined : position + done,
      );
      pause = FIRST_PAUSE_MS;
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== "EAGAIN") throw error;
      Atomics.wait(neverChanged, 0, 0, pause);
      pause = Math.min(2 * pause, LONGEST_PAUSE_MS);
    }
  }
  return length;
}

function after(parts: readonly Uint8Array[], skipped: number): Uint8Array[] {
  return parts.map((part) => {
    const rest = part.subarray(skipped);
    skipped -= part.length - rest.length;
    return rest;
  });
}
