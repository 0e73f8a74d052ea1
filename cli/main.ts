#!/usr/bin/env node
// Each command loads the library only when it runs, so that --help and --version start at once.
import { Command, CommanderError } from "commander";
import { printableLines, version } from "layoutgen/internal/common";
import { addBridge } from "./bridge.js";
import { addDecode } from "./decode.js";
import { addDiff } from "./diff.js";
import { addEvict } from "./evict.js";
import { addExplain } from "./explain.js";
import { addGenerate } from "./generate.js";
import { addImport } from "./import.js";
import { addInit } from "./init.js";
import { addInspect } from "./inspect.js";
import { addMetrics } from "./metrics.js";
import { addPublish } from "./publish.js";
import { addRecord } from "./record.js";
import { addReplay } from "./replay.js";
import { addOverview } from "./support/examples.js";
import { reportFailure, withoutCredentials } from "./support/failure.js";
import { addTail } from "./tail.js";

const program = new Command("layoutgen")
  .description("Typed zero-copy accessors, readers and writers for binary layouts and shared-memory rings.")
  .usage("<schema or folder...> [options]\n       layoutgen <command> [arguments] [options]")
  .version(version)
  .showHelpAfterError("Add --help to see how to call it.")
  .configureOutput({ outputError: (text, write) => write(printableLines(withoutCredentials(text))) })
  .exitOverride();

addGenerate(program);
addInit(program);
addImport(program);
addExplain(program);
addDecode(program);
addTail(program);
addInspect(program);
addMetrics(program);
addPublish(program);
addRecord(program);
addReplay(program);
addBridge(program);
addEvict(program);
addDiff(program);
addOverview(program);

process.stdout.on("error", (error: NodeJS.ErrnoException) => {
  // The other end of the pipe has all that it wants, as with `layoutgen tail | head`.
  if (error.code !== "EPIPE") reportFailure(error);
  process.exit();
});

try {
  const words = process.argv.slice(2);
  if (words.length === 0) program.help({ error: true });
  await program.parseAsync(words, { from: "user" });
} catch (error) {
  if (error instanceof CommanderError) process.exitCode = error.exitCode === 0 ? 0 : 2;
  else {
    reportFailure(error);
    // Standard input may still be open, and would keep a failed command alive.
    process.stdin.destroy();
  }
}
