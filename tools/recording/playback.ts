import type { Channel } from "@mcap/core";
import { count } from "../../generator/common/wording.js";
import { canonicalSchema } from "../../generator/model/canonical-schema.js";
import { fallbacksOf } from "../../generator/model/fallbacks.js";
import { SchemaError } from "../../generator/schema-error.js";
import type { Upgrade } from "../../runtime/evolution/upgrade.js";
import { type AnyReader, readerOf, upgradeOfRecording } from "../internals.js";
import type { Job } from "../job.js";
import type { Input } from "../open/input.js";
import { type LoadedTopic, payloadName, recordHeaderOf } from "../open/load-topic.js";
import { decodeLoss, isLossChannel, loadRecordedTopic, type RecordedTopic } from "./channels.js";
import { McapReader } from "./mcap-reader.js";
import { RUN_ENCODING, RunDecoder } from "./runs.js";

/** One channel of records. There is a new one wherever the schema changed. */
export class Feed {
  readonly topic: RecordedTopic;
  readonly decoder: RunDecoder;
  private readonly job: Job;

  constructor(topic: RecordedTopic, job: Job) {
    this.topic = topic;
    this.decoder = new RunDecoder(recordHeaderOf(topic.model)?.size ?? 0);
    this.job = job;
  }

  /** What its records need to be records of `target`, if anything. Throws if they would be misread there. */
  upgradeTo({ model }: LoadedTopic): Upgrade | undefined {
    return upgradeOfRecording(canonicalSchema(this.topic.model.payload), {
      name: model.name,
      payload: { name: payloadName(model) },
      schema: canonicalSchema(model.payload),
      fallbacks: fallbacksOf(model.payload),
    });
  }

  /** A reader that has the records of the current message, and lends them as the payload of `lentAs`. */
  openReader(lentAs: LoadedTopic = this.topic): AnyReader {
    this.decoder.upgrade = this.upgradeTo(lentAs);
    return readerOf(this.decoder, lentAs.topic, this.topic.topic, (loss) => this.job.lose(loss));
  }
}

export interface Step {
  readonly feed: Feed;
  /** When the message was recorded, in ns since 1970. */
  readonly time: bigint;
}

/** Goes through a recording's messages of records until the job's signal, and tells the job of its losses. */
export class Playback implements AsyncIterable<Step> {
  readonly file: McapReader;
  private readonly job: Job;
  private readonly channels = new Map<number, Channel>();
  private readonly feeds = new Map<number, Feed>();

  constructor(input: Input, job: Job) {
    this.file = new McapReader(input, job.signal);
    this.job = job;
  }

  async *[Symbol.asyncIterator](): AsyncGenerator<Step> {
    const { file, channels, feeds, job } = this;
    for await (const entry of file) {
      if (entry.type === "Channel") {
        if (channels.has(entry.id)) continue;
        channels.set(entry.id, entry);
        if (entry.messageEncoding.startsWith("layoutgen.")) feeds.set(entry.id, await this.open(entry));
        continue;
      }
      const feed = feeds.get(entry.channelId);
      try {
        if (feed) feed.decoder.load(entry.data);
        else if (isLossChannel(channels.get(entry.channelId)!)) job.lose(decodeLoss(entry.data), "recorder");
      } catch (error) {
        throw file.damage(error);
      }
      if (feed) yield { feed, time: entry.logTime };
    }
    if (!job.signal.aborted) this.checkEnd();
  }

  /** The recording's first feed, once it has been read that far. */
  get firstFeed(): Feed | undefined {
    return this.feeds.values().next().value;
  }

  private async open(channel: Channel): Promise<Feed> {
    const { file, job } = this;
    if (channel.messageEncoding !== RUN_ENCODING) {
      throw file.refusal(`has messages in ${channel.messageEncoding}, which needs a newer layoutgen`, "UNSUPPORTED");
    }
    const topic = await loadRecordedTopic(channel).catch((error: unknown) => {
      throw error instanceof SchemaError ? error : file.damage(error);
    });
    return new Feed(topic, job);
  }

  private checkEnd(): void {
    const { file } = this;
    const cut = `was cut short after ${count(file.bytesRead, "byte")}`;
    if (this.feeds.size === 0) {
      throw file.refusal(file.isCutShort ? `${cut}, before its schema` : `has no channel in ${RUN_ENCODING}`);
    }
    // Nothing in it tells whether its recorder was killed, or a copy of it is incomplete.
    const unknown = { reason: "corrupt", lost: 0, unit: "records" } as const;
    if (file.isCutShort) this.job.lose(unknown, "reader", `${file.label} ${cut}; every whole chunk was read`);
  }
}
