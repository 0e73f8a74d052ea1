import { type Command, Option } from "commander";
import { addExamples } from "./support/examples.js";
import { sayJson } from "./support/printable.js";
import { printWarnings, strictOption } from "./support/warnings.js";

export function addExplain(program: Command): void {
  const command = program
    .command("explain")
    .summary("show offsets, sizes and holes")
    .description("Show where every byte of a schema's records and rings lies.")
    .argument("<schema>", "a schema file")
    .argument("[name]", "only this record, enum, union, ring layout, topic or region, and what it refers to")
    .option("--json", "print JSON")
    .addOption(new Option("--svg", "print a byte diagram").conflicts("json"))
    .addOption(strictOption())
    .action(explain);
  addExamples(
    command,
    "layoutgen explain market.yaml Tick",
    "layoutgen explain market.yaml Tick --svg > tick.svg",
    "layoutgen explain layoutgen:agrona --json",
  );
}

async function explain(
  schema: string,
  name: string | undefined,
  { json, svg, strict }: { json?: boolean; svg?: boolean; strict?: boolean },
): Promise<void> {
  const library = await import("layoutgen");
  const { definitions, warnings, toSvg, toText } = library.explain(schema, { name, strict });
  printWarnings(warnings);
  if (json) sayJson(name === undefined ? definitions : definitions[0]);
  else process.stdout.write(svg ? toSvg() : toText());
}
