import type { Command } from "commander";
import { addTopicChoice, type Place, splitAddress } from "./support/address.js";
import { addExamples } from "./support/examples.js";
import { WrongCall } from "./support/failure.js";
import { say } from "./support/printable.js";

interface EvictOptions extends Place {
  readonly consumer?: string;
}

export function addEvict(program: Command): void {
  const command = addTopicChoice(program.command("evict"))
    .usage("[<schema> <topic>] <consumer> [options]")
    .argument("[consumer]", "one of the ring's consumers")
    .summary("stop a consumer from holding a ring's writers up")
    .description("Stop a consumer from holding a ring's writers up. When it returns, it is told what it lost.")
    .option("--consumer <name>", "another way to name the consumer")
    .action((_schema, _topic, _consumer, options: EvictOptions) => evict([...command.args], options));
  addExamples(command, "layoutgen evict --name /quotes risk", "layoutgen evict market.yaml Quotes risk");
}

async function evict(words: string[], options: EvictOptions): Promise<void> {
  const consumer = options.consumer ?? (words.length % 2 === 1 ? words.pop() : undefined);
  if (consumer === undefined) throw new WrongCall("name the consumer to evict; `layoutgen inspect` lists them");
  if (words.length > 2) throw new WrongCall("name one consumer, after the topic or with --consumer");
  const { openStored } = await import("layoutgen/tools");
  const topic = await openStored(splitAddress(words[0], words[1], options)[0]);
  topic.evict(consumer);
  say(`evicted ${consumer} from ${topic.place}`);
}
