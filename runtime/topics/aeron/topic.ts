import { userInfo } from "node:os";
import { resolve } from "node:path";
import { keepTrying } from "../../calls/keep-trying.js";
import { aDuration, aFunction, anInteger, aString, checkOptions, oneOf, type Rules } from "../../calls/options.js";
import type { Idle } from "../../rings/idle.js";
import type { Loss } from "../../transport/seam.js";
import { LossLog } from "../loss-log.js";
import { READER_OPTIONS, type ReaderOptions, WRITER_OPTIONS, type WriterOptions } from "../options.js";
import type { RingTopicSpec, TopicSpec, TopicTypes } from "../payload.js";
import { BaseRingWriter } from "../ring/writer.js";
import { Client, type Stream } from "./client.js";
import type { DriverPlace } from "./control-file.js";
import { LOG_LAYOUT } from "./log-layout.js";
import { LONGEST_MESSAGE } from "./log.js";
import { AeronReader } from "./reader.js";
import { openPublication } from "./sink.js";
import { AeronSource } from "./source.js";
import * as structures from "./structures.js";

export interface AeronTopicSpec<T extends TopicTypes> extends TopicSpec<T>, Stream, Pick<RingTopicSpec<T>, "writing"> {}

interface AeronOptions {
  /** The media driver's folder. Default: `AERON_DIR`, or else `/dev/shm/aeron-<user>`. */
  readonly dir?: string | undefined;
  /** In place of the schema's. */
  readonly channel?: string | undefined;
  /** In place of the schema's. */
  readonly stream?: number | undefined;
  /** How long the driver may be silent before it counts as dead, in ms. Default: 10,000. */
  readonly driverTimeout?: number | undefined;
  /** Default: `"backoff"`. */
  readonly idle?: Idle | undefined;
}

/** What `openReader` takes for an Aeron topic. */
export interface AeronReaderOptions extends AeronOptions, ReaderOptions {
  /** The driver says where a subscriber joins, so these are the same. */
  readonly from?: "earliest" | "latest" | undefined;
  /** The longest message, in bytes. A longer one is a loss. Default: 16 MiB, which is Aeron's own limit. */
  readonly maxPayload?: number | undefined;
}

/** What `openWriter` takes for an Aeron topic. */
export interface AeronWriterOptions extends AeronOptions, WriterOptions {
  /** Called when `drained()` finds that the last subscriber has left records unread. Without it, that rejects. */
  readonly onLoss?: ((loss: Loss) => void) | undefined;
}

/** Publishes to an Aeron stream, with a ring writer's calls. Its peer is any subscriber. */
export type AeronWriter<T extends TopicTypes> = Omit<BaseRingWriter<T>, "header" | "shutdown" | "isShutdown"> &
  T["inPlace"];

/** A topic on a stream of Aeron, whose media driver runs on this machine. */
export interface AeronTopic<T extends TopicTypes> {
  readonly name: string;
  /** @internal */
  readonly spec: AeronTopicSpec<T>;
  /** Adds a subscription through the media driver. */
  openReader(options?: AeronReaderOptions): Promise<AeronReader<T>>;
  /** Adds a publication through the media driver. */
  openWriter(options?: AeronWriterOptions): Promise<AeronWriter<T>>;
}

const OPTIONS: Rules<AeronOptions> = {
  dir: (value) => (typeof value === "string" && value !== "" ? undefined : "a path"),
  channel: aString,
  stream: (value) => (typeof value === "number" && (value | 0) === value ? undefined : "a signed 32-bit integer"),
  driverTimeout: aDuration,
  idle: oneOf("spin", "backoff"),
};
const DEFAULT_DRIVER_TIMEOUT = 10_000;

const SUBSCRIBER = {
  add: structures.AddSubscription,
  ready: structures.SubscriptionReady,
  remove: structures.RemoveSubscription,
};
const PUBLISHER = {
  add: structures.AddExclusivePublication,
  ready: structures.PublicationReady,
  remove: structures.RemovePublication,
};

export function aeronTopic<T extends TopicTypes>(spec: AeronTopicSpec<T>): AeronTopic<T> {
  const { name } = spec;
  const lossLogFor = ({ onLoss }: ReaderOptions) =>
    new LossLog({ topic: name, unit: "bytes", lossless: true, code: "RECORDS_LOST", onLoss });
  return {
    name,
    spec,

    async openReader(options = {}) {
      const own = { from: oneOf("earliest", "latest"), maxPayload: anInteger(spec.payload.minSize) };
      checkOptions(name, options, { ...OPTIONS, ...READER_OPTIONS, ...own });
      const [place, stream] = placeOf(spec, options);
      const { maxPayload = LONGEST_MESSAGE, idle = "backoff", signal } = options;
      const losses = lossLogFor(options);
      const subscribe = async (client: Client): Promise<AeronReader<T>> => {
        const source = new AeronSource(client, { ...stream, maxPayload, idle }, losses.report);
        await client.register(SUBSCRIBER, stream, signal);
        return new AeronReader(spec, source, losses);
      };
      return keepTrying(options, () => Client.open(place, subscribe));
    },

    async openWriter(options = {}) {
      checkOptions(name, options, { ...OPTIONS, ...WRITER_OPTIONS, onLoss: aFunction });
      const [place, stream] = placeOf(spec, options);
      const { blockTimeout = Infinity, idle = "backoff", signal } = options;
      const publish = async (client: Client): Promise<AeronWriter<T>> => {
        const ready = await client.register(PUBLISHER, stream, signal);
        client.ignoreNotices();
        const sink = openPublication(client, ready, { blockTimeout, idle }, lossLogFor(options).report);
        return new BaseRingWriter(
          { ...spec, layout: LOG_LAYOUT, onOverflow: "block" },
          sink,
          options,
        ) as AeronWriter<T>;
      };
      return keepTrying(options, () => Client.open(place, publish));
    },
  };
}

function defaultDir(): string {
  return process.env["AERON_DIR"] || `/dev/shm/aeron-${process.env["USER"] ?? userName()}`;
}

/** As Aeron's own clients have it, also for a user whom the system does not list. */
function userName(): string {
  try {
    return userInfo().username;
  } catch {
    return "default";
  }
}

function placeOf(spec: Stream & { readonly name: string }, options: AeronOptions): [DriverPlace, Stream] {
  const { dir = defaultDir(), driverTimeout = DEFAULT_DRIVER_TIMEOUT } = options;
  const { channel = spec.channel, stream = spec.stream } = options;
  const place = { topic: spec.name, dir: resolve(dir), driverTimeout };
  return [place, { channel, stream }];
}
