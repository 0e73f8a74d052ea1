import { addAbortSignal } from "node:stream";
import type { Command } from "commander";
import type { RingTopic, TopicTypes } from "../runtime/topics/v1.js";
import { splitLines } from "./publish/split-lines.js";
import { addTopicChoice, chooseTopic, type Where } from "./support/choose-topic.js";
import { addExamples } from "./support/examples.js";
import { causeOf, Failure, WrongCall } from "./support/failure.js";
import { interruption } from "./support/interruption.js";
import { LineCodec } from "./support/line-codec.js";
import { warn } from "./support/printable.js";
import { count } from "./support/wording.js";

type Writer = Awaited<ReturnType<RingTopic<TopicTypes>["openWriter"]>>;

interface PublishOptions extends Where {
  readonly shutdown?: boolean;
}

/** It drops a byte order mark. */
const utf8 = new TextDecoder("utf-8", { fatal: true });

export function addPublish(program: Command): void {
  const command = addTopicChoice(program.command("publish"))
    .summary("publish JSON Lines from standard input")
    .description("Publish the JSON Lines on standard input, as `tail` prints them. It waits when the ring is full.")
    .option("--shutdown", "afterwards, tell readers that the producer has finished")
    .action(publish);
  addExamples(
    command,
    "layoutgen publish market.yaml Ticks < feed.jsonl",
    "layoutgen tail --name /ticks | layoutgen publish market.yaml Ticks --name /copy",
  );
}

async function publish(schema: string | undefined, name: string | undefined, options: PublishOptions): Promise<void> {
  const chosen = await chooseTopic(schema, name, options);
  const { transport } = chosen.model;
  if (options.shutdown && !(transport.kind === "shm_ring" && transport.layout.ring.lifecycle?.shutdown)) {
    throw new WrongCall(`--shutdown needs a ring whose lifecycle has a shutdown field, and ${name} has none`);
  }
  const writer = await (chosen.topic as RingTopic<TopicTypes>).openWriter(chosen.where);
  try {
    await publishLines(writer, new LineCodec(chosen));
    if (options.shutdown) writer.shutdown();
  } finally {
    writer.close();
  }
}

async function publishLines(writer: Writer, codec: LineCodec): Promise<void> {
  const signal = interruption();
  // Closing is what ends a wait for room.
  signal.addEventListener("abort", () => writer.close());
  let lineNumber = 0;
  let published = 0;
  let toldOfWait = false;

  const publishLine = (line: Buffer): Promise<void> | undefined => {
    const text = utf8.decode(line);
    if (text.trim() === "") return undefined;
    const [value, header] = codec.fromJSON(JSON.parse(text));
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
          const cause = error instanceof SyntaxError ? `not JSON: ${error.message}` : causeOf(error);
          throw new Failure(`line ${lineNumber}: ${cause}`);
        }
      }
    }
  } catch (error) {
    throw new Failure(`${signal.aborted ? "interrupted" : causeOf(error)} (${count(published, "record")} published)`);
  }
}
