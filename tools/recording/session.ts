// One call of `record`: its readers, one after the other, and its tape.
import { setTimeout } from "node:timers/promises";
import { OptionError } from "../../generator/common/failure.js";
import { canonicalSchema } from "../../generator/model/canonical-schema.js";
import { compareSchemas } from "../../runtime/evolution/compare.js";
import type { Feed } from "../../runtime/journal/recording.js";
import {
  LayoutError,
  type Loss,
  type RingReaderOptions,
  type RingTopic,
  type TopicTypes,
} from "../../runtime/topics/index.js";
import { type AnyReader, pump, takeBytes, type Tap, tapOf } from "../internals.js";
import type { Job } from "../job.js";
import { JournalWriter } from "../journal/journal-writer.js";
import type { Policy } from "../journal/policy.js";
import { type Address, spellPlace, unlessMissing } from "../open/address.js";
import { isStream } from "../open/load-topic.js";
import { keepingEveryField, type PlacedTopic, ringOf, topicAt } from "../open/place-topic.js";
import { checkOutput, openOutput, type Output } from "./output.js";
import { Recorder, type Tape } from "./recorder.js";
import { checkRole, type RoleOptions } from "./role.js";
import { Tracker } from "./tracker.js";
import { nameOf, tracksOf } from "./tracks.js";

const RETRY_MS = 25;

export class Session {
  private readonly address: Address;
  private readonly options: RoleOptions;
  private readonly consumer: string | undefined;
  private readonly limit: number;
  private readonly job: Job;
  /** A reader reports losses only while it is read, by which time there is one. */
  private tracker: Tracker | undefined;
  /** Whether the topic appeared only after the start, and so is read from its first record. */
  private hasWaited = false;

  constructor(address: Address, options: RoleOptions & { readonly limit?: number | undefined }, job: Job) {
    this.address = address;
    this.options = options;
    this.consumer = options.consumer === true ? undefined : options.consumer;
    this.limit = options.limit ?? Infinity;
    this.job = job;
  }

  async recordFile(output: Output, overwrite: boolean): Promise<void> {
    const { job } = this;
    const placed = await this.findTopic();
    checkOutput(output, overwrite);
    const reader = await this.openReader(placed, this.options.from).catch((error: unknown) => {
      const message = `interrupted while waiting for ${placed.model.name}; nothing was recorded`;
      throw job.signal.aborted ? job.interruption(message) : error;
    });
    let recorder: Recorder | undefined;
    try {
      this.showProgress((recorder = new Recorder(openOutput(output, overwrite))));
      await this.copy(placed, reader, recorder, undefined);
    } finally {
      reader.close();
      recorder?.close();
    }
  }

  async recordJournal(folder: string, policy: Policy): Promise<void> {
    const { job } = this;
    // A wrong call is refused before a folder is made for it.
    let placed = await unlessMissing(() => this.findTopic());
    if (placed && isStream(placed.model)) {
      const advice = "bridge it into a ring, which keeps its position, and record that";
      throw new OptionError(() => `a journal could not resume the stream of ${placed!.model.name}; ${advice}`);
    }
    const writer = new JournalWriter(folder, policy, job);
    try {
      this.showProgress(writer);
      for (let isFirst = true; !job.signal.aborted && (isFirst || writer.records < this.limit); isFirst = false) {
        placed ??= await job.waitingFor(spellPlace(this.address)!, this.awaitTopic());
        if (isFirst && writer.lastFeed) checkSameTopic(placed, writer.lastFeed, folder);
        placed = await this.copyToJournal(placed, writer, folder);
      }
    } catch (error) {
      // To be stopped while it waits is a journal's usual end.
      if (!job.signal.aborted || error instanceof LayoutError) throw error;
    } finally {
      writer.close();
    }
  }

