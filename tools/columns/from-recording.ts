import { causeOf, reworded } from "../../generator/common/failure.js";
import { canonicalSchema } from "../../generator/model/canonical-schema.js";
import { LayoutError } from "../../runtime/records/index.js";
import { drainInto, type Take } from "../internals.js";
import type { Job } from "../job.js";
import type { DecodeOptions } from "../open/decode-options.js";
import type { Input } from "../open/input.js";
import { type LoadedTopic, recordHeaderOf } from "../open/load-topic.js";
import { type Feed, Playback } from "../recording/playback.js";
import type { Source } from "./source.js";
import type { Tables } from "./tables.js";
import { typesOf } from "./topic-types.js";

export interface RecordingOptions extends DecodeOptions {
  /** The schema of the tables. Default: that of the first records. */
  readonly as?: LoadedTopic | undefined;
}

/** Records have come that have a field for which the tables have no column. */
export class Outgrown extends LayoutError {
  /** Theirs, if that may do for the records before them too. */
  readonly topic: LoadedTopic | undefined;

  constructor(topic: LoadedTopic | undefined, message: string) {
    super("LAYOUT_MISMATCH", message);
    this.topic = topic;
  }
}

export async function fromRecording(
  input: Input,
  options: RecordingOptions,
  path: readonly string[],
  job: Job,
): Promise<Source> {
  const playback = new Playback(input, job, options);
  const steps = playback[Symbol.asyncIterator]();
  const first = await steps.next();
  if (job.signal.aborted) throw job.interruption();
  const topic = options.as ?? (first.done ? await playback.lastFeed() : first.value.feed).topic;
  let records = 0;
  const counting =
    (take: Take): Take =>
    (batch) => {
      const { run } = batch;
      const { next } = run;
      try {
        return take(batch);
      } finally {
        records += run.next - next;
      }
    };

  return {
    ...typesOf(topic, options.headers),
    path,
    get share() {
      return playback.share;
    },
    close: () => steps.return(undefined),
    async *fill(wide: Tables) {
      let current: Reading | undefined;
      for (let step = first; !step.done && !wide.isDone; step = await steps.next()) {
        const { feed, time } = step.value;
        if (feed !== current?.feed) current = startReading(feed, topic, wide, current?.tables ?? wide, options);
        const { reader, tables } = current;
        const take = tables.taker(options.positions ? () => ({ position: reader.position, time }) : undefined);
        // First, so that the rows of the last schema are written before any of this one.
        yield tables;
        try {
          drainInto(reader, counting(take));
        } catch (error) {
          throw reworded(
            error,
            `cannot decode record ${records + 1} at position ${reader.position}: ${causeOf(error)}`,
          );
        }
        if (tables.isDone) return;
      }
    },
  };
}

interface Reading {
  readonly feed: Feed;
  readonly reader: ReturnType<Feed["openReader"]>;
  readonly tables: Tables;
}

const schemasOf = ({ model }: LoadedTopic): string =>
  [model.payload, recordHeaderOf(model)].map((type) => type && canonicalSchema(type)).join();

/** `wide` are the tables of `topic`, and `last` those that the records before were added to. */
function startReading(
  feed: Feed,
  topic: LoadedTopic,
  wide: Tables,
  last: Tables,
  { headers }: RecordingOptions,
): Reading {
  // The same bytes may have been recorded with and without keys such as `time`.
  const readAs = schemasOf(feed.topic) === schemasOf(topic) ? topic : feed.topic;
  const reader = feed.openReader(readAs);
  const { codec, header } = typesOf(readAs, headers);
  const tables = last === wide && feed.topic === topic ? wide : last.followedBy(codec, header);
  for (const table of tables.all) {
    const counterpart = wide.counterpartOf(table);
    const misfit = counterpart ? table.misfitIn(counterpart) : { column: table.name, isNew: true };
    if (!misfit) continue;
    const cause = misfit.isNew ? `adds ${misfit.column}` : `gives ${misfit.column} another type`;
    throw new Outgrown(
      misfit.isNew ? feed.topic : undefined,
      `the schema changes at position ${reader.position}, and ${cause}`,
    );
  }
  return { feed, reader, tables };
}
