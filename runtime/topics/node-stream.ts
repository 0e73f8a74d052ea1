/**
 * For a reader's `Symbol.asyncIterator`: whether `Readable.from` or `pipeline` has called it. Such a stream reads ahead
 * of what it has handled.
 */
export const isCalledByStream = (): boolean =>
  new Error().stack?.split("\n")[3]?.includes("node:internal/streams/") === true;
