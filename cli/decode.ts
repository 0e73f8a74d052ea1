import type { Command } from "commander";
import { addFormats, type ColumnOptions, refuseInJson, refuseTerminal } from "./support/columns.js";
import { addExamples } from "./support/examples.js";
import { WrongCall } from "./support/failure.js";
import { printJsonLines } from "./support/json-lines.js";
import { addRange } from "./support/range.js";
import { listeners, Status } from "./support/status.js";
import { wholeNumber } from "./support/whole-number.js";

interface DecodeOptions extends ColumnOptions<"parquet" | "arrow"> {
  readonly out?: string;
  readonly force?: boolean;
  readonly quiet?: boolean;
  readonly offset: number;
  readonly limit?: number;
  readonly headers?: boolean;
  readonly positions?: boolean;
  readonly from?: Date | bigint;
  readonly to?: Date | bigint;
}

export function addDecode(program: Command): void {
  const command = program
    .command("decode")
    .summary("print a file of records, or a recording, as JSON Lines, Parquet or Arrow")
    .description("Print a file of back-to-back records, or a recording, as JSON Lines, Parquet or Arrow.")
    .usage("<schema> <type> <file> [options]\n       layoutgen decode <recording> [options]")
    .argument("<schema>", "a schema file; or, alone, a recording or a journal, which carries its schema")
    .argument("[type]", "a record or union")
    .argument("[file]", "the binary file, or - for standard input")
    .option("--offset <bytes>", "where the first record starts", wholeNumber, 0)
    .option("-n, --limit <records>", "stop after this many", wholeNumber)
    .option("--headers", "in a recording, add each record's header as $header")
    .option("--positions", "in a recording, add each record's $position, and the $time at which it was recorded");
  addFormats(addRange(command), "parquet", "arrow")
    .option("-o, --out <path>", "for columns: the file, or a folder for a union's cases; standard output by default")
    .option("--force", "overwrite what is there")
    .option("-q, --quiet", "print only warnings and errors")
    .action(decode);
  addExamples(
    command,
    "layoutgen decode market.yaml Tick ticks.bin",
    "layoutgen decode market.yaml Tick ticks.bin --offset 0x80 --limit 10",
    "zcat feed.gz | layoutgen decode market.yaml Feed -",
    "layoutgen decode day.mcap",
    "layoutgen decode quotes/ --from 2027-01-04T14:30:00Z --limit 10 --positions",
    "layoutgen decode day.mcap --format parquet -o day.parquet",
  );
}

async function decode(
  first: string,
  type: string | undefined,
  last: string | undefined,
  options: DecodeOptions,
): Promise<void> {
  const [schema, file] = type === undefined ? [undefined, first] : [first, last];
  if (file === undefined) throw new WrongCall("give the file after the schema and the type, or - for standard input");
  const { format = "json", out, force, rows, case: only, quiet, ...others } = options;
  const input = file === "-" ? process.stdin : file;
  const tools = await import("layoutgen/tools");
  if (format === "json") {
    refuseInJson({ out, force, rows, case: only }, "parquet or arrow");
    for await (const records of tools.decode(input, { ...others, schema, type, ...listeners() }))
      await printJsonLines(records);
    return;
  }
  const output = out === undefined || out === "-" ? process.stdout : out;
  if (output === process.stdout) refuseTerminal(format, "name a file with -o, or redirect standard output");
  await new Status(`${file} -> ${out ?? "-"}`, "written", quiet).show((shown) =>
    tools.convert(input, output, { ...others, schema, type, format, force, rows, case: only, ...shown }),
  );
}
