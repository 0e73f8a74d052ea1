import { existsSync } from "node:fs";
import { Command, InvalidArgumentError, Option } from "commander";
import { nearest } from "../generator/source/suggest.js";
import { type EmitOptions, emitAll, type Language, languages } from "../generator/generate/emit-all.js";
import { findSchemas, isFolder, isSchemaFile, schemasIn } from "../generator/generate/find-schemas.js";
import { staleFiles, writeFiles } from "../generator/generate/output-folder.js";
import { watch } from "./support/watch.js";
import { addExamples } from "./support/examples.js";
import { Failure, WrongCall } from "./support/failure.js";
import { loadAll, type LoadOptions, strictOption } from "./support/load-all.js";
import { say, warn } from "./support/printable.js";
import { count } from "./support/wording.js";

interface GenerateOptions extends EmitOptions, LoadOptions {
  readonly out: string;
  readonly check?: boolean;
  readonly watch?: boolean;
}

export function addGenerate(program: Command): void {
  const command = program
    .command("generate", { isDefault: true })
    .summary("generate code from schemas (the default command)")
    .description("Generate code from schemas. The word `generate` may be left out.")
    .argument("<schemas...>", "schema files, or folders to search for them")
    .option("-o, --out <folder>", "where the code goes", "generated")
    .addOption(
      new Option("--lang <list>", `languages, separated by commas: ${languages.join(", ")}`)
        .argParser(parseLanguages)
        .default(["ts"], "ts"),
    )
    .addOption(
      new Option("--import-extension <extension>", "how generated TypeScript files import each other")
        .choices(["js", "ts", "none"])
        .default("js"),
    )
    .option("--rust-shared", "also write mod.rs, whose Rust modules share their support and one Error type")
    .option("--check", "write nothing, and fail if the code is out of date")
    .addOption(strictOption())
    .addOption(new Option("-w, --watch", "generate again whenever a schema changes").conflicts("check"))
    .action(async (inputs: [string, ...string[]], options: GenerateOptions) => {
      refuseMistypedCommand(inputs[0], program);
      if (options.watch) await watch(inputs, (onRead) => generate(inputs, options, onRead));
      else await generate(inputs, options);
    });
  addExamples(
    command,
    "layoutgen market.yaml -o src/generated",
    "layoutgen schemas/ --lang ts,c,rust --watch",
    "layoutgen schemas/ --check",
  );
}

async function generate(inputs: string[], options: GenerateOptions, onRead?: (path: string) => void): Promise<void> {
  const files = await emitAll(loadAll(findSchemas(inputs), { ...options, onRead }), options);
  const stale = staleFiles(options.out, files);
  if (stale.length === 0) {
    say(`${count(files.length, "file")} in ${options.out} ${files.length === 1 ? "is" : "are"} up to date`);
  } else if (options.check) {
    for (const { path, missing } of stale) warn(`${path} is ${missing ? "missing" : "out of date"}`);
    throw new Failure("the generated code does not match its schemas; run this command again without --check");
  } else {
    writeFiles(options.out, stale);
    for (const { path } of stale) say(`wrote ${path}`);
  }
}

function parseLanguages(list: string): Language[] {
  const chosen = list.split(",").map((word) => {
    const language = languages.find((known) => known === word.trim().toLowerCase());
    if (!language) throw new InvalidArgumentError(`"${word}" is not one of ${languages.join(", ")}.`);
    return language;
  });
  return [...new Set(chosen)];
}

/** 0.1.0 had no commands of these names, and took them for folders. */
const NEWER_COMMANDS = ["import", "record", "replay", "evict"];

/** Whether the words start with such a folder, and go on with nothing but schemas and this command's options. */
export function startsWithSchemaFolder(words: string[]): boolean {
  if (!NEWER_COMMANDS.includes(words[0]!) || !isFolder(words[0]!)) return false;
  const trial = new Command().exitOverride();
  addGenerate(trial);
  const { operands, unknown } = trial.commands[0]!.parseOptions(words);
  const fits = unknown.length === 0 && operands.every((input) => isFolder(input) || isSchemaFile(input));
  return fits && schemasIn(words[0]!).length > 0;
}

/** Generating is the default, so `layoutgen explian` arrives here as a schema's path. */
function refuseMistypedCommand(word: string, program: Command): void {
  if (!/^[\w-]+$/.test(word) || existsSync(word) || program.args[0] === "generate") return;
  const meant = nearest(word, ["help", ...program.commands.map((command) => command.name())]);
  if (meant) throw new WrongCall(`"${word}" is neither a command nor a file; did you mean "layoutgen ${meant}"?`);
}