  /** Gives the topic to go on with, unless that has to be found anew. */
  private async copyToJournal(placed: PlacedTopic, writer: Tape, folder: string): Promise<PlacedTopic | undefined> {
    const { address, job } = this;
    let reader: AnyReader | undefined;
    try {
      reader = await this.openReader(placed, writer.mark && ringOf(placed) ? "earliest" : this.options.from);
      await this.copy(placed, reader, writer, folder);
      return placed;
    } catch (error) {
      // A ring that carries its schema may be followed by one that this schema cannot read.
      if (!(error instanceof LayoutError && error.code === "LAYOUT_MISMATCH") || address.schema !== undefined)
        throw error;
      const next = await unlessMissing(() => this.findTopic());
      if (next && canonicalSchema(next.model.payload) === canonicalSchema(placed.model.payload)) throw error;
      job.signal.throwIfAborted();
      return next;
    } finally {
      reader?.close();
    }
  }

  private async findTopic(): Promise<PlacedTopic> {
    const placed = keepingEveryField(await topicAt(this.address, { consumer: this.consumer }));
    checkRole(placed, this.options);
    return placed;
  }

  private async awaitTopic(): Promise<PlacedTopic> {
    for (this.hasWaited = true; ; await setTimeout(RETRY_MS, undefined, { signal: this.job.signal })) {
      const placed = await unlessMissing(() => this.findTopic());
      if (placed) return placed;
    }
  }

  /** Waits for a topic that is not there yet. */
  private async openReader(placed: PlacedTopic, from: RoleOptions["from"]): Promise<AnyReader> {
    const { job, consumer } = this;
    const { model, topic, where } = placed;
    const open = (timeout?: number): Promise<AnyReader> => {
      const onLoss = (loss: Loss): void => this.tracker!.lose(loss);
      const role = { observe: !this.options.consumer, consumer, ...(this.hasWaited && { from: "earliest" as const }) };
      const options: RingReaderOptions = { ...where, from, ...(ringOf(placed) && role), onLoss, timeout };
      return (topic as RingTopic<TopicTypes>).openReader({ ...options, signal: job.signal });
    };
    const found = await unlessMissing(open);
    this.hasWaited ||= !found;
    const reader = found ?? (await job.waitingFor(model.name, open(Infinity)));
    try {
      await job.waitingFor(`a ring that lists ${consumer}`, awaitListing(tapOf(reader), job.signal));
      return reader;
    } catch (error) {
      reader.close();
      throw error;
    }
  }

  private showProgress(tape: Tape): void {
    this.job.follow(() => ({ records: tape.records, bytes: tape.size }));
  }

  private async copy(placed: PlacedTopic, reader: AnyReader, tape: Tape, journal: string | undefined): Promise<void> {
    const { job, limit } = this;
    const tap = tapOf(reader);
    const tracker = new Tracker({
      tape,
      tap,
      journal,
      trackNow: tracksOf(placed, tap),
      onLoss: (loss) => job.lose(loss),
    });
    this.tracker = tracker;
    job.note("recording");
    try {
      const take = takeBytes((run) => tracker.take(run, limit - tape.records));
      await pump(reader, take, job.signal, (isIdle) => {
        if (tape.records >= limit) return false;
        if (!isIdle || tracker.follow() || !(tap?.hasEnded || reader.finished)) return true;
        tracker.markEnd("ring");
        // A ring's next writer comes to the same reader, and a socket's to a new one.
        return (journal !== undefined && tap !== undefined) || !reader.finished;
      });
      tracker.markEnd("recorder");
    } finally {
      tracker.close();
    }
  }
}

/** A new consumer may start before the writer that adds it. */
async function awaitListing(tap: Tap | undefined, signal: AbortSignal): Promise<void> {
  for (; tap?.source.isStale; tap.source.hasNews()) await setTimeout(RETRY_MS, undefined, { signal });
}

function checkSameTopic(placed: PlacedTopic, { metadata, schema }: Feed, folder: string): void {
  const [name, recorded] = [nameOf(placed), metadata.get("name")];
  const difference =
    name !== undefined && recorded !== undefined
      ? name !== recorded && `it is the journal of ${recorded}, and not of ${name}`
      : compareSchemas(canonicalSchema(placed.model.payload), schema).conflict;
  if (difference) throw new LayoutError("LAYOUT_MISMATCH", `${folder} holds another topic: ${difference}`);
}
