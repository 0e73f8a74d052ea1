import { anInteger, checkArgument, checkOptions, OPEN_OPTIONS, type OpenOptions } from "../../calls/options.js";
import { MessageWriter } from "../messages/message-writer.js";
import type { MessageWriterOptions } from "../messages/options.js";
import type { TopicSpec, TopicTypes } from "../payload.js";
import type { UnixSink } from "./sink.js";

/** Sends each record to the readers that are connected at the time, and waits while there is none. */
export class UnixWriter<T extends TopicTypes> extends MessageWriter<T> {
  private readonly topic: string;
  private readonly listener: UnixSink;

  /** @internal */
  constructor(spec: TopicSpec<T>, sink: UnixSink, options: MessageWriterOptions) {
    super(spec, sink, options);
    this.topic = spec.name;
    this.listener = sink;
  }

  /** How many readers are connected. */
  get readers(): number {
    return this.listener.readers.size;
  }

  /** Resolves once that many readers are connected. Without a `timeout` it waits for ever. */
  async waitForReaders(count = 1, options: OpenOptions = {}): Promise<void> {
    checkArgument(this.topic, "count", count, anInteger(0));
    checkOptions(this.topic, options, OPEN_OPTIONS);
    await this.listener.waitForReaders(count, options);
  }
}
