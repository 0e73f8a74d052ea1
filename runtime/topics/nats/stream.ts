import type { JetStreamManager, StreamConfig, StreamInfo } from "@nats-io/jetstream";
import { keepTrying } from "../../calls/keep-trying.js";
import { Wakeup } from "../../calls/wakeup.js";
import { LayoutError, type ErrorCode } from "../../records/layout-error.js";
import { failure } from "../messages/failure.js";
import type { OpenOptions } from "../options.js";
import type { StreamClient } from "./client.js";
import type { Link } from "./link.js";

/** Marks the streams to which a writer may add its subject. Any other is left as its operator made it. */
const OURS = "Created by layoutgen";
const NAME_IN_USE = 10058;
const STREAM_NOT_FOUND = 10059;
const TOO_MANY_CONSUMERS = 10026;
/** A cluster has no servers for it yet, or the stream's or the consumer's are away. */
const CLUSTER_NOT_READY = [10005, 10118, 10119];
const UNAVAILABLE = 503;
const NANOS_PER_MS = 1e6;
const FORGET_CONSUMER_MS = 30_000;
/** How long a close waits for its consumer to be deleted. */
const LINGER_MS = 1000;
const RETRY_MS = 250;
/** A server that is starting or stopping may deny a stream for a moment. */
const DENIALS_TO_BELIEVE = 8;
/** A consumer that could not be deleted counts towards `max_consumers` until the server forgets it. */
const DENIALS_TO_OUTLAST_CONSUMER = DENIALS_TO_BELIEVE + FORGET_CONSUMER_MS / RETRY_MS;

export interface Consumer {
  readonly pullSubject: string;
  /** The most messages that one pull may ask for. */
  readonly maxBatch: number;
}

/** A topic's JetStream stream. */
export class Stream {
  readonly link: Link;
  readonly name: string;
  readonly subject: string;
  /** Whether an attempt to open it has found no stream, or one that did not take the subject yet. */
  wasMissing = false;
  private readonly topic: string;
  private readonly client: StreamClient;
  private readonly manager: JetStreamManager;
  private readonly pause = new Wakeup();
  private config: StreamConfig | undefined;
  private consumer: string | undefined;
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
    const info = await this.manager.streams.info(this.name);
    this.config = info.config;
    return info;
  }

  /** For a reader: the stream, once it exists and takes the subject, or copies other streams, which may. */
  async find(): Promise<StreamInfo> {
    const info = await this.info();
    if (info.config.mirror || info.config.sources?.length || (await this.takesSubject())) return info;
    this.wasMissing = true;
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
      const { mirror, no_ack } = info.config;
      if (mirror) throw this.refusal("UNSUPPORTED", `is a mirror of ${mirror.name}, so it can only be read`);
      if (no_ack) throw this.refusal("UNSUPPORTED", "has no_ack, so it would never confirm a record");
      if (await this.takesSubject()) return info;
      if (info.config.description !== OURS) throw this.lacksSubject(info, "LAYOUT_MISMATCH");
      const subjects = [...new Set([...info.config.subjects, this.subject])];
      await this.manager.streams.update(this.name, { subjects });
    }
  }

  /** A reader has one consumer at a time. The server forgets one that is idle, should its reader die. */
  async replaceConsumer(sequence: number): Promise<Consumer> {
    await this.deleteConsumer();
    const { name, config } = await this.manager.consumers.add(this.name, {
      filter_subject: this.subject,
      deliver_policy: "by_start_sequence",
      opt_start_seq: sequence,
      ack_policy: "none",
      mem_storage: true,
      num_replicas: 1,
      inactive_threshold: Math.min(
        FORGET_CONSUMER_MS * NANOS_PER_MS,
        this.config?.consumer_limits?.inactive_threshold || Infinity,
      ),
    });
    this.consumer = name;
    return { pullSubject: `$JS.API.CONSUMER.MSG.NEXT.${this.name}.${name}`, maxBatch: config.max_batch || Infinity };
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
        const refused = error instanceof this.client.JetStreamApiError && !this.isNotReady(error);
        denials = refused || error instanceof LayoutError ? denials + 1 : 0;
        const patience = this.codeOf(error) === TOO_MANY_CONSUMERS ? DENIALS_TO_OUTLAST_CONSUMER : DENIALS_TO_BELIEVE;
        if (denials >= patience) throw this.cannotUse(error);
      }
    }
  }

  /** Repeats a step of opening until the open's `timeout`, while the stream is missing or cannot be used yet. */
  async open<T>(options: OpenOptions, step: () => Promise<T>): Promise<T> {
    let cause: unknown;
    try {
      return await keepTrying(options, () => step().catch((error) => Promise.reject(this.explain((cause = error)))));
    } catch (error) {
      options.signal?.throwIfAborted();
      throw this.codeOf(cause) === TOO_MANY_CONSUMERS ? this.cannotUse(cause) : error;
    }
  }

  refusal(code: ErrorCode, what: string): LayoutError {
    return new LayoutError(code, `${this.topic}: the stream ${this.name} ${what}`);
  }

  close(): void {
    if (this.closed) return;
    this.closed = true;
    this.pause.wake();
    if (this.consumer === undefined || !this.link.isUp) return this.link.close();
    const giveUp = setTimeout(() => this.link.close(), LINGER_MS);
    void this.deleteConsumer().then(() => {
      clearTimeout(giveUp);
      this.link.close();
    });
  }

  /** If this fails, the consumer is gone already or will be forgotten. */
  private async deleteConsumer(): Promise<void> {
    const { consumer } = this;
    this.consumer = undefined;
    if (consumer !== undefined) await this.manager.consumers.delete(this.name, consumer).catch(() => undefined);
  }

  /** An error from opening, in the terms of the other transports: `RING_NOT_FOUND` if waiting may help. */
  private explain(error: unknown): LayoutError {
    this.link.check();
    if (this.codeOf(error) === STREAM_NOT_FOUND) {
      this.wasMissing = true;
      return new LayoutError("RING_NOT_FOUND", `${this.topic}: there is no stream ${this.name}; a writer creates it`);
    }
    const mayPass = this.isNotReady(error) || this.codeOf(error) === TOO_MANY_CONSUMERS;
    return this.cannotUse(error, mayPass ? "RING_NOT_FOUND" : "TRANSPORT_FAILED");
  }

  private cannotUse(error: unknown, code?: ErrorCode): LayoutError {
    const setting = this.codeOf(error) === TOO_MANY_CONSUMERS ? ", whose max_consumers counts each reader" : "";
    return failure(this.topic, `cannot use the stream ${this.name}${setting}`, error, code);
  }

  /** A cluster with no leader says so, or gives no answer, or has nobody to answer. */
  private isNotReady(error: unknown): boolean {
    const { client, connection } = this.link;
    if (error instanceof this.client.JetStreamApiError) {
      return error.status === UNAVAILABLE || CLUSTER_NOT_READY.includes(error.code);
    }
    const { cause } = error as Error;
    if (cause instanceof client.RequestError) return Boolean(connection.info?.jetstream || connection.info?.cluster);
    return error instanceof client.TimeoutError || error instanceof client.RequestError;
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
