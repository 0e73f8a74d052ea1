// Writes generated/ from every schema that the project ships or runs, and the runtime's copy of layoutgen's own
// ring and table formats and their numbers, and of Aeron's structures. With --check it only compares.
import { spawnSync } from "node:child_process";
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { format, resolveConfig } from "prettier";
import { formatModule } from "../dist/generator/emit/shared/format-constants.js";
import { printModule } from "../dist/generator/emit/ts/module.js";
import { ownFormatSchema } from "../dist/generator/model/ring/own-format.js";
import { aeronStructures } from "./aeron-structures.js";

const schemasIn = (folder) =>
  readdirSync(folder, { recursive: true })
    .filter((file) => file.endsWith(".yaml") && !/^(own-|aeron\.yaml)/.test(file))
    .map((file) => `${folder}/${file}`);

const specifiers = { records: "../../records/internal.js", topics: "../integer-header.js" };
const modules = {
  "runtime/rings/own/layouts.ts": printModule(ownFormatSchema(), specifiers),
  "runtime/rings/own/constants.ts": formatModule("own-format"),
  "runtime/regions/table-constants.ts": formatModule("own-table"),
  "runtime/topics/aeron/structures.ts": aeronStructures(),
};
for (const [path, code] of Object.entries(modules)) {
  const text = await format(code, { ...(await resolveConfig(path)), filepath: path });
  if (!process.argv.includes("--check")) writeFileSync(path, text);
  else if (readFileSync(path, "utf8") !== text) {
    console.error(`${path} is out of date`);
    process.exitCode = 1;
  }
}

for (const folder of ["schemas", "examples", "bench"]) {
  const call = ["dist/cli/main.js", ...schemasIn(folder), "-o", `generated/${folder}`, ...process.argv.slice(2)];
  if (spawnSync(process.execPath, call, { stdio: "inherit" }).status !== 0) process.exitCode = 1;
}
