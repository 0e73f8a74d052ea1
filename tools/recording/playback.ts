import type { Channel } from "@mcap/core";
import { canonicalSchema } from "../../generator/model/canonical-schema.js";
import { fallbacksOf } from "../../generator/model/fallbacks.js";
import { SchemaError } from "../../generator/schema-error.js";
import type { Upgrade } from "../../runtime/evolution/upgrade.js";
import type { Loss, TopicTypes } from "../../runtime/topics/index.js";
import { LossLog } from "../../runtime/topics/loss-log.js";
import { upgradeFrom } from "../../runtime/topics/messages/peer-schema.js";
import { Reader } from "../../runtime/topics/reader.js";
import { describeLoss } from "../../cli/support/describe-loss.js";
import { Failure } from "../../cli/support/failure.js";
import { type LoadedTopic, specOf } from "../open/load-topic.js";
import { count } from "../../cli/support/wording.js";
import { decodeLoss, isLossChannel, loadRecordedTopic, type RecordedTopic } from "./channels.js";
import { McapReader } from "./mcap-reader.js";
import { RUN_ENCODING, RunSource } from "./runs.js";

/** One channel of records. There is a new one wherever the schema changed. */
export class Feed {
  readonly topic: RecordedTopic;
  readonly source: RunSource;
  private readonly warn: (line: string) => void;

  constructor(topic: RecordedTopic, warn: (line: string) => void) {
    this.topic = topic;
    this.source = new RunSource(specOf(topic).recordHeader?.size ?? 0);
    this.warn = warn;
  }

  /** What its records need to be records of `target`, if anything. Throws if they would be misread there. */
  upgradeTo(target: LoadedTopic): Upgrade | undefined {
    const { name, payload } = target.model;
    const reader = { ...specOf(target), name, schema: canonicalSchema(payload), fallbacks: fallbacksOf(payload) };
    return upgradeFrom(canonicalSchema(this.topic.model.payload), reader, "the recording");
  }

  /** A reader that has the records of the current message, and lends them as the payload of `lentAs`. */
  openReader(lentAs: LoadedTopic = this.topic): Reader<TopicTypes> {
    const { source } = this;
    source.upgrade = this.upgradeTo(lentAs);
    const spec = specOf(lentAs);
    const onLoss = (loss: Loss): void => this.warn(describeLoss(loss));
    const losses = new LossLog({ topic: spec.name, unit: source.unit, lossless: false, onLoss });
    return new Reader(spec, source, losses, specOf(this.topic));
  }
}

export interface Step {
  readonly feed: Feed;
  /** When the message was recorded, in ns since 1970. */
  readonly time: bigint;
}

/** Goes through a recording's messages of records, and warns of its losses and of an early end. */
export class Playback implements AsyncIterable<Step> {
  readonly file: McapReader;
  private readonly warn: (line: string) => void;
  private readonly channels = new Map<number, Channel>();
  private readonly feeds = new Map<number, Feed>();

  constructor(file: string, warn: (line: string) => void, signal?: AbortSignal) {
    this.file = new McapReader(file, signal);
    this.warn = warn;
  }

  async *[Symbol.asyncIterator](): AsyncGenerator<Step> {
    const { file, channels, feeds } = this;
    for await (const entry of file) {
      if (entry.type === "Channel") {
        if (channels.has(entry.id)) continue;
        channels.set(entry.id, entry);
        if (entry.messageEncoding.startsWith("layoutgen.")) feeds.set(entry.id, await this.open(entry));
        continue;
      }
      const feed = feeds.get(entry.channelId);
      try {
        if (feed) feed.source.load(entry.data);
        else if (isLossChannel(channels.get(entry.channelId)!)) this.recordedLoss(decodeLoss(entry.data));
      } catch (error) {
        throw file.damage(error);
      }
      if (feed) yield { feed, time: entry.logTime };
    }
    this.checkEnd();
  }

  /** The recording's first feed, once it has been read that far. */
  get firstFeed(): Feed | undefined {
    return this.feeds.values().next().value;
  }

  private async open(channel: Channel): Promise<Feed> {
    const { file } = this;
    if (channel.messageEncoding !== RUN_ENCODING) {
      throw new Failure(`${file.label} has messages in ${channel.messageEncoding}, which needs a newer layoutgen`);
    }
    const topic = await loadRecordedTopic(channel).catch((error: unknown) => {
      throw error instanceof SchemaError ? error : file.damage(error);
    });
    return new Feed(topic, this.warn);
  }

  private recordedLoss(loss: Loss): void {
    this.warn(describeLoss(loss, "the recorder lost"));
  }

  private checkEnd(): void {
    const { label, isCutShort, bytesRead } = this.file;
    const cut = `${label} was cut short after ${count(bytesRead, "byte")}`;
    if (this.feeds.size === 0) {
      throw new Failure(isCutShort ? `${cut}, before its schema` : `${label} has no channel in ${RUN_ENCODING}`);
    }
    if (isCutShort) this.warn(`warning: ${cut}; every whole chunk was read`);
  }
}
