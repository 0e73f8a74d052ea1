import { anything, checkOptions, refuseArgument } from "../../calls/options.js";
import { MessageWriter } from "../messages/message-writer.js";
import {
  MESSAGE_READER_OPTIONS,
  MESSAGE_WRITER_OPTIONS,
  type MessageReaderOptions,
  type MessageWriterOptions,
} from "../messages/options.js";
import type { AdapterTopicSpec, TopicTypes } from "../payload.js";
import { Reader } from "../reader.js";
import type { Adapter } from "./adapter.js";
import { AdapterSink } from "./sink.js";
import { AdapterSource } from "./source.js";

export type { Adapter };

/** What `openReader` takes for a topic with an adapter. */
export interface AdapterReaderOptions extends MessageReaderOptions {
  /** The transport, of which a reader needs only `subscribe`. */
  readonly adapter: Adapter | Pick<Adapter, "subscribe">;
}

/** What `openWriter` takes for a topic with an adapter. */
export interface AdapterWriterOptions extends MessageWriterOptions {
  /** The transport, of which a writer needs only `send`. */
  readonly adapter: Adapter | Pick<Adapter, "send">;
}

/** A topic that the application's own transport carries. */
export interface AdapterTopic<T extends TopicTypes> {
  readonly name: string;
  /** @internal */
  readonly spec: AdapterTopicSpec<T>;
  /** Subscribes to the topic's subject through the adapter. */
  openReader(options: AdapterReaderOptions): Promise<Reader<T>>;
  /** Gives a writer that sends each record through the adapter as one message. */
  openWriter(options: AdapterWriterOptions): Promise<MessageWriter<T>>;
}

function checkAdapter(topic: string, options: { adapter?: Partial<Adapter> } | undefined, method: keyof Adapter): void {
  if (typeof options?.adapter?.[method] !== "function") {
    refuseArgument(topic, "the adapter option", `an object with a ${method} function`, options?.adapter);
  }
}

export function adapterTopic<T extends TopicTypes>(spec: AdapterTopicSpec<T>): AdapterTopic<T> {
  return {
    name: spec.name,
    spec,
    async openReader(options) {
      checkAdapter(spec.name, options, "subscribe");
      checkOptions(spec.name, options, { ...MESSAGE_READER_OPTIONS, adapter: anything });
      options.signal?.throwIfAborted();
      const source = new AdapterSource(spec, options, { lossless: false });
      await source.subscribe(options.adapter, spec.subject);
      return new Reader(spec, source, source.losses);
    },
    async openWriter(options) {
      checkAdapter(spec.name, options, "send");
      checkOptions(spec.name, options, { ...MESSAGE_WRITER_OPTIONS, adapter: anything });
      options.signal?.throwIfAborted();
      return new MessageWriter(spec, new AdapterSink(spec, options.adapter, options), options);
    },
  };
}
