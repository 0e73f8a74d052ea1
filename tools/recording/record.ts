import { OptionError } from "../../generator/common/failure.js";
import type { RingTransport } from "../../generator/model/model.js";
import type { Loss, RingReaderOptions, RingTopic, TopicTypes } from "../../runtime/topics/index.js";
import { type AnyReader, blindSpotOf, followInto, schemaLentBy, takeBytes } from "../internals.js";
import { checkCount, Job, type Progress, type ProgressOptions } from "../job.js";
import { type Address, spellPlace, unlessMissing } from "../open/address.js";
import { carriedSchemaOf, isLosslessRing, isOwnRing } from "../open/load-topic.js";
import { keepingEveryField, type PlacedTopic, ringOf, topicAt } from "../open/place-topic.js";
import { schemaWithTopic } from "../open/stored-schema.js";
import type { Origin } from "./channels.js";
import type { Output, Recorder } from "./recorder.js";

export interface RecordOptions extends ProgressOptions {
  /** Read a lossless ring as this consumer, or with `true` as the one of a ring that names none, and so lose nothing. */
  readonly consumer?: string | true | undefined;
  /** Or read it beside its consumers, and lose what they let the producer overwrite first. */
  readonly observe?: boolean | undefined;
  /** Default: `"earliest"` on a lossless ring, and `"latest"` on any other topic. */
  readonly from?: "earliest" | "latest" | undefined;
  /** Stop after this many records. */
  readonly limit?: number | undefined;
  /** Overwrite the file if it exists. */
  readonly force?: boolean | undefined;
}

/** Records a topic until the signal, the limit or the producer's end, and then completes the file. */
export function record(address: Address, output: Output, options: RecordOptions = {}): Promise<Progress> {
  return Job.run("record", options, ["consumer", "observe", "from", "limit", "force"], async (job) => {
    const { force = false, limit = Infinity } = options;
    const consumer = options.consumer === true ? undefined : options.consumer;
    const placed = keepingEveryField(await topicAt(address, { consumer }));
    checkCount("limit", limit);
    checkRole(placed, options);
    const { checkOutput, Recorder } = await import("./recorder.js");
    checkOutput(output, force);
    let recorder: Recorder | undefined;
    // A reader reports losses only while it is read, by which time the file is open.
    const onLoss = (loss: Loss): void => {
      recorder!.addLoss(loss);
      job.lose(loss);
    };
    const role = ringOf(placed) && { observe: !options.consumer, consumer };
    const reader = await openReader(placed, { ...role, from: options.from, onLoss }, job);
    try {
      const origin = await originOf(placed);
      recorder = new Recorder(output, force);
      const follow = topicFollower(placed, origin, recorder);
      follow(schemaLentBy(reader));
      job.follow(() => ({ records: recorder!.records, bytes: recorder!.size }));
      job.note("recording");
      if (limit > 0) await copyRuns(reader, recorder, follow, limit, job.signal);
    } finally {
      reader.close();
      recorder?.close();
    }
  });
}

function checkRole({ model, where }: PlacedTopic, { consumer, observe, from }: RecordOptions): void {
  const name = spellPlace(where) ?? model.name;
  if (consumer && observe)
    throw new OptionError((option) => `give ${option("consumer")} or ${option("observe")}, not both`);
  if (consumer && !isLosslessRing(model)) {
    throw new OptionError((option) => `${option("consumer")} needs a lossless ring, and ${name} is not one`);
  }
  if (consumer && from === "latest") {
    throw new OptionError((option) => `${option("from")} latest would discard what waits for the consumer`);
  }
  const blindSpot = !consumer && model.transport.kind === "shm_ring" && blindSpotOf(model.transport.layout.ring);
  if (blindSpot) {
    const cause = `an observer of ${name} could miss or tear records unnoticed: ${blindSpot}`;
    throw new OptionError((option) => `${cause}; give ${option("consumer")}`);
  }
  if (!consumer && !observe && isLosslessRing(model)) {
    throw new OptionError(
      (option) =>
        `${name} is a lossless ring; give ${option("consumer")} to take every record from it, ` +
        `or ${option("observe")} to leave them to its consumers, at the risk of missing some`,
    );
  }
}

/** Waits for a topic that is not there yet. A ring that appears meanwhile is read from its first record. */
async function openReader(placed: PlacedTopic, options: RingReaderOptions, job: Job): Promise<AnyReader> {
  const { model, topic, where } = placed;
  const open = (more?: RingReaderOptions): Promise<AnyReader> =>
    (topic as RingTopic<TopicTypes>).openReader({ ...where, ...options, signal: job.signal, ...more });
  try {
    const later: RingReaderOptions = { timeout: Infinity, ...(ringOf(placed) && { from: "earliest" }) };
    return (await unlessMissing(open)) ?? (await job.waitingFor(model.name, open(later)));
  } catch (error) {
    throw job.signal.aborted
      ? job.interruption(`interrupted while waiting for ${model.name}; nothing was recorded`)
      : error;
  }
}

async function originOf(placed: PlacedTopic): Promise<Origin> {
  const { model, where } = placed;
  const ring = await ringOf(placed)?.inspect(where);
  if (!ring) return {};
  const { layout } = model.transport as RingTransport;
  const isSlotSizeStored = typeof layout.ring.slotSize === "object" && !isOwnRing(model);
  return {
    name: (where.offset ?? where.length) === undefined ? where.name : undefined,
    ...(ring.unit === "slots" ? { slotCount: ring.capacity } : { bufferSize: ring.capacity }),
    ...(isSlotSizeStored && { slotSize: ring.slotSize }),
  };
}

/** Gives a function to call with the schema that the ring carries, which starts a channel whenever that changes. */
function topicFollower({ schema, model }: PlacedTopic, origin: Origin, recorder: Recorder): (stored?: string) => void {
  let current: string | undefined | null = null;
  return (stored) => {
    if (stored === current) return;
    current = stored;
    if (stored === undefined || stored === carriedSchemaOf(model)) return recorder.startTopic(schema, model, origin);
    const ring = { ...(model.transport as RingTransport), schema: stored, overwriting: !isLosslessRing(model) };
    const newer = schemaWithTopic(ring, "the ring's schema");
    recorder.startTopic(newer, newer.topics[0]!, origin);
  };
}

async function copyRuns(
  reader: AnyReader,
  recorder: Recorder,
  follow: (stored?: string) => void,
  limit: number,
  signal: AbortSignal,
): Promise<void> {
  const copy = takeBytes((run) => {
    follow(schemaLentBy(reader));
    recorder.addRun(run, limit - recorder.records);
  });
  await followInto(reader, (batch) => copy(batch) && recorder.records < limit, signal);
}
