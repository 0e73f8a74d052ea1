import { type Command, InvalidArgumentError } from "commander";
import { addTopicChoice, type Place, splitAddress } from "./support/address.js";
import { addExamples } from "./support/examples.js";
import { addRange } from "./support/range.js";
import { Status } from "./support/status.js";

interface ReplayOptions extends Place {
  readonly from?: Date | bigint;
  readonly to?: Date | bigint;
  readonly speed: number;
  readonly shutdown?: boolean;
  readonly quiet?: boolean;
}

export function addReplay(program: Command): void {
  const command = program
    .command("replay")
    .argument("<file>", "a recording, a journal's folder, or - for standard input");
  addRange(addTopicChoice(command, "or give --name or --path, for a ring like the one that was recorded"))
    .summary("publish a recording at its original pace")
    .description("Publish a recording's records at their original pace. It waits when the ring is full.")
    .option("--speed <factor>", "how many times as fast as the original, or max", speed, 1)
    .option("--shutdown", "afterwards, tell readers that the producer has finished")
    .option("-q, --quiet", "print only warnings and errors")
    .action(replay);
  addExamples(
    command,
    "layoutgen replay day.mcap --name /replay --speed 10",
    "layoutgen replay day.mcap backtest.yaml Quotes --speed max --shutdown",
    "layoutgen replay quotes/ --from 2027-01-04T14:30:00Z --to 2027-01-04T14:35:00Z --name /backtest",
  );
}

function speed(text: string): number {
  if (text === "max") return Infinity;
  if (/^\d*\.?\d+$/.test(text) && Number(text) > 0) return Number(text);
  throw new InvalidArgumentError("Expected a factor above 0, such as 10 or 0.5, or max.");
}

async function replay(
  file: string,
  schema: string | undefined,
  name: string | undefined,
  options: ReplayOptions,
): Promise<void> {
  const [address, { quiet, ...others }] = splitAddress(schema, name, options);
  const tools = await import("layoutgen/tools");
  await new Status(file, "replayed", quiet).show((shown) =>
    tools.replay(file === "-" ? process.stdin : file, address, { ...others, ...shown }),
  );
}
