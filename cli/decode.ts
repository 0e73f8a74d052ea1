import { createReadStream, statSync } from "node:fs";
import type { Command } from "commander";
import { loadSchema } from "../generator/load-schema.js";
import { RecordCutter } from "../tools/decode/record-cutter.js";
import { findDefinition } from "../generator/definitions.js";
import { addExamples } from "./support/examples.js";
import { attempt, causeOf, Failure, WrongCall } from "./support/failure.js";
import { JsonLines } from "./support/json-lines.js";
import { type GeneratedType, runGenerated } from "../tools/open/run-generated.js";
import { wholeNumber } from "./support/whole-number.js";
import { count } from "./support/wording.js";

interface DecodeOptions {
  readonly offset: number;
  readonly limit?: number;
  readonly headers?: boolean;
}

export function addDecode(program: Command): void {
  const command = program
    .command("decode")
    .summary("print a file of records, or a recording, as JSON Lines")
    .description("Print a file of back-to-back records, or a recording, as JSON Lines.")
    .usage("<schema> <type> <file> [options]\n       layoutgen decode <recording> [options]")
    .argument("<schema>", "a schema file; or, alone, a recording, which carries its schema")
    .argument("[type]", "a record or union")
    .argument("[file]", "the binary file, or - for standard input")
    .option("--offset <bytes>", "where the first record starts", wholeNumber, 0)
    .option("-n, --limit <records>", "stop after this many", wholeNumber)
    .option("--headers", "in a recording, add each record's header as $header")
    .action(decode);
  addExamples(
    command,
    "layoutgen decode market.yaml Tick ticks.bin",
    "layoutgen decode market.yaml Tick ticks.bin --offset 0x80 --limit 10",
    "zcat feed.gz | layoutgen decode market.yaml Feed -",
    "layoutgen decode day.mcap",
  );
}

async function decode(
  path: string,
  name: string | undefined,
  file: string | undefined,
  options: DecodeOptions,
): Promise<void> {
  if (name === undefined) return decodeRecording(path, options);
  if (file === undefined) throw new WrongCall("give the file after the schema and the type, or - for standard input");
  if (options.headers) throw new WrongCall("--headers needs a recording, since a file of records has none");
  return decodeFile(path, name, file, options);
}

async function decodeRecording(file: string, options: DecodeOptions): Promise<void> {
  if (options.offset !== 0) throw new WrongCall("--offset does not apply to a recording");
  const { printRecording } = await import("../tools/recording/print.js");
  await printRecording(file, options);
}

async function decodeFile(path: string, name: string, file: string, options: DecodeOptions): Promise<void> {
  const schema = loadSchema(path);
  const model = findDefinition(schema, name, ["record", "union"]);
  if (model.kind === "union" && model.tag.in === "header") {
    throw new Failure(`${name} takes its tag from a ring's record header, which a file lacks; decode one of its cases`);
  }
  if (model.kind === "union" && model.tag.in === "field") {
    throw new Failure(`${name} takes its tag from a field of the record that holds it; decode that record`);
  }
  const source = file === "-" ? "standard input" : file;
  const chunks = chunksOf(file, source, options.offset);
  const type = (await runGenerated({ ...schema, topics: [] }))[name] as GeneratedType;
  const cutter = new RecordCutter(type, source, options.offset);
  const output = new JsonLines();
  let left = options.limit ?? Infinity;

  const printRecords = async (): Promise<void> => {
    try {
      for (let json; left > 0 && (json = cutter.next()); left--) {
        output.add(json);
        if (output.full) await output.flush();
      }
    } finally {
      await output.flush();
    }
  };

  for await (const chunk of chunks) {
    cutter.append(chunk);
    await printRecords();
    if (left === 0) return;
  }
  cutter.finish();
  await printRecords();
}

/** The file's bytes from `offset` on. A pipe cannot seek, so its first bytes are read and dropped. */
async function* chunksOf(file: string, source: string, offset: number): AsyncGenerator<Buffer> {
  const status = file === "-" ? undefined : attempt(`read ${file}`, () => statSync(file));
  const start = status?.isFile() ? Math.min(offset, status.size) : 0;
  let position = start;
  try {
    const stream = status ? createReadStream(file, start > 0 ? { start } : {}) : process.stdin;
    for await (const chunk of stream as AsyncIterable<Buffer>) {
      yield chunk.subarray(Math.max(0, offset - position));
      position += chunk.length;
    }
  } catch (error) {
    throw new Failure(`cannot read ${source}: ${causeOf(error)}`);
  }
  if (position < offset) {
    throw new Failure(`--offset ${offset} is past the end of ${source}, which has ${count(position, "byte")}`);
  }
}
