import { keepTrying } from "../../calls/keep-trying.js";
import { aMode, anInteger, anything, checkOptions } from "../../calls/options.js";
import {
  MESSAGE_READER_OPTIONS,
  MESSAGE_WRITER_OPTIONS,
  type MessageReaderOptions,
  type MessageWriterOptions,
} from "../messages/options.js";
import { statedSchema } from "../messages/peer-schema.js";
import type { TopicTypes, UnixTopicSpec } from "../payload.js";
import { Reader } from "../reader.js";
import { SchemaFile } from "./schema-file.js";
import { UnixSink } from "./sink.js";
import { socketPath } from "./socket-file.js";
import { UnixSource } from "./source.js";
import { UnixWriter } from "./writer.js";

interface UnixOptions {
  /** Where the socket is, overriding the schema. */
  readonly path?: string | undefined;
  /** The longest payload, in bytes. Default: 16 MiB, or the payload's fixed size if that is more. */
  readonly maxPayload?: number | undefined;
}

/** What `openReader` takes for a Unix socket. */
export interface UnixReaderOptions extends UnixOptions, MessageReaderOptions {}

/** What `openWriter` takes for a Unix socket. */
export interface UnixWriterOptions extends UnixOptions, MessageWriterOptions {
  /** The socket's permissions. A reader needs to be allowed to write. Default: `0o600`. */
  readonly mode?: number | undefined;
}

/** A topic on a Unix socket, at which its writer listens. */
export interface UnixTopic<T extends TopicTypes> {
  readonly name: string;
  /** @internal */
  readonly spec: UnixTopicSpec<T>;
  /** Connects to the writer's socket. */
  openReader(options?: UnixReaderOptions): Promise<Reader<T>>;
  /** Listens at the socket's path. */
  openWriter(options?: UnixWriterOptions): Promise<UnixWriter<T>>;
}

const DEFAULT_MAX_PAYLOAD = 16 * 2 ** 20;

export function unixTopic<T extends TopicTypes>(spec: UnixTopicSpec<T>): UnixTopic<T> {
  const { name, payload } = spec;
  const rules = { path: anything, maxPayload: anInteger(payload.minSize) };
  const maxPayloadOf = ({ maxPayload }: UnixOptions): number =>
    maxPayload ?? Math.max(DEFAULT_MAX_PAYLOAD, payload.maxSize ?? payload.minSize);
  return {
    name,
    spec,
    async openReader(options = {}) {
      checkOptions(name, options, { ...MESSAGE_READER_OPTIONS, ...rules });
      const path = socketPath(name, options.path ?? spec.path);
      const source = new UnixSource(spec, options, maxPayloadOf(options));
      try {
        await keepTrying(options, () => source.connect(path));
      } catch (error) {
        source.close();
        throw error;
      }
      return new Reader(spec, source, source.losses);
    },
    async openWriter(options = {}) {
      checkOptions(name, options, { ...MESSAGE_WRITER_OPTIONS, ...rules, mode: aMode });
      options.signal?.throwIfAborted();
      const path = socketPath(name, options.path ?? spec.path);
      const sink = new UnixSink(spec, options, maxPayloadOf(options));
      const { mode = 0o600 } = options;
      await sink.listen(path, mode, new SchemaFile(path, statedSchema(spec), mode));
      return new UnixWriter(spec, sink, options);
    },
  };
}
