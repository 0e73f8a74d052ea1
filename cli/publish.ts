import type { Command } from "commander";
import { addTopicChoice, type Place, splitAddress } from "./support/address.js";
import { addExamples } from "./support/examples.js";
import { interruption } from "./support/interruption.js";
import { listeners } from "./support/status.js";
import { wholeNumber } from "./support/whole-number.js";

interface PublishOptions extends Place {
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

async function publish(schema: string | undefined, topic: string | undefined, options: PublishOptions): Promise<void> {
  const [address, others] = splitAddress(schema, topic, options);
  const tools = await import("layoutgen/tools");
  await tools.publish(process.stdin, address, { ...others, ...listeners(), signal: interruption() });
}
