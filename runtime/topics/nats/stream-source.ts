import type { StreamInfo } from "@nats-io/jetstream";
import { Wakeup } from "../../calls/wakeup.js";
import { LayoutError } from "../../records/layout-error.js";
import { failure } from "../messages/failure.js";
import { Inbox } from "../messages/inbox.js";
import { otherSchema } from "../messages/peer-schema.js";
import type { NatsTopicSpec, TopicTypes } from "../payload.js";
import { Gaps } from "./gaps.js";
import type { NatsReaderOptions } from "./options.js";
import { Puller, type Stored } from "./puller.js";
import type { StreamDates } from "./reader.js";
import { KnownSchemas } from "./schemas.js";
import type { Stream } from "./stream.js";

/** How far back the search for a writer's schema starts, in messages, before it tries the whole stream. */
const NEARBY = 4096;

/** Reads a stream by sequence number, so that after any break it goes on where it was. It pulls only while it has room. */
export class StreamSource extends Inbox {
  private readonly stream: Stream;
  private readonly room = new Wakeup();
  /** The sequence numbers of the records received, from record `sequencesFrom` on. */
  private readonly sequences: number[] = [];
  private sequencesFrom = 0;
  private readonly schemas: KnownSchemas;
  private gaps: Gaps;
  private info: StreamInfo;
  /** Every message before this one was received, reported lost, or is another subject's. */
  private wanted: number;
  /** From `"earliest"`, what is missing before a first record up to this number was gone before the reader came. */
  private firstUpTo: number;
  private last: Stored | undefined;
  private puller: Puller | undefined;

  constructor(spec: NatsTopicSpec<TopicTypes>, stream: Stream, info: StreamInfo, options: NatsReaderOptions) {
    super(spec, options, { lossless: true });
    this.stream = stream;
    this.info = info;
    // All of a stream that has appeared since the reader began to open it is news.
    const { from: asked = "latest" } = options;
    const from = asked === "latest" && stream.wasMissing ? "earliest" : asked;
    this.wanted = startOf(spec.name, info, from);
    this.schemas = new KnownSchemas(spec);
    this.gaps = new Gaps(spec.subject);
    this.firstUpTo = from === "earliest" && !this.gaps.holdsOnlyRecords(info) ? info.state.last_seq : 0;
  }

  async start(): Promise<void> {
    this.stream.link.watch({
      down: () => this.puller?.stop(),
      failed: (error) => this.giveUp(error),
    });
    this.puller = await Puller.start(this.stream, this.wanted, this.bufferSize);
    this.follow().catch((error: unknown) => this.giveUp(failure(this.topic, "cannot read the stream", error)));
  }

  /** The sequence number of the record that is lent, or else the one to go on from. */
  get position(): number {
    return this.sequences[this.nextRecord - this.sequencesFrom] ?? this.wanted;
  }

  get dates(): StreamDates {
    const { first_seq, first_ts, last_ts } = this.info.state;
    const latest = Math.max(Date.parse(last_ts), this.last?.time ?? 0);
    return { firstSequence: first_seq, first: Date.parse(first_ts), latest };
  }

  protected override resume(): void {
    const read = this.consumed - this.sequencesFrom;
    if (2 * read >= this.sequences.length) {
      this.sequences.splice(0, read);
      this.sequencesFrom = this.consumed;
    }
    this.room.wake();
  }

  protected disconnect(): void {
    this.puller?.stop();
    this.puller = undefined;
    this.stream.close();
    this.room.wake();
  }

  private giveUp(error: LayoutError): void {
    if (this.closed) return;
    this.fail(error);
    this.disconnect();
  }

  private async follow(): Promise<void> {
    while (this.puller) {
      if (this.isFull) await this.room.next();
      else if (!(await this.take(await this.puller.next()))) {
        this.puller?.stop();
        this.puller = await this.stream.persist(() => this.restart());
      }
    }
  }

