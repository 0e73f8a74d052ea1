import { existsSync } from "node:fs";
import { type Command, InvalidArgumentError, Option } from "commander";
import type { Generated, GenerateOptions, Language } from "layoutgen";
import { count, languages, nearest } from "layoutgen/internal/common";
import { addExamples } from "./support/examples.js";
import { describeFailure, Failure, WrongCall } from "./support/failure.js";
import { say, warn } from "./support/printable.js";
import { printWarnings, strictOption } from "./support/warnings.js";

interface Options extends GenerateOptions {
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
    .action(async (inputs: [string, ...string[]], options: Options) => {
      refuseMistypedCommand(inputs[0], program);
      await generate(inputs, options);
    });
  addExamples(
    command,
    "layoutgen market.yaml -o src/generated",
    "layoutgen schemas/ --lang ts,c,rust --watch",
    "layoutgen schemas/ --check",
  );
}

async function generate(inputs: string[], { watch, ...options }: Options): Promise<void> {
  const library = await import("layoutgen");
  if (!watch) return report(await library.generate(inputs, options), options);
  for await (const outcome of library.watch(inputs, options)) {
    if (outcome instanceof Error) process.stderr.write(`${describeFailure(outcome)}\n`);
    else report(outcome, options);
    say("watching for changes");
  }
}

function report({ files, orphans, upToDate, warnings }: Generated, { out, check }: GenerateOptions): void {
  printWarnings(warnings);
  const stale = files.filter(({ found }) => found !== "current");
  for (const { path, found } of stale) {
    if (check) warn(`${path} is ${found === "missing" ? "missing" : "out of date"}`);
    else say(`wrote ${path}`);
  }
  for (const path of orphans) warn(`${path} is from none of these schemas; delete it, or name its schema too`);
  if (check && !upToDate) {
    const advice = stale.length > 0 ? "; run this command again without --check" : "";
    throw new Failure(`the generated code does not match its schemas${advice}`);
  }
  if (stale.length === 0)
    say(`${count(files.length, "file")} in ${out} ${files.length === 1 ? "is" : "are"} up to date`);
}

function parseLanguages(list: string): Language[] {
  const chosen = list.split(",").map((word) => {
    const language = languages.find((known) => known === word.trim().toLowerCase());
    if (!language) throw new InvalidArgumentError(`"${word}" is not one of ${languages.join(", ")}.`);
    return language;
  });
  return [...new Set(chosen)];
}

/** Generating is the default, so `layoutgen explian` arrives here as a schema's path. */
function refuseMistypedCommand(word: string, program: Command): void {
  if (!/^[\w-]+$/.test(word) || existsSync(word) || program.args[0] === "generate") return;
  const meant = nearest(word, ["help", ...program.commands.map((command) => command.name())]);
  if (meant) throw new WrongCall(`"${word}" is neither a command nor a file; did you mean "layoutgen ${meant}"?`);
}
