import type { Command } from "commander";
import { count } from "layoutgen/internal/common";
import { addExamples } from "./support/examples.js";
import { sayAll, sayJson } from "./support/printable.js";
import { printWarnings, strictOption } from "./support/warnings.js";

export function addDiff(program: Command): void {
  const command = program
    .command("diff")
    .summary("say which changes break the wire format")
    .description("List the changes between two schemas, and fail if any of them breaks the wire format.")
    .argument("<old>", "the schema in use")
    .argument("<new>", "the schema to replace it")
    .option("--json", "print the changes as JSON")
    .addOption(strictOption())
    .action(diff);
  addExamples(command, "layoutgen diff released/market.yaml market.yaml");
}

async function diff(before: string, after: string, options: { json?: boolean; strict?: boolean }): Promise<void> {
  const library = await import("layoutgen");
  const { changes, warnings } = library.diff(before, after, { strict: options.strict });
  printWarnings(warnings);
  const breaks = changes.filter((change) => change.breaking).length;
  if (breaks > 0) process.exitCode = 1;
  if (options.json) return sayJson(changes);

  sayAll([
    ...changes.map(
      ({ breaking, subject, message }) => `${breaking ? "breaking  " : "compatible"}  ${subject}: ${message}`,
    ),
    ...(changes.length > 0 ? [""] : []),
    breaks > 0
      ? `${count(breaks, "change")} ${breaks === 1 ? "breaks" : "break"} the wire format`
      : `the wire format is ${changes.length > 0 ? "compatible" : "unchanged"}`,
  ]);
}
