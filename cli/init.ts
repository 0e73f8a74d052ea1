import { existsSync, lstatSync, mkdirSync, writeFileSync } from "node:fs";
import { basename, dirname, join, parse, relative, resolve } from "node:path";
import type { Command } from "commander";
import { attempt } from "layoutgen/internal/common";
import { addExamples } from "./support/examples.js";
import { Failure, WrongCall } from "./support/failure.js";
import { sayAll } from "./support/printable.js";

const jsonSchema = "node_modules/layoutgen/schemas/layoutgen.schema.json";

const starter = (jsonSchemaPath: string): string => `# yaml-language-server: $schema=${jsonSchemaPath}
layoutgen: 1

enums:
  Side: { repr: u8, values: { buy: 0, sell: 1 } }

records:
  Tick:
    doc: One trade.
    packing: c # aligned like a C struct; without this, each field follows the one before
    fields:
      id: u64
      price: f64
      qty: u32
      side: Side
      symbol: string[8]

topics:
  Ticks:
    payload: Tick
    shm_ring:
      name: /ticks # the file /dev/shm/ticks
      slot_count: 1024
      on_overflow: block # when the ring is full: block waits, fail throws, drop overwrites the oldest
`;

export function addInit(program: Command): void {
  const command = program
    .command("init")
    .summary("write a starter schema")
    .description("Write a starter schema with a record and a topic. It never overwrites a file.")
    .argument("[file]", "where to write it", "layout.yaml")
    .action(init);
  addExamples(command, "layoutgen init", "layoutgen init schemas/market.yaml");
}

function init(file: string): void {
  if (!/\.ya?ml$/i.test(file)) {
    throw new WrongCall(`the starter is YAML, so "${file}" should end in .yaml, as in ${basename(file)}.yaml`);
  }
  if (attempt(`write ${file}`, () => lstatSync(file, { throwIfNoEntry: false }))) {
    throw new Failure(`${file} already exists; give another name, as in "layoutgen init other.yaml"`);
  }
  const folder = resolve(dirname(file));
  attempt(`write ${file}`, () => {
    mkdirSync(folder, { recursive: true });
    writeFileSync(file, starter(relative(folder, join(projectAround(folder), jsonSchema))), { flag: "wx" });
  });

  const path = /^[\w./-]+$/.test(file) ? file : `'${file.replaceAll("'", `'\\''`)}'`;
  const tick = { id: "1", price: 101.5, qty: 10, side: "buy", symbol: "AAPL" };
  sayAll([
    `wrote ${file}`,
    "",
    "Generate its TypeScript, then import Tick and Ticks from it:",
    `  npx layoutgen ${path}    # writes generated/${parse(file).name}.ts`,
    "",
    "Or try its ring from the shell:",
    `  echo '${JSON.stringify(tick)}' | npx layoutgen publish ${path} Ticks`,
    `  npx layoutgen tail ${path} Ticks --no-follow`,
  ]);
}

/** The nearest folder that has layoutgen installed, or else the one where it would be installed now. */
function projectAround(folder: string): string {
  if (existsSync(join(folder, jsonSchema))) return folder;
  return dirname(folder) === folder ? process.cwd() : projectAround(dirname(folder));
}
