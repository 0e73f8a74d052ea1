import {
  aDuration,
  aFunction,
  anInteger,
  aSignal,
  OPEN_OPTIONS,
  type OpenOptions,
  type Rules,
} from "../calls/options.js";
import type { Loss } from "../transport/seam.js";

export type { OpenOptions };

/** What `openReader` takes on every transport. */
export interface ReaderOptions extends OpenOptions {
  /** Called for each loss. Without it a lossless reader throws, and any other warns once. */
  readonly onLoss?: ((loss: Loss) => void) | undefined;
}

/** What `openWriter` takes on every transport. */
export interface WriterOptions extends OpenOptions {
  /** How long a write waits for room before it fails, in ms. Default: for ever. */
  readonly blockTimeout?: number | undefined;
  /** How much memory sends that wait for room may take, each counting 1 KiB beside its payload. Default: 256 MiB. */
  readonly maxWaitingBytes?: number | undefined;
}

/** What `subscribe` and `subscribeBatches` take. */
export interface SubscribeOptions {
  /** Ends the subscription, which then resolves. */
  readonly signal?: AbortSignal | undefined;
}

export const READER_OPTIONS: Rules<ReaderOptions> = { ...OPEN_OPTIONS, onLoss: aFunction };
export const WRITER_OPTIONS: Rules<WriterOptions> = {
  ...OPEN_OPTIONS,
  blockTimeout: aDuration,
  maxWaitingBytes: anInteger(0),
};
export const SUBSCRIBE_OPTIONS: Rules<SubscribeOptions> = { signal: aSignal };
