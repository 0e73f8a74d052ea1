import { aFunction, anInteger, oneOf, type Rules } from "../../calls/options.js";
import type { Loss } from "../../transport/seam.js";
import { READER_OPTIONS, type ReaderOptions, WRITER_OPTIONS, type WriterOptions } from "../options.js";

export interface MessageReaderOptions extends ReaderOptions {
  /** Only a stream keeps earlier records. Elsewhere the earliest is the next to be sent, so these are the same. */
  readonly from?: "earliest" | "latest" | undefined;
  /** How many bytes of unread records are held. Default: 1 MiB where the sender can be held up, else 64 MiB. */
  readonly bufferSize?: number | undefined;
}

export interface MessageWriterOptions extends WriterOptions {
  /** How many bytes may be on their way before `send` waits. Default: 1 MiB. */
  readonly bufferSize?: number | undefined;
  /** Called when records that were accepted may not have arrived. Without it a socket's writer fails, and others warn once. */
  readonly onLoss?: ((loss: Loss) => void) | undefined;
}

export const DEFAULT_BUFFER_SIZE = 2 ** 20;
/** For a reader that has to drop what it cannot hold. Memory is taken only as the backlog grows. */
export const DEFAULT_LOSSY_BUFFER_SIZE = 64 * 2 ** 20;

export const MESSAGE_READER_OPTIONS: Rules<MessageReaderOptions> = {
  ...READER_OPTIONS,
  from: oneOf("earliest", "latest"),
  bufferSize: anInteger(1),
};

export const MESSAGE_WRITER_OPTIONS: Rules<MessageWriterOptions> = {
  ...WRITER_OPTIONS,
  onLoss: aFunction,
  bufferSize: anInteger(1),
};
