import type { ConsumerConfig, JetStreamManager, StreamInfo } from "@nats-io/jetstream";
import { LayoutError } from "../../records/layout-error.js";
import { failure } from "../messages/failure.js";
import { Wakeup } from "../wakeup.js";
import type { StreamClient } from "./client.js";
import type { Link } from "./link.js";

/** Marks the streams to which a writer may add its subject. Any other is left as its operator made it. */
const OURS = "Created by layoutgen";
const NAME_IN_USE = 10058;
const STREAM_NOT_FOUND = 10059;
const RETRY_MS = 250;
/** A server that is starting or stopping may deny a stream for a moment. */
const DENIALS_TO_BELIEVE = 8;

/** A topic's JetStream stream. */
export class Stream {
  readonly link: Link;
  readonly name: string;
  readonly subject: string;
  private readonly topic: string;
  private readonly client: StreamClient;
  private readonly manager: JetStreamManager;
  private readonly pause = new Wakeup();
  private closed = false;

  constructor(
    spec: { name: string; subject: string; stream: string },
    link: Link,
    client: StreamClient,
    manager: JetStreamManager,
  ) {
    this.topic = spec.name;
    this.name = spec.stream;
    this.subject = spec.subject;
    this.link = link;
    this.client = client;
    this.manager = manager;
  }

  async info(): Promise<StreamInfo> {
    return this.manager.streams.info(this.name);
  }

  /** For a reader: the stream, once it exists and takes the subject. */
  async find(): Promise<StreamInfo> {
    const info = await this.info();
    if (await this.takesSubject()) return info;
    throw this.lacksSubject(info, info.config.description === OURS ? "RING_NOT_FOUND" : "LAYOUT_MISMATCH");
  }

  /** For a writer: makes the stream unless it exists. */
  async create(): Promise<StreamInfo> {
    try {
      await this.info();
    } catch (error) {
      if (this.codeOf(error) !== STREAM_NOT_FOUND) throw error;
      await this.manager.streams
        .add({ name: this.name, subjects: [this.subject], description: OURS })
        .catch((error) => {
          if (this.codeOf(error) !== NAME_IN_USE) throw error;
        });
    }
    return this.join();
  }

  /** For a writer: sees to it that the stream takes the subject. */
  async join(): Promise<StreamInfo> {
    for (;;) {
      const info = await this.info();
      if (await this.takesSubject()) return info;
      if (info.config.description !== OURS) throw this.lacksSubject(info, "LAYOUT_MISMATCH");
      const subjects = [...new Set([...info.config.subjects, this.subject])];
      await this.manager.streams.update(this.name, { subjects });
    }
  }

  /** Makes a consumer that the server forgets once it is idle, and gives the subject to pull from. */
  async addConsumer(config: Partial<ConsumerConfig>): Promise<string> {
    const { name } = await this.manager.consumers.add(this.name, { ...config, filter_subject: this.subject });
    return `$JS.API.CONSUMER.MSG.NEXT.${this.name}.${name}`;
  }

  /** Repeats a step through an outage of any length. It gives nothing after a close, and throws a lasting refusal. */
  async persist<T>(step: () => Promise<T>): Promise<T | undefined> {
    for (let denials = 0; ;) {
      if (!this.closed) await this.pause.within(RETRY_MS);
      if (this.closed) return undefined;
      if (!this.link.isUp) continue;
      try {
        return await step();
      } catch (error) {
        const refused = error instanceof this.client.JetStreamApiError && error.status !== 503;
        denials = refused || error instanceof LayoutError ? denials + 1 : 0;
        if (denials === DENIALS_TO_BELIEVE) throw failure(this.topic, `cannot use the stream ${this.name}`, error);
      }
    }
  }

  /** An error from opening, in the terms of the other transports. */
  explain(error: unknown): LayoutError {
    this.link.check();
    if (this.codeOf(error) === STREAM_NOT_FOUND) {
      return new LayoutError("RING_NOT_FOUND", `${this.topic}: there is no stream ${this.name}; a writer creates it`);
    }
    return failure(this.topic, `cannot use the stream ${this.name}`, error);
  }

  close(): void {
    this.closed = true;
    this.pause.wake();
    this.link.close();
  }

  private codeOf(error: unknown): number | undefined {
    return error instanceof this.client.JetStreamApiError ? error.code : undefined;
  }

  /** The server is asked, because it knows its own wildcards. */
  private async takesSubject(): Promise<boolean> {
    for await (const name of this.manager.streams.names(this.subject)) if (name === this.name) return true;
    return false;
  }

  private lacksSubject({ config }: StreamInfo, code: "RING_NOT_FOUND" | "LAYOUT_MISMATCH"): LayoutError {
    const found = config.subjects?.join(", ") ?? "no subjects";
    return new LayoutError(
      code,
      `${this.topic}: expected the stream ${this.name} to take ${this.subject}, found ${found}`,
    );
  }
}
