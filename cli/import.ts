import { Option, type Command } from "commander";
import type { CheckOptions, ImportOptions, ImportProgress } from "layoutgen";
import { count, printable, printableLines } from "layoutgen/internal/common";
import { addExamples } from "./support/examples.js";
import { Failure, WrongCall } from "./support/failure.js";
import { interruption } from "./support/interruption.js";
import { say, sayAll, warn } from "./support/printable.js";

interface Options extends Omit<ImportOptions, "types"> {
  readonly type?: readonly string[];
  readonly check?: string;
}

const repeated = (value: string, earlier: string[] = []): string[] => [...earlier, value];

export function addImport(program: Command): void {
  const command = program
    .command("import")
    .summary("write a schema from C, C++, Rust, a binary or SBE")
    .description(
      "Write a schema from a C, C++ or Rust source, from an ELF file with DWARF, or from an SBE schema. " +
        "A source is built with $CC, $CXX or $RUSTC, and is run only with --push.",
    )
    .usage("<file> [options] [-- <compiler flags...>]")
    .argument("<file>", "a header, source, program, library, object file or XML schema")
    .argument("[flags...]", "for the compiler, after --")
    .option(
      "--type <name>",
      "a type or SBE message to import; may be repeated (default: all that the file itself declares)",
      repeated,
    )
    .option("-o, --output <file>", "where to write the schema (default: standard output)")
    .option("--add", "add to the schema in -o, and keep all that is there")
    .option("--prefix <text>", "goes before each name, so that two imports can share a schema")
    .option("--bytes <type.field>", "an array of char that holds bytes and not text; may be repeated", repeated)
    .addOption(
      new Option("--check <schema>", "write nothing, and fail if this schema differs").conflicts(["output", "add"]),
    )
    .option("--strict", "fail if there is a warning, or something is assumed")
    .option("--ring <type>", "a ring's struct, for which to write a layout and a topic")
    .option("--payload <type>", "the type of its records, or bytes (default: that of its array)")
    .option("--push <code>", "an expression that puts record into ring; it is run, to see how the ring works")
    .option("--pop <code>", "one that takes the oldest record of ring into record")
    .option("--init <code>", "one that runs first, on zeroed memory")
    .option("--size <bytes>", "how much memory the ring has, if its slots follow its struct", Number)
    .option("--published <member>", "without --push: the ring's cursor that says where whole records end")
    .option("--consumed <member>", "its cursor that says how far the consumer has got")
    .option("--claimed <member>", "its cursor that a producer moves before it writes")
    .option("--stamp <member>", "the member of each slot that says whether it is whole")
    .option("--data <member>", "its array of slots or bytes (default: the one that lies with the cursors)")
    .option("--region <type>", "a struct, or a member of one as segment.state, for which to write a region")
    .option("--seqlock <member>", "the counter that guards it, two of them as begin,end, or false")
    .option("--topic <name>", "the name of the topic or the region (default: Ring or Region)")
    .option("--name <name>", "its name in /dev/shm")
    .option("--path <file>", "or its file")
    .action(run);
  addExamples(
    command,
    "layoutgen import feed.h --type tick -o feed.yaml -- -I include",
    "layoutgen import target/debug/feed --type Tick -o feed.yaml",
    "layoutgen import sensor.c --ring ring --push 'push(ring, record)' --name /samples -o sensor.yaml",
    "layoutgen import templates.xml -o cme.yaml",
    "layoutgen import feed.h --check feed.yaml",
  );
}

/** Runs `work`, and on a terminal keeps a line up to date with how far it has got. The line is gone afterwards. */
async function withProgress<T>(work: (onProgress: (progress: ImportProgress) => void) => Promise<T>): Promise<T> {
  const { stderr } = process;
  let shown = "";
  const show = (text: string): void => {
    if (!stderr.isTTY || text === shown) return;
    stderr.cursorTo(0);
    stderr.clearLine(0);
    stderr.write((shown = text).slice(1 - (stderr.columns || 80)));
  };
  try {
    return await work(({ step, share }) =>
      show(printable(step) + (share === undefined ? "" : `: ${Math.floor(share * 100)}%`)),
    );
  } finally {
    show("");
  }
}

async function check(path: string, file: string, options: CheckOptions, strict = false): Promise<void> {
  const { checkSchema } = await import("layoutgen");
  const checked = await withProgress((onProgress) => checkSchema(path, file, { ...options, onProgress }));
  const { differences, compared, notCompared, warnings } = checked;
  for (const warning of warnings) warn(`warning: ${warning}`);
  if (strict && warnings.length > 0)
    throw new Failure(`${count(warnings.length, "warning")}, which --strict does not allow`);
  if (differences.length > 0) {
    process.exitCode = 1;
    return sayAll([...differences, "", `${path} has ${count(differences.length, "difference")} from ${file}`]);
  }
  say(`${path} agrees with ${file} in ${compared.join(" and ")}`);
  if (notCompared.length > 0) say(`not compared: ${notCompared.join(", ")}`);
}

async function write(file: string, options: ImportOptions): Promise<void> {
  const { importSchema } = await import("layoutgen");
  const { yaml, schema, warnings } = await withProgress((onProgress) => importSchema(file, { ...options, onProgress }));
  for (const warning of warnings) warn(`warning: ${warning}`);
  if (options.output === undefined) return void process.stdout.write(yaml);
  const { records, enums, topics, regions } = schema;
  const parts = [
    count(records.length, "record"),
    ...(enums.length > 0 ? [count(enums.length, "enum")] : []),
    ...topics.map(({ name }) => `the topic ${name}`),
    ...regions.map(({ name }) => `the region ${name}`),
  ];
  say(`wrote ${options.output}: ${parts.join(", ")}`);
}

async function run(file: string, flags: string[], { type: types, check: path, ...options }: Options): Promise<void> {
  if (flags.length > 0 && !process.argv.includes("--")) {
    throw new WrongCall(`import takes one file, and "${flags[0]}" is a second; flags for the compiler go after "--"`);
  }
  const { ImportError } = await import("layoutgen");
  // So that the ring's own code is stopped, and its scratch files are removed.
  const signal = options.push === undefined ? undefined : interruption();
  try {
    if (path === undefined) await write(file, { ...options, types, flags, signal });
    else await check(path, file, { ...options, types, flags, signal }, options.strict);
  } catch (error) {
    if (!(error instanceof ImportError)) throw error;
    if (error.details) process.stderr.write(`${printableLines(error.details.trimEnd())}\n\n`);
    throw error.code === "INVALID_ARGUMENT" ? new WrongCall(error.message) : error;
  }
}
