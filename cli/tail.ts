import { type Command, Option } from "commander";
import type { Handler, RingTopic, TopicTypes } from "../runtime/topics/v1.js";
import { addTopicChoice, chooseTopic, type Where } from "./support/choose-topic.js";
import { describeLoss } from "./support/describe-loss.js";
import { addExamples } from "./support/examples.js";
import { WrongCall } from "./support/failure.js";
import { JsonLines } from "./support/json-lines.js";
import { LineCodec } from "./support/line-codec.js";
import { warn } from "./support/printable.js";
import { wholeNumber } from "./support/whole-number.js";

type Topic = RingTopic<TopicTypes>;
type Reader = Awaited<ReturnType<Topic["openReader"]>>;

interface TailOptions extends Where {
  readonly from?: "earliest" | "latest";
  readonly limit?: number;
  readonly follow: boolean;
  readonly headers?: boolean;
}

/** Records between two looks at how much output is waiting. */
const step = 64;

export function addTail(program: Command): void {
  const command = addTopicChoice(program.command("tail"))
    .summary("follow a ring as JSON Lines, consuming nothing")
    .description("Print a topic's records as JSON Lines as they arrive. It writes nothing to the ring.")
    .addOption(
      new Option(
        "--from <start>",
        "where to start; latest when following an overwriting ring, and earliest otherwise",
      ).choices(["earliest", "latest"]),
    )
    .option("-n, --limit <records>", "stop after this many", wholeNumber)
    .option("--no-follow", "stop at what had been published when it started")
    .option("--headers", "add each record's header as $header")
    .action(tail);
  addExamples(
    command,
    "layoutgen tail --name /ticks",
    "layoutgen tail market.yaml Ticks --no-follow --limit 10",
    "layoutgen tail market.yaml Ticks --headers > feed.jsonl",
  );
}

async function tail(schema: string | undefined, name: string | undefined, options: TailOptions): Promise<void> {
  const chosen = await chooseTopic(schema, name, options);
  const { model, where } = chosen;
  const topic = chosen.topic as Topic;
  const isRing = model.transport.kind === "shm_ring";
  if (!isRing && !options.follow) {
    throw new WrongCall(`--no-follow needs a ring, and ${model.name} is a ${model.transport.kind} topic`);
  }

  const from = options.from ?? (options.follow ? undefined : "earliest");
  const reader = await topic.openReader({
    ...where,
    ...(from && { from }),
    ...(isRing && { observe: true }),
    onLoss: (loss) => warn(describeLoss(loss)),
  });
  try {
    if (isRing && (await topic.inspect(where)).bestEffort) {
      warn(
        "warning: observing this ring is best effort: its memory may be reused unnoticed, so records may be missed or torn",
      );
    }
    await print(reader, new LineCodec(chosen), options);
  } finally {
    reader.close();
  }
}

async function print(reader: Reader, codec: LineCodec, { limit, follow, headers }: TailOptions): Promise<void> {
  const output = new JsonLines();
  const end = follow ? undefined : reader.position + BigInt(reader.stats().lag);
  let left = limit ?? Infinity;
  const add: Handler<TopicTypes> = (view, header) => {
    if (end !== undefined && reader.position >= end) left = 0;
    if (left === 0) return;
    output.add(codec.toJSON(view, headers ? header : undefined));
    left--;
  };

  while (left > 0) {
    let drained = false;
    try {
      while (left > 0 && !drained && !output.full) drained = reader.poll(add, Math.min(left, step)) === 0;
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
