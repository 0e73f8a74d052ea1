// What adapters, and rings and regions in a buffer, need of Node. In a browser, package.json puts browser.ts in its place.
import { setImmediate, setTimeout } from "node:timers/promises";

export { isAnyArrayBuffer } from "node:util/types";
export { crc32 } from "node:zlib";

/** LAYOUTGEN_ATOMICS=1 forces the code that other processors run, which orders memory with `Atomics`. */
export const architecture: string = process.env["LAYOUTGEN_ATOMICS"] === "1" ? "unknown" : process.arch;

/** Rejects once the signal aborts. With `ref: false` the timer does not keep the process alive. */
export const sleep = (
  milliseconds: number,
  options?: { signal?: AbortSignal | undefined; ref?: boolean },
): Promise<void> => setTimeout(milliseconds, undefined, options);

/** Resolves once the event loop has served what was waiting. */
export const nextTurn = (): Promise<void> => setImmediate();

/** Calls back once the promises that are ready have run. */
export const nextTick = (callback: () => void): void => process.nextTick(callback);

export const monotonicNanoseconds = (): bigint => process.hrtime.bigint();

export function warn(message: string, options?: { type?: string; code?: string }): void {
  process.emitWarning(message, options);
}

/** Gives what has gone wrong, if anything. It is told whether the process is failing already. */
export type LastLook = (isFailing: boolean) => string | undefined;

const lastLooks: Set<LastLook> = new Set();
let isWatchingExit = false;

export const forgetAtExit = (look: LastLook): void => void lastLooks.delete(look);

/** A fault that it finds as the process exits is printed, and makes the process fail. */
export function lookAtExit(look: LastLook): void {
  lastLooks.add(look);
  if (isWatchingExit) return;
  isWatchingExit = true;
  process.on("exit", (code) => {
    for (const each of lastLooks) {
      const fault = each(code !== 0);
      if (fault === undefined) continue;
      console.error(`layoutgen: ${fault}`);
      if (code === 0) process.exitCode = 1;
    }
  });
}
