import { LayoutError } from "../records/layout-error.js";
import type { OpenOptions } from "./options.js";
import { Wakeup } from "./wakeup.js";

const RETRY_MS = 25;

/** Repeats an attempt that fails with `RING_NOT_FOUND`, until the open's `timeout` or `signal`. */
export async function keepTrying<T>(
  { timeout = 0, signal }: OpenOptions,
  attempt: (hasWaited: boolean) => Promise<T>,
): Promise<T> {
  const deadline = performance.now() + timeout;
  for (let hasWaited = false; ; hasWaited = true) {
    signal?.throwIfAborted();
    try {
      return await attempt(hasWaited);
    } catch (error) {
      signal?.throwIfAborted();
      const left = deadline - performance.now();
      if (!(error instanceof LayoutError && error.code === "RING_NOT_FOUND" && left > 0)) throw error;
      await new Wakeup().within(Math.min(left, RETRY_MS), signal);
    }
  }
}
