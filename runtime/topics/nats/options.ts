// The client is optional, so no public type may name its types.
import type { MessageReaderOptions, MessageWriterOptions } from "../messages/options.js";

export interface NatsOptions {
  /** Overrides the schema. Without either, it is `NATS_URL`, or else the client's default. */
  readonly servers?: string | readonly string[] | undefined;
  /** Passed to the client's `connect`: `user` and `pass`, `token`, `authenticator`, `tls` and so on. */
  readonly connection?: object | undefined;
}

/** What `openReader` takes for a NATS topic. */
export interface NatsReaderOptions extends NatsOptions, Omit<MessageReaderOptions, "from"> {
  /** Where to start in a stream, which may be a sequence number such as an earlier `position`. Default: `"latest"`. */
  readonly from?: "earliest" | "latest" | bigint | undefined;
}

/** What `openWriter` takes for a NATS topic. */
export interface NatsWriterOptions extends NatsOptions, MessageWriterOptions {}
