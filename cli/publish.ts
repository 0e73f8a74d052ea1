import { addAbortSignal } from "node:stream";
import type { Command } from "commander";
import type { Loss, RingTopic, RingWriter, TopicTypes, UnixTopic, UnixWriter } from "../runtime/topics/index.js";
import {
  addTopicChoice,
  checkCanShutDown,
  chooseTopic,
  type ChosenTopic,
  type Where,
} from "../tools/open/choose-topic.js";
import { addExamples } from "./support/examples.js";
import { causeOf, Failure, WrongCall } from "./support/failure.js";
import { interruption } from "./support/interruption.js";
import { parseLine, splitLines } from "./support/json-lines.js";
import { LineCodec } from "../tools/open/line-codec.js";
import { warn } from "./support/printable.js";
import { wholeNumber } from "./support/whole-number.js";
import { count } from "./support/wording.js";

type Writer = RingWriter<TopicTypes> | UnixWriter<TopicTypes>;

interface PublishOptions extends Where {
  readonly shutdown?: boolean;
  readonly readers?: number;
}

export function addPublish(program: Command): void {
  const command = addTopicChoice(program.command("publish"))
    .summary("publish JSON Lines from standard input")
    .description("Publish the JSON Lines on standard input, as `tail` prints them. It waits when the ring is full.")
    .option("--shutdown", "afterwards, tell readers that the producer has finished")
    .option("--readers <count>", "on a unix topic, first wait until this many readers are connected", wholeNumber)
    .action(publish);
  addExamples(
    command,
    "layoutgen publish market.yaml Ticks < feed.jsonl",
    "layoutgen tail --name /ticks | layoutgen publish market.yaml Ticks --name /copy",
  );
}

async function publish(schema: string | undefined, name: string | undefined, options: PublishOptions): Promise<void> {
  const chosen = await chooseTopic(schema, name, options);
  const { name: topic, transport } = chosen.model;
  if (options.shutdown) checkCanShutDown(chosen.model);
  if (options.readers !== undefined && transport.kind !== "unix") {
    throw new WrongCall(`--readers needs a unix topic, and ${topic} is a ${transport.kind} topic`);
  }
  if (transport.kind !== "shm_ring") return publishMessages(chosen, options.readers);
  const writer = await (chosen.topic as RingTopic<TopicTypes>).openWriter(chosen.where);
  try {
    await publishLines(writer, new LineCodec(chosen), interruption());
    if (options.shutdown) writer.shutdown();
  } finally {
    writer.close();
  }
}

/** It succeeds only once the transport has confirmed every record. */
async function publishMessages(chosen: ChosenTopic, readers: number | undefined): Promise<void> {
  const onLoss = ({ lost }: Loss): void => {
    warn(`warning: ${lost > 0 ? count(lost, "record") : "some records"} may not have arrived`);
    process.exitCode = 1;
  };
  const writer = await (chosen.topic as UnixTopic<TopicTypes>).openWriter({ ...chosen.where, onLoss });
  const signal = interruption();
  try {
    if (readers !== undefined) await writer.waitForReaders(readers, { signal });
    await publishLines(writer, new LineCodec(chosen), signal);
    await writer.drained();
  } finally {
    writer.close();
  }
}

async function publishLines(writer: Writer, codec: LineCodec, signal: AbortSignal): Promise<void> {
  // Closing is what ends a wait for room.
  signal.addEventListener("abort", () => writer.close());
  let lineNumber = 0;
  let published = 0;
  let toldOfWait = false;
  let toldOfNoReader = false;

  const publishLine = (line: Buffer): Promise<void> | undefined => {
    const json = parseLine(line);
    if (json === undefined) return undefined;
    const [value, header] = codec.fromJSON(json);
    if (!toldOfNoReader && "readers" in writer && writer.readers === 0) {
      toldOfNoReader = true;
      warn(`warning: no reader is connected at line ${lineNumber}, so records go nowhere; --readers 1 waits for one`);
    }
    if (!writer.tryPublish(value, header)) return sendWhenThereIsRoom(value, header);
    published++;
    return undefined;
  };
  const sendWhenThereIsRoom = async (value: unknown, header: unknown): Promise<void> => {
    const notice = setTimeout(() => {
      if (!toldOfWait) warn(`waiting at line ${lineNumber} for the consumer to make room`);
      toldOfWait = true;
    }, 1000);
    await writer.send(value, header).finally(() => clearTimeout(notice));
    published++;
  };

  try {
    for await (const lines of splitLines(addAbortSignal(signal, process.stdin))) {
      for (const line of lines) {
        lineNumber++;
        try {
          await publishLine(line);
        } catch (error) {
          throw new Failure(`line ${lineNumber}: ${causeOf(error)}`);
        }
      }
    }
  } catch (error) {
    throw new Failure(`${signal.aborted ? "interrupted" : causeOf(error)} (${count(published, "record")} published)`);
  }
}