  /** False if the consumer has to be replaced. */
  private async take(batch: readonly Stored[]): Promise<boolean> {
    let info: StreamInfo | undefined;
    for (const stored of batch) {
      if (stored.sequence < this.wanted) continue;
      const fingerprint = stored.id?.fingerprint;
      if (!this.schemas.admits(fingerprint) && !this.learn(fingerprint!, stored, stored)) {
        await this.findSchema(fingerprint!, stored);
        return false;
      }
      if (this.followsGap(stored)) {
        info ??= await this.stream.info().catch(() => undefined);
        if (!info) return false;
        this.info = info;
        this.reportGap(stored);
      }
      this.gaps.pass(stored);
      this.last = stored;
      this.firstUpTo = 0;
      this.wanted = stored.sequence + 1;
      if (stored.isMarker) continue;
      this.sequences.push(stored.sequence);
      this.push(stored.message.data, this.schemas.upgradeFor(fingerprint));
    }
    return batch.length > 0;
  }

  private followsGap(stored: Stored): boolean {
    return stored.sequence > Math.max(this.wanted, this.firstUpTo) && !this.gaps.isSeamless(stored, this.info);
  }

  private reportGap(next: Stored): void {
    const lost = this.gaps.lostBefore(next, this.wanted, this.info);
    if (lost === undefined) return;
    const what = lost > 0 ? "records before they were read" : "unread messages, which may have been this subject's";
    this.lose("lapped", lost, `the stream ${this.stream.name} removed ${what}`);
  }

  private learn(fingerprint: string, bearer: Stored, record: Stored): boolean {
    return this.schemas.learn(fingerprint, bearer.message, this.writerOf(record));
  }

  /** Looks through the stream for a message that bears the schema of this record. An outage merely ends the search. */
  private async findSchema(fingerprint: string, record: Stored): Promise<void> {
    for (const from of new Set([Math.max(1, record.sequence - NEARBY), 1])) {
      if (!this.puller) return;
      this.puller.stop();
      this.puller = await this.stream.persist(() => Puller.start(this.stream, from, this.bufferSize));
      for (let atEnd = false; !atEnd;) {
        const batch = (await this.puller?.next()) ?? [];
        if (batch.length === 0 || batch.some((stored) => this.learn(fingerprint, stored, record))) return;
        atEnd = batch.at(-1)!.pending === 0;
      }
    }
    throw otherSchema(this.topic, this.writerOf(record), "no message that is left in the stream says how it differs");
  }

  private writerOf({ sequence }: Stored): string {
    return `the writer of message ${sequence} of the stream ${this.stream.name}`;
  }

  private async restart(): Promise<Puller> {
    const info = await this.stream.info();
    if (this.wasReplaced(info)) {
      this.lose("reset", 0, `the stream ${this.stream.name} was replaced or cut back, and is read from its start`);
      this.wanted = startOf(this.topic, info, "earliest");
      this.firstUpTo = info.state.last_seq;
      this.last = undefined;
      this.gaps = new Gaps(this.stream.subject);
    }
    this.info = info;
    return Puller.start(this.stream, this.wanted, this.bufferSize);
  }

  private wasReplaced({ created, state }: StreamInfo): boolean {
    if (state.last_seq + 1 < this.wanted) return true;
    // A replay repeats records, so a new date is not enough: a number that was passed must now hold a later message.
    const passed = this.last?.time ?? Date.parse(this.info.state.last_ts);
    return created !== this.info.created && state.first_seq < this.wanted && Date.parse(state.first_ts) > passed;
  }
}

function startOf(topic: string, { state }: StreamInfo, from: NonNullable<NatsReaderOptions["from"]>): number {
  const end = state.last_seq + 1;
  if (from === "latest") return end;
  if (from === "earliest") return state.messages > 0 ? state.first_seq : end;
  if (from >= 1 && from <= end) return Number(from);
  throw new LayoutError("OUT_OF_RANGE", `${topic}: expected from to be a sequence from 1 to ${end}, found ${from}`);
}
