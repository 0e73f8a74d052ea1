import { type Command, Option } from "commander";
import type { Handler, RingReader, RingTopic, TopicTypes } from "../runtime/topics/index.js";
import { type ChosenRegion, chooseTopicOrRegion } from "../tools/open/choose-region.js";
import { addTopicChoice, type ChosenTopic, type Where } from "../tools/open/choose-topic.js";
import { BEST_EFFORT, describeLoss, newerSchemaNotice } from "./support/describe-loss.js";
import { addExamples } from "./support/examples.js";
import { WrongCall } from "./support/failure.js";
import { exitWhenUnread, JsonLines } from "./support/json-lines.js";
import { LineCodec } from "../tools/open/line-codec.js";
import { warn } from "./support/printable.js";
import { wholeNumber } from "./support/whole-number.js";

type Topic = RingTopic<TopicTypes>;
type Reader = RingReader<TopicTypes>;

interface TailOptions extends Where {
  readonly from?: "earliest" | "latest";
  readonly limit?: number;
  readonly follow: boolean;
  readonly headers?: boolean;
  readonly consumer?: string;
}

export function addTail(program: Command): void {
  const command = addTopicChoice(program.command("tail"))
    .summary("follow a topic or a region as JSON Lines, consuming nothing")
    .description(
      "Print a topic's records, or a region's changes, as JSON Lines as they arrive. It writes nothing to either.",
    )
    .addOption(
      new Option(
        "--from <start>",
        "where to start; latest when following an overwriting ring, and earliest otherwise",
      ).choices(["earliest", "latest"]),
    )
    .option("-n, --limit <records>", "stop after this many", wholeNumber)
    .option("--no-follow", "stop at what had been published when it started")
    .option("--headers", "add each record's header as $header")
    .option("--consumer <name>", "start at the first record that this consumer has not read")
    .action(tail);
  addExamples(
    command,
    "layoutgen tail --name /ticks",
    "layoutgen tail market.yaml Ticks --no-follow --limit 10",
    "layoutgen tail market.yaml Ticks --headers > feed.jsonl",
  );
}

async function tail(schema: string | undefined, name: string | undefined, options: TailOptions): Promise<void> {
  const chosen = await chooseTopicOrRegion(schema, name, options);
  exitWhenUnread();
  await ("region" in chosen ? tailRegion(chosen, options) : tailTopic(chosen, options));
}

/** A change that the output has no time for is passed over, as a later one has replaced it. */
async function tailRegion({ model, region, record, where }: ChosenRegion, options: TailOptions): Promise<void> {
  const misplaced = (["headers", "consumer"] as const).find((key) => options[key] !== undefined);
  if (misplaced) throw new WrongCall(`--${misplaced} does not apply to ${model.name}, which is a region`);
  const { from, follow, limit = Infinity } = options;
  const output = new JsonLines();
  const reader = await region.open({ ...where, onLoss: () => warn("warning: the region was truncated or replaced") });
  try {
    let left = limit;
    for await (const { index, value } of left > 0 ? reader.changes({ from, follow }) : []) {
      output.add({ ...(reader.count > 1 && { $index: index }), ...record.toJSON(value) });
      await output.flush();
      if (--left === 0) break;
    }
  } finally {
    reader.close();
  }
}

async function tailTopic(chosen: ChosenTopic, options: TailOptions): Promise<void> {
  const { model, where } = chosen;
  const topic = chosen.topic as Topic;
  const isRing = model.transport.kind === "shm_ring";
  const forRings = options.consumer !== undefined ? "--consumer" : !options.follow && "--no-follow";
  if (!isRing && forRings) {
    throw new WrongCall(`${forRings} needs a ring, and ${model.name} is a ${model.transport.kind} topic`);
  }

  const from = options.from ?? (options.follow ? undefined : "earliest");
  const reader = await topic.openReader({
    ...where,
    ...(from && { from }),
    ...(isRing && { observe: true, consumer: options.consumer }),
    onLoss: (loss) => warn(describeLoss(loss)),
  });
  try {
    if (isRing && (await topic.inspect(where)).bestEffort) warn(BEST_EFFORT);
    await print(reader, chosen, options);
  } finally {
    reader.close();
  }
}

async function print(reader: Reader, chosen: ChosenTopic, { limit, follow, headers }: TailOptions): Promise<void> {
  const codec = new LineCodec(chosen);
  const noteSchema = newerSchemaNotice(chosen.model, "printed", warn);
  const output = new JsonLines();
  const end = follow ? undefined : reader.position + BigInt(reader.stats().lag);
  let left = limit ?? Infinity;
  const add: Handler<TopicTypes> = (view, header) => {
    if (end !== undefined && reader.position >= end) left = 0;
    if (left === 0) return;
    noteSchema(reader);
    output.add(codec.toJSON(view, headers ? header : undefined));
    left--;
  };

  while (left > 0) {
    let drained = false;
    try {
      while (left > 0 && !drained && !output.full) drained = reader.poll(add, Math.min(left, JsonLines.step)) === 0;
    } finally {
      // While the pipe is full nothing is read, so a slow pipe costs a reported loss rather than memory.
      await output.flush();
    }
    if (!drained) continue;
    if (!follow) return;
    if (reader.finished) return warn("the producer has finished");
    await awaitOne(reader, add);
  }
}

/** Returns after one record, or when the producer has finished. */
function awaitOne(reader: Reader, handler: Handler<TopicTypes>): Promise<void> {
  const arrived = new AbortController();
  const once: Handler<TopicTypes> = (view, header) => {
    arrived.abort();
    handler(view, header);
  };
  return reader.subscribe(once, { signal: arrived.signal });
}
