import { type Command, Option } from "commander";
import type { RingTransport } from "../generator/model/model.js";
import type {
  Batch,
  Loss,
  RingReader,
  RingReaderOptions,
  RingSnapshot,
  RingTopic,
  TopicTypes,
} from "../runtime/topics/index.js";
import type { Origin } from "../tools/recording/channels.js";
import type { Recorder } from "../tools/recording/recorder.js";
import { addTopicChoice, chooseTopic, type ChosenTopic, spellPlace, type Where } from "../tools/open/choose-topic.js";
import { BEST_EFFORT, describeLoss } from "./support/describe-loss.js";
import { addExamples } from "./support/examples.js";
import { Failure, unlessMissing, WrongCall } from "./support/failure.js";
import { interruption } from "./support/interruption.js";
import { isLosslessRing, isOwnRing } from "../tools/open/load-topic.js";
import { warn } from "./support/printable.js";
import { Status } from "./support/status.js";
import { schemaWithTopic } from "../tools/open/stored-topic.js";
import { wholeNumber } from "./support/whole-number.js";
import { size } from "./support/wording.js";

type Topic = RingTopic<TopicTypes>;

interface RecordOptions extends Where {
  readonly out: string;
  readonly force?: boolean;
  /** `true` for the one consumer of a ring that names none. */
  readonly consumer?: string | true;
  readonly from?: "earliest" | "latest";
  readonly limit?: number;
  readonly quiet?: boolean;
}

export function addRecord(program: Command): void {
  const command = addTopicChoice(program.command("record"))
    .summary("record a topic in an MCAP file")
    .description("Record a topic in an MCAP file, until interrupted or the producer has finished.")
    .requiredOption("-o, --out <file>", "the recording, or - for standard output")
    .option("--force", "overwrite that file if it exists")
    .option("--consumer [name]", "read as the ring's consumer, or as the one of that name, and so lose nothing")
    .addOption(
      new Option("--from <start>", "where to start; earliest on a lossless ring, and latest otherwise").choices([
        "earliest",
        "latest",
      ]),
    )
    .option("-n, --limit <records>", "stop after this many", wholeNumber)
    .option("-q, --quiet", "print only warnings and errors")
    .action(record);
  addExamples(
    command,
    "layoutgen record --name /quotes --consumer recorder -o day.mcap",
    "layoutgen record market.yaml Ticks --limit 100000 -o sample.mcap",
  );
}

async function record(schema: string | undefined, name: string | undefined, options: RecordOptions): Promise<void> {
  const { out, force = false, consumer, limit = Infinity } = options;
  const chosen = await chooseTopic(schema, name, options);
  const { checkOutput, Recorder } = await import("../tools/recording/recorder.js");
  checkOutput(out, force);
  const signal = interruption();
  const status = new Status(`${name ?? spellPlace(chosen.where)} -> ${out}`, "recorded", options.quiet);
  let recorder: Recorder | undefined;
  // A reader reports losses only while it is read, by which time the file is open.
  const onLoss = (loss: Loss): void => {
    recorder!.addLoss(loss);
    status.loss(describeLoss(loss));
  };
  const reader = await status.waitingFor(chosen.model.name, openReader(chosen, options, onLoss, signal));
  try {
    const ring =
      chosen.model.transport.kind === "shm_ring" ? await (chosen.topic as Topic).inspect(chosen.where) : undefined;
    recorder = new Recorder(out, force);
    status.follow(() => ({ records: recorder!.records, detail: size(recorder!.size) }));
    if (ring?.bestEffort && !consumer) warn(BEST_EFFORT);
    const mayLose = isLosslessRing(chosen.model) && !consumer;
    status.note(mayLose ? "recording as an observer, which can lose records; --consumer loses none" : "recording");
    await copyRuns(
      reader,
      recorder,
      topicFollower(chosen, ring ? originOf(chosen, ring) : {}, recorder),
      limit,
      signal,
    );
  } finally {
    reader.close();
    try {
      recorder?.close();
    } finally {
      status.end();
    }
  }
}

/** Waits for a topic that is not there yet. A ring that appears meanwhile is read from its first record. */
async function openReader(
  { model, topic, where }: ChosenTopic,
  { consumer, from }: RecordOptions,
  onLoss: (loss: Loss) => void,
  signal: AbortSignal,
): Promise<RingReader<TopicTypes>> {
  if (consumer && !isLosslessRing(model)) {
    throw new WrongCall(`--consumer needs a lossless ring, and ${spellPlace(where) ?? model.name} is not one`);
  }
  if (consumer && from === "latest") throw new WrongCall("--from latest would discard what waits for the consumer");
  const isRing = model.transport.kind === "shm_ring";
  const role = isRing && { observe: !consumer, consumer: consumer === true ? undefined : consumer };
  const open = (more?: RingReaderOptions) =>
    (topic as Topic).openReader({ ...where, ...role, from, onLoss, signal, ...more });
  try {
    return (await unlessMissing(open())) ?? (await open({ timeout: Infinity, ...(isRing && { from: "earliest" }) }));
  } catch (error) {
    throw signal.aborted ? new Failure(`interrupted while waiting for ${model.name}; nothing was recorded`) : error;
  }
}

function originOf({ model, where }: ChosenTopic, { capacity, unit, slotSize }: RingSnapshot): Origin {
  const { layout } = model.transport as RingTransport;
  const isSlotSizeStored = typeof layout.ring.slotSize === "object" && !isOwnRing(model);
  return {
    name: (where.offset ?? where.length) === undefined ? where.name : undefined,
    ...(unit === "slots" ? { slotCount: capacity } : { bufferSize: capacity }),
    ...(isSlotSizeStored && { slotSize }),
  };
}

/** Gives a function to call with the schema that the ring carries, which starts a channel whenever that changes. */
function topicFollower({ schema, model }: ChosenTopic, origin: Origin, recorder: Recorder): (stored?: string) => void {
  const { transport } = model;
  let current: string | undefined | null = null;
  return (stored) => {
    if (stored === current) return;
    current = stored;
    if (stored === undefined || transport.kind !== "shm_ring" || stored === transport.schema) {
      return recorder.startTopic(schema, model, origin);
    }
    const ring = { ...transport, schema: stored, overwriting: transport.onOverflow === "drop" };
    const newer = schemaWithTopic(ring, "the ring's schema");
    recorder.startTopic(newer, newer.topics[0]!, origin);
  };
}

async function copyRuns(
  reader: RingReader<TopicTypes>,
  recorder: Recorder,
  follow: (stored?: string) => void,
  limit: number,
  signal: AbortSignal,
): Promise<void> {
  follow(reader.schema);
  if (limit === 0) return;
  const copy = ({ run }: Batch<TopicTypes>): void => {
    follow(reader.schema);
    recorder.addRun(run, limit - recorder.records);
    if (recorder.records === limit) reader.close();
  };
  await reader.subscribeBatches(copy, { signal });
}
