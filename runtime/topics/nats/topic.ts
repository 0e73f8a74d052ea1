import { anObject, anything, checkOptions, type OpenOptions, type Rules } from "../../calls/options.js";
import { failure } from "../messages/failure.js";
import { MessageWriter } from "../messages/message-writer.js";
import { MESSAGE_READER_OPTIONS, MESSAGE_WRITER_OPTIONS } from "../messages/options.js";
import type { NatsTopicSpec, TopicTypes } from "../payload.js";
import { loadStreamClient } from "./client.js";
import { CoreSink } from "./core-sink.js";
import { CoreSource } from "./core-source.js";
import { Link } from "./link.js";
import type { NatsOptions, NatsReaderOptions, NatsWriterOptions } from "./options.js";
import { NatsReader } from "./reader.js";
import { Stream } from "./stream.js";
import { StreamSink } from "./stream-sink.js";
import { StreamSource } from "./stream-source.js";

/** A topic on a NATS subject, which a JetStream stream keeps if the schema names one. */
export interface NatsTopic<T extends TopicTypes> {
  readonly name: string;
  /** @internal */
  readonly spec: NatsTopicSpec<T>;
  /** Connects, and subscribes to the subject or reads its stream. */
  openReader(options?: NatsReaderOptions): Promise<NatsReader<T>>;
  /** Connects, and gives a writer that sends each record as one message. */
  openWriter(options?: NatsWriterOptions): Promise<MessageWriter<T>>;
}

const NATS_OPTIONS: Rules<NatsOptions> = { servers: anything, connection: anObject };

export function natsTopic<T extends TopicTypes>(spec: NatsTopicSpec<T>): NatsTopic<T> {
  const { name, stream } = spec;
  return {
    name,
    spec,
    async openReader(options = {}) {
      const bySequence = stream !== undefined && typeof options.from === "bigint";
      checkOptions(name, options, {
        ...MESSAGE_READER_OPTIONS,
        ...NATS_OPTIONS,
        ...(bySequence && { from: anything }),
      });
      const source = await (stream === undefined
        ? withLink(spec, options, async (link) => {
            const source = new CoreSource(spec, link, options);
            await link.roundTrip();
            return source;
          })
        : withStream({ ...spec, stream }, options, async (stream) => {
            const source = new StreamSource(spec, stream, await stream.find(), options);
            await source.start();
            return source;
          }));
      return new NatsReader(spec, source);
    },
    async openWriter(options = {}) {
      checkOptions(name, options, { ...MESSAGE_WRITER_OPTIONS, ...NATS_OPTIONS });
      const sink = await (stream === undefined
        ? withLink(spec, options, async (link) => new CoreSink(spec, link, options))
        : withStream({ ...spec, stream }, options, async (stream) => {
            return new StreamSink(spec, stream, await stream.create(), options);
          }));
      return new MessageWriter(spec, sink, options);
    },
  };
}

/** Gives a new connection to `open`, and closes it if that fails. */
async function withLink<End>(
  spec: NatsTopicSpec<TopicTypes>,
  options: NatsOptions & OpenOptions,
  open: (link: Link) => Promise<End>,
): Promise<End> {
  const link = await Link.open(spec, options);
  try {
    options.signal?.throwIfAborted();
    return await open(link);
  } catch (error) {
    link.close();
    options.signal?.throwIfAborted();
    throw failure(spec.name, `cannot open ${spec.subject}`, error);
  }
}

async function withStream<End>(
  spec: NatsTopicSpec<TopicTypes> & { stream: string },
  options: NatsOptions & OpenOptions,
  open: (stream: Stream) => Promise<End>,
): Promise<End> {
  const deadline = performance.now() + (options.timeout ?? 0);
  const client = await loadStreamClient(spec.name);
  return withLink(spec, options, async (link) => {
    const stream = new Stream(spec, link, client, await client.jetstreamManager(link.connection, { checkAPI: false }));
    return stream.open({ timeout: deadline - performance.now(), signal: options.signal }, () => open(stream));
  });
}
