// The transports that carry records as messages. None loads a package until one of its topics is opened.
export { adapterTopic } from "./adapter/topic.js";
export { natsTopic } from "./nats/topic.js";
export { unixTopic } from "./unix/topic.js";

export type { Adapter, AdapterReaderOptions, AdapterTopic, AdapterWriterOptions } from "./adapter/topic.js";
export type { MessageWriter, MessageWriterStats } from "./messages/message-writer.js";
export type { NatsReaderOptions, NatsWriterOptions } from "./nats/options.js";
export type { NatsReader } from "./nats/reader.js";
export type { NatsTopic } from "./nats/topic.js";
export type { UnixReaderOptions, UnixTopic, UnixWriterOptions } from "./unix/topic.js";
export type { UnixWriter } from "./unix/writer.js";
