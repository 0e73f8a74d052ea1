import type { StreamInfo } from "@nats-io/jetstream";
import { LayoutError } from "../../records/layout-error.js";
import { failure } from "../messages/failure.js";
import { Inbox } from "../messages/inbox.js";
import { DEFAULT_BUFFER_SIZE } from "../messages/options.js";
import { Wakeup } from "../wakeup.js";
import type { TopicSpec, TopicTypes } from "../payload.js";
import { areConsecutive } from "./message-id.js";
import type { NatsReaderOptions } from "./options.js";
import { Puller, type Stored } from "./puller.js";
import type { Stream } from "./stream.js";

/** Reads a stream by sequence number, so that after any break it goes on where it was. It pulls only while it has room. */
export class StreamSource extends Inbox {
  private readonly stream: Stream;
  private readonly room = new Wakeup();
  /** The sequence numbers of the records received, from record `sequencesFrom` on. */
  private readonly sequences: number[] = [];
  private sequencesFrom = 0;
  private info: StreamInfo;
  /** Every message before this one was received, reported lost, or is another subject's. */
  private wanted: number;
  private last: Stored | undefined;
  private puller: Puller | undefined;

  constructor(spec: TopicSpec<TopicTypes>, stream: Stream, info: StreamInfo, options: NatsReaderOptions) {
    super(spec, options, DEFAULT_BUFFER_SIZE);
    this.stream = stream;
    this.info = info;
    this.wanted = startOf(spec.name, info, options.from ?? "latest");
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
      if (stored.sequence > this.wanted && (this.isAlone || !areConsecutive(this.last?.message, stored.message))) {
        info ??= await this.stream.info().catch(() => undefined);
        if (!info) return false;
        this.info = info;
        this.reportGap(stored.sequence);
      }
      this.last = stored;
      this.wanted = stored.sequence + 1;
      this.sequences.push(stored.sequence);
      this.push(stored.message.data);
    }
    return batch.length > 0;
  }

  private async restart(): Promise<Puller> {
    const info = await this.stream.info();
    if (this.wasReplaced(info)) {
      this.lose("reset", 0, `the stream ${this.stream.name} was replaced or cut back, and is read from its start`);
      this.wanted = startOf(this.topic, info, "earliest");
      this.last = undefined;
    }
    this.info = info;
    return Puller.start(this.stream, this.wanted, this.bufferSize);
  }

  /** Whether the stream takes no other subject, so that each of its sequence numbers is one of the topic's records. */
  private get isAlone(): boolean {
    return this.info.config.subjects.every((subject) => subject === this.stream.subject);
  }

  private reportGap(end: number): void {
    const { name } = this.stream;
    if (this.isAlone)
      this.lose("lapped", end - this.wanted, `the stream ${name} removed records before they were read`);
    else if (this.info.state.first_seq > this.wanted) {
      this.lose("lapped", 0, `the stream ${name} removed unread messages, which may have been this subject's`);
    }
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
