import { type Command, Option } from "commander";
import { flatten } from "../generator/model/scope.js";
import { explainDefinition } from "../generator/explain/explain-definition.js";
import { outline } from "../generator/explain/outline.js";
import { toSvg } from "../generator/explain/svg.js";
import { toText } from "../generator/explain/text.js";
import { definitionsOf, findDefinition, withReferences } from "../generator/definitions.js";
import { addExamples } from "./support/examples.js";
import { loadOne, type LoadOptions, strictOption } from "./support/load-all.js";
import { sayAll, sayJson } from "./support/printable.js";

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

function explain(
  path: string,
  name: string | undefined,
  options: LoadOptions & { json?: boolean; svg?: boolean },
): void {
  const schema = loadOne(path, options);
  const own = definitionsOf(schema);
  const all = own.length > 0 ? own : definitionsOf(flatten(schema));
  const shown = name === undefined ? all : withReferences([findDefinition(schema, name)]);
  const explanations = Array.from(shown, explainDefinition);
  if (options.json) sayJson(name === undefined ? explanations : explanations[0]);
  else sayAll((options.svg ? toSvg : toText)(explanations.map(outline)));
}
