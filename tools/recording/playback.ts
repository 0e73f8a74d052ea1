import { statSync } from "node:fs";
import { setImmediate } from "node:timers/promises";
import { attempt, causeOf } from "../../generator/common/failure.js";
import { SchemaError } from "../../generator/schema-error.js";
import { Playhead } from "../../runtime/journal/playhead.js";
import type { Feed as Channel } from "../../runtime/journal/recording.js";
import { StreamWindow } from "../../runtime/journal/window.js";
import { LayoutError } from "../../runtime/records/index.js";
import { type AnyReader, readerOfRuns } from "../internals.js";
import type { Job } from "../job.js";
import { type Input, InputBytes } from "../open/input.js";
import type { LoadedTopic } from "../open/load-topic.js";
import { loadRecordedTopic, type RecordedTopic } from "./channels.js";
import type { Range } from "./range.js";

const READ_BYTES = 2 ** 20;
/** A file is read without a wait, so this is how often signals and timers get their turn. */
const TURN_MS = 5;

/** The runs of one schema. There is a new one wherever that changed. */
export interface Feed {
  readonly topic: RecordedTopic;
  /** Has the records of each step, and lends them as the payload of `lentAs`. Throws if they would be misread as that. */
  openReader(lentAs?: LoadedTopic): AnyReader & { readonly position: bigint };
}

export interface Step {
  readonly feed: Feed;
  /** When its records were recorded, in ns since 1970. */
  readonly time: bigint;
}

/**
 * Goes through the runs of a recording or a journal, within a range and until the job's signal. It tells the job of each
 * loss. `drainInto(reader, takeBytes(…))` gives a step's records as raw runs, with a reader that its feed has opened.
 */
export class Playback implements AsyncIterable<Step> {
  private readonly playhead: Playhead;
  private readonly job: Job;
  private readonly pipe: { readonly input: InputBytes; readonly window: StreamWindow } | undefined;
  /** The files of a journal each describe the same topic again. */
  private last: { readonly description: string; readonly feed: Feed } | undefined;

  constructor(input: Input, job: Job, { from, to }: Range = {}) {
    const status = typeof input === "string" ? attempt(`read ${input}`, () => statSync(input)) : undefined;
    if (!status?.isFile() && !status?.isDirectory()) {
      const bytes = new InputBytes(input);
      this.pipe = { input: bytes, window: new StreamWindow(bytes.label) };
    }
    this.job = job;
    this.playhead = new Playhead(this.pipe?.window ?? (input as string), {
      from,
      to,
      report: (loss, message) => job.lose(loss, message === undefined ? "recorder" : "reader", message),
    });
  }

  /** How much has been read, from 0 to 1, unless it is a pipe. */
  get share(): number | undefined {
    return this.playhead.isOver ? 1 : this.playhead.files.share;
  }

  /** What is left of a run that was not read to its end comes again. */
  async *[Symbol.asyncIterator](): AsyncGenerator<Step> {
    const { playhead, pipe } = this;
    const { signal } = this.job;
    const chunks = pipe?.input.chunks(signal, { highWaterMark: READ_BYTES });
    try {
      for (let channel, feed, turnAt = 0; !signal.aborted;) {
        if (performance.now() > turnAt) turnAt = await setImmediate().then(() => performance.now() + TURN_MS);
        else if (playhead.advance()) {
          if (channel !== playhead.feed) feed = await this.feedOf((channel = playhead.feed!));
          if (!signal.aborted) yield { feed: feed!, time: playhead.time };
        } else if (playhead.isOver || !chunks) return;
        else {
          const { value, done } = await chunks.next();
          if (done) pipe!.window.hasEnded = true;
          else pipe!.window.add(value as Buffer);
        }
      }
    } finally {
      playhead.close();
      await chunks?.return(undefined);
    }
  }

  /** Once it has been gone through, even if that gave no run: what was recorded. */
  async lastFeed(): Promise<Feed> {
    const { feed, files } = this.playhead;
    if (feed) return this.feedOf(feed);
    throw new LayoutError("CORRUPT_RECORDING", `${files.label} has no file that can be read`);
  }

  private async feedOf({ metadata }: Channel): Promise<Feed> {
    const description = JSON.stringify([...metadata]);
    if (description === this.last?.description) return this.last.feed;
    const topic = await loadRecordedTopic(metadata).catch((error: unknown) => {
      const { recording, label } = this.playhead.files;
      if (error instanceof SchemaError) throw error;
      throw new LayoutError("CORRUPT_RECORDING", `${recording?.label ?? label} is damaged: ${causeOf(error)}`);
    });
    const openReader: Feed["openReader"] = (lentAs = topic) =>
      readerOfRuns(this.playhead, lentAs.topic, topic.topic, (loss) => this.job.lose(loss));
    return (this.last = { description, feed: { topic, openReader } }).feed;
  }
}
