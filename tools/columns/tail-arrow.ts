import { checkCount, Job } from "../job.js";
import type { Address } from "../open/address.js";
import { TAIL_KEYS, type TailOptions } from "../open/observe.js";
import type { RowOptions } from "./options.js";

/** What `tailArrow` takes. */
export interface TailArrowOptions extends TailOptions, RowOptions {}

/**
 * Gives a topic's records as the bytes of an Arrow stream, with each record at most 100 ms after it came. As `tail`
 * does, it consumes nothing, and reads only when it is asked for more.
 */
export async function* tailArrow(address: Address, options: TailArrowOptions = {}): AsyncGenerator<Uint8Array, void> {
  const job = new Job("tailArrow", options, [...TAIL_KEYS, "rows", "case"]);
  try {
    checkCount("limit", options.limit);
    const { liveStream } = await import("./live-stream.js");
    yield* liveStream(address, options, job);
  } finally {
    job.end();
  }
}
