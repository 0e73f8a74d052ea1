import { type Command, Option } from "commander";
import { addTopicChoice, type Place, splitAddress } from "./support/address.js";
import { addFormats, type ColumnOptions, printBytes, refuseInJson, refuseTerminal } from "./support/columns.js";
import { addExamples } from "./support/examples.js";
import { printJsonLines } from "./support/json-lines.js";
import { listeners } from "./support/status.js";
import { wholeNumber } from "./support/whole-number.js";

interface TailOptions extends Place, ColumnOptions<"arrow"> {
  readonly from?: "earliest" | "latest";
  readonly limit?: number;
  readonly follow: boolean;
  readonly headers?: boolean;
  readonly consumer?: string;
}

const HANG_UP_MS = 200;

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
    .option("--consumer <name>", "start at the first record that this consumer has not read");
  addFormats(command, "arrow").action(tail);
  addExamples(
    command,
    "layoutgen tail --name /ticks",
    "layoutgen tail market.yaml Ticks --no-follow --limit 10",
    "layoutgen tail market.yaml Ticks --headers > feed.jsonl",
    "layoutgen tail --name /ticks --format arrow | python3 plot.py",
  );
}

async function tail(schema: string | undefined, topic: string | undefined, options: TailOptions): Promise<void> {
  const [address, { format = "json", rows, case: only, ...others }] = splitAddress(schema, topic, options);
  if (format === "json") refuseInJson({ rows, case: only }, "arrow");
  else refuseTerminal(format, "pipe it to a program, or redirect standard output");
  const tools = await import("layoutgen/tools");
  // It may go for long without printing, and so without learning that `head` has had enough.
  setInterval(() => tools.isHungUp(process.stdout.fd) && process.exit(), HANG_UP_MS).unref();
  const chosen = { ...others, ...listeners() };
  if (format === "json") for await (const records of tools.tail(address, chosen)) await printJsonLines(records);
  else for await (const bytes of tools.tailArrow(address, { ...chosen, rows, case: only })) await printBytes(bytes);
}
