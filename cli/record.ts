import { type Command, Option } from "commander";
import { addTopicChoice, type Place, splitAddress } from "./support/address.js";
import { addExamples } from "./support/examples.js";
import { WrongCall } from "./support/failure.js";
import { Status } from "./support/status.js";
import { wholeNumber } from "./support/whole-number.js";

interface RecordOptions extends Place {
  readonly out: string;
  readonly force?: boolean;
  readonly roll?: string;
  readonly keep?: string;
  /** `true` for the one consumer of a ring that names none. */
  readonly consumer?: string | true;
  readonly observe?: boolean;
  readonly from?: "earliest" | "latest";
  readonly limit?: number;
  readonly quiet?: boolean;
}

export function addRecord(program: Command): void {
  const command = addTopicChoice(program.command("record"))
    .summary("record a topic in an MCAP file, or in a journal")
    .description(
      "Record a topic in an MCAP file, until interrupted or the producer has finished. A journal is a folder of such files. It outlasts its producers, and the same command goes on where it stopped.",
    )
    .requiredOption("-o, --out <file>", "the recording, a folder/ for a journal, or - for standard output")
    .option("--force", "overwrite that file if it exists")
    .option("--roll <limit>", "begin a journal's next file at a size or a time, such as 1GiB, the default, or 1h")
    .option("--keep <limit>", "delete a journal's oldest files beyond a size or an age, such as 100GiB or 7d")
    .option("--consumer [name]", "read a lossless ring as its consumer, or as the one of that name, and lose nothing")
    .option("--observe", "or read it beside its consumers, and lose what is overwritten first")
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
    "layoutgen record market.yaml Ticks --observe --limit 100000 -o sample.mcap",
    "layoutgen record market.yaml Quotes --consumer recorder -o quotes/ --roll 1GiB --keep 7d",
  );
}

async function record(schema: string | undefined, topic: string | undefined, options: RecordOptions): Promise<void> {
  const [address, { out, quiet, ...others }] = splitAddress(schema, topic, options);
  if (out === "-" && process.stdout.isTTY) {
    throw new WrongCall("a recording is binary; name a file, or redirect standard output");
  }
  const tools = await import("layoutgen/tools");
  await new Status(`${topic ?? options.name ?? options.path ?? "the ring"} -> ${out}`, "recorded", quiet).show(
    (shown) => tools.record(address, out === "-" ? process.stdout.fd : out, { ...others, ...shown }),
  );
}
